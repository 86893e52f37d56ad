import { failing } from "./checks.ts";
import { endings } from "./endings.ts";
import type { Ending, Job, Wait } from "./events.ts";
import { costCap } from "./spend.ts";
import { hasPendingWork, hasReset, hasUnrunChecks, type Iteration, isGreen, runTime, type State } from "./state.ts";
import { isUnfinished, readyTasks } from "./tasks.ts";

export type Step =
  /** Take in the project as a person left it, and run the checks that have no result on it. */
  | { kind: "survey" }
  | { kind: "iterate"; iteration: number; job: Job }
  | { kind: "assess" }
  | { kind: "land" }
  /** Close an iteration that will get no verdict: its work is kept, and its claims are not. */
  | { kind: "abandon" }
  | { kind: "wait"; wait: Wait }
  | { kind: "end"; ending: Ending };

const MAX_RETRIES = 5;
const FIRST_BACK_OFF_MS = 1000;

/** What the run does next. */
export function decide(state: State, now: number): Step {
  if (state.current) return finishIteration(state.current);
  if (state.halt) return end(state.halt);
  if (state.stale || (hasUnrunChecks(state) && !hasPendingWork(state))) return { kind: "survey" };

  const next = nextJob(state);
  if ("outcome" in next) return end(next);
  const limit = limitReached(state, now);
  if (limit) return end(limit);
  return recover(state, now) ?? rest(state, now) ?? { kind: "iterate", iteration: state.iterations + 1, job: next };
}

function finishIteration({ reply, assessment, interrupted }: Iteration): Step {
  if (assessment) return { kind: "land" };
  return { kind: reply && !reply.failure && !interrupted ? "assess" : "abandon" };
}

function nextJob(state: State): Job | Ending {
  const { tasks, input, settings, streaks } = state;
  const ready = readyTasks(tasks);
  // Work that is still in the files belongs to its task, even when another has been put ahead of it.
  const last = state.recent.at(-1)?.job;
  const begun = hasPendingWork(state) && last?.kind === "task" ? ready.find(({ id }) => id === last.task) : undefined;
  const task = begun ?? ready[0];
  if (task) return settings.pick === "agent" ? { kind: "pick" } : { kind: "task", task: task.id };

  const unfinished = tasks.filter(isUnfinished);
  if (unfinished.length > 0) return endings.noTaskReady(unfinished, input);
  if (input.endsOnPromise) return state.promised && isGreen(state) ? endings.complete(input) : { kind: "prompt" };
  if (!isGreen(state)) {
    if (settings.maxAttempts === 0 || streaks.repairs < settings.maxAttempts) return { kind: "repair" };
    const failed = [
      ...failing(state.accepted?.checks ?? []),
      ...(state.recent.at(-1)?.assessment?.verdict.refusals ?? []),
    ];
    return endings.repairsFailed([...new Set(failed.map(({ command }) => command))], streaks.repairs);
  }
  const closed = tasks.flatMap((each) => each.closed ?? []);
  const allEmpty = closed.length > 0 && closed.every((closing) => closing.empty);
  return allEmpty && !state.stallSeen ? endings.allEmpty() : endings.complete(input);
}

function limitReached(state: State, now: number): Ending | null {
  const { maxIterations, maxCostUsd, maxTokens, maxTimeMs } = state.settings;
  const { costUsd, tokens, subscription } = state.spend;
  const cap = costCap(maxCostUsd, subscription);
  const time = runTime(state, now);
  const reached = (used: number, limit: number): boolean => limit > 0 && used >= limit;
  if (reached(costUsd ?? 0, cap)) return endings.maxCost(cap, costUsd ?? 0);
  if (reached(tokens, maxTokens)) return endings.maxTokens(maxTokens, tokens);
  if (reached(time, maxTimeMs)) return endings.maxTime(maxTimeMs, time);
  return reached(state.iterations, maxIterations) ? endings.maxIterations(maxIterations) : null;
}

/** What follows a call that failed. */
function recover(state: State, now: number): Step | null {
  const { failure, settings, streaks } = state;
  if (!failure) return null;
  const giveUp = end(endings.agentFailed(failure, streaks.faults));
  if (failure.kind === "fatal" || (failure.kind === "limit" && !settings.waitForReset)) return giveUp;

  if (failure.kind === "limit" && hasReset(failure, failure.at)) {
    const late = failure.resetsAt > deadline(state, now);
    if (late) return end(endings.resetTooLate(settings.maxTimeMs, failure.resetsAt - now));
    return { kind: "wait", wait: { cause: "usage-limit", until: failure.resetsAt } };
  }
  if (streaks.faults > MAX_RETRIES) return giveUp;
  const until = failure.at + FIRST_BACK_OFF_MS * 2 ** (streaks.faults - 1);
  return { kind: "wait", wait: { cause: "back-off", until: Math.min(until, deadline(state, now)) } };
}

function rest(state: State, now: number): Step | null {
  const { restingSince, settings } = state;
  if (restingSince === null || settings.delayMs === 0) return null;
  const until = Math.min(restingSince + settings.delayMs, deadline(state, now));
  return { kind: "wait", wait: { cause: "delay", until } };
}

/** When the run's time is up, if it runs on from `now`. */
function deadline(state: State, now: number): number {
  const { maxTimeMs } = state.settings;
  return maxTimeMs > 0 ? now + maxTimeMs - runTime(state, now) : Number.POSITIVE_INFINITY;
}

function end(ending: Ending): Step {
  return { kind: "end", ending };
}
