import { join } from "node:path";
import type { Fact } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { readRecord } from "../system/git/record.ts";
import { replaceFile } from "../system/git/replace-file.ts";

/** The watchdog writes this once it has ended a dead runner's processes. Whatever changes later is a person's edit. */
export interface Death {
  at: number;
  /** The backup of the task list as the agent left it, if it could be read. */
  tasks: string | null;
}

export function writeDeath(folder: string, death: Death): void {
  replaceFile(deathFile(folder), JSON.stringify(death));
}

export function readDeath(folder: string): Death | null {
  return readRecord(deathFile(folder));
}

/** Returns the event that the journal of a run with no runner lacks, or null if the run's end is already recorded. */
export function interruption(folder: string, { phase, lastEventAt, input }: State): Fact | null {
  if (input.temporal) return null;
  if (phase !== "running" && phase !== "paused") return null;
  const at = readDeath(folder)?.at ?? 0;
  return { type: "run-interrupted", diedAt: at >= lastEventAt ? at : null };
}

function deathFile(folder: string): string {
  return join(folder, "death.json");
}
