import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { JournalEvent } from "../core/events.ts";
import { fold } from "../core/fold.ts";
import type { Cluster } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { readRecord } from "../system/files/record.ts";
import { listRuns, newRunId, runFolder } from "../system/home.ts";
import { type Folded, foldQuickly } from "./checkpoint.ts";
import { interruptionEvent } from "./crash-record.ts";
import { liveHolder, liveRunId, type Runner, runnerOf } from "./lock.ts";
import { unreadMail } from "./mailbox.ts";
import { readJournal } from "./read.ts";

/** A process that does not hold the lock sees a run in this form. */
export interface StoredRun {
  project: string;
  folder: string;
  events: JournalEvent[];
  /** This offset follows the last event in the journal. */
  end: number;
  /** The state includes the runner's crash and any unread mail, though `events` may not. */
  state: State;
  holder: Runner | null;
}

export type RunSummary = Omit<StoredRun, "events">;

export function findRun(project: string, runId?: string): StoredRun {
  return loadRun(project, chooseRun(project, runId));
}

/** Returns the id of the project's latest run, or of the one named. */
export function chooseRun(project: string, runId?: string): string {
  const ids = listRuns(project);
  const id = runId ?? liveRunId(project) ?? ids.at(-1);
  if (id === undefined || ids.length === 0)
    throw new UsageError("There has been no run in this project.", "Start one with `ralph run`.");
  if (!ids.includes(id))
    throw new UsageError(`This project has no run ${id}.`, `Its latest runs are ${ids.slice(-3).join(", ")}.`);
  return id;
}

export function loadRun(project: string, runId: string): StoredRun {
  return readRun(project, runId, (folder) => {
    const { events, end } = readJournal(folder);
    return { events, end, state: fold(events) };
  });
}

/** Loads a run without its events, which is about as quick for a long run as for a short one. */
export function loadRunSummary(project: string, runId: string): RunSummary {
  return readRun(project, runId, foldQuickly);
}

function readRun<Read extends Folded>(
  project: string,
  runId: string,
  read: (folder: string) => Read,
): RunSummary & Read {
  // The lock is read first: a run that ends in between then shows as ended, not as interrupted.
  const live = liveHolder(project);
  const folder = runFolder(project, runId);
  // The mail is read before the journal, because the runner may be moving it there.
  const mail = unreadMail(folder);
  const journal = read(folder);
  const stored = journal.state;
  const holder = runnerOf(project, stored, live);
  const died = holder ? null : interruptionEvent(folder, stored);
  const unrecorded = [...(died ? [died] : []), ...mail].map((fact) => ({ ...fact, at: stored.lastEventAt }));
  const state = fold(unrecorded, stored);
  return { ...journal, project, folder, state, holder };
}

/** Says whether a run that was read earlier is live now. */
export function isLive({ project, folder, state }: RunSummary): boolean {
  return runnerOf(project, state.input.temporal ? foldQuickly(folder).state : state) !== null;
}

/** Returns null if the run's journal is damaged, or was written by a later Ralph. */
export function tryLoadRun(project: string, runId: string): StoredRun | null {
  return unlessUnreadable(() => loadRun(project, runId));
}

/** Yields the state of each run that can be read, with the newest first. A run is read only when it is asked for. */
export function* pastRuns(project: string): Generator<State> {
  for (const runId of listRuns(project).toReversed()) {
    const run = unlessUnreadable(() => loadRunSummary(project, runId));
    if (run) yield run.state;
  }
}

/** Yields the runs that have been written to since this one, with the newest first. */
export function* runsSince({ project, state }: Pick<RunSummary, "project" | "state">): Generator<State> {
  if (listRuns(project).at(-1) === state.runId) return;
  for (const other of pastRuns(project)) {
    if (other.runId === state.runId) return;
    yield other;
  }
}

/** Returns the runs that a run has waited for in the queue, with the oldest first. Its id is the time it was queued. */
export function runsAwaitedBy({ project, state }: Pick<RunSummary, "project" | "state">): State[] {
  const awaited: State[] = [];
  for (const runId of listRuns(project)
    .filter((each) => each < state.runId)
    .toReversed()) {
    const other = unlessUnreadable(() => loadRunSummary(project, runId))?.state;
    if (!other || newRunId(new Date(other.lastEventAt)) <= state.runId || other.lastEventAt > state.startedAt) break;
    awaited.unshift(other);
  }
  return awaited;
}

function unlessUnreadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

/** Returns null if the project has had no run, or if the latest one cannot be read. */
export function tryLoadLatestRun(project: string): StoredRun | null {
  const runId = listRuns(project).at(-1);
  return runId === undefined ? null : tryLoadRun(project, runId);
}

/** `ralph attach` keeps the server address that it was given in this file. */
export const addressFile = (folder: string): string => join(folder, "server.json");

/** The journal names the server's address at the run's start, and it may have moved since. */
export function currentCluster(folder: string, atStart: Cluster): Cluster {
  return { ...atStart, ...readRecord<Partial<Cluster>>(addressFile(folder)) };
}
