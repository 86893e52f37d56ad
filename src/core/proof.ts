// A claim that nothing refuses closes its task. Whether the task is also proven depends on what the gates found.

import { finishGates } from "./gates.ts";
import { describeChange, hasGained } from "./objective.ts";
import type { State } from "./state.ts";
import type { TrackedTask } from "./tasks.ts";
import { shellQuote } from "./text.ts";

const PROVERS = ["test", "measurement", "review", "person"] as const;

export type Prover = (typeof PROVERS)[number];

/** A finding is what one gate, or a person, made of one claim. */
export interface Finding {
  /** The task is null for the prompt, which is the one task of a run that ends on a promise. */
  task: string | null;
  by: Prover;
  /** A finding that `vetoes` names a requirement that cannot be shown, so that only a person can prove the task. */
  result: "proves" | "lacks" | "vetoes";
  /** This clause tells a person what was shown, or what is lacking. */
  text: string;
  /** These tests, or this check, failed before the work and pass after it. */
  tests?: string[];
  /** This excerpt of their output shows how they failed. */
  failure?: string;
  /** A reviewer gave this account of the requirements, in several lines. It is an agent's text, cut to a limit. */
  account?: string;
}

/** A closed claim has the ways in which it is proven, and `by` is empty if it is unproven. */
export interface Proof {
  task: TrackedTask | null;
  by: Prover[];
  findings: Finding[];
}

export function provenBy(findings: readonly Finding[] = []): Prover[] {
  const isVetoed = findings.some(({ result }) => result === "vetoes");
  const proves = (prover: Prover): boolean => findings.some(({ by, result }) => by === prover && result === "proves");
  return PROVERS.filter((prover) => proves(prover) && (prover === "person" || !isVetoed));
}

/** Returns the command that approves these tasks. Null stands for the prompt, which has no name. */
export function approveCommand(...tasks: (string | null)[]): string {
  return ["ralph approve", ...tasks.flatMap((id) => (id === null ? [] : shellQuote(id)))].join(" ");
}

export function needsProof({ settings }: Pick<State, "settings">): boolean {
  return settings.proof === "on";
}

/** A prompt on a timer has no end to prove, and one with an objective needs no promise. */
export function isPromptTheTask({ input, settings }: Pick<State, "input" | "settings">): boolean {
  return input.endsOnPromise && settings.every === 0 && !input.objective;
}

/** Returns an entry for each task that this run has closed, and for the prompt once it has been declared done. */
export function proofsOf(state: State): Proof[] {
  const proof = (task: TrackedTask | null, findings: Finding[] = []): Proof => {
    return { task, by: provenBy(findings), findings };
  };
  if (state.optimization && hasGained(state)) {
    const text = describeChange(state.optimization.first, state.optimization.best);
    return [proof(null, [{ task: null, by: "measurement", result: "proves", text }])];
  }
  const tasks = state.tasks.flatMap((task) =>
    task.closed && task.status === "done" ? proof(task, task.closed.findings) : [],
  );
  const doubts = state.pulls?.flatMap((pull) => pull.doubts) ?? [];
  const atFinish = [...finishGates(state).flatMap(({ result }) => (result?.holds && result.findings) || []), ...doubts];
  const isDeclaredDone = state.input.goal === null ? state.promised : atFinish.length > 0;
  // Beside a task list, the prompt needs a proof only for a requirement of its own that cannot be shown.
  const isVetoed = atFinish.some(({ result }) => result === "vetoes");
  if (!isVetoed && (!isPromptTheTask(state) || !isDeclaredDone)) return tasks;
  return [...tasks, proof(null, [...(state.promptFindings ?? []), ...atFinish])];
}

/** Returns the closed claims that keep the run from being verified. */
export function unproven(state: State): Proof[] {
  return needsProof(state) ? proofsOf(state).filter(({ by }) => by.length === 0) : [];
}
