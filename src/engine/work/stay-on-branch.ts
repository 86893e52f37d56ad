// After an agent's call, HEAD goes back to the branch that it was on, and an unfinished git operation is undone.

import type { Snapshot } from "../../core/events.ts";
import type { Objection } from "../../core/objections.ts";
import { hasWorktree, runBranch } from "../../core/run-branch.ts";
import { acceptedOf } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { type Branches, moveHead, readBranches } from "../../system/git/branches.ts";
import { LaneGit } from "../../system/git/checkouts/lane-repository.ts";
import { isAncestor } from "../../system/git/history.ts";
import { refs } from "../../system/git/refs.ts";
import { findUnfinishedQuickly, quitOperations, type Unfinished } from "../../system/git/unfinished.ts";
import type { Run } from "../context.ts";
import { branchesBeforeCall } from "./before-call.ts";
import { carryWork, isPersonsSwitch, putBranchesBack, type Switch, startOfWork } from "./branch-switch.ts";
import { refuseUnsoundGit } from "./sound-git.ts";
import { differingPaths, undo, withPersonsCommits } from "./undo.ts";

const REWOUND =
  "it took commits off the branch, so all of it was undone. Do not reset, amend or rebase what was there, or switch branch";
const STRAYED =
  "it was done on another branch, and does not apply to the run's, so all of it was undone. Do not switch branch";

/** Resolves to objections to the work that could not be kept on the run's branch. That work is reverted to `target`. */
export async function stayOnBranch(run: Run, target = acceptedOf(run.state).files): Promise<Objection[]> {
  const { git } = run.snapshots;
  const [unfinished, now] = await Promise.all([findUnfinishedQuickly(git), readBranches(git)]);
  await keepStashes(run);
  const before = branchesBeforeCall(run) ?? inferBranches(run, now.branch);
  const objections = await returnToBranch(run, { before, now, unfinished, target });

  // A lane's branches are its own copies.
  const isOther = (ref: string): boolean => ref.startsWith("refs/heads/") && ref !== `refs/heads/${before.branch}`;
  const moved = Object.entries(now.tips).filter(([ref, tip]) => isOther(ref) && tip !== before.tips[ref]);
  const putBack = run.state.lane === null ? await putBranchesBack(run, Object.fromEntries(moved), before.tips) : [];
  // The work on the branch where the agent stayed has been carried over, or refused already.
  const elsewhere = putBack.filter((name) => name !== now.branch);
  if (elsewhere.length === 0) return objections;
  const reason = `it committed on the branch ${some(elsewhere)}, so that was undone. Do the work on the run's branch`;
  return [...objections, { cause: "protected", reason, paths: [] }];
}

interface Call {
  before: Branches;
  now: Branches;
  unfinished: Unfinished | null;
  target: Snapshot;
}

async function returnToBranch(run: Run, { before, now, unfinished, target }: Call): Promise<Objection[]> {
  const { state } = run;
  const { git } = run.snapshots;
  const { branch, head } = now;
  const base = target.head;
  // In a worktree, the run's work is found by its branch, and a lane's is merged as a change to its base.
  const isRewound = async (commit: string | null): Promise<boolean> =>
    hasWorktree(state) && commit !== base && !(commit && base && (await isAncestor(git, base, commit)));

  const hasLeft =
    branch !== before.branch || (branch === null && (await hasLeftDetached(run, before, now, unfinished)));
  const rewound = await isRewound(head);
  if (!hasLeft && !rewound) {
    if (!unfinished) return [];
    const paths = await takeBack(run, { target, unfinished, touched: [], isWhole: false });
    return [{ cause: "protected", reason: reasonFor(unfinished), paths }];
  }

  const ownTip = (before.branch && (await git.resolve(`refs/heads/${before.branch}`))) ?? before.head;
  const tip = (await isRewound(ownTip)) ? base : ownTip;
  const change: Switch = { from: { branch: before.branch, head: tip }, to: { branch, head }, tips: before.tips };
  if (await isPersonsSwitch(run, change)) {
    if (!state.current?.interrupted) await refuseUnsoundGit(git, state);
    return [];
  }
  if (!unfinished && !rewound && (await carryWork(run, change))) return [];
  await moveHead(git, change.from);
  const paths = await takeBack(run, { target, unfinished, touched: await git.changedPaths(head, tip), isWhole: true });
  return [{ cause: "protected", reason: unfinished ? reasonFor(unfinished) : rewound ? REWOUND : STRAYED, paths }];
}

