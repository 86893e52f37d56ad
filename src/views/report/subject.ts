import type { StoredRun } from "../../journal/runs.ts";
import { isLatestRun } from "../commands.ts";
import { historyOf } from "./history.ts";
import type { Subject } from "./report.ts";

export function subjectOf(run: StoredRun, now: number): Subject {
  const { events, state, project } = run;
  const isLatest = isLatestRun(project, state.runId);
  return { events, state, history: historyOf(run, now), isLatest, now };
}
