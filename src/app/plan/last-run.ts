import { fenced } from "../../core/markdown.ts";
import { fitBytes } from "../../engine/prompt/fit-bytes.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import { progress } from "../../ui/summary.ts";
import { textOf } from "../../ui/terminal.ts";

const MOST_BYTES = 12_000;

/** What the project's latest run did, with its blocked tasks and why, as its own summary told the user. */
export function describeLastRun(project: string): string | null {
  const runId = listRuns(project).at(-1);
  const state = runId === undefined ? undefined : tryLoadRun(project, runId)?.state;
  if (!state) return null;
  // The plan reaches the agent, who must not learn the hidden checks.
  const shown = { ...state, settings: { ...state.settings, hiddenChecks: [] } };
  const lines = progress(shown, state.lastEventAt).map(textOf);
  return fenced(fitBytes([state.ending?.reason ?? "It was interrupted.", ...lines].join("\n"), MOST_BYTES));
}
