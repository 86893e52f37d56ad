import { posix } from "node:path";
import type { Git } from "../../workspace/git.ts";
import { isAmong, showsAny } from "../names.ts";
import { isCode, servesTests, within } from "../paths.ts";
import { openTrees } from "../tree.ts";
import { type Plan, planOf, type Step } from "./plan.ts";

/** A check that failed without naming or counting any test. */
export interface Failure {
  /** The id of the tree that it failed on. */
  tree: string;
  folder: string;
  command: string;
  output: string;
}

const TEST_WORD = /test|(?<![a-z])r?spec|unit\b|^[tn]ox$/i;
const COMPARES = "diff cmp [ [[ test";
/** Those that a plan does not follow. */
const INTERPRETERS = "ruby php perl lua* elixir dart swift";
const FAILED_TEST = [
  /\bAssertion ?(?:Error|Failed)/i,
  /^\W*(?:FAIL(?:ED|URE)?|not ok)\b/m,
  /\b[1-9]\d* (?:tests? )?(?:failing|failures?|failed)\b/,
];

/**
 * Which files can hold a red test of this check. A check that only reads the tests, as a search or a linter does, can be
 * red because of a test file and be mended in that file. Such a check has no test but its own scripts.
 */
export async function redTestFiles(git: Git, failure: Failure): Promise<(path: string) => boolean> {
  const { before: tree } = await openTrees(git, failure.tree, failure.tree);
  const plan = await planOf(tree, failure.folder, [failure.command]);
  const steps = plan.steps.filter(({ gates }) => gates);
  const [readers, others] = [steps.filter(onlyReads), steps.filter((step) => !onlyReads(step))];
  // Where a command both reads and runs the tests, only its output can tell which part failed.
  const failedInTests =
    (readers.length === 0 && others.some((step) => runsTests(step, plan))) ||
    (others.length > 0 && showsAny(failure.output, FAILED_TEST));
  if (failedInTests) return () => true;
  const scripts = others.flatMap(({ role, folder, tool }) => (role === "script" ? within(folder, tool) : []));
  const hasExpectedOutput = others.some(({ tool }) => isAmong(tool, COMPARES));
  return (path) =>
    (readers.length === 0 && scripts.includes(path)) ||
    (plan.sources.has(path) && isCode(path) && steps.every(({ role }) => role === "other" || role === "script")) ||
    (hasExpectedOutput && !isCode(path) && !plan.sources.has(path));
}

function onlyReads({ role, words }: Step): boolean {
  return (
    isAmong(role, "lint format types") || (role === "other" && words.some((word) => /\b[ef]?grep\b|^rg$/.test(word)))
  );
}

/** A program that is not known goes by its name or its subcommand. An argument that is a path says nothing of it. */
function runsTests({ role, tool, folder, words }: Step, { tree }: Plan): boolean {
  if (role === "script") return servesTests(within(folder, tool)) || TEST_WORD.test(posix.basename(tool));
  if (role !== "other" || isAmong(tool, COMPARES)) return role === "test";
  const isSubcommand = (word: string): boolean =>
    /^(?:\w+:)*test\b[\w:-]*$/.test(word) && !tree.holds(within(folder, word));
  const isTestFile = (word: string): boolean => isCode(word) && servesTests(word) && tree.has(within(folder, word));
  return (
    TEST_WORD.test(posix.basename(tool)) ||
    words.slice(1).some(isSubcommand) ||
    (isAmong(tool, INTERPRETERS) && words.slice(1).some(isTestFile))
  );
}
