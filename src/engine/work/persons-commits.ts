// These functions bring a person's commits into the run's own branch. The caller updates the task list.

import { required } from "../../core/state.ts";
import { commitTree } from "../../system/git/commit.ts";
import { isAncestor } from "../../system/git/history.ts";
import { mergeCommits } from "../../system/git/merge.ts";
import { ROUTINE } from "../../system/git/restore/safe-writer.ts";
import type { Run } from "../context.ts";
import { commitMessage } from "./commit-message.ts";

/** Finds or makes a commit that has both `theirs` and the run's tip. Do not use it if there are `conflicts`. */
export async function joinCommits(run: Run, theirs: string): Promise<{ target: string; conflicts: string[] }> {
  const { snapshots, own } = run;
  const { git, special } = snapshots;
  const tip = tipOf(run);
  if (await isAncestor(git, tip, theirs)) return { target: theirs, conflicts: [] };
  const { tree, conflicts } = await mergeCommits(git, [theirs, tip], { list: special.tasks, scratch: own });
  if (conflicts.length > 0) return { target: tip, conflicts };
  const listed = (await snapshots.holdsList()) ? await snapshots.withList(tree) : tree;
  const message = await commitMessage(run, "Merge the run's work");
  return { target: await commitTree(git, listed, { parents: [theirs, tip], message }), conflicts };
}

/** Advances the run's branch to `target`, and updates the files that differ. */
export async function advanceTo(run: Run, target: string): Promise<void> {
  const { git, index, special, safeWriter } = run.snapshots;
  const changes = await git.diff(tipOf(run), target);
  const changed = new Set(changes.map(({ path }) => path).filter((path) => !special.tasks.includes(path)));
  const differences = await git.diff((await run.snapshots.take()).tree, target);
  const paths = differences.map(({ path }) => path).filter((path) => changed.has(path));
  await safeWriter.checkOut(target, paths, { label: ROUTINE, index, heldBy: tipOf(run) });
  await git.setEntries(changes);
  await git.run(["update-ref", "-m", "ralph: take in the user's commits", "HEAD", target]);
}

export function tipOf({ state }: Run): string {
  return required(state.accepted?.files.head, "commit");
}
