// Other people's commits come into a pull request's branch by a merge, and never by a rebase or a forced push.
//
// For a conflict, the branch first moves to an ordinary commit that has all that merges cleanly, and its own side of the
// rest. The gates then judge the resolution alone. Once that is accepted, one merge commit replaces both.

import { claimsSolution } from "../../core/closings.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Evidence } from "../../core/evidence.ts";
import { openProblem } from "../../core/pull-requests.ts";
import { hasPendingWork, required } from "../../core/state.ts";
import { commitTree } from "../../system/git/commit.ts";
import { commitsBetween } from "../../system/git/commit-attribution.ts";
import { isAncestor } from "../../system/git/history.ts";
import { type Merged, mergeCommits } from "../../system/git/merge.ts";
import { refs } from "../../system/git/refs.ts";
import { listFilesOf } from "../../tasks/list-files.ts";
import type { Run } from "../context.ts";
import { commitMessage } from "../work/commit-message.ts";
import { tipOf } from "../work/persons-commits.ts";
import { shelvePendingWork } from "../work/shelving.ts";
import { conflictProblem } from "./problems.ts";
import { type PullChange, recordPull } from "./record.ts";

export function tryMerge({ snapshots, own }: Run, ours: string, theirs: string): Promise<Merged> {
  return mergeCommits(snapshots.git, [ours, theirs], { list: [], scratch: own });
}

/** Finds or makes a commit that has both. If there are `conflicts`, it has our side of them, and only our parent. */
export async function merged(
  run: Run,
  ours: string,
  theirs: string,
  subject: string,
): Promise<Merged & { commit: string }> {
  const { snapshots } = run;
  const { git } = snapshots;
  if (await isAncestor(git, ours, theirs)) return { commit: theirs, tree: await git.treeOf(theirs), conflicts: [] };
  const plain = await tryMerge(run, ours, theirs);
  const { tree, conflicts } = ours === tipOf(run) ? await withListMerged(run, plain, ours, theirs) : plain;
  const ourSide = (await git.diff(tree, ours)).filter(({ path }) => conflicts.includes(path));
  const parents = conflicts.length > 0 ? [ours] : [ours, theirs];
  const message = await commitMessage(run, subject);
  const commit = await commitTree(git, await snapshots.patchTree(tree, ourSide), { parents, message });
  return { commit, tree, conflicts };
}

/** Ticks on neighbouring lines conflict, and need no agent: the list becomes theirs, with the run's marks. */
async function withListMerged(run: Run, plain: Merged, ours: string, theirs: string): Promise<Merged> {
  const { state, snapshots, cwd } = run;
  const { git, special } = snapshots;
  const conflicts = plain.conflicts.filter((path) => !special.tasks.includes(path));
  const files = listFilesOf(state.input, cwd);
  if (!files || conflicts.length === plain.conflicts.length) return plain;
  const base = (await git.ask(["merge-base", ours, theirs])) ?? ours;
  const [before, now] = await Promise.all([files.readFrom(git, base), files.readFrom(git, theirs)]);
  if (now === null) return plain;
  await run.taskList.takeCopy({ before: before ?? "", now, name: `${state.input.tasksFile} in ${theirs.slice(0, 7)}` });
  return { tree: await snapshots.withList(plain.tree), conflicts };
}

/** Begins to merge a commit into the branch that is checked out. `name` says where it comes from, and `key` counts the attempts. */
export async function takeIn(run: Run, theirs: string, name: string, key: string): Promise<PullChange> {
  const { state, snapshots } = run;
  const ours = tipOf(run);
  const title = `Merge ${name}`;
  const { commit, tree: marked, conflicts } = await merged(run, ours, theirs, title);
  await snapshots.keep(refs.tree(state.runId, `merge-${commit}`), { tree: marked, head: commit }, title);
  const move = { branch: required(state.pullBranch, "branch"), from: ours, to: commit };
  if (conflicts.length === 0) return { move, note: `Taking in ${name}.` };
  const problem = conflictProblem(run, title, conflicts, { ours, theirs, marked }, key);
  return { move, problem, note: `The branch conflicts with ${name}.` };
}

/**
 * Gives the agent the conflicts as `git merge` would leave them, except where an earlier attempt's work is still there. A
 * file that a gate has put back gets its markers again, or its other side would be lost unseen.
 */
export async function writeConflictMarkers({ state, snapshots }: Run): Promise<void> {
  const { merge, paths, from } = openProblem(state) ?? {};
  if (!merge || !paths || !from) return;
  const { git, index, safeWriter } = snapshots;
  const edited = await git.changedPaths(from.tree, required(state.files, "snapshot").tree);
  const differing = (await git.changedPaths(from.head, merge.marked)).filter(
    (path) => paths.includes(path) && !edited.includes(path),
  );
  await safeWriter.checkOut(merge.marked, differing, { label: "replaced", index });
}

/** Turns an accepted resolution, which has just been committed, into the merge commit. It is safe to repeat. */
export async function concludeMerge(run: Run, files: Snapshot, evidence: Evidence): Promise<Snapshot> {
  const problem = openProblem(run.state);
  if (!problem?.merge || !claimsSolution(problem, evidence)) return files;
  const { git } = run.snapshots;
  const { ours, theirs } = problem.merge;
  const head = required(files.head, "commit");
  const begun = required(problem.from.head, "commit");
  // Without the first commit, the files lack what merged cleanly, and a merge commit would hide that for good.
  const hasBegun = begun !== ours && (await isAncestor(git, begun, head));
  if (!hasBegun || (await isAncestor(git, theirs, head))) return files;
  const parents = [(await hasPersonsCommits(run, ours, head)) ? head : ours, theirs];
  const commit = await commitTree(git, await git.treeOf(head), {
    parents,
    message: await commitMessage(run, problem.title),
  });
  await git.run(["update-ref", "-m", "ralph: conclude the merge", "HEAD", commit, head]);
  return run.snapshots.take();
}

async function hasPersonsCommits({ snapshots }: Run, from: string, to: string): Promise<boolean> {
  return (await commitsBetween(snapshots.git, from, to)).some(({ maker }) => maker === "person");
}

/** Shelves the work on a problem whose attempts are used up, and takes back a merge that was begun for it. */
export async function setProblemAside(run: Run): Promise<void> {
  if (hasPendingWork(run.state)) await shelvePendingWork(run);
  const branch = required(run.state.pullBranch, "branch");
  const { merge } = required(openProblem(run.state), "problem");
  const head = tipOf(run);
  const goesBack = merge && !(await hasPersonsCommits(run, merge.ours, head));
  if (goesBack) await run.snapshots.git.setRef(refs.setAside(run.state.runId, head), head);
  recordPull(run, branch, { problem: null, ...(goesBack && { move: { branch, from: head, to: merge.ours } }) });
}
