import { agentFor } from "./agent-choice.ts";
import { awaitAgent, budgetReached, deadline, end, nextTickAt } from "./call-policy.ts";
import { failing } from "./checks.ts";
import { nextAttemptGate } from "./closings.ts";
import { completion, endingOfChosen } from "./completion.ts";
import { isNamed } from "./confinement.ts";
import { endings } from "./endings.ts";
import { type Ending, isFinished, type Job, type Wait } from "./events.ts";
import type { Verdict } from "./evidence.ts";
import { finishFailures, finishGates, type GateSpec } from "./gates.ts";
import { needsOf } from "./needs.ts";
import { nextForObjective } from "./objective-schedule.ts";
import { needsProof } from "./proof.ts";
import { awaitLook, dueLook, endOfPulls, followStep, followUp, isReady } from "./pull-request-schedule.ts";
import { currentPull, goalOf, viewOf } from "./pull-requests.ts";
import { plannerOf } from "./recovery.ts";
import { nextToRestore } from "./refused-work.ts";
import { isUnfinishedAfterRedo } from "./rollback.ts";
import {
  acceptedOf,
  hasPendingWork,
  hasUnrunChecks,
  type Iteration,
  isGreen,
  iterationsBegun,
  nextIteration,
  type State,
} from "./state.ts";
import type { Step } from "./step.ts";
import { isRequired, isUnfinished, jobFor, readyTasks } from "./tasks.ts";

/** Returns the step that the run takes next. It depends on nothing but the state and the time. */
export function decide(state: State, now: number): Step {
  if (state.current) return finishIteration(state, state.current, now);
  if (state.halt && !state.held) return end(state.halt);
  if (needsBaseline(state)) return { kind: "baseline" };
  if (state.held?.rejection) return { kind: "undo-rejected" };
  if (state.held || state.question) return awaitPerson(state);
  const work = nextToRestore(state);
  if (work) return { kind: "restore", iteration: nextIteration(state), work };
  const onProblem = followUp(state);
  if (onProblem) return onProblem.kind === "follow-up" ? iterate(state, now, onProblem) : onProblem;
  if (state.settings.prPerTask) return stepOnBranches(state, now);
  if (awaitsIssues(state)) return lookAgainLater(state, now);
  if (readyTasks(state.tasks).length === 0 && needsOf(state).length > 0) return awaitPerson(state);

  const next = state.input.objective
    ? nextForObjective(state, limitReached(state, now), now)
    : (nextTask(state) ?? completionStep(state));
  const follows = isDone(next) && goalOf(state.settings) && !isUnfinishedAfterRedo(state);
  return follows ? followStep(state, now) : stepFor(state, now, next);
}

function isDone(next: Job | Ending | GateSpec): boolean {
  return "outcome" in next && isFinished(next.outcome);
}

function stepFor(state: State, now: number, next: Job | Ending | GateSpec): Step {
  if ("phase" in next) return gateStep(state, now, next);
  return "outcome" in next ? end(next) : iterate(state, now, next);
}

/**
 * Under `--pr-per-task`, the branch that is checked out comes first, then the other pull requests, and then a new task.
 * So the agent works on while CI runs.
 */
function stepOnBranches(state: State, now: number): Step {
  const { tasks, pulls = [], settings } = state;
  const ready = readyTasks(tasks);
  const current = currentPull(state);
  const own = ready.find(({ id }) => current?.tasks.includes(id) && current.standing?.status !== "merged");
  if (own) return iterate(state, now, jobFor(own, settings));
  if (current && isReady(state, current)) {
    const view = viewOf(state, current);
    const isEmpty = view.tasks.every(({ closed }) => closed?.empty) && isGreen(state);
    const next = isEmpty ? completion(view) : completionStep(view);
    if (!isDone(next)) return stepFor(state, now, next);
    // A tracker would take work that is neither pushed nor checked out for lost.
    if (!current.published && current.standing?.status !== "empty") return followStep(state, now);
  }
  const looks = pulls.flatMap((pull) => (isReady(state, pull) && dueLook(state, now, pull)) || []);
  const look = looks.find((step) => step.kind === "follow" && step.branch === current?.branch) ?? looks[0];
  if (look) return look;

  const [task] = ready;
  const [limit, wait] = [limitReached(state, now), awaitLook(state, now)];
  if (task && !limit) return { kind: "start-branch", task: task.id };
  if (wait) return wait;
  if (task && limit) return end(limit);
  if (pollsTracker(state)) return lookAgainLater(state, now);
  if (needsOf(state).length > 0) return awaitPerson(state);
  const ending = endingWithoutTask(state);
  return ending ? end(ending) : endOfPulls(state);
}

export function needsBaseline(state: State): boolean {
  return state.stale !== null || (hasUnrunChecks(state) && !hasPendingWork(state));
}

function awaitPerson(state: State): Step {
  return { kind: "await-person", ending: endings.needsPerson(needsOf(state)) };
}

export function finishIteration(state: State, iteration: Iteration, now: number): Step {
  const { reply, examined: evidence, assessment, interrupted } = iteration;
  if (assessment) return splitStep(state, assessment.verdict, now) ?? { kind: "land" };
  if (!reply || reply.failure || interrupted) return { kind: "abandon" };
  const gate = evidence && nextAttemptGate(state, evidence);
  return gate ? gateStep(state, now, gate) : { kind: "assess" };
}

