import { failing } from "./checks.ts";
import { isFinished } from "./events.ts";
import { hasWorktree } from "./run-branch.ts";
import type { Settings } from "./settings.ts";
import { hasPendingWork, type State } from "./state.ts";
import { oneLine, some } from "./text.ts";

/**
 * Returns why a queued run must not start by itself after this one, or null if it may. Work that is unproven, blocked or
 * cut short by a limit is no reason.
 */
export function whyToHoldAfter(
  state: Pick<State, "runId" | "ending" | "files" | "accepted" | "recent">,
): string | null {
  const { runId, ending, accepted, recent } = state;
  if (!ending) return `Run ${runId} was interrupted.`;
  if (ending.outcome === "cancelled") return `Run ${runId} was cancelled.`;
  if (isFinished(ending.outcome)) return null;
  // Refused work stays in the files for another attempt, so its results count in place of the accepted state's.
  const pending = hasPendingWork(state) ? recent.findLast(({ assessment }) => assessment)?.assessment : null;
  const failed = failing((pending?.evidence ?? accepted)?.checks ?? []);
  if (failed.length > 0)
    return `Run ${runId} left the checks failing: ${some(failed.map(({ command }) => `\`${oneLine(command, 80)}\``))}.`;
  return ending.outcome === "checks-failed" ? `Run ${runId} left the checks failing. ${ending.reason}` : null;
}

/**
 * Returns why a queued run must not start on the branch that these runs, the newest first, have left checked out, or null
 * if it may. `--from-pr` checks out its own branch, and `--pr-per-task` finds the base from an earlier task's.
 */
export function whyToLeaveBranch(
  runs: Pick<State, "runId" | "input" | "settings" | "pullBranch">[],
  { fromPr, prPerTask }: Partial<Pick<Settings, "fromPr" | "prPerTask">>,
): string | null {
  const last = runs.find((run) => !hasWorktree(run));
  if (!last || fromPr) return null;
  return last.settings.fromPr || (last.settings.prPerTask && last.pullBranch && !prPerTask)
    ? `Run ${last.runId} left a pull request's branch checked out. Switch to the branch that this run is for.`
    : null;
}
