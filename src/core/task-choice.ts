// These functions serve the commands in which a person names tasks.
import { UsageError } from "./errors.ts";
import { byId, isUnfinished, type Task, withFields } from "./tasks.ts";
import { oneLine, shellQuote, some } from "./text.ts";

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
    ids.length > 0 ? `The tasks are ${some(ids, 10)}.` : "There is no list of tasks.",
  );
}

/** Marks the tasks that a run is limited to, and marks the others as not chosen. With no names, it clears the marks. */
export function withChoice<T extends Task>(tasks: T[], names: readonly string[]): T[] {
  if (names.length === 0 && tasks.every(({ isChosen }) => isChosen === undefined)) return tasks;
  const chosen = new Set(names.map((name) => taskNamed(tasks, name)));
  // If the planner has split a chosen task, its parts are chosen too.
  const awaited = new Set([...chosen].flatMap((task) => task?.dependsOn ?? []));
  const isChosen = (task: T): boolean => chosen.has(task) || (task.addedByAgent === true && awaited.has(task.id));
  return tasks.map((task) => withFields(task, { isChosen: names.length > 0 ? isChosen(task) : undefined }));
}

/** Returns the unfinished tasks that a task depends on, directly or not, in the list's order. */
export function unmetDependencies<T extends Task>(tasks: readonly T[], { dependsOn }: Task): T[] {
  const unfinished = byId(tasks.filter(isUnfinished));
  const needed = new Set(dependsOn);
  for (const id of needed) for (const next of unfinished.get(id)?.dependsOn ?? []) needed.add(next);
  return [...unfinished.values()].filter(({ id }) => needed.has(id));
}

/** Refuses a choice of tasks that a run could not finish. */
export function refuseImpossibleChoice(tasks: readonly Task[], names: readonly string[]): void {
  const chosen = names.map((name) => findTask(tasks, name));
  for (const task of chosen) {
    const { id, status } = task;
    if (status === "optional" || status === "dropped")
      throw new UsageError(`${id} is ${status}, so no run takes it.`, "Make it an open task first.");
    const unmet = isUnfinished(task) ? unmetDependencies(tasks, task).filter((each) => !chosen.includes(each)) : [];
    const ids = unmet.map((each) => each.id);
    if (ids.length > 0)
      throw new UsageError(
        `${id} depends on ${some(ids)}, which ${ids.length === 1 ? "is" : "are"} not done. --only runs no task that you do not name.`,
        `Add ${some(
          ids.map((each) => `--only ${shellQuote(each)}`),
          10,
          " ",
        )}, or leave --only out.`,
      );
  }
}
