import type { Step } from "../../core/step.ts";
import type { Run } from "../context.ts";
import { checkCommit } from "./check-commit.ts";
import { checkHidden } from "./check-hidden.ts";
import { consult } from "./consult.ts";

/** Runs a gate that is a step of its own, and records its result. */
export function runGate(run: Run, { gate, agent }: Extract<Step, { kind: "gate" }>): Promise<void> {
  if (agent) return consult(run, gate.id === "review" ? "review" : "judge", agent);
  return gate.secret ? checkHidden(run) : checkCommit(run);
}
