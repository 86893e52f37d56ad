import { join, relative } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import type { Change } from "../../system/git/git.ts";
import { inScratchCopy, type ScratchCopy } from "../../system/git/scratch-copy.ts";
import type { Run } from "../context.ts";
import { runCheckIn } from "./checking.ts";

/** Runs a check on another tree, for the guard. */
export function runInCopy(
  run: Run,
  command: string,
  tree: string,
  aliases: ScratchCopy["aliases"] = [],
): Promise<CheckResult> {
  const { input } = run.state;
  run.tell({ type: "check-started", command, again: false, inCopy: true });
  return inScratchCopy(run.snapshots, { tree, aliases, temporary: run.temporary }, (root) =>
    runCheckIn(run, command, join(root, relative(input.root, input.cwd))),
  );
}

/** The tree `base`, with some paths as `other` has them. */
export async function treeWith({ snapshots }: Run, base: string, other: string, paths: string[]): Promise<string> {
  const changes = (await snapshots.git.diff(base, other)).filter(({ path }) => paths.includes(path));
  return snapshots.patchTree(base, changes);
}

/** The tree `base`, with other text in some files. They are executable, since a check may start them. */
export async function treeWithTexts(
  { snapshots }: Run,
  base: string,
  files: { path: string; text: string }[],
): Promise<string> {
  const changes: Change[] = [];
  for (const { path, text } of files) {
    const id = await snapshots.git.run(["hash-object", "-w", "--stdin"], { input: text });
    changes.push({ path, from: null, to: { mode: "100755", id } });
  }
  return snapshots.patchTree(base, changes);
}
