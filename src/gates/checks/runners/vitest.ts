import { keep, type Reader, type TestResults } from "../test-results.ts";

/** A project's label is between bars, or between spaces when it has a colour. */
const FILE = String.raw`(?:\|.+?\| | .+?  )?(?<file>[^\s>][^>]*?\.\w+)`;
const NOTES = String.raw`(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?`;
const FILE_RESULT = new RegExp(String.raw`^ [✓❯] ${FILE} \([1-9]\d* tests?\b`);
const VERBOSE_RESULT = new RegExp(`^ (?:(?<passed>✓)|×) ${FILE} > (?<title>.+?)${NOTES}$`);
const FAILURE = new RegExp(String.raw`^ FAIL  ${FILE} (?:> (?<title>.+)|\[ .+ \])$`);
const SUMMARY = /^ +Tests {2}(?:\d+ \w.* \(\d+\)|no tests)$|^No test files found, exiting/;

/**
 * Vitest's default reporter also lists some tests under their file. The reader ignores those lines, because they leave
 * out the suites, and which tests appear depends on how long they took.
 */
export function vitestReader(results: TestResults): Reader {
  const files = new Set<string>();

  return (line) => {
    if (SUMMARY.test(line)) {
      results.countSummary(line);
      if (ranAll(line)) for (const file of files) results.note("ran", file);
      files.clear();
    }

    const test = (VERBOSE_RESULT.exec(line) ?? FAILURE.exec(line))?.groups;
    if (test?.file && test.title) return results.test(test.passed ? "passed" : "failed", test.file, test.title);
    if (test?.file) results.note("unloaded", test.file);

    keep(files, FILE_RESULT.exec(line)?.groups?.file);
    return /^ +✓ /.test(line) ? "passed" : /^ +× /.test(line) ? "failed" : undefined;
  };
}

/** Returns whether every test ran. After `--bail`, the total in brackets is more than the sum of the other counts. */
function ranAll(summary: string): boolean {
  const amounts = summary.match(/\d+/g)?.map(Number) ?? [];
  return amounts.pop() === amounts.reduce((sum, amount) => sum + amount, 0);
}
