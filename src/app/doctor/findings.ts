import { MachineError, UsageError } from "../../core/errors.ts";

export type Topic = "settings" | "git" | "work" | "agent" | "sandbox" | "run" | "checks" | "cost";

export interface Finding {
  topic: Topic;
  /** With a `problem`, a run would be refused or could not end well. With `advice` it can, and may go worse. */
  level: "ok" | "note" | "advice" | "problem";
  text: string;
  fix: string | null;
}

/** What has been found so far. One thing is told once, however many steps meet it. */
export class Findings {
  readonly all: Finding[] = [];
  readonly #onFinding: (finding: Finding) => void;

  constructor(onFinding: (finding: Finding) => void) {
    this.#onFinding = onFinding;
  }

  add(topic: Topic, level: Finding["level"], text: string, fix: string | null = null): void {
    if (this.all.some((each) => each.text === text)) return;
    const finding = { topic, level, text, fix };
    this.all.push(finding);
    this.#onFinding(finding);
  }

  /** Takes a step that a run would take. If that refuses, the refusal is a finding, and the result is null. */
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
