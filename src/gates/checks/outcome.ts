import { type CheckResult, redTests } from "../../core/checks.ts";
import { oneLine } from "../../core/text.ts";

/** An outcome says what a check's result is worth. With `cannot-run`, the command itself is at fault, as `why` shows. */
export type Outcome = { kind: "passed" | "failed" | "timed-out" | "no-tests" } | { kind: "cannot-run"; why: string };

/** A program that is named by its path is left out, since the work may be to write it. */
const NO_PROGRAM = /^\S*sh: (?:(?:line )?\d+: )?[^\s/]+: (?:command )?not found$/;
const BAD_SHELL = /^\S*sh: (?:-c: )?(?:line )?\d+: syntax error/i;
const NO_RUNNER = /: No module named (?:pytest|coverage|mypy|ruff)$|^error: no such (?:sub)?command: /;
const BAD_FLAG =
  /\b(?:bad|illegal|invalid|unknown|unrecognized|unexpected) (?:CLI )?(?:option|flag|argument|parameter)|flag provided but not defined/i;
/** The project's own program may refuse a flag that the work is to add, so only these programs' refusals count. */
const TOOL = /(?:^|[\s/])(?:node|[ef]?grep|diff|git|pytest|__main__\.py|unittest|go|mocha|tsc)(?:: |$)/;
const RUNNER_COMMAND = /\b(?:vitest|jest|mocha|pytest|(?:go|cargo|npm|pnpm|yarn)(?: run)? test)\b/;
const NO_TESTS =
  /^Could not find '|^(?:Error: )?No test(?:s| files) found|^ERROR: (?:file or directory )?not found: |^error: no test target named |^Error: no test specified|^ImportError: Start directory is not importable|^no packages to test|Missing script: "test"/m;

export function outcomeOf(result: CheckResult): Outcome {
  const { passed, timedOut, counts, excerpt, command } = result;
  if (timedOut) return { kind: "timed-out" };
  if (result.measure) return { kind: passed ? "passed" : "failed" };
  if (redTests(result).length > 0 || (counts && counts.passed + counts.failed > 0))
    return { kind: passed ? "passed" : "failed" };
  const refusesFlag = (line: string): boolean =>
    BAD_FLAG.test(line) && (TOOL.test(line) || RUNNER_COMMAND.test(command));
  const why = excerpt
    .split("\n")
    .find((line) => refusesFlag(line) || [NO_PROGRAM, BAD_SHELL, NO_RUNNER].some((sign) => sign.test(line)));
  if (!passed && why) return { kind: "cannot-run", why: oneLine(why, 200) };
  if (counts || NO_TESTS.test(excerpt)) return { kind: "no-tests" };
  return { kind: passed ? "passed" : "failed" };
}
