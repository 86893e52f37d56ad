import type { CheckResult } from "../../core/checks.ts";
import type { Finding } from "../../core/proof.ts";
import { clip, oneLine, some } from "../../core/text.ts";
import { outcomeOf } from "../checks/outcome.ts";
import type { GateContext } from "../gate.ts";
import { replaceFiles } from "../replace-files.ts";
import type { TaskWork } from "./work.ts";

/** An answer says what one way of proving a claim has shown. */
export type Answer = Pick<Finding, "result" | "text" | "tests" | "failure">;

const MOST_RUNS = 2;
const MOST_NAMES = 10;
const LONGEST_FAILURE = 1200;
const LEAST_TIME_MS = 120_000;
const TIMES_SLOWER = 10;

/** Runs tests in scratch copies for one claim, and keeps to the number of runs that a claim may cost. */
export class Trials {
  readonly context: GateContext;
  readonly work: TaskWork;
  readonly #results = new Map<string, CheckResult>();

  constructor(context: GateContext, work: TaskWork) {
    this.context = context;
    this.work = work;
  }

  /** Says whether some tests have passed in a copy, so that a failure there is not the copy's fault. */
  get hasPassed(): boolean {
    return [...this.#results.values()].some((result) => outcomeOf(result).kind === "passed");
  }

  /** Runs a command on a tree, less the `removed` files. Resolves to null once the runs are used up. */
  async run(command: string, whole: string, removed: string[] = []): Promise<CheckResult | null> {
    const removals = removed.map((path) => [path, null] as const);
    const tree = removed.length > 0 ? await replaceFiles(this.context.snapshots, whole, removals) : whole;
    const key = `${tree} ${command}`;
    if (!this.#results.has(key) && this.#results.size < MOST_RUNS)
      this.#results.set(key, await this.context.checkTree(command, tree, [], this.#timeLimit()));
    return this.#results.get(key) ?? null;
  }

  /** Old or spoiled code may loop for ever. Rust gets a check's whole time, since its first build in a copy is cold. */
  #timeLimit(): number | undefined {
    if (this.work.guard.after.plan.steps.some(({ tool }) => tool.startsWith("cargo"))) return undefined;
    const checks = this.context.state.current?.examined?.checks ?? [];
    return checks.reduce((sum, { ms }) => sum + ms * TIMES_SLOWER, LEAST_TIME_MS);
  }
}

export function lacks(text: string): Answer {
  return { result: "lacks", text };
}

export function proves(tests: string[], what: string): Answer {
  return { result: "proves", text: `${quoted(tests)} ${what}`, tests: tests.slice(0, MOST_NAMES) };
}

/** Adds the output of the run that failed without the work, so that a person can see what the proof rests on. */
export function withFailure(answer: Answer, { excerpt }: CheckResult): Answer {
  // The run was in a scratch copy, whose long paths lead nowhere by the time that a person reads them.
  const text = excerpt.replace(/(?:\/[^\s/]+){5,}\//g, "…/");
  return { ...answer, failure: clip(text, LONGEST_FAILURE) };
}

export function quoted(names: string[]): string {
  return some(
    [...new Set(names)].map((name) => `"${oneLine(name, 100)}"`),
    1,
  );
}

export function inBackticks({ command }: CheckResult): string {
  return `\`${oneLine(command, 100)}\``;
}
