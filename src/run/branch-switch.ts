// Work that an agent did after it left the run's branch.
import { hasWorktree } from "../core/run-branch.ts";
import { lastKnownCommit, moveHead, type Position } from "../workspace/branches.ts";
import { commitsBetween } from "../workspace/commit-makers.ts";
import type { Git } from "../workspace/git.ts";
import { refs } from "../workspace/refs.ts";
import type { Run } from "./context.ts";
import { marksCommits } from "./marks-commits.ts";
import { undo } from "./undo.ts";

export interface Switch {
  /** The run's branch, with any commits that the agent made there first. */
  from: Position;
  /** Where the agent left HEAD. */
  to: Position;
  /** Every branch and tag as it was before the call. */
  tips: Record<string, string>;
}

/** Whether a person made the switch, as a commit of theirs on the other branch shows. */
export async function isPersonsSwitch({ state, snapshots: { git } }: Run, change: Switch): Promise<boolean> {
  if (hasWorktree(state)) return false;
  const commits = await commitsBetween(git, await startOfWork(git, change), change.to.head, marksCommits(state));
  return commits.some(({ maker }) => maker === "person");
}

/** The commit on which the work away from the run's branch began. */
function startOfWork(git: Git, { from, to, tips }: Switch): Promise<string | null> {
  return lastKnownCommit(git, to.head, [...Object.values(tips), ...(from.head ? [from.head] : [])]);
}

/**
 * Returns to the run's branch with what the agent changed, and without the commits that the other branch had already.
 * Resolves to false, with nothing changed, if the work touches a file in which the two branches differ.
 */
export async function carryWork(run: Run, { from, to, tips }: Switch): Promise<boolean> {
  const { git } = run.snapshots;
  const start = await startOfWork(git, { from, to, tips });
  if (start === from.head) {
    // Renaming it back also restores its upstream and its reflog.
    const isRenamed = to.branch !== null && !(`refs/heads/${to.branch}` in tips);
    if (isRenamed && from.branch !== null && (await git.resolve(`refs/heads/${from.branch}`)) === null)
      await git.ask(["branch", "--move", "--", from.branch]);
    await moveHead(git, { branch: from.branch, head: to.head });
  } else if (start === null || !(await carryChanges(run, start, { from, to, tips }))) return false;

  if (run.state.lane === null) {
    const text = `The agent switched to ${nameOf(to)}. Ralph went back to ${nameOf(from)}, with the agent's work.`;
    run.record({ type: "notice", text });
  }
  return true;
}

/** What the agent changed since the commit `start` becomes uncommitted work on the run's branch. */
async function carryChanges(run: Run, start: string, { from, to }: Switch): Promise<boolean> {
  const { snapshots } = run;
  const { git, special } = snapshots;
  const left = await snapshots.take();
  const work = new Map((await git.diff(start, left.tree)).map(({ path, to }) => [path, to?.id]));
  const between = await git.diff(start, from.head);
  const clash = between.some(({ path, to }) => path !== special.tasks && work.has(path) && work.get(path) !== to?.id);
  if (clash) return false;

  await moveHead(git, from);
  const now = { ...left, head: from.head };
  const target = { ...now, tree: await snapshots.patchTree(now.tree, between), index: null, exact: undefined };
  const paths = [...between.map(({ path }) => path), ...(await git.changedPaths(to.head, from.head))];
  await undo(run, {
    now,
    target,
    paths: paths.filter((path) => !snapshots.isHeld(path)),
    subject: "Return to the branch",
  });
  if (between.some(({ path }) => path === special.tasks)) await run.taskList.putBack();
  return true;
}

/** A branch of the user's must not keep commits that no check has seen. A lane's branches are its own copies. */
export async function putBranchBack(run: Run, { from, to: { branch, head }, tips }: Switch): Promise<void> {
  const { state, snapshots } = run;
  const ref = `refs/heads/${branch}`;
  const was = tips[ref];
  if (state.lane !== null || branch === null || branch === from.branch || !head || !was || was === head) return;
  const kept = refs.dropped(state.runId, head);
  await snapshots.git.run(["update-ref", kept, head]);
  await snapshots.git.run(["update-ref", "-m", "ralph: take the agent's commits off", ref, was, head]);
  const text = `The agent moved the branch ${branch}, which is back where it was. Its commits are kept on ${kept}.`;
  run.record({ type: "notice", text, lasting: true });
}

function nameOf({ branch }: Position): string {
  return branch === null ? "a detached HEAD" : `the branch ${branch}`;
}
