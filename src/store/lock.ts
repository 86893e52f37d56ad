// The lock is the highest-numbered link in a folder, and the link's target names its holder. A process takes the lock
// by creating the next number, which only one can do. A pid and a start time show a dead holder, so nobody waits.

import { readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { MachineError, UsageError } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import { listFolder, makePrivateFolder } from "../system/home.ts";
import { ignoringMissing } from "../system/ignore-errors.ts";
import { findProcess } from "../system/process/table.ts";

export interface LockHolder {
  pid: number;
  started: string;
  runId: string;
  /** Every process that the holder starts carries this mark. */
  mark: string;
  /** Between two hooks the lock is parked with Claude Code. The pid is then Claude Code's, so never signal it. */
  parked?: true;
  /** The holder only cleans up after a command that was killed, so the next command waits for it. */
  cleansUp?: true;
}

/** This word takes the place of a run's id while `ralph plan` holds the lock. */
export const PLANNING = "planning";

/** A planning beside a live run cannot have the project's lock. It takes this folder's, so that `cancel` finds it. */
export const besideRun = (project: string): string => join(project, "beside-run");

export interface Lock {
  /** The last holder is given if it died without releasing the lock. */
  dead: LockHolder | null;
  /** The lock was parked and is now taken over, so the run has not been interrupted. */
  takenOver: boolean;
  release(parkWith?: Pick<LockHolder, "pid" | "started">): void;
}

export function liveHolder(project: string): LockHolder | null {
  const { holder } = readLock(project);
  return holder && isAlive(holder) ? holder : null;
}

/** Returns the id of the live run. Planning does not count as a run. */
export function liveRunId(project: string): string | undefined {
  const runId = liveHolder(project)?.runId;
  return runId === PLANNING ? undefined : runId;
}

export function isAlive({ pid, started }: Pick<LockHolder, "pid" | "started">): boolean {
  return findProcess(pid)?.started === started;
}

export function refuseLiveRun(project: string): void {
  const holder = liveHolder(project);
  if (holder) throw liveRun(holder);
}

export function liveRun({ runId, pid, parked }: LockHolder): UsageError {
  if (runId === PLANNING)
    return new UsageError(
      `\`ralph plan\` is live in this folder (process ${pid}).`,
      "Wait for it, or stop it with `ralph cancel`.",
    );
  return new UsageError(
    `Run ${runId} is live in this folder (${parked ? "in Claude Code, " : ""}process ${pid}).`,
    "Watch it with `ralph status --watch`, or stop it with `ralph cancel`.",
  );
}

/** Returns the mark under which a run's lock is parked, if it is. Acquiring the lock with that mark takes it over. */
export function parkedMark(project: string, runId: string): string | null {
  const holder = liveHolder(project);
  return holder?.parked && holder.runId === runId ? holder.mark : null;
}

/**
 * Returns null unless `holder` has the lock. It then keeps it for as long as the link `held` exists and `next` does not,
 * which a shell can test.
 */
export function lockEntries(project: string, holder: Runner): { held: string; next: string } | null {
  const { number, holder: present } = readLock(project);
  const entry = (at: number): string => join(lockFolder(project), String(at));
  return isDeepStrictEqual(present, holder) ? { held: entry(number), next: entry(number + 1) } : null;
}

export function acquireLock(project: string, runId: string, mark: string, role?: Pick<LockHolder, "cleansUp">): Lock {
  makePrivateFolder(lockFolder(project));
  const self: LockHolder = { pid: process.pid, started: findProcess(process.pid)?.started ?? "", runId, mark, ...role };
  for (;;) {
    const { number, holder } = readLock(project);
    const takenOver = holder?.parked === true && holder.mark === mark;
    if (holder && !takenOver && isAlive(holder)) throw liveRun(holder);
    if (!advance(project, number + 1, self)) continue;
    return {
      dead: takenOver ? null : holder,
      takenOver,
      release: (to) =>
        release(project, number + 2, to ? { ...self, pid: to.pid, started: to.started, parked: true } : null),
    };
  }
}

function release(project: string, number: number, next: LockHolder | null): void {
  try {
    advance(project, number, next);
  } catch (error) {
    // On a full disk the lock stays, and is free as soon as this process exits.
    if (MachineError.describe(error) === null) throw error;
  }
}

function advance(project: string, number: number, holder: LockHolder | null): boolean {
  try {
    symlinkSync(JSON.stringify(holder), join(lockFolder(project), String(number)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
  return removeOldEntries(lockFolder(project)) === number;
}

function readLock(project: string): { number: number; holder: LockHolder | null } {
  for (;;) {
    const number = highestEntry(lockFolder(project));
    if (number === 0) return { number, holder: null };
    const target = ignoringMissing(() => readlinkSync(join(lockFolder(project), String(number))));
    if (target !== undefined) return { number, holder: JSON.parse(target) };
  }
}

export function highestEntry(folder: string): number {
  return Math.max(0, ...numbers(folder));
}

/**
 * Removes all numbered entries but the highest, and returns its number. A process has won only if that is the number
 * that it created, because a slow one can create a number that has come and gone.
 */
export function removeOldEntries(folder: string): number {
  const all = numbers(folder);
  const highest = Math.max(...all);
  for (const old of all) if (old < highest) rmSync(join(folder, String(old)), { recursive: true, force: true });
  return highest;
}

function numbers(folder: string): number[] {
  return listFolder(folder).map(Number).filter(Number.isInteger);
}

function lockFolder(project: string): string {
  return join(project, "lock");
}

/** A run on Temporal has this runner in place of a lock holder. Any local command that follows it reads its inbox. */
export const ON_TEMPORAL = { mark: "temporal", pid: undefined, parked: undefined } as const;

export type Runner = LockHolder | typeof ON_TEMPORAL;

/** Returns the runner of a live run, or null. Pass the lock's holder as `live` if it has been read already. */
export function runnerOf(project: string, state: State, live = liveHolder(project)): Runner | null {
  if (state.input.temporal) return state.ending ? null : ON_TEMPORAL;
  return live?.runId === state.runId ? live : null;
}
