import { detached, MOST_NAMES, type Reader, type Tally } from "../tally.ts";

/** A project's label is between bars, or between spaces when it has a colour. */
const FILE = String.raw`(?:\|.+?\| | .+?  )?(?<file>[^\s>][^>]*?\.\w+)`;
const NOTES = String.raw`(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?`;
const FILE_RESULT = new RegExp(String.raw`^ [✓❯] ${FILE} \([1-9]\d* tests?\b`);
const VERBOSE_RESULT = new RegExp(`^ (?:(?<passed>✓)|×) ${FILE} > (?<title>.+?)${NOTES}$`);
const FAILURE = new RegExp(String.raw`^ FAIL  ${FILE} (?:> (?<title>.+)|\[ .+ \])$`);
const SUMMARY = /^ +Tests {2}(?:\d+ \w.* \(\d+\)|no tests)$|^No test files found, exiting/;

/**
 * The default reporter also lists some tests under their file, and those are passed over: it leaves out their suites,
 * and which it lists depends on how long they took.
 */
export function vitestReader(tally: Tally): Reader {
  let files: string[] = [];

  return {
    read(line) {
      if (SUMMARY.test(line)) {
        tally.countSummary(line);
        if (ranAll(line)) for (const file of files) tally.note("ran", file);
        files = [];
      }

      const test = (VERBOSE_RESULT.exec(line) ?? FAILURE.exec(line))?.groups;
      if (test?.file && test.title) return tally.test(test.passed ? "passed" : "failed", test.file, test.title);
      if (test?.file) tally.note("unloaded", test.file);

      const ran = FILE_RESULT.exec(line)?.groups?.file;
      if (ran && files.length < MOST_NAMES) files.push(detached(ran));
      return /^ +✓ /.test(line) ? "passed" : /^ +× /.test(line) ? "failed" : undefined;
    },
  };
}

/** After `--bail`, the total in brackets has tests that no other count has. */
function ranAll(summary: string): boolean {
  const amounts = summary.match(/\d+/g)?.map(Number) ?? [];
  return amounts.pop() === amounts.reduce((sum, amount) => sum + amount, 0);
}
