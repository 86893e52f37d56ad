import { type CheckResult, redTests, titleOf } from "../../core/checks.ts";
import { groupBy } from "../../core/lists.ts";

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

/** `before` ran the accepted tests on the accepted code, and `earlier` ran them on the new code. */
type Runs = Record<"before" | "earlier" | "now", CheckResult>;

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

/** Returns whether a test is red or may be, since a test in a file that did not load has no name in the results. */
function mayBeRed(result: CheckResult, name: string): boolean {
  const { passed, ran = [], unloaded = [] } = result.tests;
  if (redTests(result).includes(name)) return true;
  return unloaded.length > 0 && !passed.includes(name) && !ran.some((file) => name.startsWith(file));
}

/** `before` is a value at the accepted state, and `now` is the same value with the new work. */
export interface BeforeAndNow<T> {
  before: T;
  now: T;
}

export type Pair = BeforeAndNow<CheckResult>;

export function testsRun({ counts }: CheckResult): number | null {
  return counts ? counts.passed + counts.failed : null;
}

export function totalRun(results: CheckResult[]): number {
  return results.reduce((sum, result) => sum + (testsRun(result) ?? 0), 0);
}

/** Returns the fewest tests that can have run. A summary may count one failing test once for each of its subtests. */
export function leastRun({ counts, tests }: CheckResult): number {
  return counts ? counts.passed + Math.min(counts.failed, Math.max(1, tests.failed.length)) : 0;
}

/** Returns whether a check is known to have had tests, even if it could not count them. */
export function hadTests(result: CheckResult): boolean {
  return leastRun(result) > 0 || result.goTest === "quiet";
}

/** Returns the titles that run less often than they did. */
export function rarerTitles({ before, now }: BeforeAndNow<string[]>): string[] {
  const [was, is] = [counter(before), counter(now)];
  return [...new Set(before)].filter((title) => is(title) < was(title));
}

export function hasVanishedTitle({ before, now }: BeforeAndNow<string[]>): boolean {
  const running = new Set(now);
  return before.some((title) => !running.has(title));
}

/** Returns those `titles` that the source still declares, and that the work has kept from running. */
export function declaredButNotRun(
  titles: string[],
  run: BeforeAndNow<string[]>,
  declared: BeforeAndNow<string[]>,
): string[] {
  const missing = (side: "before" | "now"): ((title: string) => number) => {
    const [wanted, ran] = [counter(declared[side]), counter(run[side].map(asDeclared))];
    return (title) => Math.max(0, wanted(title) - ran(title));
  };
  const [was, is] = [missing("before"), missing("now")];
  return [...new Set(titles.map(asDeclared))].filter((title) => is(title) > was(title));
}

/** Returns a title as the source has it, without a test's parameters, unittest's class and Go's subtests. */
function asDeclared(title: string): string {
  const [, test, method] = /^(test\w*)(?:\[.*\]| \([\w.]+\)|\/.*| with data set .*)$|^(\w+)\(\)$/i.exec(title) ?? [];
  return test ?? method ?? title;
}

function counter(titles: string[]): (title: string) => number {
  const groups = groupBy(titles, (title) => title);
  return (title) => groups.get(title)?.length ?? 0;
}
