import type { CheckResult } from "../../core/checks.ts";
import { failedOnCommit, listLeftOut } from "../../core/left-out.ts";
import type { State } from "../../core/state.ts";
import { clip } from "../../core/text.ts";

const LIST_LENGTH = 700;
const REMEDY =
  "Get what the checks need into the commit: mend the ignore rule, `git add -f` a source file, or move or rename it. Have the checks generate what is generated, commit no secret, and delete what you wrote and nothing needs. If that cannot be done, signal that you are blocked.";

/** Tells the agent what the commit lacks, where that may be why `failed` fail, or why its work seemed to be none. */
export function leftOutNotes(state: State, failed: CheckResult[]): string[] {
  const say = (lead: string, files: State["leftOut"] = []): string[] =>
    files.length > 0 ? [`${lead} ${clip(listLeftOut(files), LIST_LENGTH)}. ${REMEDY}`] : [];
  if (failedOnCommit(state).length > 0) {
    const lead =
      "The checks pass in this folder, and fail on a clean checkout of the commit, so the run cannot complete.";
    const lacking = say(`${lead} The commit lacks`, state.commitCheck?.lacking);
    return lacking.length > 0 ? lacking : [lead];
  }
  const judged = state.recent.flatMap(({ assessment }) => assessment ?? []);
  if (state.input.parallel && failed.length > 0) {
    const files = judged.findLast(({ evidence }) => evidence.leftOut)?.evidence.leftOut;
    return say("The checks run on the merged commit, which lacks what an earlier iteration wrote in", files);
  }
  const last = judged.at(-1);
  return last && !last.verdict.changed ? say("No commit has what was written in", state.leftOut) : [];
}
