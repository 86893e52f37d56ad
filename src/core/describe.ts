// These descriptions of a run are shared by the terminal, notifications and pull requests.
import type { Outcome } from "./events.ts";
import { finishGates } from "./gates.ts";
import { needsProof, type Proof, proofsOf } from "./proof.ts";
import type { Spend } from "./spend.ts";
import { gatingChecks, isGreen, isVerified, type State } from "./state.ts";
import { countTasks, type Task } from "./tasks.ts";
import { count, dollars } from "./text.ts";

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
  if (outcome !== "complete") return HEADLINES[outcome];
  const hasChecks =
    gatingChecks(state.projectChecks, state.tasks).length > 0 ||
    finishGates(state).some(({ spec }) => spec.commands?.length);
  if (!isVerified(state))
    return `Complete, but unverified${hasChecks && isGreen(state) ? ", though the checks pass" : ""}`;
  const proofs = needsProof(state) ? proofsOf(state) : [];
  if (proofs.length === 0) return "Complete, and the checks pass";
  const onTrust = proofs.filter(({ by }) => by.join() === "person").length;
  if (onTrust === proofs.length) return "Complete and verified by a person";
  if (hasChecks) return `Complete and verified${onTrust > 0 ? ", in part by a person" : ""}`;
  return `Complete and verified by review ${onTrust > 0 ? "and a person" : "alone"}`;
}

/** Returns the names of the tests, or the check, that prove a claim. */
export function provingTests({ by, findings }: Pick<Proof, "by" | "findings">): string[] {
  const proving = findings.filter((finding) => finding.result === "proves" && by.includes(finding.by));
  return [...new Set(proving.flatMap(({ tests = [] }) => tests))];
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
