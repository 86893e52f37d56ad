import { UsageError } from "../core/errors.ts";
import type { JournalEvent } from "../core/events.ts";
import { fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { interruption } from "./death.ts";
import { listRuns, runFolder } from "./home.ts";
import { type Holder, liveHolder, liveRunId } from "./lock.ts";
import { unreadMail } from "./mailbox.ts";
import { readJournal } from "./read.ts";

/** A run as its journal has it, for a process that does not hold the lock. */
export interface StoredRun {
  project: string;
  folder: string;
  events: JournalEvent[];
  /** The offset after the last event. */
  end: number;
  /** It has the runner's death and any unread mail, though `events` may not. */
  state: State;
  /** The process that is running it. */
  holder: Holder | null;
}

/** The project's latest run, or the one named. */
export function findRun(project: string, runId?: string): StoredRun {
  const ids = listRuns(project);
  const id = runId ?? liveRunId(project) ?? ids.at(-1);
  if (id === undefined || ids.length === 0)
    throw new UsageError("There has been no run in this project.", "Start one with `ralph run`.");
  if (!ids.includes(id))
    throw new UsageError(`This project has no run ${id}.`, `Its latest runs are ${ids.slice(-3).join(", ")}.`);
  return loadRun(project, id);
}

export function loadRun(project: string, runId: string): StoredRun {
  // The lock is read first: a run that ends in between then shows as ended, not as interrupted.
  const live = liveHolder(project);
  const folder = runFolder(project, runId);
  // And the mail before the journal, which it may be on its way to.
  const mail = unreadMail(folder);
  const { events, end } = readJournal(folder);
  const holder = live?.runId === runId ? live : null;
  const stored = fold(events);
  const died = holder ? null : interruption(folder, stored);
  const unrecorded = [...(died ? [died] : []), ...mail].map((fact) => ({ ...fact, at: stored.lastEventAt }));
  const state = fold(unrecorded, stored);
  return { project, folder, events, end, state, holder };
}

/** Null when its journal is damaged, or from a later Ralph. */
export function tryLoadRun(project: string, runId: string): StoredRun | null {
  try {
    return loadRun(project, runId);
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}
