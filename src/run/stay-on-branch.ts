// After an agent's call, HEAD goes back to the branch that it was on, and an unfinished git operation is undone.

import type { Snapshot } from "../core/events.ts";
import type { Objection } from "../core/guard.ts";
import { hasWorktree, runBranch } from "../core/run-branch.ts";
import { required } from "../core/state.ts";
import { currentBranch } from "../remote/remotes.ts";
import { branchTips, moveHead } from "../workspace/branches.ts";
import { nulJoin } from "../workspace/git.ts";
import { isAncestor } from "../workspace/history.ts";
import { readRecord } from "../workspace/record.ts";
import { replaceFile } from "../workspace/replace-file.ts";
import { findUnfinishedQuickly, quitOperations, type Unfinished } from "../workspace/unfinished.ts";
import { type BeforeCall, noteFile } from "./before-call.ts";
import { carryWork, isPersonsSwitch, putBranchBack, type Switch } from "./branch-switch.ts";
import type { Run } from "./context.ts";
import { keepStashes } from "./lanes/stashes.ts";
import { refuseUnsoundGit } from "./sound-git.ts";
import { differingPaths, undo, withPersonsCommits } from "./undo.ts";

const REWOUND =
  "it took commits off the branch, so all of it was undone. Do not reset, amend or rebase what was there, or switch branch";
const STRAYED =
  "it was done on another branch, and does not apply to the run's, so all of it was undone. Do not switch branch";

/** Call it before an agent starts. The note outlasts a crash. */
export async function noteBranches(run: Run): Promise<void> {
  const { git } = run.snapshots;
  const [{ tips, current }, head] = await Promise.all([branchTips(git), git.head()]);
  // A branch with no commit yet is in no listing.
  const branch = head === null ? await currentBranch(git) : current;
  replaceFile(noteFile(run), JSON.stringify({ branch, head, tips } satisfies BeforeCall));
}

/** Resolves to objections to the work that could not be kept on the run's branch. That work goes back to `target`. */
export async function stayOnBranch(
  run: Run,
  target = required(run.state.accepted, "accepted state").files,
): Promise<Objection[]> {
  const { state, snapshots } = run;
  const { git } = snapshots;
  const [unfinished, branch, head] = await Promise.all([findUnfinishedQuickly(git), currentBranch(git), git.head()]);
  await keepStashes(run);
  const before = readRecord<BeforeCall>(noteFile(run)) ?? withoutNote(run, branch);
  const base = target.head;
  // In a worktree, the run's work is found by its branch, and a lane's is merged as a change to its base.
  const isRewound = async (commit: string | null): Promise<boolean> =>
    hasWorktree(state) && commit !== base && !(commit && base && (await isAncestor(git, base, commit)));

  // A rebase or a bisection detaches HEAD, which does not show where HEAD was detached already.
  const hasLeft =
    branch !== before.branch || (branch === null && /^(rebase|bisect)$/.test(unfinished?.operation ?? ""));
  const rewound = await isRewound(head);
  if (!hasLeft && !rewound) return unfinished ? [await undoOperation(run, unfinished, target)] : [];

  const ownTip = (before.branch && (await git.resolve(`refs/heads/${before.branch}`))) ?? before.head;
  const tip = (await isRewound(ownTip)) ? base : ownTip;
  const change: Switch = { from: { branch: before.branch, head: tip }, to: { branch, head }, tips: before.tips };
  if (await isPersonsSwitch(run, change)) {
    if (!state.current?.interrupted) await refuseUnsoundGit(git, state);
    return [];
  }
  const isCarried = !unfinished && !rewound && (await carryWork(run, change));
  if (!isCarried) await moveHead(git, change.from);
  await putBranchBack(run, change);
  if (isCarried) return [];
  const paths = await takeBack(run, { target, unfinished, touched: await git.changedPaths(head, tip), isWhole: true });
  return [{ cause: "protected", reason: unfinished ? reasonFor(unfinished) : rewound ? REWOUND : STRAYED, paths }];
}

/** The call was made elsewhere, as by another Temporal worker. */
function withoutNote({ state }: Run, current: string | null): BeforeCall {
  const own = state.lane === null ? runBranch(state.runId) : null;
  return { branch: hasWorktree(state) ? own : current, head: state.files?.head ?? null, tips: {} };
}

async function undoOperation(run: Run, unfinished: Unfinished, target: Snapshot): Promise<Objection> {
  const paths = await takeBack(run, { target, unfinished, touched: [], isWhole: false });
  return { cause: "protected", reason: reasonFor(unfinished), paths };
}

function reasonFor({ operation }: Unfinished): string {
  const what = operation ? `a git ${operation} unfinished` : "unmerged paths in git";
  return `it left ${what}, so that was undone. Finish or abort what you begin in git`;
}

interface TakingBack {
  target: Snapshot;
  unfinished: Unfinished | null;
  /** The paths that git wrote as HEAD moved. */
  touched: string[];
  /** All of the unaccepted work goes back. Otherwise only what the operation touched does. */
  isWhole: boolean;
}

/** Not by `git merge --abort` and its like, which can fail, and can discard a person's uncommitted work. */
async function takeBack(run: Run, { target: earlier, unfinished, touched, isWhole }: TakingBack): Promise<string[]> {
  const { snapshots, taskList } = run;
  const { git, special } = snapshots;
  const unmerged = unfinished?.unmerged ?? [];
  if (unmerged.length > 0)
    await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: nulJoin(unmerged) });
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
  const paths = [...differing].filter((path) => (isWhole || byGit.has(path)) && !snapshots.isHeld(path));
  const spared = special.tunable.filter((path) => !byGit.has(path));

  const operation = unfinished && `an unfinished git ${unfinished.operation ?? "merge"}`;
  const subject = operation ? `Undo ${operation}` : "Undo work that left the run's branch";
  const ref = await undo(run, { now, target, paths, spared, subject });
  if (special.tasks !== null && paths.includes(special.tasks)) await taskList.putBack();
  await quitOperations(git);
  const deed = operation ? `left ${operation}` : "left the run's commits behind";
  run.record({ type: "notice", text: `The agent ${deed}, which is undone. Its files are kept on ${ref}.` });
  return paths;
}
