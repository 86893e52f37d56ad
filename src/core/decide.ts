import { awaitAgent, budgetReached, deadline } from "./call-policy.ts";
import { failing } from "./checks.ts";
import { endings } from "./endings.ts";
import type { Ending, Job, Wait } from "./events.ts";
import { jobFor } from "./jobs.ts";
import { failedOnCommit, hasLeftOut } from "./left-out.ts";
import { needsOf } from "./needs.ts";
import type { Role } from "./opinions.ts";
import { agentFor } from "./roster.ts";
import type { AgentChoice } from "./settings.ts";
import {
  hasPendingWork,
  hasUnrunChecks,
  type Iteration,
  isGreen,
  iterationsBegun,
  nextIteration,
  required,
  type State,
} from "./state.ts";
import type { Step } from "./step.ts";
import { isUnfinished, readyTasks } from "./tasks.ts";
import { nextTickAt } from "./timer.ts";

/** What the run does next. */
export function decide(state: State, now: number): Step {
  if (state.current) return finishIteration(state, state.current, now);
  if (state.halt && !state.held) return end(state.halt);
  if (needsBaseline(state)) return { kind: "baseline" };
  if (state.held?.rejection) return { kind: "undo-rejected" };
  if (state.held || state.question) return awaitPerson(state);
  if (awaitsIssues(state)) return lookAgainLater(state, now);
  if (readyTasks(state.tasks).length === 0 && needsOf(state).length > 0) return awaitPerson(state);

  const next = nextTask(state) ?? completionStep(state);
  if (next === "check-commit") return { kind: "gate", gate: { id: "clean-checkout" }, agent: null };
  if (next === "check-hidden") return { kind: "gate", gate: { id: "hidden-checks", secret: true }, agent: null };
  if (next === "judge") return consult(state, now, "judge", state.settings.judge ?? state.settings.agent);
  return "outcome" in next ? end(next) : iterate(state, now, next);
}

export function needsBaseline(state: State): boolean {
  return state.stale !== null || (hasUnrunChecks(state) && !hasPendingWork(state));
}

function awaitPerson(state: State): Step {
  return { kind: "await-person", ending: endings.needsPerson(needsOf(state)) };
}

export function finishIteration(state: State, iteration: Iteration, now: number): Step {
  const { reply, examined, assessment, interrupted } = iteration;
  if (assessment) return { kind: "land" };
  if (!reply || reply.failure || interrupted) return { kind: "abandon" };
  const { review } = state.settings;
  return examined && review ? consult(state, now, "review", review) : { kind: "assess" };
}

/** Null once no task is left. */
function nextTask(state: State): Job | Ending | null {
  const { tasks, input, settings } = state;
  const ready = readyTasks(tasks);
  // Work that is still in the files belongs to its task, even when another has been put ahead of it.
  const last = state.recent.at(-1)?.job;
  const begun = hasPendingWork(state) && last?.kind === "task" ? ready.find(({ id }) => id === last.task) : undefined;
  const task = begun ?? ready[0];
  if (task) return jobFor(task, settings);
  const unfinished = tasks.filter(isUnfinished);
  return unfinished.length > 0 ? endings.noTaskReady(unfinished, input) : null;
}

/** The gates of completion, in order: the checks, the promise or the goal, the commit, real work and the hidden checks. */
function completionStep(state: State): Job | Ending | "judge" | "check-commit" | "check-hidden" {
  const { input, settings, judgement, hidden } = state;
  const again: Job | Ending = input.endsOnPromise || judgement ? { kind: "prompt" } : repair(state);
  if (!isGreen(state)) return again;

  if (input.goal !== null) {
    if (input.endsOnPromise && state.iterations === 0) return again;
    if (!judgement?.holds) return "judge";
    if (judgement.opinion.answer !== "yes") return again;
  } else if (input.endsOnPromise && !state.promised) return again;

  if (hasLeftOut(state) && !state.commitCheck?.holds) return "check-commit";
  if (failedOnCommit(state).length > 0) return again;
  if (input.goal === null && !input.endsOnPromise) {
    const closed = state.tasks.flatMap((each) => each.closed ?? []);
    if (closed.length > 0 && closed.every(({ empty }) => empty) && !state.stallSeen) return endings.allEmpty();
  }

  if (settings.hiddenChecks.length === 0) return endings.complete(state);
  if (!hidden?.holds) return "check-hidden";
  return failing(hidden.checks).length > 0 ? again : endings.complete(state);
}

function repair(state: State): Job | Ending {
  const { settings, streaks, accepted, recent, commitCheck } = state;
  if (settings.maxAttempts === 0 || streaks.repairs < settings.maxAttempts) return { kind: "repair" };
  if (commitCheck?.holds && failedOnCommit(state).length > 0) return endings.commitFails(commitCheck, streaks.repairs);
  const refusals = recent.at(-1)?.assessment?.verdict.refusals ?? [];
  return endings.repairsFailed(failing(required(accepted, "accepted state").checks), refusals, streaks.repairs);
}

export function iterate(state: State, now: number, job: Job): Step {
  const limit = limitReached(state, now);
  if (limit) return end(limit);
  const agent = awaitAgent(state, now, agentFor(state, job));
  if ("kind" in agent) return agent;
  return nextTick(state, now) ?? delay(state, now) ?? { kind: "iterate", iteration: nextIteration(state), job, agent };
}

function consult(state: State, now: number, role: Role, wanted: AgentChoice): Step {
  const limit = budgetReached(state, now);
  if (limit) return end(limit);
  const agent = awaitAgent(state, now, wanted);
  return "kind" in agent ? agent : { kind: "gate", gate: { id: role }, agent };
}

export function limitReached(state: State, now: number): Ending | null {
  const { maxIterations } = state.settings;
  const usedUp = maxIterations > 0 && iterationsBegun(state) >= maxIterations;
  return budgetReached(state, now) ?? (usedUp ? endings.maxIterations(maxIterations) : null);
}

/** On a timer, a tracker with no issue to take is no ending. Only issues that closed under a failing check are repaired. */
function awaitsIssues(state: State): boolean {
  const { input, settings, tasks, promised } = state;
  if (!input.tracker || settings.every === 0 || readyTasks(tasks).length > 0) return false;
  if (tasks.some(isUnfinished)) return true;
  return !promised && (isGreen(state) || !tasks.some(({ closed }) => closed?.provisional));
}

function lookAgainLater(state: State, now: number): Step {
  const limit = limitReached(state, now);
  const until = nextTickAt({ ...state.settings, delayMs: 0 }, { startedAt: now, endedAt: now, waitMs: null });
  return limit ? end(limit) : onTimer(state, now, { cause: "issues", until });
}

/** With a tracker the timer only paces the looking: an issue that is there is taken at once. */
function nextTick(state: State, now: number): Step | null {
  const { input, settings, lastTick } = state;
  if (settings.every === 0 || input.tracker || !lastTick) return null;
  const until = nextTickAt(settings, lastTick);
  return until > now ? onTimer(state, now, { cause: "tick", until }) : null;
}

function onTimer(state: State, now: number, wait: Wait): Step {
  if (wait.until < deadline(state, now)) return { kind: "wait", wait };
  return end(endings.tickTooLate(state.settings.maxTimeMs, wait.until - now));
}

function delay(state: State, now: number): Step | null {
  const { restingSince, settings } = state;
  if (restingSince === null || settings.delayMs === 0) return null;
  const until = Math.min(restingSince + settings.delayMs, deadline(state, now));
  return { kind: "wait", wait: { cause: "delay", until } };
}

function end(ending: Ending): Step {
  return { kind: "end", ending };
}
