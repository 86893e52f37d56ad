// When an agent may be called: the budget, retries, outages and usage limits. Runs, their lanes and gates, and
// `ralph plan` all follow these rules.

import { isSameAgent, type Unavailable } from "./agent-choice.ts";
import { endings } from "./endings.ts";
import type { CallResult, Ending, Failure, Wait } from "./events.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import { addUsage, costLimit } from "./spend.ts";
import { required, runTime, type State, spentSoFar } from "./state.ts";
import type { StepOf } from "./step.ts";
import { countsCallsOf, sparingLimit } from "./usage-windows.ts";

const MINUTE_MS = 60_000;
const MAX_CRASH_RETRIES = 5;
const FIRST_BACK_OFF_MS = 1000;
export const LONGEST_BACK_OFF_MS = 10 * MINUTE_MS;
/** After this much of an outage the fallback takes over, and a run that has never connected gives up. */
export const SHORT_OUTAGE_MS = 2 * MINUTE_MS;
/** While the fallback works, an agent that is out of credit is tried again at this interval. */
const CREDIT_RETRY_MS = 30 * MINUTE_MS;

type Finished = CallResult & { at: number };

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

/** Returns the agent to call now, or the wait or ending that the budget or a failed call has made necessary. */
export function awaitAgent(state: State, now: number, wanted: AgentChoice): AgentChoice | StepOf<"wait" | "end"> {
  const { failure, settings, streaks } = state;
  const budget = budgetReached(state, now);
  if (budget) return end(budget);
  if (failure && !makesUnavailable(failure)) {
    const isFinal = failure.kind === "fatal" || streaks.faults > MAX_CRASH_RETRIES;
    if (isFinal) return end(endings.agentFailed(failure, streaks.faults));
    return backOff(state, now, { until: failure.at + FIRST_BACK_OFF_MS * 2 ** (streaks.faults - 1) });
  }

  const first = standingOf(state, wanted, now);
  const second = settings.fallback && standingOf(state, settings.fallback, now);
  const both = second ? [first, second] : [first];
  const giveUp = givingUp(state, first);
  const hopeful = both.filter((each) => !givingUp(state, each));
  if (giveUp && hopeful.length === 0) return end(giveUp);
  if (first.resetsAt <= now) return wanted;
  // The fallback may cost more or do worse, so it does not take over in a short outage.
  const handOverAt = first.outage && !giveUp ? first.outage.since + SHORT_OUTAGE_MS : 0;
  if (second && Math.max(second.resetsAt, handOverAt) <= now) return second.agent;

  const next = hopeful
    .map((each) => (each === second && each.resetsAt < handOverAt ? { ...first, resetsAt: handOverAt } : each))
    .reduce((one, other) => (other.resetsAt < one.resetsAt ? other : one));
  const { resetsAt: until, message: reason, outage } = next;
  if (outage) return backOff(state, now, { until, reason, outageSince: outage.since });
  if (until > deadline(state, now)) return end(endings.resetTooLate(settings.maxTimeMs, until - now));
  return { kind: "wait", wait: { cause: "usage-limit", until, reason } };
}

function backOff(state: State, now: number, wait: Omit<Wait, "cause">): StepOf<"wait"> {
  return { kind: "wait", wait: { ...wait, cause: "back-off", until: Math.min(wait.until, deadline(state, now)) } };
}

/**
 * Returns what keeps an agent from being called for the longest. If nothing does, `resetsAt` is not in the future. The
 * windows are weighed here, and not when they are reported, so that `resume` can change the settings for them.
 */
function standingOf({ limited, usageWindows = [], settings }: State, agent: AgentChoice, now: number): Unavailable {
  const known = limited.find((each) => isSameAgent(each.agent, agent)) ?? { resetsAt: 0, message: "" };
  const windows = usageWindows.filter((window) => countsCallsOf(window, agent));
  const spared = sparingLimit(settings, windows, now);
  const standing: Unavailable = { ...(spared && spared.resetsAt > known.resetsAt ? spared : known), agent };
  return standing.resetsAt > now || standing.outage || standing.fix ? standing : { agent, resetsAt: 0, message: "" };
}

/** Returns the run's ending if this agent is not worth waiting for, and no other is. */
function givingUp({ settings, hasConnected }: State, { resetsAt, message, outage, fix }: Unavailable): Ending | null {
  if (fix) return endings.agentFailed({ kind: "fatal", message, fix }, 0);
  if (!outage) {
    return resetsAt > 0 && !settings.waitForReset ? endings.agentFailed({ kind: "limit", resetsAt, message }, 0) : null;
  }
  const ms = outage.lastAt - outage.since;
  return outage.cause === "network" && !hasConnected && ms >= SHORT_OUTAGE_MS ? endings.unreachable(message, ms) : null;
}

