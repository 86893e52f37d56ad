// These functions are the part of the fold that closes an iteration.

import { withAttempt } from "./attempts.ts";
import { withAwaitedTests } from "./awaited-tests.ts";
import { failing } from "./checks.ts";
import { claimsIn, findingsOn } from "./closings.ts";
import type { EventOf } from "./events.ts";
import { expireResults } from "./gates.ts";
import { withTry } from "./hand-over.ts";
import { withLessons } from "./lessons.ts";
import { union } from "./lists.ts";
import { needsProof } from "./proof.ts";
import { withParts } from "./recovery.ts";
import { recoveryOf, withRecovery } from "./recovery-record.ts";
import { refusedWorkAfter } from "./refused-work.ts";
import { addUsage } from "./spend.ts";
import {
  type Assessment,
  acceptedOf,
  hasFailed,
  type Iteration,
  isAccepted,
  onlyLacksProof,
  type PastIteration,
  required,
  type State,
  type Streaks,
} from "./state.ts";
import { approvalFor } from "./steering.ts";
import { isAssigned, type Question, type TrackedTask } from "./tasks.ts";

const RECENT_ITERATIONS = 5;

export function landed(state: State, iteration: Iteration, event: EventOf<"iteration-landed">): Partial<State> {
  const { files, commit, shelf, deferred } = event;
  const assessment = required(iteration.assessment, "verdict");
  const { evidence, verdict } = assessment;
  const accepted = acceptedOf(state);
  const flaky = evidence.checks.filter((check) => check.flaky).map((check) => check.command);
  const messageRule = event.messageRule ?? evidence.messageRule;
  return {
    files,
    ...(messageRule && { messageRule }),
    ...(isAccepted(verdict) && {
      ...expireResults(state),
      accepted: { files, deferred, checks: evidence.checks, remarks: evidence.remarks },
      projectChecks: evidence.projectChecks,
      ...(state.lane === null &&
        !iteration.restores && { held: approvalFor(state, { ...iteration, assessment }, files) }),
    }),
    ...(verdict.shelve && { accepted: { ...accepted, files, deferred } }),
    // Shelving leaves a person's commits in the files, and no check has run on those alone.
    ...(verdict.shelve &&
      state.lane === null &&
      files.workPrint !== accepted.files.workPrint && {
        ...expireResults(state),
        accepted: { ...accepted, files, deferred, checks: [] },
      }),
    tasks: withAwaitedTests(tasksAfter(state, shelf), isAccepted(verdict) ? evidence.checks : []),
    ...refusedWorkAfter(state, iteration),
    evaded: union(state.evaded, evidence.claims.evaded),
    flakyChecks: union(state.flakyChecks, flaky),
    seen: union(state.seen, [evidence.idlePrint]),
    streaks: streaksAfter(state, iteration, assessment),
    ...addToRecent(state, [{ ...iteration, landing: { files, commit, shelf, deferred } }]),
    ...(evidence.claims.subject === null && { question: questionOf(iteration) }),
    current: null,
    restingSince: event.at,
    lastTick: { startedAt: iteration.startedAt, endedAt: event.at, waitMs: evidence.signals.waitMs ?? null },
    promised: verdict.promised,
    ...(needsProof(state) && { promptFindings: findingsOn(evidence, null) }),
    ...(onlyLacksProof(verdict) && {
      askedForProof: [...(state.askedForProof ?? []), ...claimsIn(state, evidence).map(({ task }) => task?.id ?? null)],
    }),
    halt: verdict.halt,
  };
}

export function abandoned(state: State, iteration: Iteration, event: EventOf<"iteration-abandoned">): Partial<State> {
  const tasks = state.tasks.map((task) => release(task, iteration));
  const spend = state.call ? addUsage(state.spend, state.call.usage) : state.spend;
  const ended = { files: event.files, tasks, current: null, call: null, spend, misspoke: false };
  if (iteration.reply?.failure)
    return { ...ended, numbers: { ...state.numbers, free: [...state.numbers.free, iteration.number] } };
  const iterations = state.iterations + Number(!iteration.reply);
  return { ...ended, iterations, ...addToRecent(state, [{ ...iteration, landing: null, ...unjudgedIn(state) }]) };
}

/**
 * Keeps what a resumed run needs to have the claims judged without another turn of the agent. On Temporal the workflow
 * starts each iteration, and the work may be on a worker that has gone.
 */
