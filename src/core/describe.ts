// These descriptions of a run are shared by the terminal, notifications and pull requests.

import { hasItsReplies } from "./endings.ts";
import type { Outcome } from "./events.ts";
import { groupBy } from "./lists.ts";
import { approveCommand, type Finding, needsProof, type Proof, proofsOf, provenBy } from "./proof.ts";
import { isReopening } from "./reopening.ts";
import type { Spend } from "./spend.ts";
import { isGreen, type State } from "./state.ts";
import { type Closing, countTasks, isUnfinished, type Task, taskLabel } from "./tasks.ts";
import { count, dollars, some } from "./text.ts";
import { hasChecks, isVerified } from "./verified.ts";

/** A note says how one closed claim stands. Its texts are whole and raw, so each view cleans and shortens them. */
export interface ProofNote {
  /** The task is null for the prompt, and for a requirement of the whole task list. */
  task: string | null;
  label: string;
  isProven: boolean;
  /** This phrase, such as "proven by test", has only Ralph's words. */
  how: string;
  /** The first few tests that prove the claim are named here. */
  tests: string;
  /** This finding says how those tests fared without the work. */
  shown: Pick<Finding, "text" | "failure"> | null;
  /** The remarks say what is lacking, and what a reviewer objected to without refusing the work. */
  remarks: string[];
  /** The reviewer gave this account of the requirements, in several lines. It is empty if there is none. */
  account: string;
  /** This command gives the claim a person's proof. */
  command: string;
}

const MOST_TESTS = 3;
const MOST_REMARKS = 4;
const PROVER_NAMES = { test: "test", measurement: "measurement", review: "review", person: "a person" };

const HEADLINES: Record<Outcome, string> = {
  complete: "Complete",
  "checks-failed": "Checks failed",
  "max-iterations": "Out of iterations",
  budget: "Out of budget",
  stalled: "Stalled",
  blocked: "Blocked",
  "agent-error": "Agent error",
  unproven: "Finished, but unproven",
  cancelled: "Cancelled",
};

/** Passing checks show only that nothing broke, so a run is called verified only if it has proven some work. */
export function headline(state: State, outcome: Outcome): string {
  if (hasItsReplies(state.ending) || isReopening(state.ending)) return "Ready to go on";
  if (outcome !== "complete") return HEADLINES[outcome];
  return `${completeHeadline(state)}${state.tasks.some(isUnfinished) ? " (chosen tasks only)" : ""}`;
}

function completeHeadline(state: State): string {
  if (!isVerified(state))
    return `Complete, but unverified${hasChecks(state) && isGreen(state) ? ", though the checks pass" : ""}`;
  const proofs = needsProof(state) ? proofsOf(state) : [];
  if (proofs.length === 0) return "Complete, and the checks pass";
  const onTrust = proofs.filter(({ by }) => by.join() === "person").length;
  if (onTrust === proofs.length) return "Complete and verified by a person";
  if (hasChecks(state)) return `Complete and verified${onTrust > 0 ? ", in part by a person" : ""}`;
  if (state.input.objective) return "Complete and verified by measurement alone";
  return `Complete and verified by review ${onTrust > 0 ? "and a person" : "alone"}`;
}

/** Returns the names of the tests, or the check, that prove a claim. */
export function provingTests({ by, findings }: Pick<Proof, "by" | "findings">): string[] {
  const proving = findings.filter((finding) => finding.result === "proves" && by.includes(finding.by));
  return [...new Set(proving.flatMap(({ tests = [] }) => tests))];
}

