// When an agent may be called: the budget, retries and usage limits. Runs and `ralph plan` both follow these rules.

import { availableAgent, isSameAgent, type UsageLimit } from "./agent-choice.ts";
import { endings } from "./endings.ts";
import type { CallResult, Ending, Failure } from "./events.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import { addUsage, costLimit } from "./spend.ts";
import { required, runTime, type State, spentSoFar } from "./state.ts";
import type { StepOf } from "./step.ts";

const MAX_RETRIES = 5;
const FIRST_BACK_OFF_MS = 1000;

export const end = (ending: Ending): StepOf<"end"> => ({ kind: "end", ending });

/** Returns the ending for the limit on cost, tokens, time or calls that has been reached, or null while there is room. */
export function budgetReached(state: State, now: number): Ending | null {
  const { maxCostUsd, maxTokens, maxTimeMs } = state.settings;
  const spend = spentSoFar(state);
  const { costUsd, tokens } = spend;
  const { cap, used } = costLimit(maxCostUsd, spend);
  const time = runTime(state, now);
  const reached = (amount: number, limit: number): boolean => limit > 0 && amount >= limit;
  if (reached(used, cap)) return endings.maxCost(cap, costUsd ?? 0);
  if (reached(tokens, maxTokens)) return endings.maxTokens(maxTokens, tokens);
  if (reached(time, maxTimeMs)) return endings.maxTime(maxTimeMs, time);
  return state.callsNoAgent ? endings.needsAgent() : null;
}

/** Returns the agent to call now, or the wait or ending that a failed call has made necessary. */
export function awaitAgent(state: State, now: number, wanted: AgentChoice): AgentChoice | StepOf<"wait" | "end"> {
  const { failure, settings, streaks } = state;
  if (failure && !hasFutureReset(failure, failure.at)) {
    const isFinal = failure.kind === "fatal" || (failure.kind === "limit" && !settings.waitForReset);
    if (isFinal || streaks.faults > MAX_RETRIES) return end(endings.agentFailed(failure, streaks.faults));
    const until = failure.at + FIRST_BACK_OFF_MS * 2 ** (streaks.faults - 1);
    return { kind: "wait", wait: { cause: "back-off", until: Math.min(until, deadline(state, now)) } };
  }

  const free = availableAgent(state, wanted, now);
  if ("name" in free) return free;
  const { resetsAt, message } = free;
  if (!settings.waitForReset) return end(endings.agentFailed({ kind: "limit", resetsAt, message }, 0));
  if (resetsAt > deadline(state, now)) return end(endings.resetTooLate(settings.maxTimeMs, resetsAt - now));
  return { kind: "wait", wait: { cause: "usage-limit", until: resetsAt } };
}

/** Returns the moment at which `--max-time` is used up, if the clock runs on from `now`. */
export function deadline(state: State, now: number): number {
  const { maxTimeMs } = state.settings;
  return maxTimeMs > 0 ? now + maxTimeMs - runTime(state, now) : Number.POSITIVE_INFINITY;
}

/** Returns what changes in the state when the call in flight finishes: the spend, the failure and the usage limits. */
export function callFinished(
  state: State,
  { reply: { failure }, usage, at }: CallResult & { at: number },
): Partial<State> {
  const { agent } = required(state.call, "call");
  const waits = failure?.kind === "limit" && hasFutureReset(failure, at);
  // Another lane's call may have begun before the limit was reached, so its success lifts nothing.
  const stands = (limit: UsageLimit): boolean => !waits && state.lane !== null && limit.resetsAt > at;
  const others = state.limited.filter((each) => !isSameAgent(each.agent, agent) || stands(each));
  return {
    call: null,
    spend: addUsage(state.spend, usage),
    failure: failure && { ...failure, at },
    limited: waits ? [...others, { agent, resetsAt: failure.resetsAt, message: failure.message }] : others,
    streaks: { ...state.streaks, faults: failure && !waits ? state.streaks.faults + 1 : 0 },
  };
}

/** A reset that is already past says nothing of when to try again, so such a limit counts as a transient fault. */
function hasFutureReset(failure: Failure, at: number): boolean {
  return failure.kind === "limit" && failure.resetsAt > at;
}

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
