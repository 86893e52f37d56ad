// The queue holds the runs that start after the project's live one. Each entry is a folder, named by the id that its
// run will have. An entry has no environment, since that may hold secrets: a process that waits for its turn keeps it.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../core/settings.ts";
import { readRecord, replaceFile } from "../system/files/record.ts";
import { journalFile, listFolder, makePrivateFolder, newRunId, runFolder } from "../system/home.ts";
import { ignoringMissing } from "../system/ignore-errors.ts";
import { signal } from "../system/process/tree.ts";
import { isAlive, type LockHolder, liveHolder } from "./lock.ts";

/** `ralph status --json` lists these objects as `queuedRuns`, and scripts rely on their fields. */
export interface QueuedRun {
  runId: string;
  /** The command is for display, and lacks the values of secret flags. */
  command: string;
  queuedAt: number;
  /** A run that is `held` starts only after `ralph resume RUN`. */
  state: "queued" | "held";
  reason: string | null;
}

export interface QueueEntry
  extends Pick<QueuedRun, "command" | "queuedAt">,
    Partial<Pick<Settings, "fromPr" | "prPerTask">> {
  cwd: string;
  /** These are the arguments of `ralph`, as they were typed. */
  argv: string[];
  /** This run was live at `queuedAt`. */
  behind: string | null;
  waiter: Pick<LockHolder, "pid" | "started">;
}

const WAITER_DIED = "The process that waited to start it is gone, as after a restart of the machine.";

/** Lists the runs that have not begun, in the order in which they start. */
export function queuedRuns(project: string): QueuedRun[] {
  return listFolder(queueFolder(project)).flatMap((runId) => {
    const entry = readEntry(project, runId);
    if (!entry) return [];
    // A waiter records its reason, or removes its entry, before it exits. So the waiter is looked for first.
    const isWaiting = isAlive(entry.waiter);
    const reason = readRecord<string>(heldFile(project, runId)) ?? (isWaiting ? null : WAITER_DIED);
    if (hasBegun(project, runId) || !existsSync(entryFile(project, runId))) return [];
    return { runId, command: entry.command, queuedAt: entry.queuedAt, state: reason ? "held" : "queued", reason };
  });
}

/** Says whether a run's turn has come. A starting run has the lock before it leaves the queue, so the lock is read last. */
export function isNext(project: string, runId: string): boolean {
  return queuedRuns(project).find(({ state }) => state === "queued")?.runId === runId && !liveHolder(project);
}

export function readEntry(project: string, runId: string): QueueEntry | null {
  return ignoringMissing(() => readRecord<QueueEntry>(entryFile(project, runId))) ?? null;
}

export function hasBegun(project: string, runId: string): boolean {
  return existsSync(journalFile(runFolder(project, runId)));
}

/** Takes the last place in the queue, and returns its id. No two processes get the same one. */
export function reserveEntry(project: string): string {
  makePrivateFolder(queueFolder(project));
  for (let time = Date.now(); ; time++) {
    const runId = newRunId(new Date(time));
    if (mkdirSync(entryFolder(project, runId), { recursive: true })) return runId;
  }
}

/** Fills a reserved place, or releases a held entry. The file is private, because a flag may hold a secret. */
export function writeEntry(project: string, runId: string, entry: QueueEntry): void {
  replaceFile(entryFile(project, runId), JSON.stringify(entry), { mode: 0o600, flush: true });
  rmSync(heldFile(project, runId), { force: true });
}

export function holdEntry(project: string, runId: string, reason: string): void {
  ignoringMissing(() => replaceFile(heldFile(project, runId), JSON.stringify(reason), { flush: true }));
}

/** Holds every run that would start by itself, and tells their waiters to stop. Returns those waiters. */
export function holdQueue(project: string, reason: string): QueueEntry["waiter"][] {
  const waiting = queuedRuns(project).filter(({ state }) => state === "queued");
  // The last entry is held first, so that none ever finds itself at the front.
  return waiting.toReversed().flatMap(({ runId }) => {
    holdEntry(project, runId, reason);
    return stopWaiter(readEntry(project, runId));
  });
}

/** A waiter that has just started its run passes the signal on. Returns the waiter, if there was one to stop. */
export function stopWaiter(entry: QueueEntry | null): QueueEntry["waiter"][] {
  if (!entry || !isAlive(entry.waiter)) return [];
  signal(entry.waiter.pid, "SIGTERM");
  return [entry.waiter];
}

export function removeEntry(project: string, runId: string): void {
  rmSync(entryFolder(project, runId), { recursive: true, force: true, maxRetries: 3 });
}

const queueFolder = (project: string): string => join(project, "queue");
const entryFolder = (project: string, runId: string): string => join(queueFolder(project), runId);
const entryFile = (project: string, runId: string): string => join(entryFolder(project, runId), "entry.json");
const heldFile = (project: string, runId: string): string => join(entryFolder(project, runId), "held.json");
