import type { JournalEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { StoredRun } from "../../store/runs.ts";
import { isLatestRun } from "../commands.ts";
import { type History, historyOf } from "./history.ts";

/** All that a report is made from. */
export interface Subject {
  events: readonly JournalEvent[];
  state: State;
  history: History;
  /** A command that names no run takes this one. */
  isLatest: boolean;
  now: number;
}

export function subjectOf(run: StoredRun, now: number): Subject {
  const { events, state, project } = run;
  const isLatest = isLatestRun(project, state.runId);
  return { events, state, history: historyOf(run, now), isLatest, now };
}
