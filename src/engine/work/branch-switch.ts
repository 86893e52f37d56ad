import { hasWorktree } from "../../core/run-branch.ts";
import { lastKnownCommit, moveHead, type Position, type Tips } from "../../system/git/branches.ts";
import { commitsBetween, readReflog } from "../../system/git/commit-attribution.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import type { Run } from "../context.ts";
import { canAttributeCommits } from "./before-call.ts";
import { undo } from "./undo.ts";

export interface Switch {
  /** The agent went `from` the run's branch, with any commits that it made there first, and left HEAD at `to`. */
  from: Position;
  to: Position;
  /** The tips are those of every branch and tag before the call. */
  tips: Tips;
}

/** Says whether a person made the switch, as a commit of theirs on the other branch shows. */
export async function isPersonsSwitch({ state, snapshots: { git } }: Run, change: Switch): Promise<boolean> {
  if (hasWorktree(state)) return false;
  const commits = await commitsBetween(git, await startOfWork(git, change), change.to.head, canAttributeCommits(state));
  return commits.some(({ maker }) => maker === "person");
}

/** Finds the commit on which the work away from the run's branch began. */
export function startOfWork(git: Git, { from, to, tips }: Switch): Promise<string | null> {
  return lastKnownCommit(git, to.head, [...Object.values(tips), ...(from.head ? [from.head] : [])]);
}

/**
 * Returns to the run's branch with what the agent changed, and without the commits that the other branch had already.
 * Resolves to false, with nothing changed, if the work touches a file in which the two branches differ.
 */
export async function carryWork(run: Run, change: Switch): Promise<boolean> {
  const { from, to, tips } = change;
  const { git } = run.snapshots;
  const start = await startOfWork(git, change);
  if (start === from.head) {
    // Renaming the branch back also restores its upstream and its reflog.
    const isRenamed = to.branch !== null && !(`refs/heads/${to.branch}` in tips);
    if (isRenamed && from.branch !== null && (await git.resolve(`refs/heads/${from.branch}`)) === null)
      await git.ask(["branch", "--move", "--", from.branch]);
    await moveHead(git, { branch: from.branch, head: to.head });
  } else if (start === null || !(await carryChanges(run, start, change))) return false;

  if (run.state.lane === null) {
    const text = `The agent switched to ${nameOf(to)}. Ralph went back to ${nameOf(from)}, with the agent's work.`;
    run.record({ type: "notice", text });
  }
  return true;
}

/** Turns what the agent changed since the commit `start` into uncommitted work on the run's branch. */
async function carryChanges(run: Run, start: string, { from, to }: Switch): Promise<boolean> {
  const { snapshots } = run;
  const { git, special } = snapshots;
  const left = await snapshots.take();
  const work = new Map((await git.diff(start, left.tree)).map(({ path, to }) => [path, to?.id]));
  const between = await git.diff(start, from.head);
  const clash = between.some(
    ({ path, to }) => !special.tasks.includes(path) && work.has(path) && work.get(path) !== to?.id,
  );
  if (clash) return false;

  await moveHead(git, from);
  const now = { ...left, head: from.head };
  const target = { ...now, tree: await snapshots.patchTree(now.tree, between), index: null, exact: undefined };
  const paths = [...between.map(({ path }) => path), ...(await git.changedPaths(to.head, from.head))];
  await undo(run, {
    now,
    target,
    paths: paths.filter((path) => !snapshots.isUserEdit(path)),
    subject: "Return to the branch",
  });
  if (between.some(({ path }) => special.tasks.includes(path))) await run.taskList.putBack();
  return true;
}

/**
 * Resets the user's branches that the agent moved, because they must not keep commits that no check has seen. `moved`
 * has the tips that differ from the `earlier` ones. Resolves to the names of the branches that were reset.
 */
export async function putBranchesBack(run: Run, moved: Tips, earlier: Tips): Promise<string[]> {
  const { state, snapshots } = run;
  const { git } = snapshots;
  const names: string[] = [];
  for (const [ref, tip] of Object.entries(moved)) {
    const was = earlier[ref];
    if (!was || !(await isAgentsMove(git, ref, was))) continue;
    const [kept, name] = [refs.dropped(state.runId, tip), ref.slice("refs/heads/".length)];
    await git.setRef(kept, tip);
    await git.run(["update-ref", "-m", "ralph: take the agent's commits off", ref, was, tip]);
    const text = `The agent moved the branch ${name}, which is back where it was. Its commits are kept on ${kept}.`;
    run.record({ type: "notice", text, lasting: true });
    names.push(name);
  }
  return names;
}

/** Says whether only the agent has moved a branch since it was at `was`, to commits that no remote has. */
async function isAgentsMove(git: Git, ref: string, was: string): Promise<boolean> {
  const [entries, unpushed, worktree] = await Promise.all([
    readReflog(git, ref),
    git.ask(["rev-list", "-1", ref, "--not", was, "--remotes", "--"]),
    git.ask(["for-each-ref", "--format=%(worktreepath)", ref]),
  ]);
  const end = entries.findIndex(({ id }) => id === was);
  const since = end < 0 ? entries : entries.slice(0, end);
  const isAgents = since.length > 0 && since.every((entry) => entry.isAgents);
  // A branch that another work tree has checked out must stay, or that work tree's files would no longer match it.
  return isAgents && Boolean(unpushed) && !worktree;
}

function nameOf({ branch }: Position): string {
  return branch === null ? "a detached HEAD" : `the branch ${branch}`;
}
