import { checkFiles } from "./checking.ts";
import type { Run } from "./context.ts";

/** Runs only when nothing else stands between the run and completion, so the agent gets few hints from it. */
export async function checkHidden(run: Run): Promise<void> {
  const commands = run.state.settings.hiddenChecks;
  const { checks } = await checkFiles(run, { commands, files: await run.snapshots.take(), known: [] });
  run.record({ type: "hidden-checked", checks });
}
