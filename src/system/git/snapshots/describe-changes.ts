import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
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
  const list = special.tasks === null || special.tasks.startsWith("../") ? [] : [`:(exclude,literal)${special.tasks}`];
  const diff = (options: string[], excluded: string[]): Promise<string> =>
    git.run(["-c", "core.quotePath=false", "diff-tree", "-r", "-M", ...options, from, to, "--", ...list, ...excluded]);
  const locks = LOCK_FILES.map((name) => `:(exclude,glob)**/${name}`);
  const [stat] = await Promise.all([
    diff([`--stat=160,140,${MOST_FILES}`], []),
    diff(["-p", `--output=${file}`], locks),
  ]);
  const patch = await text(createReadStream(file, { end: MOST_PATCH_BYTES - 1 }));
  return { stat, patch, file, whole: statSync(file).size > MOST_PATCH_BYTES ? file : null };
}
