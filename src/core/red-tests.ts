import type { CheckResult } from "./checks.ts";

/** Such a check can be red because of a test file, and be mended in that file. */
const NO_TEST = /lint|type|tsc|mypy|pyright|ruff|fmt|format|build|compile|\bvet\b|clippy|biome|prettier/;

/** The tests that failed, and the files whose tests could not even start. */
export function redTests({ tests }: CheckResult): string[] {
  return [...tests.failed, ...(tests.unloaded ?? [])];
}

/** Whether a test that was red has stopped being so. A script that names no tests is one test. */
export function turnedGreen(before: CheckResult, now: CheckResult): boolean {
  if (before.passed || before.timedOut || before.measure) return false;
  const [were, are] = [redTests(before), new Set(redTests(now))];
  if (were.length > 0) return were.some((name) => !are.has(name));
  return now.passed && !before.counts && !now.counts && !NO_TEST.test(now.command);
}

/**
 * The tests that were red `before`, are still red in their `earlier` version on the new code, and are not red `now`.
 * A red test that was only moved or renamed leaves one red name for another, and so is not among them.
 */
export function greenByEditing(before: CheckResult, earlier: CheckResult, now: CheckResult): string[] {
  const candidates = new Set([...redTests(before), ...redTests(earlier)]);
  const redNow = new Set(redTests(now));
  const gone = [...candidates].filter((name) => mayBeRed(before, name) && mayBeRed(earlier, name) && !redNow.has(name));
  const appeared = [...redNow].filter((name) => !candidates.has(name));
  return gone.length > appeared.length ? gone : [];
}

/** A test in a file that did not load has no name in the results. */
function mayBeRed(result: CheckResult, name: string): boolean {
  const { passed, ran = [], unloaded = [] } = result.tests;
  if (redTests(result).includes(name)) return true;
  return unloaded.length > 0 && !passed.includes(name) && !ran.some((file) => name.startsWith(file));
}

export function testsRun({ counts }: CheckResult): number | null {
  return counts ? counts.passed + counts.failed : null;
}
