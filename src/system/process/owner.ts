import { clearScratch } from "./scratch.ts";
import { ProcessTree } from "./tree.ts";

/** Ends all that bears an owner's mark, and removes its temporary files. */
export async function endProcesses(mark: string, hurry?: AbortSignal): Promise<void> {
  await new ProcessTree(mark).end(hurry);
  clearScratch(mark);
}
