// Runs, `ralph plan` and `ralph doctor` all take the project's lock and start the watchdog here.
import type { Conversation } from "../../core/events.ts";
import { parkedMark } from "../../store/lock.ts";
import { lockWorkTree } from "../../store/work-tree-lock.ts";
import { Git } from "../../system/git/git.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { endProcesses, startWatchdog } from "../../system/process/tree.ts";
import type { Host } from "./session.ts";

/** An owner identifies the processes and the records of one command. */
export interface Owner {
  /** Every process that the command starts carries this mark. */
  mark: string;
  /** If the command dies, the watchdog cleans up from the records in this folder. */
  folder: string;
}

export interface ProjectLock extends Owner {
  /** The lock was taken over from Claude Code, which means that the run has not been interrupted. */
  takenOver: boolean;
  /** Set this to leave the lock with a Claude Code session instead of releasing it. */
  parkWith?: Conversation | undefined;
}

/** Holds the project's lock during `work`, under a watchdog. With `takesOver`, a lock parked for this run is taken. */
export async function withProjectLock<T>(
  host: Host,
  { root, runId, folder, takesOver }: { root: string; runId: string; folder: string; takesOver?: boolean },
  work: (lock: ProjectLock) => Promise<T>,
): Promise<T> {
  if (host.lock) return work(host.lock);
  const mark = (takesOver && parkedMark(projectFolder(ralphHome(host.env), root), runId)) || newOwnerMark();
  const { dead, takenOver, release } = await lockWorkTree(new Git(root, host.env), runId, mark);
  const lock: ProjectLock = { mark, folder, takenOver };
  return withWatchdog(host, lock, async () => {
    // Normally the dead holder's watchdog has ended its processes already.
    if (dead) await endProcesses(dead.mark);
    return work(lock);
  }).finally(() => release(lock.parkWith));
}

/** Ensures that no process with the owner's mark outlives `work`, even if this process is killed. */
export async function withWatchdog<T>(host: Host, { mark, folder }: Owner, work: () => Promise<T>): Promise<T> {
  const dismissWatchdog = startWatchdog(host.ralph, mark, folder);
  try {
    return await work();
  } finally {
    await endProcesses(mark, host.hurry);
    dismissWatchdog();
  }
}