function proofNote(state: State, { task, by, findings }: Proof): ProofNote {
  const isProven = by.length > 0;
  // A veto or an objection tells the reader more than a missing test does, and a person's approval settles them all.
  const doubts = findings
    .filter(({ result }) => result !== "proves" && !by.includes("person"))
    .toSorted(
      (a, b) => Number(a.result === "lacks" && a.by === "test") - Number(b.result === "lacks" && b.by === "test"),
    );
  const remarks = [...new Set(doubts.map(({ text }) => text))].slice(0, MOST_REMARKS);
  return {
    task: task?.id ?? null,
    label: task ? taskLabel(task) : state.input.endsOnPromise ? "The prompt" : "The work as a whole",
    isProven,
    how: isProven ? `proven by ${by.map((prover) => PROVER_NAMES[prover]).join(" and ")}` : "unproven",
    tests: some(provingTests({ by, findings }), MOST_TESTS),
    shown: findings.find((each) => each.by === "test" && each.result === "proves" && by.includes("test")) ?? null,
    remarks: isProven || remarks.length > 0 ? remarks : ["no test and no review shows that it is done"],
    account: findings.find(({ account }) => account)?.account ?? "",
    command: approveCommand(task?.id ?? null),
  };
}

/**
 * Returns the notes that the views show: first the unproven claims, and then those with a reviewer's objection. Under
 * `--proof off`, a claim that has no proof lacks nothing, and so has no note.
 */
export function proofNotes(state: State, proofs = proofsOf(state)): ProofNote[] {
  const rank = ({ by, findings }: Proof): number =>
    by.length === 0 ? 0 : findings.some((each) => each.by === "review" && each.result !== "proves") ? 1 : 2;
  const shown = proofs.filter(({ by }) => by.length > 0 || needsProof(state));
  return shown.toSorted((a, b) => rank(a) - rank(b)).map((proof) => proofNote(state, proof));
}

/** Returns the notes on the claims that an iteration closes. */
export function closingNotes(state: State, closings: readonly Closing[]): ProofNote[] {
  const proofs = closings.flatMap(({ task: id, findings = [] }) => {
    const task = state.tasks.find((each) => each.id === id);
    return task ? { task, by: provenBy(findings), findings } : [];
  });
  return proofNotes(state, proofs);
}

/** Puts a note on one line, without its label. `quote` makes the words of others fit for the place where they go. */
export function describeProof({ how, tests, remarks }: ProofNote, quote: (text: string) => string): string {
  const details = [tests, ...remarks].filter(Boolean).map((text) => quote(text));
  return details.length > 0 ? `${how}: ${details.join("; ")}` : how;
}

/** Counts the claims by how they stand, as in "1 unproven, 12 proven by test". */
export function tallyProofs(notes: readonly ProofNote[]): string {
  return Array.from(
    groupBy(notes, ({ how }) => how),
    ([how, { length }]) => `${length} ${how}`,
  ).join(", ");
}

/** Says what it means that a run has no checks. */
export function describeNoChecks(state: State): string {
  return needsProof(state) && proofsOf(state).some(({ by }) => by.length > 0)
    ? "none"
    : "none, so nothing was verified";
}

export function describeTasks(tasks: readonly Task[]): string {
  const { done, open, blocked } = countTasks(tasks);
  const others = (["optional", "dropped"] as const).map((status) => [
    tasks.filter((task) => task.status === status).length,
    status,
  ]);
  const extra = [[blocked, "blocked"], ...others].flatMap(([amount, status]) => (amount ? `${amount} ${status}` : []));
  return [`${done} done`, `${open} open`, ...extra].join(", ");
}

/** Calls of unknown cost are counted beside the total, so that they never pass for $0. */
export function describeSpend({ costUsd, tokens, estimatedCalls, unknownCalls, subscription }: Spend): string {
  const unknown = `cost unknown for ${count(unknownCalls, "call")}`;
  const basis = [subscription && "API-equivalent", estimatedCalls > 0 ? "estimated" : "reported"]
    .filter(Boolean)
    .join(", ");
  const parts = [
    tokens > 0 && count(tokens, "token"),
    costUsd !== null && `${dollars(costUsd)} (${basis})`,
    unknownCalls > 0 && unknown,
  ];
  return parts.filter(Boolean).join(", ") || "no agent call";
}
