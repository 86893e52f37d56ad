import { keep, type Reader, type TestResults } from "../test-results.ts";

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.+\)|Doc-tests \S+)$/;
/** A doc test's name includes its line number, which changes, so the title leaves that out. */
const TITLE = String.raw`(?<title>\S.*?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?`;
const RESULT = new RegExp(String.raw`^test ${TITLE} \.\.\. (?:ok|(?<failed>FAILED))$`);
/** Under `--quiet`, this is the only line that names a failure. */
const FAILURE = new RegExp(`^---- ${TITLE} (?<failed>stdout) ----$`);
const SUMMARY = /^test result: \w+\. (.+)$/;
const LOCATION = /^ *--> (.+):\d+:\d+$/;
const UNCOMPILED = /^error: could not compile `.+?` \(.*\btest\b/;
/** Older releases do not name the target that failed, so only a path can show that it is a test. */
const UNCOMPILED_UNNAMED = /^error: could not compile `[^`]+`(?: due to |$)/;
/** A lint that is denied fails the build too, but no test is red for it. */
const LINT = /^ *= (?:note: `-D [\w:-]+`|help: .*\/rust-clippy\/)/;
const IN_TESTS = /(?:^|\/)tests\//;

export function cargoReader(results: TestResults): Reader {
  let target = "";
  let followsError = false;
  let isLinting = false;
  let inFailures = false;
  const brokenFiles = new Set<string>();

  return (line) => {
    keep(brokenFiles, followsError && LOCATION.exec(line)?.[1]);
    followsError = line.startsWith("error");
    isLinting ||= LINT.test(line);
    if (isLinting) brokenFiles.clear();
    if (UNCOMPILED.test(line)) for (const each of brokenFiles) results.note("unloaded", each);
    if (UNCOMPILED_UNNAMED.test(line))
      for (const each of brokenFiles) if (IN_TESTS.test(each)) results.note("unloaded", each);

    const header = TARGET.exec(line);
    if (header) target = header[1] ?? "";
    const summary = SUMMARY.exec(line)?.[1];
    if (summary) results.countSummary(summary);

    const test = (RESULT.exec(line) ?? (inFailures ? FAILURE.exec(line) : null))?.groups;
    inFailures = line === "failures:" || (inFailures && !summary);
    return test?.title ? results.test(test.failed ? "failed" : "passed", target, test.title) : undefined;
  };
}
