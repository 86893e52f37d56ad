import { join } from "node:path";
import type { Fact } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { readRecord, replaceFile } from "../system/files/record.ts";

/** The watchdog writes this record once it has ended a dead runner's processes. Any later change is a person's edit. */
export interface CrashRecord {
  at: number;
  /** The task list is as the agent left it, or null if it could not be read. */
  tasks: string | null;
}

export function writeCrashRecord(folder: string, crash: CrashRecord): void {
  replaceFile(crashFile(folder), JSON.stringify(crash));
}

export function readCrashRecord(folder: string): CrashRecord | null {
  return readRecord(crashFile(folder));
}

/** Returns the event that the journal of a run with no runner lacks, or null if the run's end is already recorded. */
export function interruptionEvent(folder: string, { phase, lastEventAt, input }: State): Fact | null {
  if (input.temporal) return null;
  if (phase !== "running" && phase !== "paused") return null;
  const at = readCrashRecord(folder)?.at ?? 0;
  return { type: "run-interrupted", diedAt: at >= lastEventAt ? at : null };
}

function crashFile(folder: string): string {
  return join(folder, "death.json");
}
