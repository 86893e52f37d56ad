// These functions say which of an iteration's claims would close something, if nothing refused the work.

import { awaiting, expectedFailures } from "./awaited-tests.ts";
import { failing, resultOf } from "./checks.ts";
import type { Job, Snapshot } from "./events.ts";
import type { Evidence } from "./evidence.ts";
import { type GateSpec, gateSpecs } from "./gates.ts";
import { type Finding, isPromptTheTask, needsProof, provenBy } from "./proof.ts";
import { openProblem, type Problem } from "./pull-requests.ts";
import { gateResultsIn } from "./standard-gates.ts";
import { acceptedOf, hasPendingWork, iterationsBegun, onlyLacksProof, required, type State } from "./state.ts";
import {
  awaitsPerson,
  byId,
  type Closing,
  eligibleTasks,
  isOpen,
  isSameJob,
  isUnfinished,
  type TrackedTask,
} from "./tasks.ts";

/** A claim says that a task is done, or the prompt if the task is null. */
export interface Claim {
  task: TrackedTask | null;
  /** This tree holds the files from before any work on it. */
  from: string;
  /** The task does nothing but add these tests, which are expected to fail until a later task is done. */
  expectedToFail?: string[];
}

export function asksForHelp({ signals, claims }: Pick<Evidence, "signals" | "claims">): boolean {
  return signals.blocked || claims.gaveUp || signals.question !== null;
}

/** A promise counts only if the agent asks for no help, and every check passes. */
export function isPromised(evidence: Evidence): boolean {
  return evidence.signals.promise && !asksForHelp(evidence) && failing(evidence.checks).length === 0;
}

export function hasChanged(state: State, { files }: Evidence): boolean {
  return files.workPrint !== acceptedOf(state).files.workPrint;
}

/** Returns whether an iteration, if its work is accepted, ends the work on a problem. */
export function claimsSolution({ kind, from }: Problem, evidence: Evidence): boolean {
  const { signals, files } = evidence;
  // CI and git show whether the other kinds are solved, but only the agent can say that it has read every comment.
  const isImplied = kind !== "review" && files.checkPrint !== from.checkPrint;
  return !asksForHelp(evidence) && (signals.taskDone || signals.promise || isImplied);
}

/** Returns the claims that need a proof. With a goal, the judge rules on the prompt instead. */
export function claimsIn(state: State, evidence: Evidence): Claim[] {
  const problem = openProblem(state);
  if (problem) {
    // A problem on the pull request takes the place of the prompt. An answer in words alone needs no proof.
    const hasWork = problem.kind === "conflict" || evidence.files.checkPrint !== problem.from.checkPrint;
    return hasWork && claimsSolution(problem, evidence) ? [{ task: null, from: problem.from.tree }] : [];
  }
  const accepted = acceptedOf(state).files.tree;
  const expectedToFail = expectedFailures(state, evidence).flatMap(({ tests }) => tests);
  const tasks = closingTasks(state, evidence).map((task): Claim => {
    const isAwaiting = task.id === evidence.claims.subject && expectedToFail.length > 0;
    return { task, from: task.workedFrom ?? accepted, ...(isAwaiting && { expectedToFail }) };
  });
  // The agent may have added tasks, and the prompt is not done while one of them is left.
  const isLast = tasks.length === state.tasks.filter(isUnfinished).length;
  if (!isPromised(evidence) || !isLast || !isPromptTheTask(state) || state.input.goal !== null) return tasks;
  return [...tasks, { task: null, from: required(state.baseTree, "baseline") }];
}

/** A claim is sent back for a proof only once, and only if an iteration is left in which to give one. */
export function mayAskForProof(state: State, evidence: Evidence): boolean {
  const { askedForProof = [], settings } = state;
  if (settings.maxIterations > 0 && iterationsBegun(state) >= settings.maxIterations) return false;
  const problem = openProblem(state);
  if (problem) return problem.kind === "review" && !problem.wasAskedForProof;
  const isNew = ({ task, expectedToFail }: Claim): boolean =>
    !expectedToFail && !askedForProof.includes(task?.id ?? null);
  return claimsIn(state, evidence).some(isNew);
}

