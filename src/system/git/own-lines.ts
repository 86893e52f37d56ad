import { isUtf8 } from "node:buffer";
import type { Entry, Git } from "./git.ts";

/** A version of a file is null if the file does not exist. `isOwn` says who turned the version before it into this. */
export interface Version {
  entry: Entry | null;
  isOwn: boolean;
}

interface Line {
  text: string;
  isOwn: boolean;
  isRemoved?: true;
}

const NO_BYTES = Buffer.alloc(0);
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;
const DIFF = [
  "diff",
  "--unified=0",
  "--inter-hunk-context=0",
  "--text",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
];

/**
 * Returns a file's last version without the edits that are marked `isOwn`, and with all the others. It follows each line
 * through the versions, so unlike a merge it never conflicts. What has no lines goes back to before the first own edit.
 */
export async function withoutOwnEdits(git: Git, first: Entry | null, versions: Version[]): Promise<Entry | null> {
  const entries = [first, ...versions.map(({ entry }) => entry)];
  if (versions.every(({ isOwn }) => isOwn) || entries.some((entry) => entry && !entry.mode.startsWith("100")))
    return first;
  const store = (input: string): Promise<string> => git.run(["hash-object", "-w", "--stdin"], { input });
  const blobs = await Promise.all(
    entries.map(async (entry) => (entry && (await git.blobs([entry.id]))[0]) ?? NO_BYTES),
  );
  if (blobs.some((blob) => blob.includes(0) || !isUtf8(blob))) return first;

  // A last line gets a newline, or whoever appends to the file would seem to have written that line.
  const ended = blobs.map((blob) => blob.toString().replace(/[^\n]$/, "$&\n"));
  const ids = await Promise.all(ended.map(store));
  const [start = [], ...texts] = ended.map((text) => text.match(/[^\n]*\n/g) ?? []);
  let lines = start.map((text): Line => ({ text, isOwn: false }));
  for (const [at, { isOwn }] of versions.entries()) {
    const patch = await git.run([...DIFF, ...ids.slice(at, at + 2)]);
    lines = applyPatch(lines, patch, texts[at] ?? [], isOwn);
  }
  const kept = lines.flatMap(({ text, isOwn }) => (isOwn ? [] : text)).join("");
  const input = String(blobs[0]) === ended[0] ? kept : kept.replace(/\n$/, "");
  const mode = entries.find((entry) => entry !== null)?.mode;
  if (!mode || (input === "" && !(first && versions.every(({ entry, isOwn }) => entry || isOwn)))) return null;
  return { mode, id: await store(input) };
}

/** A line that an own edit removes keeps its place in the list, since the result must have it back. */
function applyPatch(lines: Line[], patch: string, next: string[], isOwn: boolean): Line[] {
  const removed = new Set<number>();
  const addedAfter = new Map<number, string[]>();
  for (const [, ...fields] of patch.matchAll(HUNK)) {
    const [from = 0, fewer = 0, to = 0, more = 0] = fields.map((field) => Number(field ?? 1));
    for (let number = from; number < from + fewer; number++) removed.add(number);
    addedAfter.set(from + Math.max(0, fewer - 1), next.slice(to - 1, to - 1 + more));
  }
  const added = (number: number): Line[] => addedAfter.get(number)?.map((text) => ({ text, isOwn })) ?? [];
  let number = 0;
  const rest = lines.flatMap((line): Line[] => {
    if (line.isRemoved) return [line];
    const left = !removed.has(++number) ? [line] : isOwn ? [{ ...line, isRemoved: true as const }] : [];
    return [...left, ...added(number)];
  });
  return [...added(0), ...rest];
}
