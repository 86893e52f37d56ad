// These functions say how far the checks and the proofs vouch for a run's work.
import { finishGates } from "./gates.ts";
import { needsProof, proofsOf, unproven } from "./proof.ts";
import { gatingChecks, isGreen, type State } from "./state.ts";
import type { TrackedTask } from "./tasks.ts";

export function emptyTasks(state: State): TrackedTask[] {
  return state.tasks.filter((task) => task.closed?.empty);
}

/** Says whether the checks that ran cannot vouch for all the work, whatever their results. */
export function isInDoubt({ unverifiable, leftOutChecks = [] }: State): boolean {
  return unverifiable || leftOutChecks.some(({ isWaived }) => !isWaived);
}

/** The checks that run only at the finish count too. */
export function hasChecks(state: State): boolean {
  const atFinish = finishGates(state).flatMap(({ spec }) => spec.commands ?? []);
  return gatingChecks(state.projectChecks, state.tasks).length + atFinish.length > 0;
}

/**
 * Returns whether a run that completes in this state may be called verified. One that has nothing to prove, such as a
 * timer's, is verified by its checks.
 */
export function isVerified(state: State): boolean {
  if (!isGreen(state) || isInDoubt(state)) return false;
  if (!needsProof(state)) return hasChecks(state) && emptyTasks(state).length === 0;
  return (hasChecks(state) || proofsOf(state).length > 0) && unproven(state).length === 0;
}

/** Returns false for a run that has no secret gate. */
export function passesHiddenChecks(state: State): boolean {
  const secret = finishGates(state).filter(({ spec }) => spec.secret);
  return secret.length > 0 && secret.every(({ result }) => result?.holds && result.passed);
}
