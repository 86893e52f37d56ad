import { appendFileSync, createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Git, nulSplit } from "../git.ts";
import type { Snapshots } from "./snapshots.ts";

/** A reviewer or a judge is shown a change in this form. */
export interface Changes {
  stat: string;
  patch: string;
  /** When `patch` is cut short, this names the file that holds all of it. */
  whole: string | null;
  file: string;
}

const MOST_PATCH_BYTES = 120_000;
const MOST_FILES = 200;
/** A larger file is not read to see whether it is text. */
const MOST_TEXT_BYTES = 2 ** 20;
/** Lock files are long and written by tools, so they are listed but their changes are not shown. */
const LOCK_FILES = ["*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum"];

/** Writes the patch to `folder`, and describes it. The task list is left out, since its ticks are only claims. */
export async function describeChanges(
  { git, special }: Snapshots,
  from: string,
  to: string,
  folder: string,
): Promise<Changes> {
  const file = join(folder, "changes.patch");
  const list = special.tasks.flatMap((path) => (path.startsWith("../") ? [] : `:(exclude,literal)${path}`));
  const diff = (options: string[], paths: string[]): Promise<string> =>
    git.run(["-c", "core.quotePath=false", "diff-tree", "-r", "-M", ...options, from, to, "--", ...list, ...paths]);
  const locks = LOCK_FILES.map((name) => `:(exclude,glob)**/${name}`);
  const [stat, counts] = await Promise.all([
    diff([`--stat=160,140,${MOST_FILES}`], []),
    diff(["--numstat", "--no-renames", "-z"], locks),
    diff(["-p", `--output=${file}`], locks),
  ]);
  // Attributes such as `-diff`, which an agent can set, make git take a text file for a binary one.
  const binary = nulSplit(counts).flatMap((row) => /^-\t-\t(.+)/s.exec(row)?.[1] ?? []);
  const hidden = (await textFilesAmong(git, from, to, binary)).map((path) => `:(literal)${path}`);
  if (hidden.length > 0) appendFileSync(file, `${await diff(["-p", "--text"], hidden.slice(0, MOST_FILES))}\n`);
  const patch = await text(createReadStream(file, { end: MOST_PATCH_BYTES - 1 }));
  return { stat, patch, file, whole: statSync(file).size > MOST_PATCH_BYTES ? file : null };
}

/** Resolves to those of the changed paths that hold no NUL on either side, which is git's own test for text. */
async function textFilesAmong(git: Git, from: string, to: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const wanted = new Set(paths);
  const found: string[] = [];
  for (const change of (await git.diff(from, to)).filter(({ path }) => wanted.has(path))) {
    const ids = [change.from, change.to].flatMap((side) => side?.id ?? []);
    const sizes = await git.sizes(ids);
    const isReadable = ids.every((id) => (sizes.get(id) ?? Infinity) <= MOST_TEXT_BYTES);
    if (isReadable && !(await git.blobs(ids)).some((blob) => blob.includes(0))) found.push(change.path);
  }
  return found;
}
