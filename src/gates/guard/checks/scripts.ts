import { showsAny } from "../names.ts";

/** A name that says that a file or command is there to verify something. */
export const VERIFIES = /test|spec|check|verif|lint|valid|\bci\b/i;

const IMPORTS_TESTS = /(?:import|require)\b.{0,200}\.(?:test|spec)\b/;
const STARTS_PROGRAMS = [/\b(?:spawn|exec\w*Sync|execa|subprocess)/, /\b(?:import|run)\(/, IMPORTS_TESTS];
const STARTS_RUNNER = /\b(?:pytest\.|unittest\.|runpy|startVitest)/;
const EXITS_WITH_STATUS = /exit(?:Code\s*=\s*|\()(?!0\b)[^\s)]/i;
const THROWS_ON_FAILURE = /exec\w*Sync|execa|check_call|check=True|unittest\.main|await import\(/;
const COMMENT_OR_PRINT = /^[ \t]*(?:\/\/|#|console\.log|print\().*/gm;
const NAMES_CHECKER = /\b(?:pytest|unittest|vitest|jest|test|lint|tsc)\b/;

/** Whether a program in JavaScript or Python starts tests or tools, and fails when they do. */
export function delegates(program: string): boolean {
  const code = program.replace(COMMENT_OR_PRINT, "");
  const starts = showsAny(code, [...STARTS_PROGRAMS, STARTS_RUNNER]);
  return starts && showsAny(code, [EXITS_WITH_STATUS, THROWS_ON_FAILURE, IMPORTS_TESTS]);
}

/** A shell script that shows no sign of checking anything is the product. */
export function isChecker(path: string, script: string): boolean {
  return VERIFIES.test(path) || NAMES_CHECKER.test(script);
}
