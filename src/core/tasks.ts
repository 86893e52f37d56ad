import type { CheckResult } from "./checks.ts";
import type { Job } from "./events.ts";
import type { Bound } from "./measures.ts";
import type { Finding } from "./proof.ts";
import type { Settings } from "./settings.ts";

export type TaskStatus = "open" | "in-progress" | "done" | "blocked" | "dropped" | "optional";

export interface Task {
  id: string;
  title: string;
  status: TaskStatus;
  dependsOn: string[];
  check: string | null;
  files: string[];
  model: string | null;
  testsMayChange: boolean;
  humanGate: boolean;
  /** The task stands in the plan's phase of this number. Lanes keep to the order of the phases. */
  phase?: number;
  /** The task's phase is one of spec-kit's user stories, which do not wait for each other. */
  inStory?: boolean;
  /** The task is marked `[P]`. */
  parallel?: boolean;
  /** The task was ticked before the run saw it, so it is done although a step is open. */
  tickedWithOpenSteps?: boolean;
  /** The task's text states these bounds. */
  bounds?: Bound[];
  /** An agent of this run put the task in the list, so it is none of the user's. */
  addedByAgent?: true;
  /** The task had this text before an agent that worked on it reworded it. */
  usersText?: string | null;
  /** The task had this text before it was reworded during work on another, by the agent or by a person. */
  earlierText?: string | null;
  /** This is set on every task while `--only` or a redo limits the run to some of them. No event stores it. */
  isChosen?: boolean | undefined;
}

/** A tracked task also has what this run has learnt about it. */
export interface TrackedTask extends Task {
  /** Only refused or idle iterations count as attempts. */
  attempts: number;
  /** Once an accepted iteration has changed files for the task, the tree from before that iteration is kept here. */
  workedFrom: string | null;
  /** The task was claimed out of turn, together with real changes. */
  claimedEarlier: boolean;
  closed: Closing | null;
  block: Block | null;
  /** Under `--pr-per-task`, this says whether the branch that is checked out has the task's work. */
  isOnBranch?: boolean;
  /** The task waits until a person answers this question. */
  question: Question | null;
  /** The tries are the last few iterations that did not close the task. */
  tries: Try[];
  /** The task's work has conflicted with another lane's in these files, this many times. */
  conflicts: { paths: string[]; count: number };
}

export interface Question {
  iteration: number;
  text: string;
}

export interface Try {
  iteration: number;
  result: string;
  /** The agent said this in its final message. */
  said: string;
  /** This check refused the attempt. */
  failure: Pick<CheckResult, "command" | "excerpt" | "log"> | null;
}

export interface Closing {
  task: string;
  /** No file changed for the task, and it has no proof or, under `--proof off`, no check of its own. */
  empty: boolean;
  /** A check was failing when the task closed. */
  provisional: boolean;
  findings?: Finding[];
  /** The task did nothing but add these failing tests, and is proven once they pass. */
  awaits?: AwaitedTests[];
  /** An earlier run closed the task, and left it unproven. */
  runId?: string;
}

export interface AwaitedTests {
  command: string;
  tests: string[];
  /** If a test did not load or compile, `tests` has its file or its check, whose name no passing test will have. */
  areNamed: boolean;
}

export interface Block {
  task: string;
  cause: "signal" | "attempts" | "idle" | "guard";
  reason: string;
  /** Where Ralph knows what would let the task go on, `next` says so. */
  next?: string;
  /** This ref holds the task's work. */
  shelf: string | null;
}

/** Only the tasks that differ are listed, so that a long plan goes into the journal once. */
export interface TaskChanges {
  changed: Task[];
  /** The order is null unless it has changed, and then it has every listed id. */
  order: string[] | null;
}

const UNTRIED: Omit<TrackedTask, keyof Task> = {
  attempts: 0,
  workedFrom: null,
  claimedEarlier: false,
  closed: null,
  block: null,
  question: null,
  tries: [],
  conflicts: { paths: [], count: 0 },
};

