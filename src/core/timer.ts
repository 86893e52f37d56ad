import type { Settings } from "./settings.ts";

/** A tick is the last iteration that landed, as far as a timer needs to know it. */
export interface Tick {
  startedAt: number;
  endedAt: number;
  /** The agent asked for this wait with `<wait>`. */
  waitMs: number | null;
}

const MINUTE_MS = 60_000;
/** `--every auto` keeps the agent's choice within these bounds. */
export const AUTO_WAIT_MS = { least: MINUTE_MS, usual: 10 * MINUTE_MS, most: 60 * MINUTE_MS };

/** The next tick depends on the last one alone, so ticks that were missed are never made up for. */
export function nextTickAt({ every, delayMs }: Settings, { startedAt, endedAt, waitMs }: Tick): number {
  const { least, usual, most } = AUTO_WAIT_MS;
  const due = every === "auto" ? endedAt + Math.min(most, Math.max(least, waitMs ?? usual)) : startedAt + every;
  return Math.max(due, endedAt + delayMs);
}
