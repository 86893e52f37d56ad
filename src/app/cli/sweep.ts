import { existsSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";
import { recordDeath } from "../../engine/session/record-death.ts";
import { isOwnerMark } from "../../system/process/marks.ts";
import { clearScratch } from "../../system/process/scratch.ts";
import { ProcessTree } from "../../system/process/tree.ts";
import { sweepPlanning } from "../plan/crash.ts";
import type { Invocation } from "./program.ts";

/** The watchdog runs this command when its runner has died. */
export default async function sweep({ args: [mark = "", folder = ""] }: Invocation): Promise<void> {
  if (!isOwnerMark(mark)) throw new UsageError("That is no runner's mark.", "To stop a run, use `ralph cancel`.");
  // Planning ends its own processes, once it has the lock. They must end even if that fails.
  await sweepPlanning(folder, process.env).finally(() => new ProcessTree(mark).end());
  clearScratch(mark);
  // A command that keeps no record, such as `ralph doctor`, names its scratch folder.
  if (existsSync(folder)) await recordDeath(folder);
}