/** Returns a task that is in no list, for work that must go through the merge queue all the same. */
export function unlistedTask(id: string, title: string): TrackedTask {
  const fields = { dependsOn: [], check: null, files: [], model: null, testsMayChange: false, humanGate: false };
  return { ...UNTRIED, ...fields, id, title, status: "open" };
}

export function isOpen(task: Task): boolean {
  return task.status === "open" || task.status === "in-progress";
}

export function isUnfinished(task: Task): boolean {
  return isOpen(task) || task.status === "blocked";
}

/** Returns whether the run has to finish this task before it can complete. */
export function isRequired(task: Task): boolean {
  return isUnfinished(task) && task.isChosen !== false;
}

/**
 * Works like `{ ...task, ...fields }`. If such a spread adds a field, V8 gives each result a shape of its own, and every
 * later pass over a long plan takes many times as long.
 */
export function withFields<T extends object, Fields extends object>(task: T, fields: Fields): T & Fields {
  return Object.assign({}, task, fields);
}

export function byId<T extends Task>(tasks: readonly T[]): Map<string, T> {
  const found = new Map<string, T>();
  for (const task of tasks) found.set(task.id, task);
  return found;
}

export function readyTasks<T extends Task>(tasks: readonly T[]): T[] {
  return dueTasks(tasks).filter((task) => !awaitsPerson(task));
}

/** Returns the open tasks that wait for no other. */
export function dueTasks<T extends Task>(tasks: readonly T[]): T[] {
  const open = tasks.filter((task) => isOpen(task) && isRequired(task));
  if (open.every(({ dependsOn }) => dependsOn.length === 0)) return open;
  const unfinished = byId(tasks.filter(isUnfinished));
  return open.filter((task) => !task.dependsOn.some((id) => unfinished.has(id)));
}

export function awaitsPerson(task: Task & Partial<Pick<TrackedTask, "question">>): boolean {
  return task.humanGate || Boolean(task.question);
}

export function countTasks(tasks: readonly Task[]): { done: number; open: number; blocked: number } {
  return {
    done: tasks.filter((task) => task.status === "done").length,
    open: tasks.filter(isOpen).length,
    blocked: tasks.filter((task) => task.status === "blocked").length,
  };
}

/** A derived id repeats its title, so only an id of the author's own is shown beside it. */
export function taskLabel(task: Task): string {
  return /^(?:[A-Z]|#?\d[\d.]*[a-z]?$)/.test(task.id) ? `${task.id} ${task.title}` : task.title;
}

/** Drops whatever else a source keeps on a task. */
export function bareTask(task: Task): Task {
  const { id, title, status, dependsOn, check, files, model, testsMayChange, humanGate } = task;
  const { phase, inStory, parallel, bounds, addedByAgent, usersText, earlierText, tickedWithOpenSteps } = task;
  const optional = { phase, inStory, parallel, bounds, addedByAgent, usersText, earlierText, tickedWithOpenSteps };
  return { id, title, status, dependsOn, check, files, model, testsMayChange, humanGate, ...optional };
}

/**
 * Returns a person's edits: those between the list as the run `left` it and as it is `listed` now. A field that an
 * agent rewrote is the same in both, and so keeps its first value. An unfinished task that is gone was dropped.
 */
export function personsChanges(known: readonly Task[], left: readonly Task[], listed: readonly Task[]): TaskChanges {
  const tracked = byId(known);
  const before = byId(left);
  const now = byId(listed);
  const same = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);
  const edited = listed.flatMap((task): Task[] => {
    const [old, then] = [tracked.get(task.id), before.get(task.id)];
    if (!old) return [task];
    if (old.status === task.status && task === then) return [];
    const edits = Object.entries(bareTask(task)).filter(([key, value]) => !same(value, then?.[key as keyof Task]));
    const next = { ...bareTask(old), ...Object.fromEntries(edits), status: task.status };
    return same(next, bareTask(old)) ? [] : [next];
  });
  const dropped = known
    .filter((task) => isUnfinished(task) && !now.has(task.id))
    .map((task): Task => ({ ...task, status: "dropped" }));
  return { changed: [...edited, ...dropped].map(bareTask), order: newOrder(known, listed) };
}

