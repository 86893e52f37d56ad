import { groupBy } from "../../core/lists.ts";
import { byId, isUnfinished, type Task, type TaskStatus, withFields } from "../../core/tasks.ts";
import { LIMITS } from "./limits.ts";

/** A group, such as an epic, has no work of its own. It is marked as done once its members are. */
export interface Group<T> {
  head: T;
  members: string[];
}

export interface Grouped<T> {
  tasks: T[];
  groups: Group<T>[];
}

export interface Family<T> {
  parentOf(task: T): T | undefined;
  /** A parent that may not be a group stays a task, and waits for its children. */
  mayBeGroup(task: T): boolean;
}

/**
 * Takes the groups out of a list. A child waits for whatever its parents wait for, and a dependency on a group becomes
 * one on its members. A `known` task never turns into a group, or adding a child to it would pass for finishing it.
 */
export function separateGroups<T extends Task>(listed: T[], known: readonly Task[], family: Family<T>): Grouped<T> {
  if (!listed.some(family.parentOf)) return { tasks: listed, groups: [] };
  const ancestors = new Map(listed.map((task) => [task, ancestorsOf(task, family)]));
  const links = [...ancestors].flatMap(([task, above]) => above.map(({ id }) => ({ id, task })));
  const linksBelow = groupBy(links, ({ id }) => id);
  const below = (id: string): T[] => linksBelow.get(id)?.map(({ task }) => task) ?? [];
  const knownTasks = byId(known);
  const hasWorkBelow = ({ id }: T): boolean => below(id).some(({ status }) => status !== "optional");
  const heads = byId(
    listed.filter((task) => !knownTasks.has(task.id) && family.mayBeGroup(task) && hasWorkBelow(task)),
  );
  const membersOf = (id: string): string[] => below(id).flatMap((task) => (heads.has(task.id) ? [] : task.id));
  const outside = ({ id, dependsOn }: T): string[] =>
    dependsOn.filter((one) => !below(id).some((task) => task.id === one));

  const tasks = listed
    .filter(({ id }) => !heads.has(id))
    .map((task) => {
      const above = ancestors.get(task) ?? [];
      const awaited = [...task.dependsOn, ...above.flatMap(outside), ...membersOf(task.id)]
        .filter((id) => !above.some((parent) => parent.id === id))
        .flatMap((id) => (heads.has(id) ? membersOf(id) : id));
      return { ...task, dependsOn: [...new Set(awaited)] };
    });
  return { tasks, groups: [...heads.values()].map((head) => ({ head, members: membersOf(head.id) })) };
}

/** The limit also ends a circle of parents. */
function ancestorsOf<T>(task: T, { parentOf }: Family<T>): T[] {
  const above: T[] = [];
  for (let parent = parentOf(task); parent && above.length < LIMITS.listDepth; parent = parentOf(parent)) {
    if (parent === task) return [];
    above.push(parent);
  }
  return above;
}

/** Returns the groups whose marks must change with their members'. One that nobody has touched keeps its mark. */
export function groupChanges<T extends Task>(
  now: Grouped<T>,
  before: Grouped<T>,
  goals: Map<string, Task>,
): [T, TaskStatus][] {
  if (now.groups.length === 0) return [];
  const [listed, earlier] = [byId(now.tasks), byId([...before.tasks, ...before.groups.map(({ head }) => head)])];
  const isLeft = (task: Task | undefined): boolean => task !== undefined && isUnfinished(task);
  return now.groups.flatMap(({ head, members }): [T, TaskStatus][] => {
    const old = earlier.get(head.id) ?? head;
    const staysLeft = (id: string): boolean => isLeft(goals.get(id) ?? listed.get(id));
    const hasChanged = (id: string): boolean => [listed, earlier].some((all) => isLeft(all.get(id)) !== staysLeft(id));
    if (old.status === head.status && !members.some(hasChanged)) return [];
    if (!members.some(staysLeft)) return isUnfinished(head) ? [[head, "done"]] : [];
    return isUnfinished(head) ? [] : [[head, isUnfinished(old) ? old.status : "open"]];
  });
}

/**
 * Settles a task that is ticked while one of its steps is open. If it was like that when the run first saw it, the step
 * was left out on purpose. A later tick is an agent's, and does not count until the steps are ticked too.
 */
export function withEarlierTick<T extends Task>(task: T, known: Task | undefined): T {
  const wasTicked = !known || (known.tickedWithOpenSteps && known.status === "done");
  return wasTicked ? { ...task, status: "done", tickedWithOpenSteps: true } : task;
}

export function openStepNotices(tasks: (Task & { line: number })[]): string[] {
  return tasks
    .filter(({ tickedWithOpenSteps }) => tickedWithOpenSteps)
    .map(({ line }) => `line ${line}: this task is marked as done, so it is not run, although a step is open`);
}

/** Gives each task a phase of its own, so that lanes keep to the file's order. */
export function inFileOrder<T extends Task>(tasks: T[]): T[] {
  return tasks.map((task, at) => withFields(task, { phase: task.phase ?? at + 1 }));
}
