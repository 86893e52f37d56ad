import { type CheckResult, failing } from "../../core/checks.ts";
import { findingsOn } from "../../core/closings.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import { finishGates } from "../../core/gates.ts";
import { type Finding, type Prover, provenBy } from "../../core/proof.ts";
import type { Spend } from "../../core/spend.ts";
import { gateResultsIn } from "../../core/standard-gates.ts";
import { type State, spent } from "../../core/state.ts";
import { CLAIM_ID } from "./claim.ts";

/** The result is what the gates made of a branch. Its outcome is a run's, and `checks-failed` covers objections. */
export interface Result extends Pick<Ending, "outcome"> {
  /** The reason says why there is no verdict, as after a stop or a limit, and is otherwise null. */
  reason: string | null;
  by: Prover[];
  findings: Omit<Finding, "task">[];
  objections: { cause: string; reason: string }[];
  checks: CheckResult[];
  /** These checks fail on the merge base too. */
  failedBefore: string[];
  /** The spend is null if no reviewer was called. */
  spend: Spend | null;
}

/** Each of the `secrets` describes one that an earlier commit of the branch holds. */
export function resultOf(state: State, ending: Ending, baseline: CheckResult[], secrets: string[]): Result {
  const evidence = state.recent.at(-1)?.assessment?.evidence;
  const gates = [...Object.entries(gateResultsIn(evidence ?? {})), ...Object.entries(state.gateResults)];
  const objections = [
    ...(evidence?.objections ?? []).map(({ cause, reason }) => ({ cause, reason })),
    ...gates.flatMap(([cause, { passed, wantsProof, reason }]) => (passed || wantsProof ? [] : { cause, reason })),
    ...secrets.map((reason) => ({ cause: "secret", reason })),
  ];
  // The checks ran after the files that a gate objects to had been undone, and so say nothing about the branch.
  const wasUndone = evidence?.objections.some(({ paths }) => paths.length > 0);
  const atFinish = finishGates(state).flatMap(({ result }) => result?.checks ?? []);
  const checks = wasUndone ? [] : [...(evidence?.checks ?? []), ...atFinish];
  const findings = evidence ? findingsOn(evidence, CLAIM_ID) : [];
  // A run that wants a second iteration ends at a limit. That is its budget, if the reviewer has used it up.
  const isRefused = objections.length + failing(checks).length > 0;
  const isSentBack = ending.outcome === "max-iterations" || (ending.outcome === "budget" && isRefused);
  const outcome = isSentBack || (isFinished(ending.outcome) && secrets.length > 0) ? "checks-failed" : ending.outcome;
  return {
    outcome,
    reason: isFinished(outcome) || outcome === "checks-failed" ? null : ending.reason,
    by: isFinished(outcome) ? provenBy(findings) : [],
    findings: findings.map(({ task, ...finding }) => finding),
    objections,
    checks,
    failedBefore: failing(baseline).map(({ command }) => command),
    spend: state.calls > 1 ? spent(state) : null,
  };
}
