import { openProblem } from "../core/pull-requests.ts";
import { acceptedOf } from "../core/state.ts";
import { some } from "../core/text.ts";
import { addedWithMarkers, withMarkers } from "../system/git/unfinished.ts";
import type { Gate } from "./gate.ts";

/** Refuses conflicts that the agent has staged or committed unresolved. They stay in the files for it to mend. */
export const conflictMarkers: Gate = {
  async afterChecks({ state, snapshots: { git } }, { files, isMerge }) {
    if (isMerge) return [];
    const problem = openProblem(state);
    const paths = problem?.merge
      ? withMarkers(git, problem.paths)
      : await addedWithMarkers(git, await git.changedPaths(acceptedOf(state).files.tree, files.tree));
    const reason = `it left git's conflict markers in ${some(paths)}`;
    // The objection names no paths, because the engine would undo the work in them.
    return paths.length > 0 ? [{ cause: "protected", reason, paths: [] }] : [];
  },
};
