import { isUnfinished, type Task } from "../../core/tasks.ts";
import { clip, count } from "../../core/text.ts";
import type { ListedTask } from "../source.ts";
import { type Fields, unquote } from "./fields.ts";
import { LIMITS, OverLimit } from "./limits.ts";
import { isOwnId, normalTitle } from "./titles.ts";

interface Target extends Pick<Task, "id" | "title"> {
  ownId?: string | null;
}

const REMARK = /[(（][^()（）]*[)）]/g;
const SEPARATOR = /[,;，；、&]|\band\b/;
/** The first id ends in a digit, which tells the hyphen of a range from that of `US-001`. */
const RANGE = /^(.{0,30}?\d[a-z]?)(?: ?(?:\.\.|[-–—]) ?| to | through )(.{1,30})$/;

export type Dependencies = Pick<ListedTask, "dependsOn" | "unknownDependencies">;

/** Resolves the names in dependencies to ids. `known` tasks count, since a finished task may have been removed. */
export function resolveDependencies(
  tasks: (Target & Pick<Fields, "depends" | "mentions">)[],
  known: readonly Task[],
): (Pick<Task, "id"> & Dependencies)[] {
  const isNeeded = tasks.some(({ depends, mentions }) => depends.length + mentions.length > 0);
  const index = isNeeded ? new TaskIndex(tasks, known) : null;
  return tasks.map((task) => {
    const required = task.depends.flatMap((list) => index?.findList(list) ?? []);
    const mentioned = task.mentions.flatMap((list) => index?.findList(list) ?? []);
    index?.prefer(task);
    return {
      id: task.id,
      dependsOn: [...new Set([...required, ...mentioned].flatMap(({ ids }) => ids))],
      unknownDependencies: required.flatMap(({ name, ids }) => (ids.length > 0 ? [] : clip(name, 100))),
    };
  });
}

/** Makes the tasks of each stage wait for the nearest stage before it that has unfinished tasks. */
export function withStages<T extends Task>(tasks: T[], stages: T[][]): T[] {
  if (stages.length === 0) return tasks;
  const awaited = new Map<T, string[]>();
  let before: string[] = [];
  let total = 0;
  for (const stage of stages) {
    total += before.length * stage.length;
    for (const task of stage) awaited.set(task, before);
    const unfinished = stage.filter(isUnfinished).map(({ id }) => id);
    if (unfinished.length > 0) before = unfinished;
  }
  if (total > LIMITS.dependencies) {
    throw new OverLimit(
      `has phases or groups that make more than ${LIMITS.dependencies.toLocaleString("en-US")} dependencies`,
    );
  }
  return tasks.map((task) => {
    const ids = awaited.get(task) ?? [];
    return ids.length > 0 ? { ...task, dependsOn: [...new Set([...task.dependsOn, ...ids])] } : task;
  });
}

class TaskIndex {
  /** The ids are in the order of the file. */
  readonly #ids: string[];
  readonly #positions: Map<string, number>;
  readonly #byId = new Map<string, string>();
  readonly #byTitle = new Map<string, string>();
  #spanned = 0;

  constructor(tasks: Target[], known: readonly Target[]) {
    this.#ids = tasks.map(({ id }) => id);
    this.#positions = new Map(this.#ids.map((id, at) => [id, at]));
    for (const { id } of [...known, ...tasks]) this.#byId.set(idKey(id), id);
    for (const task of [...known, ...tasks.toReversed()]) this.prefer(task);
  }

  /** Makes this task the one that its names refer to. A shared name means the nearest task above, or else the first. */
  prefer({ id, ownId, title }: Target): void {
    this.#byTitle.set(normalTitle(title), id);
    if (ownId) this.#byId.set(idKey(ownId), id);
  }

  /** Reads a list such as `T1, T3-T5 and "Add login"`. An unknown name has no ids. */
  findList(list: string): { name: string; ids: string[] }[] {
    // A title may hold a comma, an "and" or brackets.
    const whole = this.#find(list);
    if (whole) return [{ name: list, ids: [whole] }];
    const names = list.replace(REMARK, "").split(SEPARATOR).map(unquote).filter(Boolean);
    return names.map((name) => ({ name, ids: this.#findAll(name) }));
  }

  #findAll(name: string): string[] {
    const one = this.#find(name);
    if (one) return [one];
    const several = name.split(/\s+/).map((part) => this.#find(part));
    return several.every((id) => id !== undefined) ? several : this.#findRange(name);
  }

  #find(name: string): string | undefined {
    const key = normalTitle(name);
    const bare = key.replace(/^["'“‘[]|["'”’\].]$/g, "");
    const byId = this.#byId.get(idKey(bare));
    const byTitle = this.#byTitle.get(key) ?? this.#byTitle.get(bare);
    // A one-word title is also the id of the first task that has it.
    return byId && isOwnId(byId) ? byId : (byTitle ?? byId);
  }

  #findRange(name: string): string[] {
    const [, from = "", to = ""] = RANGE.exec(name) ?? [];
    const [first, last] = [from, to].map((end) => this.#positions.get(this.#find(end) ?? ""));
    if (first === undefined || last === undefined || last < first) return [];
    this.#spanned += last - first;
    if (this.#spanned > LIMITS.dependencies) {
      throw new OverLimit(`has ranges of dependencies that span more than ${count(LIMITS.dependencies, "task")}`);
    }
    return this.#ids.slice(first, last + 1);
  }
}

/** `Task 7`, `#7` and `7` name the same task. */
function idKey(id: string): string {
  return id.toLowerCase().replace(/^(?:tasks? )?#?/, "");
}
