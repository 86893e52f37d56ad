import { endings } from "../../core/endings.ts";
import type { Ending, Failure } from "../../core/events.ts";
import { count, oneLine } from "../../core/text.ts";

const AGAIN = "run `ralph plan` again";

/** Every way that planning ends with no plan. The reasons are a run's, but there is nothing to resume. */
export const planEndings = {
  refused: (drafts: number, fault: string): Ending => ({
    outcome: "checks-failed",
    reason: `The planner gave no usable plan in ${count(drafts, "attempt")}: ${fault}`,
    next: `make the idea smaller or clearer, or name another --agent; then ${AGAIN}`,
  }),

  blocked: (message: string): Ending => ({
    outcome: "blocked",
    reason: `The planner says that it cannot go on: ${oneLine(message, 500)}`,
    next: `clear what is in its way; then ${AGAIN}`,
  }),

  limit: (ending: Ending, flag: string): Ending => ({ ...ending, next: `${AGAIN}, with a higher ${flag}` }),

  agentFailed: (failure: Failure, calls: number): Ending => {
    const first = { passing: "read the logs", limit: "wait for the reset" };
    const step = failure.kind === "fatal" ? failure.fix : first[failure.kind];
    return { ...endings.agentFailed(failure, calls), next: `${step}; then ${AGAIN}` };
  },

  cancelled: (ending: Ending): Ending => ({ ...ending, next: AGAIN }),
};
