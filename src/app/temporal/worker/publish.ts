// Only commits that the history has already accepted are pushed to a branch, so even a worker whose lease has ended
// can push nothing else.
import { MachineError, UsageError } from "../../../core/errors.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { hasPendingWork, required } from "../../../core/state.ts";
import { some } from "../../../core/text.ts";
import type { Run } from "../../../engine/context.ts";
import { advanceTo, joinCommits, tipOf } from "../../../engine/work/persons-commits.ts";
import type { Push } from "../../../services/publish/push.ts";
import { refuseOldGit } from "../../../system/git/git-version.ts";
import { isAncestor } from "../../../system/git/history.ts";
import { refs } from "../../../system/git/refs.ts";
import type { GitTransfer } from "./git-transfer.ts";
import { listIn } from "./task-list.ts";

/** Moves the run's branch on the remote to the tip. If a person has pushed to it, their commits are taken in instead. */
export async function publishBranch(
  run: Run,
  transfer: GitTransfer,
  { isStopping }: { isStopping: boolean },
): Promise<void> {
  const { git } = run.snapshots;
  const branch = runBranch(run.state.runId);
  const tip = tipOf(run);
  const theirs = await transfer.retry(async () => {
    const there = await transfer.remote.fetchBranch(branch);
    if (there !== null && !(await isAncestor(git, there, tip))) return there;
    if (there !== tip) await transfer.remote.moveBranch(branch, there, tip);
    return null;
  });
  if (theirs === null || (isStopping && (await isAncestor(git, tip, theirs)))) return;

  const kept = refs.tip(run.state.runId);
  await git.run(["update-ref", kept, tip]);
  if (!isStopping) return takeIn(run, theirs, `The commits that were pushed to ${branch}`);
  const text = `${branch} has commits that the run has not taken in. Its own work is on ${kept}.`;
  run.record({ type: "notice", text, lasting: true });
}

/** Returns the way in which a worker pushes for `--push` and `--pr`. */
export function pushFromWorker({ remote }: GitTransfer): Push {
  return async ({ state, snapshots: { git } }, { branch }, commit) => {
    try {
      const there = await remote.fetchBranch(branch);
      if (there === null || !(await isAncestor(git, commit, there)))
        await remote.push([`${commit}:refs/heads/${branch}`]);
      return null;
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      const own = runBranch(state.runId);
      const byHand = branch === own ? "" : `, or merge ${own} into ${branch} yourself`;
      return { cause: error.message.replace(/\.$/, ""), next: `mend that${byHand}; then ralph resume` };
    }
  };
}

async function takeIn(run: Run, theirs: string, subject: string): Promise<void> {
  const { state, snapshots, taskList } = run;
  const { git, special } = snapshots;
  const tip = tipOf(run);
  if (!(await isAncestor(git, tip, theirs))) await refuseOldGit(git, "Merging a person's commits");
  const { target, conflicts } = await joinCommits(run, theirs);
  const fix = `Merge the remote's ${refs.tip(state.runId)} into that branch, or revert them.`;
  if (conflicts.length > 0) throw new MachineError(`${subject} conflict with the run's, in ${some(conflicts)}. ${fix}`);
  const { head, tree } = required(state.files, "snapshot");
  const unfinished = new Set((await git.diff(tip, tree)).map(({ path }) => path));
  const changes = await git.diff(tip, target);
  const inTheWay = changes.map(({ path }) => path).filter((path) => path !== special.tasks && unfinished.has(path));
  // No later iteration settles accepted files, so waiting would end the run with its work unpushed.
  if (inTheWay.length > 0 && !hasPendingWork(state))
    throw new MachineError(`${subject} change ${some(inTheWay)}, which the run has changed and not committed. ${fix}`);
  if (head !== tip || inTheWay.length > 0)
    return run.record({ type: "notice", text: `${subject} wait until the unfinished work here is settled.` });

  const base = await git.ask(["merge-base", tip, theirs]);
  const [before, now] = await Promise.all([listIn(run, base ?? tip), listIn(run, theirs)]);
  if (now !== before) {
    const name = `${state.input.tasksFile} on ${runBranch(state.runId)}`;
    if (now === null) throw new UsageError(`${name} has gone.`, "Push it again.");
    await taskList.takeCopy({ before: before ?? "", now, name });
  }
  await advanceTo(run, target);
  run.record({ type: "project-edited" });
}
