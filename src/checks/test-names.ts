export interface NamedTest {
  name: string;
  passed: boolean;
}

/** One line of each runner's report, with the groups `name` and, on a failure, `failed`. */
const FORMATS = [
  // TAP, as node:test writes it to a pipe.
  /^\s*(?<failed>not )?ok \d+ - (?<name>.+?)(?<!# (?:SKIP|TODO).*)$/,
  // Vitest, Jest and node:test's spec reporter.
  /^\s*(?:[✓✔√]|(?<failed>[✗✖×✕])) (?!failing tests:|\d+ problems? )(?<name>.+?)(?: \(?[\d.]+ ?m?s\)?)?$/,
  // pytest, with -v and in its closing summary.
  /^(?<name>\S+::.+?) (?:PASSED|(?<failed>FAILED|ERROR))\b/,
  /^(?:PASSED|(?<failed>FAILED|ERROR)) (?<name>\S+::.+?)(?: - .*)?$/,
  // Go.
  /^\s*--- (?:PASS|(?<failed>FAIL)): (?<name>\S+)/,
  // Cargo, and unittest with -v.
  /^(?:test )?(?<name>\S.*?) \.\.\. (?:ok|(?<failed>FAILED|FAIL|ERROR))$/,
];

export function readTestName(line: string): NamedTest | null {
  for (const format of FORMATS) {
    const groups = format.exec(line)?.groups;
    if (groups?.name) return { name: groups.name, passed: groups.failed === undefined };
  }
  return null;
}
