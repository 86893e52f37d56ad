import { detached, MOST_NAMES, type Reader, type Tally } from "../tally.ts";

/** Parameters in brackets may hold anything. */
const ID = String.raw`(?<id>[^\s:]+::[^\s[]+(?:\[.*?\])?)`;
const WORD = "(?:PASSED|(?<failed>FAILED|ERROR))";
const VERBOSE_RESULT = new RegExp(String.raw`^${ID}(?: <- \S+)? ${WORD}\b`);
/** In the closing summary, and from a worker of pytest-xdist. */
const LISTED_RESULT = new RegExp(String.raw`^(?:\[gw\d+\] \[ *\d+%\] )?${WORD} ${ID}(?: - .*)?$`);
const PROGRESS = /^(\S+\.py) [.FEsxX]+(?: +\[[ \d%/]+\])?$/;
const UNCOLLECTED = /^_+ ERROR collecting (.+?) _+$|^ERROR ([^\s:]+\.py)(?: - .*)?$/;
const CUT_SHORT = /^!+ .+ !+$/;
const SUMMARY = /^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/;
const SUMMARY_WORD = /passed|failed|error|skipped|deselected|no tests/;

/** Holds a session's results to its end, since a test that has passed can still fail in its teardown. */
export function pytestReader(tally: Tally): Reader {
  const passed = new Set<string>();
  const failed = new Set<string>();
  const uncollected = new Set<string>();
  const files = new Set<string>();
  const keep = (set: Set<string>, name: string | undefined): void => {
    if (name && set.size < MOST_NAMES) set.add(detached(name));
  };
  const end = (): void => {
    for (const id of passed) if (!failed.has(id)) tally.test("passed", id);
    for (const id of failed) tally.test("failed", id);
    for (const file of uncollected) tally.note("unloaded", file);
    for (const set of [passed, failed, uncollected, files]) set.clear();
  };

  return {
    end,
    read(line) {
      const test = (VERBOSE_RESULT.exec(line) ?? LISTED_RESULT.exec(line))?.groups;
      if (test) {
        keep(test.failed ? failed : passed, test.id);
        return test.failed ? "failed" : "passed";
      }
      const unloaded = UNCOLLECTED.exec(line);
      keep(uncollected, unloaded?.[1] ?? unloaded?.[2]);
      keep(files, PROGRESS.exec(line)?.[1]);
      if (CUT_SHORT.test(line)) files.clear();

      const summary = SUMMARY.exec(line)?.[1];
      if (!summary || !SUMMARY_WORD.test(summary)) return;
      // Its errors include the files that it could not collect, which are not tests.
      tally.countSummary(summary.replace(/\d+(?= error)/, (errors) => `${Math.max(0, +errors - uncollected.size)}`));
      for (const file of files) tally.note("ran", file);
      end();
      return;
    },
  };
}

const UNITTEST_RESULT = /^(?!test \S)(?<id>\S.*?) \.\.\. (?:ok|(?<failed>FAIL|ERROR))$/;
const UNITTEST_FAILURE = /^(?<failed>FAIL|ERROR): (?<id>\w+ \([\w.]+\))/;

export function unittestReader(tally: Tally): Reader {
  return {
    read(line) {
      const test = (UNITTEST_RESULT.exec(line) ?? UNITTEST_FAILURE.exec(line))?.groups;
      return test?.id ? tally.test(test.failed ? "failed" : "passed", test.id) : undefined;
    },
  };
}
