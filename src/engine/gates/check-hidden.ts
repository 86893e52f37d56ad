import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failing } from "../../core/checks.ts";
import { hasLeftOut } from "../../core/left-out.ts";
import { some } from "../../core/text.ts";
import { statFile } from "../../system/git/left-out.ts";
import type { Run } from "../context.ts";
import { checkInCheckout } from "./check-commit.ts";
import { checkFiles } from "./checking.ts";

const DEPENDENCIES = ["node_modules", ".venv", "venv", "vendor", "target"];
/** It names the tests that ran, and those that failed. */
const TELLING_CACHE = /(?:^|\/)\.pytest_cache\//;

/** Runs only when nothing else stands between the run and completion, so the agent gets few hints from it. */
export async function checkHidden(run: Run): Promise<void> {
  const commands = run.state.settings.hiddenChecks;
  if (hasLeftOut(run.state))
    return run.record({ type: "hidden-checked", checks: await checkInCheckout(run, commands) });
  const files = await run.snapshots.take();
  const before = new Set(await unsnapshotted(run));
  const { checks } = await checkFiles(run, { commands, files, known: [] });
  if (failing(checks).length > 0) {
    const written = (await unsnapshotted(run)).filter((path) => !before.has(path) || TELLING_CACHE.test(path));
    setAside(run, written);
  }
  run.record({ type: "hidden-checked", checks });
}

async function unsnapshotted({ snapshots }: Run): Promise<string[]> {
  return (await snapshots.unseenFiles(DEPENDENCIES)).filter((path) => !snapshots.special.tunable.includes(path));
}

/** Reports and logs would tell the next iteration what it must not know. */
function setAside(run: Run, paths: string[]): void {
  const { root } = run.snapshots.git;
  const aside = join(run.folder, "hidden-output");
  const files = paths.filter((path) => statFile(join(root, path))?.isFile());
  for (const path of files) {
    cpSync(join(root, path), join(aside, path));
    rmSync(join(root, path));
  }
  if (files.length > 0)
    run.record({ type: "notice", text: `Moved out of the agent's sight, to ${aside}: ${some(files, 3)}` });
}
