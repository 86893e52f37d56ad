// The user's own task may call for a change that a gate objects to, such as the removal of a test. The objection then
// waits for a later gate's ruling, and the change stays in the files meanwhile.

import { asksForHelp } from "./closings.ts";
import type { Evidence } from "./evidence.ts";
import { gateSpecs } from "./gates.ts";
import type { Objection } from "./objections.ts";
import { openProblem } from "./pull-requests.ts";
import { gateResultsIn } from "./standard-gates.ts";
import type { State } from "./state.ts";

/** Evidence that has a verdict has a dispute only if a gate cleared it. */
export interface Dispute {
  objections: Objection[];
  /** The rest of the work was judged as if these paths were free to change, and a merge judges it so too. */
  paths: string[];
  /** No gate has cleared the objections, so the work is assessed again with them in force. */
  isUpheld?: true;
}

/** Returns whether a gate could rule on objections to this work, which must be for a job that the user gave. */
export function mayDispute(state: State, { claims, signals }: Pick<Evidence, "claims" | "signals">): boolean {
  const { current, tasks } = state;
  if (current?.examined || asksForHelp({ claims, signals })) return false;
  const task = tasks.find(({ id }) => id === claims.subject);
  const isUsersJob = task ? !task.addedByAgent : current?.job.kind === "prompt" || openProblem(state) !== null;
  return isUsersJob && gateSpecs(state).some(({ mayClear }) => mayClear);
}

export function awaitsRuling(evidence: Evidence): boolean {
  return evidence.dispute !== undefined && !Object.values(gateResultsIn(evidence)).some(({ clears }) => clears);
}

/** Adds to a second assessment what only the first could find: what it had undone already, and any gate's refusal. */
export function withFirstAssessment(evidence: Evidence, first: Evidence | null | undefined): Evidence {
  if (!first) return evidence;
  const objections = new Map([...evidence.objections, ...first.objections].map((each) => [each.reason, each]));
  const failed = Object.entries(first.gateResults ?? {}).filter(([, { passed, wantsProof }]) => !passed && !wantsProof);
  return {
    ...evidence,
    objections: [...objections.values()],
    ...(failed.length > 0 && { review: first.review, gateResults: Object.fromEntries(failed) }),
  };
}
