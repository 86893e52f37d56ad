// The core knows the gates that are steps of their own only as plain data, which the Temporal workflow can hold too.
// The gates themselves are in src/gates/.

import { type CheckResult, failing } from "./checks.ts";
import type { Ending } from "./events.ts";
import type { Evidence } from "./evidence.ts";
import { hasLeftOut, type LeftOutFile } from "./left-out.ts";
import type { Score } from "./objective.ts";
import type { Finding } from "./proof.ts";
import type { AgentChoice } from "./settings.ts";
import { gateResultsIn, standardSpecs } from "./standard-gates.ts";
import type { State } from "./state.ts";

export interface GateSpec {
  /** Journals store the id, so it never changes. An agent that the gate asks gets it as `RALPH_ROLE`. */
  id: string;
  /** An `attempt` gate sees work that nothing else refuses. A `finish` gate must pass for the run to complete. */
  phase: "attempt" | "finish";
  /** The views show the gate's result under this label, which is a word or two. */
  label: string;
  /** The gate may ask this agent. The live view has words for it and its job, as "Judge" and "Judging the goal". */
  asks?: { agent: AgentChoice; name: string; doing: string };
  /** An `attempt` gate sees only work that claims a task or gives the promise, and not each change. */
  onlyClaims?: true;
  /** An `attempt` gate rules on the objections that are `clearable`, and sees such work even if it claims nothing. */
  mayClear?: true;
  /** If a gate has commands, the views list them among the checks, and give the gate no row of its own. */
  commands?: string[];
  /** The agent must not learn the gate's commands or their output. Such a gate runs last, so that it gives few hints. */
  secret?: true;
  /** Once this gate has been asked, the agent's job is the user's goal, and no limit on repairs applies. */
  judgesGoal?: true;
  /** The gate applies only while the commit lacks something that the run wrote. */
  onlyIfLeftOut?: true;
}

/** Only `passed` and `reason` are needed. The other texts replace what Ralph would make of those two. */
export interface GateResult {
  passed: boolean;
  /** This clause says why the gate failed, and the agent may read it. It is empty for a pass. */
  reason: string;
  /** The gate found these things about the claims. They are what proves a task. */
  findings?: Finding[];
  /** A gate that measures gives its figures here. */
  score?: Score;
  /** The work fails only for want of a proof. That uses up no attempt and shelves nothing. */
  wantsProof?: true;
  /** The gate finds that the user's task calls for what `evidence.dispute` objects to. */
  clears?: true;
  /** The gate lets the work pass without having reached a ruling on it. */
  isInconclusive?: true;
  /** The gate has more of this work to look at, so it runs again, and finds this result in the evidence. */
  isPartial?: true;
  /** The agent's next prompt gives this feedback on a failure. */
  feedback?: string;
  /** The live view shows this line, or none if it is null. */
  headline?: string | null;
  /** The run's summary and the report show this text in the gate's row, or leave the row out if it is null. */
  summary?: string | null;
  /** The fix tells a person what to do once the repairs have run out. */
  fix?: string;
  /** The run ends at once with this ending. It is for a failure at the finish that no further work can mend. */
  halt?: Ending;
  /** The gate ran these commands. At the finish, the agent gets the output of a failure, unless the gate is secret. */
  checks?: CheckResult[];
  /** If `checks` ran on a clean checkout of the commit, the checkout lacked these files. */
  lacking?: LeftOutFile[];
}

/** A result at the finish `holds` until the accepted files change, and then its gate runs again. */
export type FinishResult = GateResult & { holds: boolean };

export interface Opinion {
  answer: "yes" | "no" | "impossible";
  /** The reason is empty for a yes. */
  reason: string;
}

/** Each baseline records the specs. Before the first, and in a journal of release 0.1.0, the settings imply them. */
export function gateSpecs(state: State): GateSpec[] {
  return state.gates ?? standardSpecs(state);
}

export function specOf(state: State, id: string): GateSpec | undefined {
  return gateSpecs(state).find((spec) => spec.id === id);
}

/** Returns the gates that stand between the run and its completion, each with its latest result. */
export function finishGates(state: State): { spec: GateSpec; result: FinishResult | undefined }[] {
  return gateSpecs(state)
    .filter(({ phase, onlyIfLeftOut }) => phase === "finish" && (!onlyIfLeftOut || hasLeftOut(state)))
    .map((spec) => ({ spec, result: state.gateResults[spec.id] }));
}

/** A failure counts until its gate has run again, even if the files have changed since. */
export function finishFailures(state: State): FinishResult[] {
  return finishGates(state).flatMap(({ result }) => (result && !result.passed ? result : []));
}

/** Returns the checks that failed at the finish, and whose output the agent may read. */
export function visibleFailedChecks(state: State): CheckResult[] {
  return finishGates(state).flatMap(({ spec, result }) => (spec.secret ? [] : failing(result?.checks ?? [])));
}

/** Returns the final checks' results on the accepted files. */
export function finalResults(state: State): CheckResult[] {
  const results = finishGates(state).flatMap(
    ({ spec, result }) => (!spec.secret && result?.holds && result.checks) || [],
  );
  return results.filter(({ command }) => state.settings.finalChecks.includes(command));
}

/** Returns the secret gates' checks on the accepted files. */
export function secretChecks(state: State): CheckResult[] {
  return finishGates(state).flatMap(({ spec, result }) => (spec.secret && result?.holds && result.checks) || []);
}

export function hasGateResults(evidence: Evidence): boolean {
  return Object.keys(gateResultsIn(evidence)).length > 0;
}

/**
 * Marks the results at the finish as no longer holding. With `sameFiles`, an agent's opinion still holds: it was about
 * the accepted files alone, whereas a command also depends on what lies around them.
 */
export function expireResults(state: State, { sameFiles = false } = {}): Pick<State, "gateResults"> {
  const entries = Object.entries(state.gateResults).map(([id, result]) => {
    return [id, sameFiles && specOf(state, id)?.asks ? result : { ...result, holds: false }];
  });
  return { gateResults: Object.fromEntries(entries) };
}