/** Returns the moment at which `--max-time` is used up, if the clock runs on from `now`. */
export function deadline(state: State, now: number): number {
  const { maxTimeMs } = state.settings;
  return maxTimeMs > 0 ? now + maxTimeMs - runTime(state, now) : Number.POSITIVE_INFINITY;
}

/** Returns what changes in the state when the call in flight finishes: the spend, the failure and who is unavailable. */
export function callFinished(state: State, finished: Finished): Partial<State> {
  const { reply, usage, cutoff, at } = finished;
  const { failure, windows } = reply;
  const { agent } = required(state.call, "call");
  const others = state.limited.filter((each) => !isSameAgent(each.agent, agent));
  const otherWindows = (state.usageWindows ?? []).filter((window) => !countsCallsOf(window, agent));
  return {
    call: null,
    spend: addUsage(state.spend, usage),
    failure: failure && { ...failure, at },
    limited: others.concat(unavailableAfter(state, agent, finished) ?? []),
    streaks: { ...state.streaks, faults: failure && !makesUnavailable(failure) ? state.streaks.faults + 1 : 0 },
    ...(windows && { usageWindows: [...otherWindows, ...windows.map((window) => ({ ...window, agent }))] }),
    ...(((!failure && !cutoff) || usage.tokens > 0) && { hasConnected: true }),
  };
}

/** Such a failure would meet any call of the agent for a while, so the run waits or turns to the fallback. */
export function makesUnavailable(failure: Failure): boolean {
  if (failure.kind === "passing") return failure.outage !== undefined;
  return failure.kind === "limit" || failure.isOutOfCredit === true;
}

function unavailableAfter(state: State, agent: AgentChoice, finished: Finished): Unavailable | null {
  const { reply, usage, ms, at } = finished;
  const { failure } = reply;
  const known = state.limited.find((each) => isSameAgent(each.agent, agent)) ?? null;
  // Another lane's call may have begun before the limit was reached, so its result lifts nothing.
  const standing = known && !known.outage && state.lane !== null && known.resetsAt > at ? known : null;
  if (!failure || (failure.kind === "limit" && failure.isVoluntary)) return standing;
  if (!makesUnavailable(failure)) return known?.outage ? known : standing;
  const { message } = failure;
  if (failure.kind === "fatal") return { agent, message, resetsAt: at + CREDIT_RETRY_MS, fix: failure.fix };
  if (failure.kind === "limit" && failure.resetsAt > at) return { agent, message, resetsAt: failure.resetsAt };
  // A reset that is already past says nothing of when to try again, so a run that may wait backs off as in an outage.
  if (failure.kind === "limit" && !state.settings.waitForReset)
    return { agent, message, resetsAt: at + LONGEST_BACK_OFF_MS };
  if (standing) return standing;

  const { outage: cause = "service", retryAt = 0 } = failure.kind === "passing" ? failure : {};
  // A CLI retries by itself, so a call in which no request was answered has been in the outage from its start.
  const since = known?.outage?.since ?? (usage.tokens === 0 && usage.costUsd === 0 ? at - ms : at);
  // Waiting as long as the outage has lasted doubles each wait, however many lanes meet it.
  const backOffMs = Math.min(LONGEST_BACK_OFF_MS, at - since + FIRST_BACK_OFF_MS);
  const resetsAt = Math.max(at + backOffMs, retryAt, known?.outage ? known.resetsAt : 0);
  return { agent, message, resetsAt, outage: { cause, since, lastAt: at } };
}

/** A tick is the last iteration that landed, as far as a timer needs to know it. */
export interface Tick {
  startedAt: number;
  endedAt: number;
  /** The agent asked for this wait with `<wait>`. */
  waitMs: number | null;
}

/** `--every auto` keeps the agent's choice within these bounds. */
export const AUTO_WAIT_MS = { least: MINUTE_MS, usual: 10 * MINUTE_MS, most: 60 * MINUTE_MS };

/** The next tick depends on the last one alone, so ticks that were missed are never made up for. */
export function nextTickAt({ every, delayMs }: Settings, { startedAt, endedAt, waitMs }: Tick): number {
  const { least, usual, most } = AUTO_WAIT_MS;
  const due = every === "auto" ? endedAt + Math.min(most, Math.max(least, waitMs ?? usual)) : startedAt + every;
  return Math.max(due, endedAt + delayMs);
}
