import type { CheckResult } from "../../core/checks.ts";
import { groupBy } from "../../core/group.ts";

/** `before` is a value at the accepted state, and `now` is the same value with the new work. */
export interface BeforeAndNow<T> {
  before: T;
  now: T;
}

export type Pair = BeforeAndNow<CheckResult>;

/** Returns how many tests ran, or null if the output gives no counts. */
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

/** Leaves out pytest's parameters, unittest's class and Go's subtests. */
function asDeclared(title: string): string {
  return /^(test\w*)(?:\[.*\]| \([\w.]+\)|\/.*)$/i.exec(title)?.[1] ?? title;
}

function counter(titles: string[]): (title: string) => number {
  const groups = groupBy(titles, (title) => title);
  return (title) => groups.get(title)?.length ?? 0;
}
