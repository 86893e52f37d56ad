// These descriptions of a run are shared by the terminal, notifications and pull requests.
import type { Outcome } from "./events.ts";
import type { Spend } from "./spend.ts";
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

export function headline(outcome: Outcome, verified: boolean): string {
  if (outcome !== "complete") return HEADLINES[outcome];
  return verified ? "Complete and verified" : "Complete, but unverified";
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