function unjudgedIn(state: State): Partial<PastIteration> {
  const { examined, reply } = required(state.current, "iteration");
  if (!(needsProof(state) || state.input.objective) || state.input.temporal || !examined || !reply) return {};
  const { claims, signals, files } = examined;
  return { reply: { ...reply, signals }, unjudged: { claims, workPrint: files.workPrint } };
}

/** Returns the tasks as they will be once the current iteration has landed, or has been abandoned. */
export function tasksAfter(state: State, shelf: string | null = null): TrackedTask[] {
  const iteration = required(state.current, "iteration");
  if (!iteration.assessment) return state.tasks.map((task) => release(task, iteration));
  const { evidence, verdict } = iteration.assessment;
  const refused = hasFailed(verdict) && !evidence.messageRule;
  const realWork = isAccepted(verdict) && verdict.changed;
  const closings = new Map(verdict.closed.map((closing) => [closing.task, closing]));
  const returned = new Set(verdict.returned);
  const green = isAccepted(verdict) && failing(evidence.checks).length === 0;

  const tasks = state.tasks.map((before): TrackedTask => {
    const task = release(before, iteration);
    const closed = closings.get(task.id);
    if (closed) return { ...task, status: "done", closed };
    if (task.id === evidence.claims.subject) {
      const question = questionOf(iteration);
      const attempts = task.attempts + Number((refused || verdict.idle) && !question);
      const tries = withTry(task.tries, iteration);
      // The last attempt may have done nothing after a restart, and a person must still find the work from before it.
      const work = shelf ?? recoveryOf(state, task.id)?.shelves.at(-1) ?? null;
      if (verdict.block)
        return { ...task, attempts, tries, status: "blocked", block: { ...verdict.block, shelf: work } };
      return {
        ...task,
        attempts,
        tries,
        question,
        workedFrom: task.workedFrom ?? (realWork ? (state.accepted?.files.tree ?? null) : null),
      };
    }
    if (realWork && returned.has(task.id)) return { ...task, claimedEarlier: true };
    return green && task.closed?.provisional ? { ...task, closed: { ...task.closed, provisional: false } } : task;
  });
  return withParts(tasks, evidence.claims.subject, verdict.parts, state.accepted?.files.tree);
}

function questionOf({ number, assessment }: Iteration): Question | null {
  const text = assessment?.evidence.signals.question;
  return text ? { iteration: number, text } : null;
}

function streaksAfter(state: State, { job }: Iteration, { verdict }: Assessment): Streaks {
  const { idle, fruitless, idleBlocks, emptyCloses, repairs } = state.streaks;
  if (onlyLacksProof(verdict)) return { ...state.streaks, faults: 0, idle: 0 };
  const closedForReal = verdict.closed.some((closing) => !closing.empty);
  const suspect = verdict.closed.some(
    (closing) => closing.empty && !state.tasks.find((task) => task.id === closing.task)?.claimedEarlier,
  );
  const isOver = verdict.block !== null || Boolean(verdict.parts?.length);
  const movedOn = verdict.block !== null || verdict.closed.length > 0;
  return {
    faults: 0,
    idle: verdict.idle && !verdict.block ? idle + 1 : 0,
    fruitless: (verdict.idle || hasFailed(verdict)) && !isOver ? fruitless + 1 : 0,
    idleBlocks: verdict.block?.cause === "idle" ? idleBlocks + 1 : movedOn ? 0 : idleBlocks,
    emptyCloses: closedForReal ? 0 : emptyCloses + Number(suspect),
    repairs: job.kind === "repair" ? repairs + 1 : 0,
  };
}

function release(task: TrackedTask, { job }: Iteration): TrackedTask {
  return isAssigned(task, job) ? { ...task, status: "open" } : task;
}

/** Adds to the recent iterations. A large batch is kept whole until more end, so that a tracker can hear of each. */
export function addToRecent(state: State, ended: Omit<PastIteration, "serial">[]): Partial<State> {
  const added = ended.map(({ number, job, reply, cutoff, assessment, landing, unjudged }, at) => {
    const serial = state.serial + at + 1;
    return { number, job, reply, cutoff, assessment, landing, serial, ...(unjudged && { unjudged }) };
  });
  const recent = [...state.recent, ...added].slice(-Math.max(RECENT_ITERATIONS, added.length));
  let { attempts, lessons, recoveries } = state;
  for (const past of added) {
    attempts = withAttempt({ ...state, attempts }, past);
    lessons = withLessons({ ...state, lessons }, past);
    recoveries = withRecovery({ recoveries }, past);
  }
  return { recent, serial: state.serial + added.length, attempts, lessons, recoveries };
}
