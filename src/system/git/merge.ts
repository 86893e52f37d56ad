import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { NOTES_FILES } from "../files/notes-files.ts";
import { type Git, nulSplit } from "./git.ts";

export interface Merged {
  /** The tree has conflict markers where there are `conflicts`, and perhaps in the task list. */
  tree: string;
  conflicts: string[];
}

/** Every agent appends to its notes, and the order of their entries does not matter. A pattern takes either letter case. */
const ATTRIBUTES = NOTES_FILES.map(
  (name) => `${name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)} merge=union\n`,
).join("");
const HAS_CONFLICTS = 1;

/** Merges two commits without touching any files. The task `list` cannot conflict, since the caller writes it. */
export async function mergeCommits(
  git: Git,
  [ours, theirs]: [string, string],
  { list, scratch }: { list: string[]; scratch: string },
): Promise<Merged> {
  const attributes = join(scratch, "merge-attributes");
  writeFileSync(attributes, ATTRIBUTES);
  const options = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const args = ["-c", `core.attributesFile=${attributes}`, "merge-tree", ...options, ours, theirs];
  const [tree = "", ...paths] = nulSplit(await git.run(args, { alsoOk: HAS_CONFLICTS }));
  return { tree, conflicts: [...new Set(paths)].filter((path) => !list.includes(path)) };
}
