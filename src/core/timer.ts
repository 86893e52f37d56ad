import type { Settings } from "./settings.ts";

/** The last iteration that landed, as far as a timer cares. */
export interface Tick {
  startedAt: number;
  endedAt: number;
  /** What the agent asked for with `<wait>`. */
  waitMs: number | null;
}

const MINUTE_MS = 60_000;
/** For `--every auto`. */
export const AUTO_WAIT_MS = { least: MINUTE_MS, usual: 10 * MINUTE_MS, most: 60 * MINUTE_MS };

/** It goes by the last tick alone, so ticks that were missed are never made up for. */
export function nextTickAt({ every, delayMs }: Settings, { startedAt, endedAt, waitMs }: Tick): number {
  const { least, usual, most } = AUTO_WAIT_MS;
  const due = every === "auto" ? endedAt + Math.min(most, Math.max(least, waitMs ?? usual)) : startedAt + every;
  return Math.max(due, endedAt + delayMs);
}
