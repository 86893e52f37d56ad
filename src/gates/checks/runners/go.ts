import { foldersAbove } from "../../../system/files/paths.ts";
import { ignoringErrors } from "../../../system/ignore-errors.ts";
import { detached, keep, MAX_NAMES, type Reader, type TestOutcome, type TestResults } from "../test-results.ts";

const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE_RESULT = /^(?:ok {2}|FAIL)\t(\S+)( \[(?:build|setup) failed\])?/;
const NO_TESTS = /^(?:ok {2}|\? {3})\t\S+.*\[no test(?:s to run| files)\]$/;
const BUILD_HEADER = /^# (\S+?)(?:_test)?(?: \[\S+\])?$/;
const BROKEN_TEST_FILE = /^(\S+_test\.go):\d+:\d+: /;
const OUTCOMES: Record<string, TestOutcome> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };

/** Returns the plain line inside an event of `go test -json`, and the package that printed it. */
export function unwrapGoEvent(line: string): { text: string; source: string } | null {
  if (!/^\{"(?:Time|Action|ImportPath)":/.test(line)) return null;
  const { Action, Output, Package } = ignoringErrors(() => JSON.parse(line)) ?? {};
  return typeof Action === "string" ? { text: String(Output ?? ""), source: String(Package ?? "") } : null;
}

/** Go names a package after its tests, so their results are held until then. With `-json`, packages interleave. */
export function goReader(results: TestResults): Reader {
  let pending: { source: string; name: string; outcome: TestOutcome }[] = [];
  // Without -v only failures are printed, which gives no counts.
  let isVerbose = false;
  const packages = { withTests: false, without: false };
  let building = "";
  const brokenFiles = new Set<string>();

  const flush = (source: string, pkg: string): void => {
    const tests = pending.filter((each) => each.source === source);
    pending = pending.filter((each) => each.source !== source);
    // A test that is red through a subtest is left out, since the subtest may be a new one.
    const redParents = new Set(tests.flatMap(({ name, outcome }) => (outcome === "failed" ? foldersAbove(name) : [])));
    for (const { name, outcome } of tests) if (!redParents.has(name)) results.test(outcome, pkg, name);
  };

  results.atEnd.push(() => {
    for (const source of new Set(pending.map((each) => each.source))) flush(source, source);
    results.hasQuietGo = packages.withTests && !isVerbose;
    if (packages.without && !packages.withTests && brokenFiles.size === 0) results.count("passed", 0);
  });

  return (line, source) => {
    isVerbose ||= line.startsWith("=== RUN ");
    building = BUILD_HEADER.exec(line)?.[1] ?? building;
    const file = BROKEN_TEST_FILE.exec(line)?.[1];
    keep(brokenFiles, file && `${building}\t${file}`);

    const [, pkg, unbuilt] = PACKAGE_RESULT.exec(line) ?? [];
    if (NO_TESTS.test(line)) packages.without = true;
    else if (pkg && !unbuilt) packages.withTests = true;
    if (pkg) flush(source, pkg);
    if (pkg && unbuilt) {
      const files = [...brokenFiles].flatMap((each) => (each.startsWith(`${pkg}\t`) ? each.slice(pkg.length + 1) : []));
      for (const name of files.length > 0 ? files : [pkg]) results.note("unloaded", name);
    }

    const [, word = "", name] = RESULT.exec(line) ?? [];
    const outcome = OUTCOMES[word];
    if (!outcome || !name) return;
    if (isVerbose) results.count(outcome);
    if (pending.length < MAX_NAMES) pending.push({ source, name: detached(name), outcome });
    return outcome;
  };
}
