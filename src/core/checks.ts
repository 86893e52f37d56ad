import { code } from "./markdown.ts";
import { oneLine } from "./text.ts";

export interface CheckResult {
  command: string;
  passed: boolean;
  /** The code is null if the check timed out, or a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** The check failed, and then passed on the same files. */
  flaky: boolean;
  /** The check did not run, because it had passed on the same files before. */
  reused: boolean;
  ms: number;
  /** The path of the check's output starts at the run's folder. */
  log: string;
  /** The excerpt has the lines of the output that best explain a failure. */
  excerpt: string;
  tests: TestNames;
  /** The counts are absent if neither the output nor a test report gives any. */
  counts?: TestCounts;
  /** For a `go test` without `-v`, Ralph has either added that flag or still gets no counts. */
  goTest?: "made-verbose" | "quiet";
  /** A person has edited the accepted files since the check ran, and it could not be run again. */
  outdated?: true;
  /** A measure's result has its figure, if there is one, and a sentence that gives the figure with the bound. */
  measure?: { value: number | null; text: string };
}

/** A test's name is the same from run to run, and from folder to folder. */
export interface TestNames {
  /** A name is here once for each passing test that has it. */
  passed: string[];
  failed: string[];
  /** These test files did not load or compile, so their tests have no names. */
  unloaded?: string[];
  /** These test files ran to their end, under a runner that may not name the tests that pass. */
  ran?: string[];
  /** The tests in `broken` are red now and must have passed at the accepted state, though its output did not say so. */
  broken?: string[];
}

export interface TestCounts {
  passed: number;
  failed: number;
  /** This count includes tests that are marked as to do, or as expected to fail. */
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

/** Returns the tests that failed, and the files whose tests could not even start. */
export function redTests({ tests }: CheckResult): string[] {
  return [...tests.failed, ...(tests.unloaded ?? [])];
}

/** Returns a test's name without its file and its suites. */
export function titleOf(name: string): string {
  return name.split(/ > |::/).at(-1) ?? name;
}

/**
 * Returns the tests that passed before and fail now. Tests can share a name, so a name counts only if it also passes
 * less often than it did.
 */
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

/** A run does without a detected check whose tool is missing, and is then not verified. */
export interface LeftOutCheck {
  command: string;
  why: string;
  fix: string;
  /** Only running the check showed what it lacks, so it is not tried again before the next baseline. */
  wasTried?: true;
  /** A person has approved the run's work without the check. */
  isWaived?: true;
}

export function describeLeftOut({ command, why, fix }: LeftOutCheck): string {
  return `${code(oneLine(command, 200))} is left out, since ${why}, and the run is not verified without it. ${fix}`;
}
