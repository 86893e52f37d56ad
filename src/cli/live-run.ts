import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent } from "../core/events.ts";
import { send } from "../journal/inbox.ts";
import { type Holder, isAlive, liveHolder } from "../journal/lock.ts";
import { readJournal } from "../journal/read.ts";
import type { StoredRun } from "../journal/runs.ts";
import { signal } from "../process/tree.ts";

const POLL_MS = 50;
const PATIENCE_MS = 10_000;

/** Whether the live run records an event of this type soon. */
export function awaitEvent({ folder, end }: StoredRun, type: JournalEvent["type"]): Promise<boolean> {
  return eventually(() => readJournal(folder, end).events.some((event) => event.type === type));
}

/** Asks a live run to stop, and returns once it has let go. A runner that does not answer is killed. A parked lock has none. */
export async function stopLiveRun({ project, folder }: StoredRun, holder: Holder): Promise<void> {
  const isGone = (): boolean => {
    const now = liveHolder(project);
    return now?.mark !== holder.mark || now.parked === true;
  };
  if (holder.parked) return;
  send(folder, holder, { kind: "cancel" });
  // Someone may have suspended it.
  signal(holder.pid, "SIGCONT");
  if (await eventually(isGone)) return;
  if (isAlive(holder)) signal(holder.pid, "SIGKILL");
  await eventually(isGone);
}

/** `ralph plan` has no inbox. On a signal it puts the project back, and lets go. */
export async function stopPlanning(project: string, { pid, mark }: Holder): Promise<boolean> {
  signal(pid, "SIGTERM");
  return eventually(() => liveHolder(project)?.mark !== mark);
}

async function eventually(holds: () => boolean): Promise<boolean> {
  const giveUpAt = performance.now() + PATIENCE_MS;
  while (!holds()) {
    if (performance.now() > giveUpAt) return false;
    await sleep(POLL_MS);
  }
  return true;
}
