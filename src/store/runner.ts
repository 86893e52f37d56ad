import type { State } from "../core/state.ts";
import { type Holder, liveHolder } from "./lock.ts";

/** Stands in for the lock's holder. Its inbox is read by whichever command on this machine follows the run. */
export const ON_TEMPORAL = { mark: "temporal", pid: undefined, parked: undefined } as const;

export type Runner = Holder | typeof ON_TEMPORAL;

/** Who is running this run, if it is live. `live` is the project's lock, if that has been read already. */
export function runnerOf(project: string, state: State, live = liveHolder(project)): Runner | null {
  if (state.input.temporal) return state.ending ? null : ON_TEMPORAL;
  return live?.runId === state.runId ? live : null;
}
