// A file is left out if the run wrote it and the commit lacks it, as when git ignores it.
import { type CheckResult, failing } from "./checks.ts";
import type { FinishResult } from "./gates.ts";
import type { State } from "./state.ts";
import { clip, oneLine, some } from "./text.ts";

export interface LeftOutFile {
  /** The path starts at the top of the work tree. A folder's ends with `/`. */
  path: string;
  /** The reason completes a clause about the file, as in "ignored by `lib/` in .gitignore". */
  why: string;
}

const MOST_REASONS = 4;
const MOST_PATHS = 5;
const LIST_LENGTH = 700;
const ADVICE =
  "Get what the checks need into the commit: mend the ignore rule, `git add -f` a source file, or move or rename it. Have the checks generate what is generated, commit no secret, and delete what you wrote and nothing needs. If that cannot be done, signal that you are blocked.";

export function hasLeftOut({ leftOut = [] }: State): boolean {
  return leftOut.length > 0;
}

/** Returns the latest result of the checks on a clean checkout, for as long as something is still left out. */
export function resultOnCommit(state: State): FinishResult | undefined {
  return hasLeftOut(state) ? Object.values(state.gateResults).find(({ lacking }) => lacking) : undefined;
}

export function failedOnCommit(state: State): CheckResult[] {
  return failing(resultOnCommit(state)?.checks ?? []);
}

/** Tells the agent about some files, in a sentence that begins with `lead`. Returns null if there are none. */
export function adviseOnLeftOut(lead: string, files: LeftOutFile[] = []): string | null {
  return files.length > 0 ? `${lead} ${clip(listLeftOut(files), LIST_LENGTH)}. ${ADVICE}` : null;
}

/** Returns a text such as "a.js, b.js (ignored by `*.js` in .gitignore); logs/ (an empty folder)". */
export function listLeftOut(files: LeftOutFile[]): string {
  const groups = [...new Set(files.map(({ why }) => why))].map((reason) => {
    const paths = files.flatMap(({ path, why }) => (why === reason ? oneLine(path, 100) : []));
    return `${some([...new Set(paths)], MOST_PATHS)} (${oneLine(reason, 200)})`;
  });
  return some(groups, MOST_REASONS, "; ");
}
