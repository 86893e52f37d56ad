// Four gates have documented events and fields of their own, which stored journals hold without any wording. This file
// is the one place that turns those into specs and results, and back. Any other gate's result is stored as it is.
import { type CheckResult, failing } from "./checks.ts";
import { isNamed } from "./confinement.ts";
import { endings } from "./endings.ts";
import type { Fact, RunEvent } from "./events.ts";
import type { Evidence } from "./evidence.ts";
import type { FinishResult, GateResult, GateSpec, Opinion } from "./gates.ts";
import { adviseOnLeftOut, type LeftOutFile, listLeftOut } from "./left-out.ts";
import type { Finding } from "./proof.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { oneLine, sentence, some } from "./text.ts";

type Choices = Pick<State, "settings" | "input">;

const [REVIEW, JUDGE, CLEAN_CHECKOUT, HIDDEN_CHECKS] = ["review", "judge", "clean-checkout", "hidden-checks"] as const;

/** A reviewer that the user has named reads every change. The default one is the run's agent, and reads only claims. */
export function reviewerOf(settings: Settings): { agent: AgentChoice; isDefault: boolean } | null {
  const { review, agent, noReview, proof } = settings;
  if (review) return { agent: review, isDefault: false };
  return proof === "on" && !noReview && isNamed(agent) ? { agent, isDefault: true } : null;
}

export function reviewSpec({ settings }: Pick<State, "settings">): GateSpec | null {
  const reviewer = reviewerOf(settings);
  if (!reviewer) return null;
  const asks = { agent: reviewer.agent, name: "Reviewer", doing: "Reviewing the change" };
  return {
    id: REVIEW,
    phase: "attempt",
    label: "Reviewer",
    asks,
    mayClear: true,
    ...(reviewer.isDefault && { onlyClaims: true }),
  };
}

export function judgeSpec({ settings, input }: Choices): GateSpec | null {
  // The default judge is a small model, for which the effort of the work was not meant.
  const { name, model, command } = settings.agent;
  const asks = { agent: settings.judge ?? { name, model, command }, name: "Judge", doing: "Judging the goal" };
  return input.goal === null ? null : { id: JUDGE, phase: "finish", label: "Goal", asks, judgesGoal: true };
}

export function cleanCheckoutSpec(): GateSpec {
  return { id: CLEAN_CHECKOUT, phase: "finish", label: "A clean checkout", commands: [], onlyIfLeftOut: true };
}

export function hiddenChecksSpec({ settings: { hiddenChecks: commands } }: Choices): GateSpec | null {
  if (commands.length === 0) return null;
  return { id: HIDDEN_CHECKS, phase: "finish", label: "The hidden checks", commands, secret: true };
}

export function standardSpecs(choices: Choices): GateSpec[] {
  return [reviewSpec, judgeSpec, cleanCheckoutSpec, hiddenChecksSpec].flatMap((spec) => spec(choices) ?? []);
}

export function reviewResult({ answer, reason }: Opinion): GateResult {
  if (answer === "yes") return { passed: true, reason, headline: "Approved", summary: "approved" };
  return { passed: false, reason, feedback: `the reviewer rejected it: ${reason}`, headline: null };
}

export function judgeResult({ answer, reason }: Opinion): GateResult {
  if (answer === "yes") {
    const findings: Finding[] = [{ task: null, by: "review", result: "proves", text: "the judge finds the goal met" }];
    return { passed: true, reason, headline: "The goal is met", summary: "met, in the judge's opinion", findings };
  }
  const failure = { passed: false, reason, feedback: `The judge does not find the goal met: ${sentence(reason)}` };
  if (answer === "impossible") return { ...failure, headline: null, summary: null, halt: endings.impossible(reason) };
  const short = oneLine(reason, 300);
  return { ...failure, headline: `Not met: ${short}`, summary: `not met when last judged: ${short}` };
}

export function cleanCheckoutResult(checks: CheckResult[], lacking: LeftOutFile[]): GateResult {
  const failed = failing(checks).map(({ command }) => `\`${command}\``);
  const result = { passed: failed.length === 0, reason: "", headline: null, checks, lacking };
  if (result.passed) return result;
  const lead =
    "The checks pass in this folder, and fail on a clean checkout of the commit, so the run cannot complete.";
  const lacks = lacking.length > 0 ? `, which lacks ${listLeftOut(lacking)}` : "";
  return {
    ...result,
    reason: `${some(failed)} failed on a clean checkout of the commit${lacks}`,
    feedback: adviseOnLeftOut(`${lead} The commit lacks`, lacking) ?? lead,
    fix: "commit what the checks need, or have them generate it",
  };
}

export function hiddenChecksResult(checks: CheckResult[]): GateResult {
  const result = { passed: failing(checks).length === 0, reason: "", headline: null, checks };
  const feedback =
    "A hidden check failed, so the run cannot complete. You cannot see that check: look for what the work still lacks.";
  return result.passed ? result : { ...result, reason: "a hidden check failed", feedback };
}

/** Returns the fact that stores a result, or null where `opinion-given` or the evidence stores it. */
export function factOfResult(gate: string, result: GateResult): Fact | null {
  const { checks = [], lacking = [] } = result;
  if (gate === REVIEW || gate === JUDGE) return null;
  if (gate === CLEAN_CHECKOUT) return { type: "commit-checked", checks, lacking };
  return gate === HIDDEN_CHECKS ? { type: "hidden-checked", checks } : { type: "gate-checked", gate, result };
}

/** Returns the result that an event stores, if it stores one. */
export function resultInEvent(event: RunEvent): { gate: string; result: GateResult } | null {
  if (event.type === "gate-checked") return event;
  if (event.type === "hidden-checked") return { gate: HIDDEN_CHECKS, result: hiddenChecksResult(event.checks) };
  if (event.type === "commit-checked")
    return { gate: CLEAN_CHECKOUT, result: cleanCheckoutResult(event.checks, event.lacking) };
  if (event.type !== "opinion-given" || !event.opinion) return null;
  if (event.role === REVIEW) return { gate: REVIEW, result: reviewResult(event.opinion) };
  return event.role === JUDGE ? { gate: JUDGE, result: judgeResult(event.opinion) } : null;
}

/** Returns the results of the attempt phase, by the gates' ids. */
export function gateResultsIn({ review, gateResults }: Partial<Evidence>): Record<string, GateResult> {
  return { ...(review && { [REVIEW]: reviewResult(review) }), ...gateResults };
}

export function withGateResult(evidence: Evidence, gate: string, result: GateResult): Evidence {
  const opinion: Opinion = { answer: result.passed ? "yes" : "no", reason: result.reason };
  return {
    ...evidence,
    ...(gate === REVIEW && { review: result.isInconclusive ? null : opinion }),
    gateResults: { ...evidence.gateResults, [gate]: result },
  };
}

/** A state that release 0.1.0 folded has these fields in place of `gateResults`. */
interface StoredResults {
  gateResults?: Record<string, FinishResult>;
  judgement?: { opinion: Opinion; holds: boolean } | null;
  hidden?: { checks: CheckResult[]; holds: boolean } | null;
}

/** Upgrades a stored state, or one of its lanes. */
export function withGateResults<T extends StoredResults>(stored: T): T {
  const { judgement, hidden, ...rest } = stored;
  const gateResults = {
    ...(judgement && { [JUDGE]: { ...judgeResult(judgement.opinion), holds: judgement.holds } }),
    ...(hidden && { [HIDDEN_CHECKS]: { ...hiddenChecksResult(hidden.checks), holds: hidden.holds } }),
  };
  return { gateResults, ...rest } as T;
}
