import { type CheckResult, redTests, titleOf } from "../../core/checks.ts";

/** Returns the tests that are red `now` and were not `before`. A script that names no tests goes by its command. */
export function newlyRed(before: CheckResult | undefined, now: CheckResult): string[] {
  if (!before || now.passed) return [];
  const were = new Set(redTests(before));
  const names = redTests(now).filter((name) => !were.has(name));
  return names.length === 0 && before.passed ? [now.command] : names;
}

/** Returns whether a test that was red no longer is. A script that names no tests counts as one test. */
export function turnedGreen(before: CheckResult, now: CheckResult): boolean {
  if (before.passed || before.timedOut || before.measure) return false;
  const [were, are] = [redTests(before), new Set(redTests(now))];
  if (were.length > 0) return were.some((name) => !are.has(name));
  return now.passed && !before.counts && !now.counts;
}

export interface Runs {
  /** `before` ran the accepted tests on the accepted code, and `earlier` ran them on the new code. */
  before: CheckResult;
  earlier: CheckResult;
  now: CheckResult;
}

/**
 * Returns the tests that are red in the first two runs and not in the third. A test that was only moved or renamed is
 * still red under another name, and is not among them. `source` is the text of the edited test files as they are now.
 */
export function greenByEditing({ before, earlier, now }: Runs, source: string): string[] {
  const candidates = new Set([...redTests(before), ...redTests(earlier)]);
  const redNow = new Set(redTests(now));
  const appeared = [...redNow].filter((name) => !candidates.has(name)).map(titleOf);
  const gone = [...candidates].filter((name) => mayBeRed(before, name) && mayBeRed(earlier, name) && !redNow.has(name));
  const unmoved = gone.filter((name) => {
    const at = appeared.indexOf(titleOf(name));
    return at < 0 || appeared.splice(at, 1).length === 0;
  });
  const isDeclared = (name: string): boolean =>
    ["(", '"', "'", "`"].some((after) => source.includes(titleOf(name).replace(/\[.*\]$/, "") + after));
  const kept = unmoved.filter(isDeclared);
  return unmoved.length - kept.length > appeared.length ? unmoved : kept;
}

/** A test in a file that did not load has no name in the results. */
function mayBeRed(result: CheckResult, name: string): boolean {
  const { passed, ran = [], unloaded = [] } = result.tests;
  if (redTests(result).includes(name)) return true;
  return unloaded.length > 0 && !passed.includes(name) && !ran.some((file) => name.startsWith(file));
}
