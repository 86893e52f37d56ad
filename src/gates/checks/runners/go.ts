import { detached, MOST_NAMES, type Reader, type Tally, type TestOutcome } from "../tally.ts";

const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE_RESULT = /^(?:ok {2}|FAIL)\t(\S+)( \[(?:build|setup) failed\])?/;
const NO_TESTS = /^(?:ok {2}|\? {3})\t\S+.*\[no test(?:s to run| files)\]$/;
const BUILD_HEADER = /^# (\S+?)(?:_test)?(?: \[\S+\])?$/;
const BROKEN_TEST_FILE = /^(\S+_test\.go):\d+:\d+: /;
const OUTCOMES: Record<string, TestOutcome> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };

/** A line of `go test -json`: the plain line that it holds, if any, and the package that printed it. */
export function unwrapGoEvent(line: string): { text: string; source: string } | null {
  if (!/^\{"(?:Time|Action|ImportPath)":/.test(line)) return null;
  try {
    const { Action, Output, Package } = JSON.parse(line);
    return typeof Action === "string" ? { text: String(Output ?? ""), source: String(Package ?? "") } : null;
  } catch {
    return null;
  }
}

/** Go names a package after its tests, so they are held until then. With `-json`, packages print at the same time. */
export function goReader(tally: Tally): Reader {
  let held: { source: string; name: string; outcome: TestOutcome }[] = [];
  // Without -v only failures are printed, which gives no counts.
  let isVerbose = false;
  const packages = { withTests: false, without: false };
  let building = "";
  const blamed = new Set<string>();

  const release = (source: string, pkg: string): void => {
    const tests = held.filter((each) => each.source === source);
    held = held.filter((each) => each.source !== source);
    // A test that is red through a subtest is left out, since the subtest may be a new one.
    const redParents = new Set(tests.flatMap(({ name, outcome }) => (outcome === "failed" ? parentsOf(name) : [])));
    for (const { name, outcome } of tests) if (!redParents.has(name)) tally.test(outcome, pkg, name);
  };

  return {
    end() {
      for (const source of new Set(held.map((each) => each.source))) release(source, source);
      tally.hasQuietGo = packages.withTests && !isVerbose;
      if (packages.without && !packages.withTests && blamed.size === 0) tally.count("passed", 0);
    },
    read(line, source) {
      isVerbose ||= line.startsWith("=== RUN ");
      building = BUILD_HEADER.exec(line)?.[1] ?? building;
      const file = BROKEN_TEST_FILE.exec(line)?.[1];
      if (file && blamed.size < MOST_NAMES) blamed.add(detached(`${building}\t${file}`));

      const [, pkg, unbuilt] = PACKAGE_RESULT.exec(line) ?? [];
      if (NO_TESTS.test(line)) packages.without = true;
      else if (pkg && !unbuilt) packages.withTests = true;
      if (pkg) release(source, pkg);
      if (pkg && unbuilt) {
        const files = [...blamed].flatMap((each) => (each.startsWith(`${pkg}\t`) ? each.slice(pkg.length + 1) : []));
        for (const name of files.length > 0 ? files : [pkg]) tally.note("unloaded", name);
      }

      const [, word = "", name] = RESULT.exec(line) ?? [];
      const outcome = OUTCOMES[word];
      if (!outcome || !name) return;
      if (isVerbose) tally.count(outcome);
      if (held.length < MOST_NAMES) held.push({ source, name: detached(name), outcome });
      return outcome;
    },
  };
}

function parentsOf(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}
