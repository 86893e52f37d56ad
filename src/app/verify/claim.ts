// A branch goes through the gates as one task, which is made of its commits' messages and the tasks that they tick.
import { dirname, relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { byId } from "../../core/tasks.ts";
import { TASK_FILES } from "../../engine/settings/input.ts";
import { fitBytes } from "../../system/fit-bytes.ts";
import type { Git } from "../../system/git/git.ts";
import { plansIn } from "../../tasks/find-plans.ts";
import { ListFiles } from "../../tasks/list-files.ts";
import type { ListedTask } from "../../tasks/source.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import type { Branch } from "./branch.ts";

export const CLAIM_ID = "branch";
const TEXT_BYTES = 16_000;

/** Returns a task list in JSON, whose one task is the claim. */
export function claimAsTaskList({ commits }: Branch, ticked: ListedTask[]): string {
  const freed = ticked.filter(({ testsMayChange }) => testsMayChange);
  const texts = [...ticked.map(({ text }) => text), ...commits.map(({ message }) => message.trim())];
  const task = {
    id: CLAIM_ID,
    title: "Do what these commits say that they do",
    status: "todo",
    description: fitBytes(texts.join("\n\n"), TEXT_BYTES),
    check: [...new Set(ticked.flatMap(({ check }) => check ?? []))],
    ...(freed.length > 0 && { tests: "may change" }),
    files: freed.every(({ files }) => files.length > 0) ? freed.flatMap(({ files }) => files) : [],
  };
  return JSON.stringify({ tasks: [task] }, null, 2);
}

/**
 * Finds the tasks that the branch marks as done. As in a run, a task keeps the fields that it had before the work, and
 * one that came with the work cannot lift the guard.
 */
export async function tickedTasks(git: Git, cwd: string, branch: Branch, file?: string): Promise<ListedTask[]> {
  const names = (file ? [file] : [...TASK_FILES, ...plansIn(cwd)]).map((name) =>
    relative(git.root, resolve(cwd, name)).toLowerCase(),
  );
  const changed = await git.changedPaths(branch.mergeBase, branch.head);
  const ticked: ListedTask[] = [];
  // A list is one file, or a folder with a file for each task.
  const lists = new Set(changed.flatMap((path) => [path, dirname(path)]));
  for (const path of [...lists].filter((each) => names.includes(each.toLowerCase()))) {
    const before = await tasksAt(git, branch.mergeBase, path, []);
    const known = byId(before);
    for (const task of await tasksAt(git, branch.head, path, before)) {
      const earlier = known.get(task.id);
      if (task.status === "done" && earlier?.status !== "done")
        ticked.push(earlier ?? { ...task, testsMayChange: false });
    }
  }
  return ticked;
}

async function tasksAt(git: Git, commit: string, path: string, known: ListedTask[]): Promise<ListedTask[]> {
  const text = await new ListFiles(git.root, path).readFrom(git, commit);
  try {
    return text === null ? [] : (await openTaskSource(git.root, path).read(known, text)).tasks;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`In ${commit.slice(0, 7)}, ${error.message}`, "To leave that list out, add --tasks none.");
  }
}
