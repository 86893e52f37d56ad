import { MOST_COPIED_BYTES } from "./copies.ts";
import type { Change, Git } from "./git.ts";

/**
 * Whether a file's later version has none of the lines that an uncommitted `edit` had added to it. To build on the
 * edit, or to mend a part of it, leaves some. A file that is too large to compare counts as overwritten.
 */
export async function overwrites(git: Git, edit: Change, later: Change["to"]): Promise<boolean> {
  if (!later || !edit.to) return true;
  if (later.id === edit.to.id) return false;
  const ids = [edit.to, later, ...(edit.from ? [edit.from] : [])].map(({ id }) => id);
  const sizes = await git.sizes(ids);
  // A submodule has no blob.
  if (ids.some((id) => !sizes.has(id))) return false;
  if ([...sizes.values()].some((size) => size > MOST_COPIED_BYTES)) return true;
  const [edited = [], now = [], committed = []] = (await git.blobs(ids)).map(linesOf);
  const [before, after] = [new Set(committed), new Set(now)];
  const added = edited.filter((line) => !before.has(line));
  return added.length > 0 && !added.some((line) => after.has(line));
}

/** Lines such as `}` are in any version of a file, so only those with a word count. */
function linesOf(bytes: Buffer): string[] {
  const lines = bytes.toString("latin1").split("\n");
  return lines.map((line) => line.trim()).filter((line) => /[\w\x80-\xff]/.test(line));
}
