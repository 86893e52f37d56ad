import { MachineError, UsageError } from "../../core/errors.ts";
import type { Topic } from "../../engine/session/preconditions.ts";

export interface Finding {
  topic: Topic | "proof" | "cost";
  /** With a `problem`, a run would be refused or could not end well. With `advice` it can start, but may go badly. */
  level: "ok" | "note" | "advice" | "problem";
  text: string;
  fix: string | null;
}

/** Collects the findings. A fault is listed once, however many steps meet it. */
export class Findings {
  readonly all: Finding[] = [];
  readonly #onFinding: (finding: Finding) => void;

  constructor(onFinding: (finding: Finding) => void) {
    this.#onFinding = onFinding;
  }

  add(topic: Finding["topic"], level: Finding["level"], text: string, fix: string | null = null): void {
    if (this.all.some((each) => each.text === text)) return;
    const finding = { topic, level, text, fix };
    this.all.push(finding);
    this.#onFinding(finding);
  }

  hasProblem(topic: Topic): boolean {
    return this.all.some((each) => each.topic === topic && each.level === "problem");
  }

  /** Takes a step that a run would take. A refusal becomes a finding, and the result is then null. */
  async attempt<T>(topic: Topic, step: () => T | Promise<T>, level: Finding["level"] = "problem"): Promise<T | null> {
    try {
      return await step();
    } catch (error) {
      const cause = error instanceof UsageError ? error.message : MachineError.describe(error);
      if (cause === null) throw error;
      this.add(topic, level, cause, error instanceof UsageError ? error.fix : "Mend that, and try again.");
      return null;
    }
  }

  async passes(topic: Topic, step: () => unknown, level?: Finding["level"]): Promise<boolean> {
    return (await this.attempt(topic, step, level)) !== null;
  }
}