/** An agent can add work and reopen it. Its other edits are claims, or are undone. */
export function agentsChanges(known: readonly Task[], listed: readonly Task[]): TaskChanges {
  const before = byId(known);
  const changed: Task[] = [];
  for (const task of listed) {
    const old = before.get(task.id);
    if (!old) changed.push({ ...task, testsMayChange: false, addedByAgent: true });
    else if (!isUnfinished(old) && isOpen(task)) changed.push({ ...old, status: "open" });
  }
  return { changed: changed.map(bareTask), order: changed.length > 0 ? newOrder(known, listed) : null };
}

export function withClosings(tasks: TrackedTask[], closings: readonly Closing[] = []): TrackedTask[] {
  const given = new Map(closings.map((closing) => [closing.task, closing]));
  if (given.size === 0) return tasks;
  return tasks.map((task) => {
    const closed = given.get(task.id);
    return closed ? { ...task, closed } : task;
  });
}

function newOrder(known: readonly Task[], listed: readonly Task[]): string[] | null {
  const now = byId(listed);
  const kept = known.filter((task) => now.has(task.id));
  return listed.every((task, index) => kept[index]?.id === task.id) ? null : listed.map((task) => task.id);
}

export function applyTaskChanges(known: TrackedTask[], { changed, order }: TaskChanges): TrackedTask[] {
  if (changed.length === 0 && order === null) return known;
  const tasks = byId(known);
  for (const task of changed) {
    const old = tasks.get(task.id);
    const reopened = old && (old.status === "done" ? isUnfinished(task) : !isOpen(old) && isOpen(task));
    tasks.set(task.id, withFields(old && !reopened ? old : UNTRIED, task));
  }
  const listed = new Set(order);
  const unlisted = [...tasks.values()].filter((task) => !listed.has(task.id));
  return [...unlisted, ...(order ?? []).flatMap((id) => tasks.get(id) ?? [])];
}

/** Returns the ids of one dependency cycle, with the first repeated at the end. */
export function findCycle(tasks: readonly Task[]): string[] | null {
  const unvisited = new Map(tasks.map(({ id, dependsOn }) => [id, dependsOn.toReversed()]));
  for (const task of tasks) {
    // The search keeps a stack of its own, since a chain of 10,000 tasks would overflow the call stack.
    const path = [task.id];
    const onPath = new Set(path);
    for (let id = path.at(-1); id !== undefined; id = path.at(-1)) {
      const next = unvisited.get(id)?.pop();
      if (next === undefined) {
        onPath.delete(id);
        path.pop();
      } else if (onPath.has(next)) {
        return [...path.slice(path.indexOf(next)), next];
      } else {
        path.push(next);
        onPath.add(next);
      }
    }
  }
  return null;
}

/** Returns the job for an iteration in which the runner would choose the task `next`. */
export function jobFor(next: Task, { pick }: Pick<Settings, "pick">): Job {
  return pick === "agent" && !next.isChosen ? { kind: "pick" } : { kind: "task", task: next.id };
}

export function isSameJob(one: Job | undefined, other: Job | undefined): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

export function isAssigned({ id }: Pick<Task, "id">, job: Job): boolean {
  return job.kind === "task" && job.task === id;
}

export function assignedTask<T extends Task>(tasks: readonly T[], job: Job): T | null {
  return tasks.find((task) => isAssigned(task, job)) ?? null;
}

/** Returns the tasks that the agent may work on: its own, or those that it may pick from. */
export function eligibleTasks<T extends Task>(tasks: readonly T[], job: Job): T[] {
  return job.kind === "pick" ? readyTasks(tasks) : tasks.filter((task) => isAssigned(task, job));
}
