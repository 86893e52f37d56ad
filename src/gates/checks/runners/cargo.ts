import { detached, MOST_NAMES, type Reader, type Tally } from "../tally.ts";

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.+\)|Doc-tests \S+)$/;
/** A doc test is named with its line, which moves. */
const TITLE = String.raw`(?<title>\S.*?)(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?`;
const RESULT = new RegExp(String.raw`^test ${TITLE} \.\.\. (?:ok|(?<failed>FAILED))$`);
/** All that names a failure under `--quiet`. */
const FAILURE = new RegExp(`^---- ${TITLE} (?<failed>stdout) ----$`);
const SUMMARY = /^test result: \w+\. (.+)$/;
const LOCATION = /^ *--> (.+):\d+:\d+$/;
const UNCOMPILED = /^error: could not compile `.+?` \(.*\btest\b/;
/** Older releases do not name the target that failed, so only a path can show that it is a test. */
const UNCOMPILED_UNNAMED = /^error: could not compile `[^`]+`(?: due to |$)/;
/** A lint that is denied fails the build too, but no test is red for it. */
const LINT = /^ *= (?:note: `-D [\w:-]+`|help: .*\/rust-clippy\/)/;
const IN_TESTS = /(?:^|\/)tests\//;

export function cargoReader(tally: Tally): Reader {
  let target = "";
  let followsError = false;
  let isLinting = false;
  let inFailures = false;
  const blamed = new Set<string>();

  return {
    read(line) {
      const file = followsError && LOCATION.exec(line)?.[1];
      followsError = line.startsWith("error");
      if (file && blamed.size < MOST_NAMES) blamed.add(detached(file));
      isLinting ||= LINT.test(line);
      if (isLinting) blamed.clear();
      if (UNCOMPILED.test(line)) for (const each of blamed) tally.note("unloaded", each);
      if (UNCOMPILED_UNNAMED.test(line))
        for (const each of blamed) if (IN_TESTS.test(each)) tally.note("unloaded", each);

      const header = TARGET.exec(line);
      if (header) target = header[1] ?? "";
      const summary = SUMMARY.exec(line)?.[1];
      if (summary) tally.countSummary(summary);

      const test = (RESULT.exec(line) ?? (inFailures ? FAILURE.exec(line) : null))?.groups;
      inFailures = line === "failures:" || (inFailures && !summary);
      return test?.title ? tally.test(test.failed ? "failed" : "passed", target, test.title) : undefined;
    },
  };
}
