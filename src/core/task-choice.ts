// These functions serve the commands in which a person names tasks.
import { UsageError } from "./errors.ts";
import type { Task } from "./tasks.ts";
import { oneLine, some } from "./text.ts";

/** Finds a task by its id, in any letter case. An issue's number may lack its `#`, which a shell takes for a comment. */
export function taskNamed<T extends Task>(tasks: readonly T[], name: string): T | undefined {
  const plain = (id: string): string => id.trim().toLowerCase().replace(/^#/, "");
  return tasks.find(({ id }) => id === name) ?? tasks.find(({ id }) => plain(id) === plain(name));
}

export function findTask<T extends Task>(tasks: readonly T[], name: string): T {
  const task = taskNamed(tasks, name);
  if (task) return task;
  const ids = tasks.map(({ id }) => id);
  throw new UsageError(
    `There is no task "${oneLine(name, 100)}".`,
    ids.length > 0 ? `The tasks are ${some(ids, 10)}.` : "This run has no task list.",
  );
}
