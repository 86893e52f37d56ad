import type { Reader, Tally } from "../tally.ts";

/** A project's label is between bars, or between spaces when it has a colour. */
const FILE = String.raw`(?:\|.+?\| | .+?  )?(?<file>[^\s>][^>]*?\.\w+)`;
const NOTES = String.raw`(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?`;
const FILE_RESULT = new RegExp(String.raw`^ [✓❯] ${FILE} \([1-9]\d* tests?\b`);
const VERBOSE_RESULT = new RegExp(`^ (?:(?<passed>✓)|×) ${FILE} > (?<title>.+?)${NOTES}$`);
const FAILURE = new RegExp(String.raw`^ FAIL  ${FILE} (?:> (?<title>.+)|\[ .+ \])$`);
const SUMMARY = /^ +Tests {2}(\d+ \w.* \(\d+\)|no tests)$/;

/**
 * The default reporter also lists some tests under their file, and those are passed over: it leaves out their suites,
 * and which it lists depends on how long they took.
 */
export function vitestReader(tally: Tally): Reader {
  return {
    read(line) {
      if (!line.startsWith(" ")) return;
      const summary = SUMMARY.exec(line)?.[1];
      if (summary) tally.countSummary(summary);

      const test = (VERBOSE_RESULT.exec(line) ?? FAILURE.exec(line))?.groups;
      if (test?.file && test.title) return tally.test(test.passed ? "passed" : "failed", test.file, test.title);
      if (test?.file) tally.note("unloaded", test.file);

      const ran = FILE_RESULT.exec(line)?.groups?.file;
      if (ran) tally.note("ran", ran);
      return /^ +✓ /.test(line) ? "passed" : /^ +× /.test(line) ? "failed" : undefined;
    },
  };
}
