import type { CheckResult } from "../../core/checks.ts";
import { groupBy } from "../../core/group.ts";

/** One thing, at the accepted state and now. */
export interface BeforeAndNow<T> {
  before: T;
  now: T;
}

/** How many tests ran, or null where the output gives no counts. */
export function testsRun({ counts }: CheckResult): number | null {
  return counts ? counts.passed + counts.failed : null;
}

export function totalRun(results: CheckResult[]): number {
  return results.reduce((sum, result) => sum + (testsRun(result) ?? 0), 0);
}

/** The fewest that can have run. A summary may count one failing test several times, as once for each subtest. */
export function leastRun({ counts, tests }: CheckResult): number {
  return counts ? counts.passed + Math.min(counts.failed, Math.max(1, tests.failed.length)) : 0;
}

/** Whether a check is known to have had tests, even if it could not count them. */
export function hadTests(result: CheckResult): boolean {
  return leastRun(result) > 0 || result.goTest === "quiet";
}

/** The titles that run less often than they did. */
export function rarerTitles({ before, now }: BeforeAndNow<string[]>): string[] {
  const [was, is] = [counter(before), counter(now)];
  return [...new Set(before)].filter((title) => is(title) < was(title));
}

/** Whether some title no longer runs at all. */
export function hasVanishedTitle({ before, now }: BeforeAndNow<string[]>): boolean {
  const running = new Set(now);
  return before.some((title) => !running.has(title));
}

/** Those of some tests that are still in the source, as tests that ought to run, and that run less often than that. */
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