/** Says whether a HEAD that was detached already has gone somewhere else, which its name cannot show. */
async function hasLeftDetached(
  run: Run,
  from: Branches,
  to: Branches,
  unfinished: Unfinished | null,
): Promise<boolean> {
  if (unfinished?.operation === "rebase" || unfinished?.operation === "bisect") return true;
  // A lane may fast-forward to what has landed, and is held to its base by other means.
  if (hasWorktree(run.state) || to.head === from.head) return false;
  return (await startOfWork(run.snapshots.git, { from, to, tips: from.tips })) !== from.head;
}

/** Infers the earlier position when the call was made elsewhere, as by another Temporal worker. */
function inferBranches({ state }: Run, current: string | null): Branches {
  const own = state.lane === null ? runBranch(state.runId) : null;
  return { branch: hasWorktree(state) ? own : current, head: state.files?.head ?? null, tips: {} };
}

function reasonFor({ operation }: Unfinished): string {
  const what = operation ? `a git ${operation} unfinished` : "unmerged paths in git";
  return `it left ${what}, so that was undone. Finish or abort what you begin in git`;
}

interface RevertRequest {
  target: Snapshot;
  unfinished: Unfinished | null;
  /** Git wrote these paths as HEAD moved. */
  touched: string[];
  /** With `isWhole`, all of the unaccepted work is reverted. Otherwise only what the operation touched is. */
  isWhole: boolean;
}

/** Reverts the work without `git merge --abort` and its like, which can fail, or discard a person's edits. */
async function takeBack(run: Run, { target: earlier, unfinished, touched, isWhole }: RevertRequest): Promise<string[]> {
  const { snapshots, taskList } = run;
  const { git, special } = snapshots;
  const unmerged = unfinished?.unmerged ?? [];
  await git.remove(unmerged);
  const now = await snapshots.take();
  const { target } = await withPersonsCommits(run, now, earlier);
  const [staged, uncommitted, usersWork] = await Promise.all([
    git.changedPaths(now.head, now.index),
    git.changedPaths(now.head, now.tree),
    git.changedPaths(target.head, target.tree),
  ]);
  // The user's work may have been stashed to make way for the operation.
  const stashed = usersWork.filter((path) => !uncommitted.includes(path));
  const byGit = new Set([...touched, ...unmerged, ...staged, ...stashed]);
  const differing = new Set([...(await differingPaths(run, target, now)), ...touched, ...unmerged]);
  const paths = [...differing].filter((path) => (isWhole || byGit.has(path)) && !snapshots.isUserEdit(path));
  const spared = special.tunable.filter((path) => !byGit.has(path));

  const operation = unfinished && `an unfinished git ${unfinished.operation ?? "merge"}`;
  const subject = operation ? `Undo ${operation}` : "Undo work that left the run's branch";
  const ref = await undo(run, { now, target, paths, spared, subject });
  if (special.tasks.some((path) => paths.includes(path))) await taskList.putBack();
  await quitOperations(git);
  const deed = operation ? `left ${operation}` : "left the run's commits behind";
  run.record({ type: "notice", text: `The agent ${deed}, which is undone. Its files are kept on ${ref}.` });
  return paths;
}

/** A lane's stash is cleared after each task, so what an agent left there is kept on a ref of the project's. */
async function keepStashes(run: Run): Promise<void> {
  const { git } = run.snapshots;
  for (const stash of git instanceof LaneGit ? git.stashes() : []) {
    const ref = refs.setAside(run.state.runId, stash);
    if ((await git.resolve(ref)) !== null) continue;
    await git.setRef(ref, stash);
    run.record({
      type: "notice",
      text: `The agent left work in its lane's stash. To see it: git stash show -p -u ${ref}`,
    });
  }
}
