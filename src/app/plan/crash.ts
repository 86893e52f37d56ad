// These functions clean up after a `ralph plan` that was killed.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.ts";
import { acquireLock, type Lock, liveHolder, PLANNING } from "../../store/lock.ts";
import { Git } from "../../system/git/git.ts";
import { listFolder, projectFolder, ralphHome } from "../../system/home.ts";
import { markEnvironment, newOwnerMark } from "../../system/process/marks.ts";
import { endProcesses } from "../../system/process/tree.ts";
import { Checkpoint, forgetUnfinished, readUnfinished } from "./checkpoint.ts";

const POLL_MS = 50;
const SWEEP_TIMEOUT_MS = 5000;

export function plansFolder(project: string): string {
  return join(project, "plans");
}

/** The watchdog calls this to restore the project as it was before the planning. It does nothing for a run's folder. */
export async function sweepPlanning(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const record = readUnfinished(folder);
  const lock = record && lockIfFree(projectFolder(ralphHome(env), record.root));
  if (!record || !lock) return;
  try {
    await endProcesses(record.mark);
    const git = new Git(record.root, markEnvironment({ ...env, PATH: record.PATH }, record.mark));
    const checkpoint = new Checkpoint(folder, record, git);
    await checkpoint.afterCall().finally(() => checkpoint.restoreList());
    await checkpoint.close();
  } finally {
    lock.release();
  }
}

/** Returns null if another command holds the lock. The files are then that command's, and must not be restored. */
function lockIfFree(project: string): Lock | null {
  try {
    return acquireLock(project, PLANNING, newOwnerMark(), { cleansUp: true });
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

/**
 * Gives the watchdog of a planning that has just died time to clean up. If it has died too, nobody can tell the
 * planner's edits from the user's later ones, so this resolves to a warning that says where the earlier files are.
 */
export async function awaitSweep(project: string): Promise<string[]> {
  const last = listFolder(plansFolder(project)).at(-1);
  if (last === undefined) return [];
  const folder = join(plansFolder(project), last);
  const record = readUnfinished(folder);
  if (!record || liveHolder(project)?.mark === record.mark) return [];

  const isSwept = (): boolean => !readUnfinished(folder) && !liveHolder(project);
  for (let waited = 0; waited < SWEEP_TIMEOUT_MS && !isSwept(); waited += POLL_MS) await sleep(POLL_MS);
  if (isSwept() || liveHolder(project)) return [];
  forgetUnfinished(folder);
  return [
    [
      "The last `ralph plan` was cut off, and its planner's edits may still be here.",
      ...(record.earlier ? [`The list from before it is ${record.earlier}.`] : []),
      ...(record.before ? [`The files from before it are on ${record.ref}.`] : []),
    ].join(" "),
  ];
}
