import { UsageError } from "../core/errors.ts";
import { fold } from "../core/fold.ts";
import { noteDeath } from "../journal/death.ts";
import { readJournal } from "../journal/read.ts";
import { isOwnerMark } from "../process/marks.ts";
import { clearScratch } from "../process/sandbox/scratch.ts";
import { ProcessTree } from "../process/tree.ts";
import type { Invocation } from "./program.ts";

/** What the watchdog runs when its runner has died. */
export default async function sweep({ args: [mark = "", folder = ""] }: Invocation): Promise<void> {
  if (!isOwnerMark(mark)) throw new UsageError("That is no runner's mark.", "To stop a run, use `ralph cancel`.");
  await new ProcessTree(mark).end();
  // File times are finer than this clock, so it is rounded up.
  const at = Date.now() + 1;
  clearScratch(mark);
  noteDeath(folder, { at, tasks: await backUpTasks(folder).catch(() => null) });
}

async function backUpTasks(folder: string): Promise<string | null> {
  const { cwd, tasksFile } = fold(readJournal(folder).events).input;
  const { openTaskSource } = await import("../tasks/sources.ts");
  return tasksFile && (await openTaskSource(cwd, tasksFile).read([])).backup;
}
