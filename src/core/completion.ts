import type { Ending } from "./events.ts";
import { needsProof, unproven } from "./proof.ts";
import type { State } from "./state.ts";
import { count, shellQuote, some } from "./text.ts";

const REVIEW_THE_WORK = "ralph diff, to review the work";

/** Returns the ending of a run that has no work left, and whose checks and gates pass. */
export function completion(state: State): Ending {
  const { input, iterations } = state;
  const reason =
    input.goal !== null
      ? "The judge finds the goal met."
      : input.endsOnPromise
        ? "The agent gave the completion promise."
        : "No task is open.";
  const end = (doubt: string, next: string): Ending => ({ outcome: "unproven", reason: `${reason} ${doubt}`, next });

  const lacking = unproven(state);
  const ids = lacking.flatMap(({ task }) => task?.id ?? []);
  if (ids[0] !== undefined) {
    const doubt = `${count(ids.length, "task")} ${ids.length === 1 ? "has" : "have"} no proof: ${some(ids)}.`;
    return end(doubt, `${REVIEW_THE_WORK}; then ralph approve ${shellQuote(ids[0])}`);
  }
  if (lacking.length > 0) return end("Nothing proves that the work is done.", `${REVIEW_THE_WORK}; then ralph approve`);
  if (needsProof(state) && state.unverifiable) return end("The checks cannot vouch for all of it.", REVIEW_THE_WORK);
  return { outcome: "complete", reason, next: iterations > 0 ? REVIEW_THE_WORK : "ralph tasks, to see the list" };
}
