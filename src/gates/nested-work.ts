import { acceptedOf } from "../core/state.ts";
import type { Gate } from "./gate.ts";

const SUBMODULE_MODE = "160000";

/** With lanes, refuses work in a submodule or a nested repository: a lane's copy of one is deleted with the lane. */
export const nestedWork: Gate = {
  async beforeChecks({ state, snapshots: { git, nested } }, { files: now, isMerge }) {
    if (!state.input.parallel || isMerge) return [];
    const { files } = acceptedOf(state);
    const moved = (await git.diff(files.tree, now.tree)).filter(({ to }) => to?.mode === SUBMODULE_MODE);
    const names = new Set(moved.map(({ path }) => path));
    for (const [path, is] of Object.entries(now.nested ?? {})) {
      const was = files.nested?.[path];
      if (!is || !was || is.print === was.print) continue;
      const edits = await (await nested.open(path))?.git.diff(was.files.tree, is.files.tree).catch(() => []);
      // A new file in a submodule is usually build output, so only an edit to an existing one counts.
      if (!is.isSubmodule || edits?.some(({ from }) => from)) names.add(path);
    }
    const changed = names.size > 0 ? await nested.changedPaths(files, now) : [];
    return [...names].map((name) => ({
      cause: "protected",
      reason: `it changes the ${now.nested?.[name]?.isSubmodule === false ? "repository" : "submodule"} ${name}, which lanes cannot merge`,
      paths: [name, ...changed.filter((path) => path.startsWith(`${name}/`))],
    }));
  },
};
