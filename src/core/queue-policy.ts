import { failing } from "./checks.ts";
import { isFinished } from "./events.ts";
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
