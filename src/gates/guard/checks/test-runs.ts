import { posix } from "node:path";
import type { CheckResult } from "../../../core/checks.ts";
import { isAmong, matchesAny } from "../names.ts";
import { isCode, joinPath, servesTests } from "../paths.ts";
import type { Plan, Step } from "./plan.ts";

const TEST_WORD = /test|(?<![a-z])r?spec|unit\b|^[tn]ox$/i;
const TEST_TARGET = /^(?:npm|pnpm|yarn|make) (?:run )?test$/;
const BUILDS_OR_LINTS = /build|compile|lint|type|fmt|format/;
const COMPARES = "diff cmp [ [[ test";
/** A plan does not follow these interpreters into their scripts. */
const INTERPRETERS = "ruby php perl lua* elixir dart swift";
const FAILED_TEST = [
  /\bAssertion ?(?:Error|Failed)/i,
  /^\W*(?:FAIL(?:ED|URE)?|not ok)\b/m,
  /\b[1-9]\d* (?:tests? )?(?:failing|failures?|failed)\b/,
];

/**
 * Decides which files can hold a red test of a check that failed without naming or counting any. A check that only reads
 * the tests, as a linter does, may be fixed in a test file. Such a check has no test but its own scripts.
 */
export function redTestFiles(plan: Plan, failure: CheckResult): (path: string) => boolean {
  const steps = plan.steps.filter(({ mustPass }) => mustPass);
  const others = steps.filter((step) => !onlyReads(step));
  const startsTests = others.some((step) => runsTests(step, plan)) || TEST_TARGET.test(failure.command);
  // Where a command does more than run the tests, or its programs are unknown, only its output can tell what failed.
  const mayRunTests = startsTests || others.some(mayStartRunner);
  if ((startsTests && others.length === steps.length) || (mayRunTests && matchesAny(failure.excerpt, FAILED_TEST)))
    return () => true;

  const isOwnScript = (path: string): boolean =>
    isCode(path) &&
    !BUILDS_OR_LINTS.test(posix.basename(path)) &&
    (plan.sources.has(path) ||
      others.some(({ role, folder, tool }) => role === "script" && joinPath(folder, tool) === path));
  const onlyScripts = steps.every(({ role }) => role === "other" || role === "script");
  const hasExpectedOutput = others.some(comparesWithFile);
  return (path) =>
    (onlyScripts && isOwnScript(path)) || (hasExpectedOutput && !isCode(path) && !plan.sources.has(path));
}

function comparesWithFile({ tool, words }: Step): boolean {
  return isAmong(tool, "diff cmp") || (isAmong(tool, COMPARES) && words.some((word) => /^\$\((?:cat |<)/.test(word)));
}

/** A program that is given on the command line, as with `node -e`, is assumed to start no runner. */
function mayStartRunner({ role, tool, delegates }: Step): boolean {
  return role === "script" ? delegates === true : !isAmong(tool, `${COMPARES} node python*`);
}

function onlyReads({ role, words }: Step): boolean {
  return (
    isAmong(role, "lint format types") || (role === "other" && words.some((word) => /\b[ef]?grep\b|^rg$/.test(word)))
  );
}

/** An unknown program is judged by its name or its subcommand, and not by an argument that is a path. */
function runsTests({ role, tool, folder, words }: Step, { tree }: Plan): boolean {
  if (role === "script") return servesTests(joinPath(folder, tool)) || TEST_WORD.test(posix.basename(tool));
  if (role !== "other" || isAmong(tool, COMPARES)) return role === "test";
  const isSubcommand = (word: string): boolean =>
    /^(?:\w+:)*test\b[\w:-]*$/.test(word) && !tree.holds(joinPath(folder, word));
  const isTestFile = (word: string): boolean => isCode(word) && servesTests(word) && tree.has(joinPath(folder, word));
  return (
    TEST_WORD.test(posix.basename(tool)) ||
    words.slice(1).some(isSubcommand) ||
    (isAmong(tool, INTERPRETERS) && words.slice(1).some(isTestFile))
  );
}
