import { writeFileSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import { isOwnerMark } from "../process/marks.ts";
import { clearScratch } from "../process/sandbox/scratch.ts";
import { ProcessTree } from "../process/tree.ts";
import type { Invocation } from "./program.ts";

/** What the watchdog runs when its runner has died. */
export default async function sweep({ args: [mark = "", stampFile = ""] }: Invocation): Promise<void> {
  if (!isOwnerMark(mark)) throw new UsageError("That is no runner's mark.", "To stop a run, use `ralph cancel`.");
  await new ProcessTree(mark).end();
  // File times are finer than this clock, so it is rounded up.
  writeFileSync(stampFile, String(Date.now() + 1));
  clearScratch(mark);
}
