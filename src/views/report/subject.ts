import { listRuns } from "../../journal/home.ts";
import { liveRunId } from "../../journal/lock.ts";
import type { StoredRun } from "../../journal/runs.ts";
import { historyOf } from "./history.ts";
import type { Subject } from "./report.ts";

export function subjectOf(run: StoredRun, now: number): Subject {
  const { events, state, project } = run;
  const isLatest = (liveRunId(project) ?? listRuns(project).at(-1)) === state.runId;
  return { events, state, history: historyOf(run, now), isLatest, now };
}
