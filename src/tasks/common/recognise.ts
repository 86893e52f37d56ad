import { groupBy } from "../../core/group.ts";
import type { Task } from "../../core/tasks.ts";
import { plain, readings } from "./titles.ts";

/** What a task in the file and a task that the run knows can be compared by. */
export interface Traits extends Pick<Task, "title" | "status" | "check"> {
  ownId: string | null;
  /** Its heading. A known task has one only when its id holds it. */
  place: string | null;
}

type KeyOf = (task: Traits) => string | null;

/**
 * Finds the known task that each listed one is. The surest matches are made first. In doubt there is no match: the
 * listed task is then new and the known one is missing, which costs an iteration but never ticks the wrong line.
 */
export function recognise<L extends Traits, K extends Traits>(listed: L[], known: K[]): Map<L, K> {
  const pairs = new Map<L, K>();
  if (known.length === 0) return pairs;
  const unpaired = new Set(known);
  const match = (keyOf: KeyOf, pairUp: (lines: L[], tasks: K[]) => [L, K][]): void => {
    const tasks = groupBy(unpaired, keyOf);
    for (const [key, lines] of groupBy(listed, (line) => (pairs.has(line) ? null : keyOf(line)))) {
      for (const [line, task] of pairUp(lines, tasks.get(key) ?? [])) {
        pairs.set(line, task);
        unpaired.delete(task);
      }
    }
  };

  const titles = titlesBeforeNotes(listed, known);
  const titleOf: KeyOf = (task) => titles.get(task) ?? null;
  const listedIds = groupBy(listed, ({ ownId }) => ownId);
  const knownIds = groupBy(known, ({ ownId }) => ownId);
  const matchTitles = (scopeOf: KeyOf): void => {
    const byTitle = keyOfAll(scopeOf, titleOf);
    const byMark = keyOfAll(byTitle, (task) => (isUntouched(task) ? null : task.status));
    const byExactText = keyOfAll(scopeOf, ({ title, check }) => `${title}\n${check}`);
    match(byTitle, (lines, tasks) => (isAllThere(lines, tasks) ? align(lines, tasks) : []));
    match(byMark, align);
    match(byExactText, align);
    match(byTitle, align);
  };
  matchTitles(({ ownId, place }) => ownId ?? place);
  matchTitles(({ ownId }) => (ownId ? null : ""));

  // The list was numbered, or numbered again. Two ids that each stand on one side only are two tasks.
  const isPassedOn = ({ ownId }: Traits): boolean => !ownId || (listedIds.has(ownId) && knownIds.has(ownId));
  match(titleOf, (lines, tasks) => align(lines, tasks).filter((pair) => pair.some(isPassedOn)));

  // A title was rewritten. An "id" that several tasks share, such as `P1` or `S3`, says nothing.
  match(
    ({ ownId }) => (ownId && listedIds.get(ownId)?.length === 1 && knownIds.get(ownId)?.length === 1 ? ownId : null),
    align,
  );
  return pairs;
}

function keyOfAll(...parts: KeyOf[]): KeyOf {
  return (task) => {
    const keys = parts.map((keyOf) => keyOf(task));
    return keys.includes(null) ? null : keys.join("\n");
  };
}

/** A known task's title, and for a listed task the longest known title that it is, or that it adds a note to. */
function titlesBeforeNotes(listed: Traits[], known: Traits[]): Map<Traits, string> {
  const titles = new Map(known.map((task) => [task, plain(task.title)]));
  const knownTitles = new Set(titles.values());
  for (const task of listed) {
    const whole = plain(task.title);
    const shorter = knownTitles.has(whole) ? whole : readings(task.title).find((title) => knownTitles.has(title));
    titles.set(task, shorter ?? whole);
  }
  return titles;
}

/** Pairs look-alikes: like mark with like mark where that adds up, since they may have moved, or else in order. */
function align<L extends Traits, K extends Traits>(lines: L[], tasks: K[]): [L, K][] {
  if (lines.length !== tasks.length || lines.length === 1) return inOrder(lines, tasks);
  for (const kindOf of [({ status }: Traits): string => status, isUntouched]) {
    const taskKinds = groupBy<K, unknown>(tasks, kindOf);
    const kinds = [...groupBy<L, unknown>(lines, kindOf)];
    if (kinds.every(([kind, alike]) => alike.length === taskKinds.get(kind)?.length)) {
      return kinds.flatMap(([kind, alike]) => inOrder(alike, taskKinds.get(kind) ?? []));
    }
  }
  return inOrder(lines, tasks);
}

/** The side that has more leaves out those that would pair an untouched task with one that was begun. */
function inOrder<L extends Traits, K extends Traits>(lines: L[], tasks: K[]): [L, K][] {
  const pairs: [L, K][] = [];
  let lineAt = 0;
  let taskAt = 0;
  for (;;) {
    const [line, task] = [lines[lineAt], tasks[taskAt]];
    if (!line || !task) return pairs;
    const spareLines = lines.length - lineAt - (tasks.length - taskAt);
    const isPair = spareLines === 0 || isUntouched(line) === isUntouched(task);
    if (isPair) pairs.push([line, task]);
    if (isPair || spareLines > 0) lineAt++;
    if (isPair || spareLines < 0) taskAt++;
  }
}

/** As many as before, and none made optional, so their order can be trusted. */
function isAllThere(lines: Traits[], tasks: Traits[]): boolean {
  const optional = (all: Traits[]): number => all.filter(({ status }) => status === "optional").length;
  return lines.length === tasks.length && optional(lines) === optional(tasks);
}

function isUntouched({ status }: Traits): boolean {
  return status === "open" || status === "optional";
}
