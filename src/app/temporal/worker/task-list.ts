// A worker has no earlier copies of the task list, so it takes them from the snapshots.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { entryOf } from "../../../core/merge-queue.ts";
import type { Run } from "../../../engine/context.ts";
import { listFile } from "../../../engine/lanes/stack.ts";
import { replaceFile } from "../../../system/files/replace-file.ts";

export async function listIn({ snapshots: { git, special } }: Run, tree: string): Promise<string | null> {
  const id = special.tasks && (await git.resolve(`${tree}:${special.tasks}`));
  return id ? String((await git.blobs([id]))[0]) : null;
}

/** Makes the list in this tree the one that the run last left. */
export async function restoreList(run: Run, tree: string): Promise<void> {
  const backup = await listIn(run, tree);
  if (backup !== null) run.taskList.keep({ backup });
}

/** Restores the text of the tasks that these iterations added, which their merge needs. */
export async function restoreAddedTasks(run: Run, iterations: number[]): Promise<void> {
  for (const number of iterations) {
    const { added, iteration } = entryOf(run.state, number);
    const list = added.length > 0 && iteration.landing && (await listIn(run, iteration.landing.files.tree));
    if (!list) continue;
    mkdirSync(dirname(listFile(run, number)), { recursive: true });
    replaceFile(listFile(run, number), list);
  }
}
