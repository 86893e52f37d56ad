export interface CheckResult {
  command: string;
  passed: boolean;
  /** Null when it timed out, or a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** It failed, then passed on the same files. */
  flaky: boolean;
  /** An earlier pass on the same files stands for this run. */
  reused: boolean;
  ms: number;
  /** Its output, relative to the run's folder. */
  log: string;
  /** The telling lines of a failure. */
  excerpt: string;
  /** The tests that a failure names. */
  tests: TestNames;
  /** Absent when neither the output nor a report gives any. */
  counts?: TestCounts;
  /** For a check whose `go test` has no `-v`: whether Ralph has added that flag, or still gets no counts. */
  goTest?: "made-verbose" | "quiet";
  /** A person has edited the accepted files since it ran, and it could not be run again. */
  outdated?: true;
  /** For a measure: its figure, if there is one, and a sentence that gives it with the bound. */
  measure?: { value: number | null; text: string };
}

/** Names are the same from run to run, and from folder to folder. */
export interface TestNames {
  /** A name is here once for each passing test that has it. */
  passed: string[];
  failed: string[];
  /** Test files that did not load or compile, so that their tests have no names. */
  unloaded?: string[];
  /** Test files that ran to their end, from a runner that may leave passing tests unnamed. */
  ran?: string[];
  /** Of `failed` and `unloaded`, what must have passed at the accepted state, though its output did not say so. */
  broken?: string[];
}

export interface TestCounts {
  passed: number;
  failed: number;
  /** Also those that are to do, or expected to fail. */
  skipped: number;
}

export function total({ passed, failed, skipped }: TestCounts): number {
  return passed + failed + skipped;
}

export function resultOf(results: readonly CheckResult[], command: string): CheckResult | undefined {
  return results.find((result) => result.command === command);
}

export function failing(results: readonly CheckResult[]): CheckResult[] {
  return results.filter((result) => !result.passed);
}

/** The tests that failed, and the files whose tests could not even start. */
export function redTests({ tests }: CheckResult): string[] {
  return [...tests.failed, ...(tests.unloaded ?? [])];
}

/** A test's name without its file and its suites. */
export function titleOf(name: string): string {
  return name.split(/ > |::/).at(-1) ?? name;
}

/** Tests that passed before and fail now. Tests can share a name, so it must also pass less often than it did. */
export function brokenTests(before: CheckResult, now: CheckResult): string[] {
  const lostPasses = new Map<string, number>();
  for (const name of before.tests.passed) lostPasses.set(name, (lostPasses.get(name) ?? 0) + 1);
  for (const name of now.tests.passed) lostPasses.set(name, (lostPasses.get(name) ?? 0) - 1);
  const named = now.tests.failed.filter((name) => (lostPasses.get(name) ?? 0) > 0);
  const wereRed = new Set(redTests(before));
  return [...new Set([...named, ...(now.tests.broken ?? [])])].filter((name) => !wereRed.has(name));
}

export function regressed(before: CheckResult | undefined, now: CheckResult): boolean {
  return !now.passed && before !== undefined && (before.passed || brokenTests(before, now).length > 0);
}
