import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { reopenedBy } from "../../core/reopening.ts";
import { runBranch } from "../../core/run-branch.ts";
import { findTask } from "../../core/task-choice.ts";
import { some } from "../../core/text.ts";
import { pointOf } from "../../core/timeline.ts";
import { Cancelled } from "../../engine/context.ts";
import { closePreviousRun } from "../../engine/session/launch.ts";
import { withProjectLock } from "../../engine/session/lock.ts";
import { rollBack } from "../../engine/session/rollback.ts";
import { type Host, type Session, withSession } from "../../engine/session/session.ts";
import { refuseOthersHeldWork, rollBackTask, type TaskRolledBack } from "../../engine/session/task-rollback.ts";
import { tryTaskRollback } from "../../engine/session/trial-rollback.ts";
import { refuseUnsoundCheckout } from "../../engine/work/sound-git.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { field, type Line, print } from "../../ui/text/terminal.ts";
import { UNSUPPORTED } from "../unsupported.ts";
import { stopLiveRun } from "./cancel.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { runAndIteration } from "./project.ts";

const INBOX_POLL_MS = 100;

export default async function rollback({ args, flags }: Invocation): Promise<number> {
  const { run, iteration } = await runAndIteration(args);
  if ([iteration ?? undefined, flags.task, flags.undo].filter((given) => given !== undefined).length !== 1) {
    throw new UsageError(
      "A rollback needs either an iteration, --task or --undo.",
      "Say `ralph rollback 3`, `ralph rollback --task T2`, or `ralph rollback 0` for the start.",
    );
  }
  const { runId, tasks } = run.state;
  await refuseImpossibleRollback(run);
  const host = terminalHost();
  // The run is read again, because someone may have resumed it during a trial.
  const inSession = <T>(work: (session: Session) => Promise<T>): Promise<T | null> =>
    withStoppedRun(host, loadRun(run.project, runId), (locked) => unlessCancelled(locked, run, work));
  // A rollback that will be refused must not end a paused run first.
  const endsPausedRun = run.holder && !run.holder.parked && run.state.phase === "paused";
  if (typeof flags.task === "string") {
    const { id } = findTask(tasks, flags.task);
    refuseOthersHeldWork(run.state, id);
    if (endsPausedRun && (await tryTaskRollback(host, run, id).catch(asStopped)) === null)
      return host.exitCode({ outcome: "cancelled" });
    const result = await inSession((session) => rollBackTask(session, id));
    if (!result) return host.exitCode({ outcome: "cancelled" });
    const next = "ralph resume, to do it again; or ralph rollback --undo";
    print([...describeRemoval(id, result), ...field("Next", next)]);
    return 0;
  }
  if (endsPausedRun) pointOf(run.events, iteration ?? "undo");
  const result = await inSession((session) => rollBack(session, iteration ?? "undo"));
  if (!result) return host.exitCode({ outcome: "cancelled" });
  const { ref, overwritten, unsaved, replaced, remaining } = result;
  const where =
    iteration === null ? "before the last rollback" : iteration === 0 ? "at the start" : `after iteration ${iteration}`;
  print([
    `The files that run ${runId} changed are as they were ${where}.`,
    ...field("Kept", `the files as they were just now, on ${ref}`),
    ...field(
      "Yours",
      overwritten.length > 0 && `your later edits to ${some(overwritten)} went back too, and are on that ref`,
      unsaved.length > 0 && `what you had in ${some(unsaved)} was replaced too, and is in ${replaced.copies?.folder}`,
    ),
    ...field("Moved", ...describeMoves(replaced.moved)),
    ...field("Elsewhere", ...remaining),
    ...field("Next", "ralph resume, to go on from here; or ralph rollback --undo"),
  ]);
  return 0;
}

export async function refuseImpossibleRollback({ state }: StoredRun): Promise<void> {
  if (state.input.temporal) {
    throw new UsageError(
      `Run ${state.runId} is on Temporal, and ${UNSUPPORTED.temporal.rollback.reason}.`,
      `Push a revert to the branch ${runBranch(state.runId)}. The run takes it in.`,
    );
  }
  if (state.settings.prPerTask) {
    throw new UsageError(
      `Run ${state.runId} has a branch for each task, so there is no one branch to take back.`,
      "Close the pull requests that you do not want.",
    );
  }
  await refuseUnsoundCheckout(state, process.env);
}

/** Holds the project's lock during `work`. A paused run has that lock, so it is ended first. */
export async function withStoppedRun<T>(host: Host, run: StoredRun, work: (host: Host) => Promise<T>): Promise<T> {
  const { runId, input, phase } = run.state;
  if (run.holder && phase === "paused") {
    await stopLiveRun(run, run.holder);
    if (!run.holder.parked) print(["The paused run is stopped. `ralph resume` goes on with it."], process.stderr);
  }
  // A later run may have died, and its agent's ticks must not be taken for a person's.
  if (!run.holder?.parked) await closePreviousRun(host, input.root, runId);
  const address = { root: input.root, runId, folder: run.folder, takesOver: phase === "paused" };
  return withProjectLock(host, address, (lock) => work({ ...host, lock }));
}

/** Opens a session, in which `ralph cancel` aborts `host.cancel`. Resolves to null if a stop cuts `work` short. */
export async function unlessCancelled<T>(
  host: Host,
  { state: { runId, input } }: StoredRun,
  work: (session: Session) => Promise<T>,
): Promise<T | null> {
  let opened: Session | undefined;
  const readInbox = (): void => {
    if (opened?.messages().some(({ kind }) => kind === "cancel")) host.cancel.abort(endings.cancelled("ralph cancel"));
  };
  const timer = setInterval(readInbox, INBOX_POLL_MS);
  try {
    return await withSession(host, { root: input.root, runId }, (session) => {
      opened = session;
      return work(session);
    }).catch(asStopped);
  } finally {
    clearInterval(timer);
    readInbox();
  }
}

function asStopped(error: unknown): null {
  if (!(error instanceof Cancelled)) throw error;
  print(["Stopped before anything was rolled back."], process.stderr);
  return null;
}

export function describeRemoval(id: string, result: TaskRolledBack): Line[] {
  const { shelf, obstacle, failingAnyway, replaced, remaining, relatives } = result;
  const others = reopenedBy({ task: id, ...relatives }).filter((each) => each !== id);
  const relation = relatives.parts ? "its parts" : "which it is a part of";
  const kept = obstacle
    ? `Its work cannot be taken out, because ${obstacle}. The agent will revise it in place.`
    : "The files have no work of it to take out.";
  return [
    `${id} is open again. ${shelf ? "Its work is taken out, and that of the other tasks stays." : kept}`,
    ...field("Reopened", others.length > 0 && `also ${some(others)}, ${relation}`),
    ...field("Kept", shelf && `its work: git show ${shelf}`),
    ...field("Failing", failingAnyway.length > 0 && `with that work and without it: ${some(failingAnyway)}`),
    ...field("Moved", ...describeMoves(replaced.moved)),
    ...field("Elsewhere", ...remaining),
  ];
}