/** Returns whether the job needs no agent, since its last claims got no verdict and their work is still in the files. */
export function mayRepeatClaims(state: State, job: Job): boolean {
  const last = state.recent.at(-1);
  if (!last?.unjudged || !isSameJob(last.job, job) || state.notes.some(({ task }) => task === null)) return false;
  const { claims, workPrint } = last.unjudged;
  const isStillWanted =
    claims.subject === null || eligibleTasks(state.tasks, job).some(({ id }) => id === claims.subject);
  return isStillWanted && (hasPendingWork(state) || state.files?.workPrint === workPrint);
}

/**
 * Returns the evidence of the last iteration if it only lacked a proof, and its work is as it was. Its claims then
 * stand, so that an agent that has no proof to give need not repeat them.
 */
export function standingClaims({ recent, current }: State, files: Snapshot): Evidence | null {
  const last = recent.at(-1);
  const { evidence, verdict } = (isSameJob(last?.job, current?.job) && last?.assessment) || {};
  return verdict && onlyLacksProof(verdict) && evidence?.files.workPrint === files.workPrint ? evidence : null;
}

/** Returns what the attempt's gates have found so far about one claim. */
export function findingsOn(evidence: Evidence, task: string | null): Finding[] {
  const all = Object.values(gateResultsIn(evidence)).flatMap(({ findings = [] }) => findings);
  return all.filter((finding) => finding.task === task);
}

export function findClosings(state: State, evidence: Evidence): Closing[] {
  const provisional = failing(evidence.checks).length > 0;
  const awaits = expectedFailures(state, evidence);
  return closingTasks(state, evidence).map((task) => {
    const findings = findingsOn(evidence, task.id);
    if (task.id === evidence.claims.subject && awaits.length > 0) {
      const closing = { task: task.id, empty: false, provisional };
      return needsProof(state) ? awaiting({ ...closing, findings }, awaits, evidence.checks) : closing;
    }
    const isBacked = needsProof(state) ? provenBy(findings).length > 0 : task.check !== null;
    const empty = !hasChanged(state, evidence) && task.workedFrom === null && !isBacked;
    return { task: task.id, empty, provisional, ...(findings.length > 0 && { findings }) };
  });
}

/** Returns the first gate of the attempt phase that applies to this work, and has not yet seen it. */
export function nextAttemptGate(state: State, evidence: Evidence): GateSpec | undefined {
  const results = gateResultsIn(evidence);
  const { dispute } = evidence;
  if (dispute?.isUpheld || state.current?.restores) return undefined;
  const isDue = ({ onlyClaims, mayClear }: GateSpec): boolean =>
    (!onlyClaims && hasChanged(state, evidence)) ||
    claimsIn(state, evidence).length > 0 ||
    Boolean(mayClear && dispute);
  const hasSeen = ({ id }: GateSpec): boolean => id in results && !results[id]?.isPartial;
  return gateSpecs(state).find((spec) => spec.phase === "attempt" && !hasSeen(spec) && isDue(spec));
}

/**
 * A claim closes the iteration's own task, and any other task whose own check passes. In a lane it closes no other,
 * since that may be another lane's.
 */
function closingTasks(state: State, evidence: Evidence): TrackedTask[] {
  if (asksForHelp(evidence)) return [];
  const { claims, checks } = evidence;
  const tasks = byId(state.tasks);
  const closing = new Set<TrackedTask>();
  const isSettled = (id: string): boolean => {
    const task = tasks.get(id);
    return !task || !isUnfinished(task) || closing.has(task);
  };
  const subjectFirst = claims.claimed.toSorted((a, b) => Number(b === claims.subject) - Number(a === claims.subject));
  for (const task of subjectFirst.flatMap((id) => tasks.get(id) ?? [])) {
    const passes = task.check !== null && resultOf(checks, task.check)?.passed === true;
    const mayClose = state.lane === null && isOpen(task) && !awaitsPerson(task) && task.dependsOn.every(isSettled);
    if (task.id === claims.subject || (passes && mayClose)) closing.add(task);
  }
  return [...closing];
}
