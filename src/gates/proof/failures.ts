// These functions read what a run of the tests shows.
import { type CheckResult, redTests, type TestCounts } from "../../core/checks.ts";
import { outcomeOf } from "../checks/outcome.ts";
import { matchesAny } from "../guard/names.ts";
import type { Test } from "../guard/tests/model.ts";
import { testsNamed } from "./source/tests.ts";

const NO_FUNCTION = /(?:\.(\w+))? is not a function\b/g;
/** Where one of these is missing, the code was given a value of another type, which is a bug that a test can show. */
const BUILT_IN_METHODS = [String, Array, Number].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype));
const MISSING = [
  /\b(?:ERR_)?MODULE_NOT_FOUND\b|\bCannot find (?:module|package)\b|\bdoes not provide an export named\b/,
  /\bis not (?:a constructor|defined)\b|\bFailed to (?:load|resolve)\b|\berror TS\d+/,
  /\b(?:ImportError|ModuleNotFoundError|NameError|FileNotFoundError|ENOENT)\b|\bAttributeError: (?!'(?:NoneType|str|bytes|int|float|bool|list|tuple|dict|set)')/,
  /\bunexpected keyword argument\b|\bpositional arguments? but\b|\bNo such file or directory\b|\bcan't open file\b/,
  /\[(?:build|setup) failed\]|\bcould not compile\b/,
  /\bnot (?:yet )?implemented\b|NotImplemented|\bunimplemented\b/i,
];
const ASSERTION =
  /Assertion ?(?:Error|Failed)|\bERR_ASSERTION\b|^E +assert |\bassertion\b.* failed|\bexpect\(|DID NOT RAISE/im;
/** A title like this is filled in as the test runs, or stands for a whole file. */
const COMPUTED_TITLE = /^$|\$|^[A-Z]\w+[(:]/;

/**
 * Returns whether the tests failed for want of a name, a file or a function's body, which any test would. `changed` has
 * the full names of the functions that the work added or changed.
 */
export function failsForMissingCode({ tests, excerpt }: CheckResult, changed: string[]): boolean {
  const isBuiltIn = (method = ""): boolean =>
    BUILT_IN_METHODS.includes(method) && !changed.some((name) => name.split(".").includes(method));
  const lacksFunction = [...excerpt.matchAll(NO_FUNCTION)].some(([, method]) => !isBuiltIn(method));
  return (tests.failed.length === 0 && tests.unloaded !== undefined) || lacksFunction || matchesAny(excerpt, MISSING);
}

/** Returns whether tests ran and none of them failed, though the command may have, as for too little coverage. */
export function passesItsTests(result: CheckResult): boolean {
  const { counts, timedOut } = result;
  return !timedOut && counts !== undefined && counts.passed > 0 && counts.failed + redTests(result).length === 0;
}

/** Returns whether a command failed before it got to the tests, going by how it shows them in its result `now`. */
export function failsBeforeTests(run: CheckResult, now: CheckResult): boolean {
  return now.counts !== undefined && !run.counts?.failed && run.tests.failed.length === 0 && !diesInTests(run);
}

/** A runner such as tape dies with the first test that throws, and so neither names that test nor prints its counts. */
function diesInTests({ counts, tests }: CheckResult): boolean {
  return counts === undefined && tests.passed.length > 0;
}

export function failsAnAssertion({ excerpt }: CheckResult): boolean {
  return ASSERTION.test(excerpt);
}

/**
 * Finds the `tests` that a name may stand for. Some runners give an assertion's message in place of a title. A computed
 * title stands for any name that none of the `others` has.
 */
export function testsBehind(name: string, tests: Test[], others: Test[]): Test[] {
  const all = [...tests, ...others];
  const titled = testsNamed(all, name);
  const hasMessage = ({ statements }: Test): boolean => statements.some((each) => each.includes(JSON.stringify(name)));
  const named = titled.length > 0 ? titled : all.filter(hasMessage);
  return tests.filter((test) => (named.length > 0 ? named.includes(test) : COMPUTED_TITLE.test(test.title)));
}

/** Returns the failed tests. For a runner whose output is not parsed, it looks for the `known` ones in the excerpt. */
export function failedNames(result: CheckResult, known: Test[]): string[] {
  if (redTests(result).length > 0 || result.passed || diesInTests(result)) return result.tests.failed;
  const lines = result.excerpt.split("\n").filter((line) => !/[✔✓]|^\s*ok\b/.test(line));
  return known.flatMap(({ title }) => (title && lines.some((line) => line.includes(title)) ? title : []));
}

/** Returns whether a run shows that a test passes, which failed in the `red` run. Null stands for the whole check. */
export function showsPassing(run: CheckResult, name: string | null, red: CheckResult): boolean {
  const { kind } = outcomeOf(run);
  if (run.flaky || (kind !== "passed" && kind !== "failed")) return false;
  const hasMore = (outcome: keyof TestCounts): boolean => (run.counts?.[outcome] ?? 0) > (red.counts?.[outcome] ?? 0);
  const hasMorePasses = !run.tests.unloaded && hasMore("passed");
  if (kind === "passed") return hasMorePasses || !hasMore("skipped");
  if (name === null) return hasMorePasses && redTests(run).length === 0;
  return !redTests(run).includes(name) && (run.tests.passed.includes(name) || hasMorePasses);
}
