import type { Input } from "./settings.ts";
import { shellQuote, some } from "./text.ts";

/** Something in an iteration's work that would make a passing check mean less. */
export interface Objection {
  /** A protected path changed; a test, or a check, was weakened; a red test was edited to pass; or a secret would be committed. */
  cause: "protected" | "secret" | "test" | "check" | "red-test";
  /** One clause, such as `the test "adds" in test/sum.test.js was skipped`. The same deed gets the same words. */
  reason: string;
  /** What goes back to the last accepted state, from the top of the work tree. */
  paths: string[];
  /** The files that hold a secret. They stay for the agent to mend. */
  suspects?: string[];
}

/** A stub that the run has added, where there should be working code. */
export interface Placeholder {
  path: string;
  line: number;
  text: string;
}

const MOST_PATHS_NAMED = 3;

/** What a person can do if the change that the guard refuses is a right one. */
export function wayOut(
  { cause, paths, suspects }: Objection,
  { root, cwd, tasksFile }: Input,
  hasTask: boolean,
): string {
  if (cause === "protected") return "if that change is right, make it yourself; then ralph resume";
  const folder = cwd === root ? "" : `${cwd.slice(root.length + 1)}/`;
  const up = "../".repeat(folder.split("/").length - 1);
  const fromCwd = (path: string): string => (path.startsWith(folder) ? path.slice(folder.length) : up + path);
  if (suspects) {
    const flags = suspects.map((path) => `--allow-secret ${shellQuote(fromCwd(path))}`).join(" ");
    return `if it is no real secret, type ralph resume ${flags}`;
  }
  if (cause === "secret") return "add those files to .gitignore, so that the agent leaves them out; then ralph resume";
  const globs = paths.length > 0 && paths.length <= MOST_PATHS_NAMED ? paths.map(fromCwd) : ["**"];
  const flags = globs.map((glob) => `--tests-may-change ${shellQuote(glob)}`).join(" ");
  const field =
    hasTask && tasksFile
      ? `give the task "tests: may change", with ${some(globs)} in its "files:", and resume, or type `
      : "";
  return `if that change is right, ${field}ralph resume ${flags}`;
}
