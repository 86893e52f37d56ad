import { endDeadRun } from "../../engine/session/launch.ts";
import { eventually, send } from "../../store/inbox.ts";
import { besideRun, isAlive, liveHolder, PLANNING, type Runner } from "../../store/lock.ts";
import {
  hasBegun,
  holdQueue,
  type QueueEntry,
  queuedRuns,
  readEntry,
  removeEntry,
  stopWaiter,
} from "../../store/queue.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import { signal } from "../../system/process/tree.ts";
import { describeQueue } from "../../ui/text/queue.ts";
import { describeStatus } from "../../ui/text/status.ts";
import { type Line, print } from "../../ui/text/terminal.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { currentProject, currentRun } from "./project.ts";

export default async function cancel({ args: [runId] }: Invocation): Promise<void> {
  const { project } = await currentProject();
  if (runId !== undefined) {
    if (await dropFromQueue(project, runId)) return print([`Run ${runId} is dropped from the queue.`]);
    const run = await currentRun(runId);
    if (!run.holder) return print(await cancelRun(run));
  }
  // The queue is stopped first, so that the run which is live after that is the last one.
  await allEnded(holdQueue(project, "`ralph cancel` stopped the queue."));
  const beside = runId === undefined ? cancelPlanning(besideRun(project)) : [];
  if (liveHolder(project)?.runId === PLANNING) print(await cancelPlanning(project));
  else if (listRuns(project).length > 0 || queuedRuns(project).length === 0)
    print(await cancelRun(await currentRun(runId)));
  print(await beside);
  print(describeQueue(queuedRuns(project)));
}

/** Resolves to false if the run is not in the queue, or has begun in the meantime. */
async function dropFromQueue(project: string, runId: string): Promise<boolean> {
  if (!queuedRuns(project).some((run) => run.runId === runId)) return false;
  const entry = readEntry(project, runId);
  removeEntry(project, runId);
  await allEnded(stopWaiter(entry));
  return !hasBegun(project, runId);
}

function allEnded(waiters: QueueEntry["waiter"][]): Promise<boolean> {
  return eventually(() => !waiters.some(isAlive));
}

/** `ralph plan` has no inbox. On a signal it restores the project and releases the lock. */
async function cancelPlanning(locked: string): Promise<Line[]> {
  const holder = liveHolder(locked);
  if (holder?.runId !== PLANNING) return [];
  signal(holder.pid, "SIGTERM");
  const hasStopped = await eventually(() => liveHolder(locked)?.mark !== holder.mark);
  return [`\`ralph plan\` ${hasStopped ? "has stopped" : "is still stopping"}.`];
}

export async function cancelRun(run: StoredRun): Promise<Line[]> {
  const { runId, input, ending } = run.state;
  if (ending && !run.holder) return [`Nothing is running. Run ${runId} has ended: ${ending.reason}`];
  if (run.holder) await stopLiveRun(run, run.holder);
  if (!loadRun(run.project, runId).state.ending) await endDeadRun(terminalHost(), { root: input.root, runId });
  const inSession = run.holder?.parked && run.state.phase === "running";
  return [
    ...describeStatus(loadRun(run.project, runId), Date.now()),
    ...(inSession
      ? ["Claude stops at its next tool call. A command of its own may still be running: Esc ends that."]
      : []),
  ];
}

/** Asks a live run to stop, and returns once it has released the lock. A runner that does not answer is killed. */
export async function stopLiveRun(run: StoredRun, holder: Runner): Promise<void> {
  if (holder.pid === undefined) {
    refuseMissingSdk("client");
    return (await import("./temporal-run.ts")).cancelOnTemporal(run);
  }
  const { project, folder } = run;
  const isGone = (): boolean => {
    const now = liveHolder(project);
    return now?.mark !== holder.mark || now.parked === true;
  };
  // A parked lock belongs to Claude Code, and has no runner to stop.
  if (holder.parked) return;
  send(folder, holder, { kind: "cancel" });
  // Someone may have suspended the runner.
  signal(holder.pid, "SIGCONT");
  if (await eventually(isGone)) return;
  if (isAlive(holder)) signal(holder.pid, "SIGKILL");
  await eventually(isGone);
}
