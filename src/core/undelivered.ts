import type { Ending } from "./events.ts";

/** Some accepted work has not arrived where the run was asked to put it. */
export interface Undelivered {
  /** The reason says in whole sentences what is missing where, and why. */
  reason: string;
  /** These commands deliver the work. */
  next: string;
}

const NOT_DELIVERED = ", but the work is not delivered.";

/**
 * A run is complete only once its work is delivered, so any failure turns that ending into `blocked`. Another ending
 * keeps its outcome and its advice, since `resume` also delivers. The failures come in the order in which to mend them.
 */
export function withUndelivered(ending: Ending, failures: Undelivered[]): Ending {
  const [first] = failures;
  const causes = failures.map(({ reason }) => reason);
  if (!first || ending.outcome !== "complete") return { ...ending, reason: [ending.reason, ...causes].join("\n") };
  const summary = ending.reason.replace(/\.$/m, NOT_DELIVERED);
  return { outcome: "blocked", reason: [summary, ...causes].join("\n"), next: first.next };
}

/** Returns whether the run would have been complete, had its work been delivered. */
export function isUndelivered(ending: Ending | null): boolean {
  return ending?.outcome === "blocked" && ending.reason.split("\n", 1).some((line) => line.endsWith(NOT_DELIVERED));
}
