// What the run wrote and its commit lacks, and what the checks say of the commit without it.
import { type CheckResult, failing } from "./checks.ts";
import type { EventOf } from "./events.ts";
import type { State } from "./state.ts";
import type { TrackedTask } from "./tasks.ts";
import { oneLine, some } from "./text.ts";

export interface LeftOutFile {
  /** From the top of the work tree. A folder ends with `/`. */
  path: string;
  /** Why the commit lacks it, such as "ignored by `lib/` in .gitignore". */
  why: string;
}

/** The results of the checks on a clean checkout. They hold until the accepted files change. */
export interface CommitCheck {
  checks: CheckResult[];
  /** What that checkout did not have as the work tree has it. */
  lacking: LeftOutFile[];
  holds: boolean;
}

type Known = Pick<State, "leftOut" | "commitCheck">;

const MOST_REASONS = 4;
const MOST_PATHS = 5;

export function hasLeftOut({ leftOut = [] }: Known): boolean {
  return leftOut.length > 0;
}

/** The checks that failed on the last clean checkout, for as long as something is still left out. */
export function failedOnCommit(state: Known): CheckResult[] {
  return hasLeftOut(state) ? failing(state.commitCheck?.checks ?? []) : [];
}

export function commitChecked(state: State, { checks, lacking }: EventOf<"commit-checked">): Partial<State> {
  const checked = { commitCheck: { checks, lacking, holds: true } };
  if (failing(checks).length === 0) return checked;
  // The checks depend on files that no snapshot shows, so a task that seemed to change nothing did do work.
  const withWork = (task: TrackedTask): TrackedTask =>
    task.closed?.empty ? { ...task, closed: { ...task.closed, empty: false } } : task;
  return { ...checked, tasks: state.tasks.map(withWork) };
}

/** For example: "a.js, b.js (ignored by `*.js` in .gitignore); logs/ (an empty folder)". */
export function listLeftOut(files: LeftOutFile[]): string {
  const groups = [...new Set(files.map(({ why }) => why))].map((reason) => {
    const paths = files.flatMap(({ path, why }) => (why === reason ? oneLine(path, 100) : []));
    return `${some([...new Set(paths)], MOST_PATHS)} (${oneLine(reason, 200)})`;
  });
  return some(groups, MOST_REASONS, "; ");
}
