import { join, relative } from "node:path";
import type { GateContext } from "../../gates/gate.ts";
import { inScratchCopy } from "../../system/git/checkouts/scratch-copy.ts";
import type { Run } from "../context.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";
import { runCheckIn } from "./checking.ts";

export function gateContext(run: Run): GateContext {
  const { snapshots, cwd, folder, temporary } = run;
  const { input } = run.state;
  const subfolder = relative(input.root, input.cwd);
  return {
    state: run.state,
    snapshots,
    cwd,
    folder,
    settingsFile: join(subfolder, CONFIG_FILE),
    notice: (text, options) => run.record({ type: "notice", text, ...(options?.lasting && { lasting: true }) }),
    checkTree(command, tree, aliases = []) {
      run.showProgress({ type: "check-started", command, again: false, inCopy: true });
      return inScratchCopy(snapshots, { tree, aliases, temporary }, (root) =>
        runCheckIn(run, command, join(root, subfolder)),
      );
    },
  };
}
