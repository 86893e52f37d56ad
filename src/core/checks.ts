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
  /** The tests that the output of a failure names. */
  tests: { passed: string[]; failed: string[] };
}

export function resultOf(results: readonly CheckResult[], command: string): CheckResult | undefined {
  return results.find((result) => result.command === command);
}

export function failing(results: readonly CheckResult[]): CheckResult[] {
  return results.filter((result) => !result.passed);
}

/** Tests that passed before and fail now. A name that stood on both sides before is two tests, and proves nothing. */
export function brokenTests(before: CheckResult, now: CheckResult): string[] {
  const passed = new Set(before.tests.passed);
  const failed = new Set(before.tests.failed);
  return now.tests.failed.filter((name) => passed.has(name) && !failed.has(name));
}

export function regressed(before: CheckResult | undefined, now: CheckResult): boolean {
  return !now.passed && before !== undefined && (before.passed || brokenTests(before, now).length > 0);
}
