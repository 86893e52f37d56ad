import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type CheckResult, failing } from "../../core/checks.ts";
import { some } from "../../core/text.ts";
import { statFile } from "../../system/files/inspect.ts";
import type { Run } from "../context.ts";

const DEPENDENCIES = ["node_modules", ".venv", "venv", "vendor", "target"];
/** This cache names the tests that ran, and those that failed. */
const PYTEST_CACHE = /(?:^|\/)\.pytest_cache\//;

/** Runs a secret gate's checks. If one fails, the reports and logs that they wrote are moved out of the project. */
export async function hidingOutput(run: Run, check: () => Promise<CheckResult[]>): Promise<CheckResult[]> {
  const before = new Set(await filesOutsideSnapshots(run));
  const checks = await check();
  if (failing(checks).length === 0) return checks;
  const written = (await filesOutsideSnapshots(run)).filter((path) => !before.has(path) || PYTEST_CACHE.test(path));
  moveAside(run, written);
  return checks;
}

async function filesOutsideSnapshots({ snapshots }: Run): Promise<string[]> {
  return (await snapshots.filesOutside(DEPENDENCIES)).filter((path) => !snapshots.special.tunable.includes(path));
}

function moveAside(run: Run, paths: string[]): void {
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