/** A verdict is carried out whatever the limits, so a split that they leave no room for is skipped. */
function splitStep(state: State, { recovery, parts }: Verdict, now: number): Step | null {
  const planner = recovery === "split" && !parts && plannerOf(state);
  if (!planner || limitReached(state, now)) return null;
  const agent = awaitAgent(state, now, planner);
  if ("kind" in agent) return agent.kind === "wait" ? agent : null;
  return isNamed(agent) ? { kind: "split", agent } : null;
}

/** Returns null once no task is left. */
function nextTask(state: State): Job | Ending | null {
  const { tasks, settings } = state;
  const ready = readyTasks(tasks);
  // Work that is still in the files belongs to its task, even when another has been put ahead of it.
  const last = state.recent.at(-1)?.job;
  const begun = hasPendingWork(state) && last?.kind === "task" ? ready.find(({ id }) => id === last.task) : undefined;
  const task = begun ?? ready[0];
  return task ? jobFor(task, settings) : endingWithoutTask(state);
}

/** Returns the ending of a run that has no task ready, or null if it may complete. */
function endingWithoutTask(state: State): Ending | null {
  const { tasks, input } = state;
  return tasks.some(isRequired) ? endings.noTaskReady(tasks, input) : endingOfChosen(state);
}

/** With no task left, the run completes once the checks pass, the promise is given and the finish gates pass. */
function completionStep(state: State): Job | Ending | GateSpec {
  const { input, tasks } = state;
  const gates = finishGates(state);
  const worksOnPrompt = input.endsOnPromise || gates.some(({ spec, result }) => spec.judgesGoal && result);
  const again: Job | Ending = worksOnPrompt ? { kind: "prompt" } : repair(state);
  if (!isGreen(state)) return again;
  // A goal takes the place of the promise, once the agent has had a turn.
  if (input.endsOnPromise && (input.goal === null ? !state.promised : state.iterations === 0)) return again;

  const unmet = gates.filter(({ result }) => !(result?.holds && result.passed));
  const visible = unmet.find(({ spec }) => !spec.secret);
  const closed = tasks.flatMap((task) => task.closed ?? []);
  const isAllEmpty = closed.length > 0 && closed.every(({ empty }) => empty) && !state.stallSeen;
  const restsOnClaims = !needsProof(state) && input.goal === null && !input.endsOnPromise;
  if (!visible && isAllEmpty && restsOnClaims) return endings.allEmpty();
  const next = visible ?? unmet[0];
  if (!next) return completion(state);
  return next.result?.holds ? again : next.spec;
}

function repair(state: State): Job | Ending {
  const { settings, streaks, recent } = state;
  if (settings.maxAttempts === 0 || streaks.repairs < settings.maxAttempts) return { kind: "repair" };
  const failures = finishFailures(state);
  const gate = failures.find(({ holds }) => holds) ?? failures[0];
  if (gate?.holds && gate.fix) return endings.gateFails(gate, streaks.repairs);
  const refusals = recent.at(-1)?.assessment?.verdict.refusals ?? [];
  return endings.repairsFailed(failing(acceptedOf(state).checks), refusals, streaks.repairs, gate);
}

export function iterate(state: State, now: number, job: Job): Step {
  const limit = limitReached(state, now);
  if (limit) return end(limit);
  const agent = awaitAgent(state, now, agentFor(state, job));
  if ("kind" in agent) return agent;
  return nextTick(state, now) ?? delay(state, now) ?? { kind: "iterate", iteration: nextIteration(state), job, agent };
}

function gateStep(state: State, now: number, gate: GateSpec): Step {
  if (!gate.asks) return { kind: "gate", gate, agent: null };
  const agent = awaitAgent(state, now, gate.asks.agent);
  return "kind" in agent ? agent : { kind: "gate", gate, agent };
}

export function limitReached(state: State, now: number): Ending | null {
  const { maxIterations } = state.settings;
  const usedUp = maxIterations > 0 && iterationsBegun(state) >= maxIterations;
  return budgetReached(state, now) ?? (usedUp ? endings.maxIterations(maxIterations) : null);
}

/**
 * On a timer, a run whose tracker has no issue to take waits for one. It first repairs a failing check, but only if an
 * issue was closed while that check failed.
 */
function awaitsIssues(state: State): boolean {
  const { tasks, promised } = state;
  if (!pollsTracker(state) || readyTasks(tasks).length > 0) return false;
  if (tasks.some(isUnfinished)) return true;
  return !promised && (isGreen(state) || !tasks.some(({ closed }) => closed?.provisional));
}

/** A run of chosen issues would take no new one. */
function pollsTracker({ input, settings, tasks }: State): boolean {
  return Boolean(input.tracker) && settings.every !== 0 && !tasks.some(({ isChosen }) => isChosen);
}

function lookAgainLater(state: State, now: number): Step {
  const limit = limitReached(state, now);
  const until = nextTickAt({ ...state.settings, delayMs: 0 }, { startedAt: now, endedAt: now, waitMs: null });
  return limit ? end(limit) : onTimer(state, now, { cause: "issues", until });
}

/** With a tracker, the timer only says how often to look for issues. An issue that is there is taken at once. */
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
