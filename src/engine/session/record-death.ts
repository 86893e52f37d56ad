import { fold } from "../../core/fold.ts";
import { writeCrashRecord } from "../../store/crash-record.ts";
import { readJournal } from "../../store/read.ts";
import { workingFolder } from "../../system/home.ts";

/** Records when a run's process was found dead, and its task list, so that later edits count as a person's. */
export async function recordDeath(folder: string): Promise<void> {
  // File times are finer than this clock, so it is rounded up.
  writeCrashRecord(folder, { at: Date.now() + 1, tasks: await backUpTasks(folder).catch(() => null) });
}

async function backUpTasks(folder: string): Promise<string | null> {
  const state = fold(readJournal(folder).events);
  const { tasksFile, plan } = state.input;
  const { openTaskSource } = await import("../../tasks/sources.ts");
  return tasksFile && (await openTaskSource(workingFolder(folder, state), tasksFile, plan).read([])).backup;
}
