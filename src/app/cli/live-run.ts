import { eventually } from "../../store/await-event.ts";
import { send } from "../../store/inbox.ts";
import type { Runner } from "../../store/lock.ts";
import { isAlive, type LockHolder, liveHolder } from "../../store/lock.ts";
import type { StoredRun } from "../../store/runs.ts";
import { signal } from "../../system/process/tree.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";

export function loadTemporalControl(): Promise<typeof import("./temporal-control.ts")> {
  refuseMissingSdk("client");
  return import("./temporal-control.ts");
}

/** Asks a live run to stop, and returns once it has released the lock. A runner that does not answer is killed. */
export async function stopLiveRun(run: StoredRun, holder: Runner): Promise<void> {
  if (holder.pid === undefined) return (await loadTemporalControl()).cancel(run);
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

/** `ralph plan` has no inbox. On a signal it restores the project and releases the lock. */
export async function stopPlanning(project: string, { pid, mark }: LockHolder): Promise<boolean> {
  signal(pid, "SIGTERM");
  return eventually(() => liveHolder(project)?.mark !== mark);
}
