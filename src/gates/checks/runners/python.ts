import { keep, type Reader, type TestResults } from "../test-results.ts";

const ID = String.raw`(?<id>[^\s:]+::[^\s[]+(?:\[.*?\])?)`;
const WORD = "(?:PASSED|(?<failed>FAILED|ERROR))";
const VERBOSE_RESULT = new RegExp(String.raw`^${ID}(?: <- \S+)? ${WORD}\b`);
/** Pytest uses this form in its closing summary, and for a worker of pytest-xdist. */
const LISTED_RESULT = new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?${WORD} ${ID}(?: - .*)?$`);
const PROGRESS = /^(\S+\.py) [.FEsxX]+(?: +\[[ \d%/]+\])?$/;
const UNCOLLECTED = /^_+ ERROR collecting (.+?) _+$|^ERROR ([^\s:]+\.py)(?: - .*)?$/;
const TEARDOWN_ERROR = /^_+ ERROR at teardown of /;
const CUT_SHORT = /^!+ .+ !+$/;
const SUMMARY = /^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/;
const SUMMARY_WORD = /passed|failed|error|skipped|deselected|no tests/;

/** Holds a session's results to its end, since a test that has passed can still fail in its teardown. */
export function pytestReader(results: TestResults): Reader {
  const passed = new Set<string>();
  const failed = new Set<string>();
  const uncollected = new Set<string>();
  const files = new Set<string>();
  let teardownErrors = 0;
  const end = (): void => {
    for (const id of passed) if (!failed.has(id)) results.test("passed", id);
    for (const id of failed) results.test("failed", id);
    for (const file of uncollected) results.note("unloaded", file);
    for (const set of [passed, failed, uncollected, files]) set.clear();
  };
  results.atEnd.push(end);

  return (line) => {
    const test = (VERBOSE_RESULT.exec(line) ?? LISTED_RESULT.exec(line))?.groups;
    if (test) {
      keep(test.failed ? failed : passed, test.id);
      return test.failed ? "failed" : "passed";
    }
    const unloaded = UNCOLLECTED.exec(line);
    keep(uncollected, unloaded?.[1] ?? unloaded?.[2]);
    keep(files, PROGRESS.exec(line)?.[1]);
    if (TEARDOWN_ERROR.test(line)) teardownErrors++;
    if (CUT_SHORT.test(line)) files.clear();

    const summary = SUMMARY.exec(line)?.[1];
    if (!summary || !SUMMARY_WORD.test(summary)) return;
    // Pytest's errors include the files that it could not collect, which are not tests.
    results.countSummary(summary.replace(/\d+(?= error)/, (errors) => `${Math.max(0, +errors - uncollected.size)}`));
    // A test that fails in its teardown is counted both as passed and as an error.
    results.count("passed", -Math.min(teardownErrors, results.counts?.passed ?? 0));
    teardownErrors = 0;
    for (const file of files) results.note("ran", file);
    end();
    return;
  };
}

const UNITTEST_RESULT = /^(?!test \S)(?<id>\S.*?) \.\.\. (?:ok|(?<failed>FAIL|ERROR))$/;
const UNITTEST_FAILURE = /^(?<failed>FAIL|ERROR): (?<id>\w+ \([\w.]+\))/;
const UNITTEST_TOTAL = /^Ran (\d+) tests? in [\d.]+s$/;
const UNITTEST_VERDICT = /^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/;

export function unittestReader(results: TestResults): Reader {
  let total: number | null = null;

  /** A verdict can count more failures or skips than there are tests, since it counts those of subtests too. */
  const count = (tests: number, verdict: string): void => {
    const amount = (labels: RegExp): number => [...verdict.matchAll(labels)].reduce((sum, [, n]) => sum + Number(n), 0);
    const failed = Math.min(tests, amount(/(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g));
    const skipped = Math.min(tests - failed, amount(/(?:skipped|expected failures)=(\d+)/g));
    results.count("failed", failed);
    results.count("skipped", skipped);
    results.count("passed", tests - failed - skipped);
  };

  return (line) => {
    if (total !== null && UNITTEST_VERDICT.test(line)) count(total, line);
    const ran = UNITTEST_TOTAL.exec(line)?.[1];
    if (line !== "") total = ran === undefined ? null : Number(ran);
    const test = (UNITTEST_RESULT.exec(line) ?? UNITTEST_FAILURE.exec(line))?.groups;
    return test?.id ? results.test(test.failed ? "failed" : "passed", test.id) : undefined;
  };
}
