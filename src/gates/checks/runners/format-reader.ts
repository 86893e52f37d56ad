import {
  detached,
  MAX_NAMES,
  NAME_SEPARATOR,
  type Reader,
  type TestOutcome,
  type TestResults,
} from "../test-results.ts";

/** A format describes a runner's output by patterns of single lines. */
export interface OutputFormat {
  /** The other patterns hold only after this line, since they are too plain to tell one runner from another. */
  starts?: RegExp;
  /** The group `suite` names the file or class of the tests below this line. */
  suite?: RegExp;
  /** After this line, and until the next suite, the runner repeats tests that it has named. */
  recap?: RegExp;
  /**
   * Each `line` names a test in the group `title`, and perhaps `suite`. The test passed unless a line has the group
   * `failed` or `skipped`. With `after`, the line above must match too.
   */
  tests?: { line: RegExp; after?: RegExp }[];
  /** This line says that a file did not load. It captures the file, or else means the present suite. */
  unloaded?: RegExp;
  /** Without a summary in the output, the named tests are counted, if the runner names those that pass. */
  summary?: Summary;
}

/** Each count is the sum of the numbers that its pattern captures in the line. A row gives `passed` or `total`. */
export interface Summary extends Partial<Record<TestOutcome | "total", RegExp>> {
  line: RegExp;
}

export function formatReader(format: OutputFormat, results: TestResults): Reader {
  /** A later line may say that a test has failed, so the tests are held until the output ends. */
  const tests: { name: string; outcome: TestOutcome }[] = [];
  const named = { passed: 0, failed: 0, skipped: 0 };
  let hasStarted = !format.starts;
  let hasSummary = false;
  let isRecap = false;
  let suite = "";
  let previous = "";

  results.atEnd.push(() => {
    const failed = new Set(tests.flatMap(({ name, outcome }) => (outcome === "failed" ? name : [])));
    for (const { name, outcome } of tests) results.test(failed.has(name) ? "failed" : outcome, name);
    if (hasSummary || (format.summary ? named.passed : tests.length) === 0) return;
    for (const outcome of ["passed", "failed", "skipped"] as const) results.count(outcome, named[outcome]);
  });

  return (line) => {
    const above = previous;
    previous = line;
    hasStarted ||= format.starts?.test(line) === true;
    if (!hasStarted) return;

    const heading = format.suite?.exec(line)?.groups?.suite;
    suite = heading ?? suite;
    isRecap = !heading && (isRecap || format.recap?.test(line) === true);
    const unloaded = format.unloaded?.exec(line);
    if (unloaded) results.note("unloaded", unloaded[1] ?? suite);
    if (format.summary && countSummary(format.summary, line, results) !== null) hasSummary = true;

    for (const pattern of isRecap ? [] : (format.tests ?? [])) {
      const test = pattern.line.exec(line)?.groups;
      if (!test || pattern.after?.test(above) === false) continue;
      const outcome = test.failed ? "failed" : test.skipped ? "skipped" : "passed";
      const name = [test.suite ?? suite, test.title].filter(Boolean).join(NAME_SEPARATOR);
      named[outcome]++;
      if (tests.length < (outcome === "failed" ? 2 : 1) * MAX_NAMES) tests.push({ name: detached(name), outcome });
      return outcome;
    }
    return;
  };
}

/** Adds a summary's counts to the results, and returns how many tests it has. Returns null for any other line. */
export function countSummary(summary: Summary, line: string, results: TestResults): number | null {
  if (!summary.line.test(line)) return null;
  const sum = (pattern?: RegExp): number =>
    pattern ? [...line.matchAll(pattern)].reduce((all, [, amount]) => all + Number(amount), 0) : 0;
  const [failed, skipped] = [sum(summary.failed), sum(summary.skipped)];
  const passed = summary.total ? Math.max(0, sum(summary.total) - failed - skipped) : sum(summary.passed);
  results.count("passed", passed);
  results.count("failed", failed);
  results.count("skipped", skipped);
  return passed + failed + skipped;
}
