import { tasksAfter } from "../../core/iteration-end.ts";
import { required } from "../../core/state.ts";
import { isAssigned } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { changedProtected } from "../../gates/protected-paths.ts";
import { readCrashRecord } from "../../store/crash-record.ts";
import { refs } from "../../system/git/refs.ts";
import { isUntouchedSince } from "../../system/git/unfinished.ts";
import type { Run } from "../context.ts";
import { gateContext } from "../gates/checking.ts";
import { restoreCopiesOnAbandon } from "../gates/protected-copies.ts";
import { clearOwnLocks } from "../work/git-locks.ts";
import { takeAgentsFiles } from "../work/left-out.ts";
import { noteHeldBack, sanitizeTurn } from "../work/secrets.ts";
import { stayOnBranch } from "../work/stay-on-branch.ts";
import { warnOfUsersFiles } from "../work/users-copies.ts";
import { watchUsersWork } from "../work/users-work.ts";

/** Closes an iteration that gets no verdict. Its work stays in the files for the next one, and its claims are undone. */
export async function abandon(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const { number, reply, startedAt, interrupted } = required(state.current, "iteration");
  const { git, userEditsSince } = snapshots;
  await clearOwnLocks(run, { from: startedAt, to: interrupted ? state.stoppedAt : userEditsSince, killed: true });
  await sanitizeTurn(run);
  // Once a run has stopped, a person may have worked with git in its work tree, though not in a lane's.
  const hasStopped = !state.input.parallel && (interrupted || userEditsSince !== null);
  if (!hasStopped || (await isUntouchedSince(git, userEditsSince ?? state.stoppedAt))) await stayOnBranch(run);
  await undoClaims(run);

  // Until a snapshot has them, new files look like ignored ones.
  if (state.settings.protect.length > 0) await snapshots.take();
  await restoreCopiesOnAbandon(run);
  const files = await takeAgentsFiles(run);
  const touched = await changedProtected(gateContext(run), files);
  if (touched.length > 0) {
    const text = `Protected files changed in unfinished iteration ${number}: ${some(touched)}. The next iteration undoes that.`;
    run.record({ type: "notice", text, lasting: !reply?.failure || undefined });
  }
  noteHeldBack(run);
  await watchUsersWork(run, files, number);
  warnOfUsersFiles(run);
  const ref = reply?.failure ? refs.tree(state.runId, files.tree) : refs.iteration(state.runId, number);
  await snapshots.keep(ref, files, `Iteration ${number}, unfinished`);
  run.record({ type: "iteration-abandoned", iteration: number, files });
}

/** Undoes the agent's marks in the task list. A person's edits stay, as far as the two can be told apart. */
async function undoClaims({ state, snapshots, taskList, folder }: Run): Promise<void> {
  const { job, interrupted } = required(state.current, "iteration");
  const list = snapshots.special.tasks;
  if (interrupted || !list.some((path) => snapshots.isUserEdit(path))) {
    // With no record of the list at the runner's death, every edit to it must be taken for the agent's.
    const death = interrupted && state.lane === null ? readCrashRecord(folder) : null;
    return taskList.settle(tasksAfter(state), death?.at === state.stoppedAt ? death.tasks : null);
  }
  // A person has edited the list since the agent stopped. If they checked it out or committed it, all of it is theirs.
  await taskList.settle(tasksAfter(state), (await taskList.readAsLeft()).backup);
  const isCommitted =
    (await snapshots.git.ask(["diff", "--quiet", "HEAD", "--", ...list.map((path) => `:(literal)${path}`)])) !== null;
  if (!isCommitted) await taskList.markSome("open", (task) => isAssigned(task, job));
}
