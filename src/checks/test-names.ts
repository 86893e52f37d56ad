export interface NamedTest {
  name: string;
  passed: boolean;
}

/** A test that was skipped or is allowed to fail, or a count where a name would be. */
const NO_RESULT = /# (?:SKIP|TODO)\b|^\s*. (?:failing tests:|\d+ problems? |.* \(\d+ tests?[ )])/;

/** One line of each runner's report, with the groups `name` and, on a failure, `failed`. */
const FORMATS = [
  // TAP, as node:test writes it to a pipe.
  /^\s*(?<failed>not )?ok \d+ (?:- )?(?<name>.+)$/,
  // Vitest, Jest and node:test's spec reporter.
  /^\s*(?:[✓✔√]|(?<failed>[✗✖×✕])) (?<name>.+?)(?: \(?[\d.]+ ?m?s\)?)?$/,
  // pytest, with -v and in its closing summary. Parameters in brackets may hold anything.
  /^(?<name>[^\s:]+::.+?) (?:PASSED|(?<failed>FAILED|ERROR))\b/,
  /^(?:PASSED|(?<failed>FAILED|ERROR)) (?<name>[^\s:]+::[^\s[]+(?:\[.*?\])?)(?: - .*)?$/,
  // Go.
  /^\s*--- (?:PASS|(?<failed>FAIL)): (?<name>\S+)/,
  // Cargo, and unittest with -v.
  /^(?:test )?(?<name>\S.*?) \.\.\. (?:ok|(?<failed>FAILED|FAIL|ERROR))$/,
  // The head of unittest's report on a failure.
  /^(?<failed>FAIL|ERROR): (?<name>\w+ \([\w.]+\))/,
];

export function readTestName(line: string): NamedTest | null {
  for (const format of FORMATS) {
    const groups = format.exec(line)?.groups;
    if (groups?.name) return NO_RESULT.test(line) ? null : { name: groups.name, passed: groups.failed === undefined };
  }
  return null;
}
