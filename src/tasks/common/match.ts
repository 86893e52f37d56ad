import { groupBy } from "../../core/lists.ts";
import type { Task } from "../../core/tasks.ts";
import { normalTitle, titleVariants } from "./titles.ts";

/** A task in the file is compared with a task that the run knows by these fields. */
export interface Comparable extends Pick<Task, "title" | "status" | "check"> {
  ownId: string | null;
  /** The place is the slug of the task's heading. A known task has one only if its id contains it. */
  place: string | null;
}

const MOST_COMPARISONS = 100_000;

type KeyOf = (task: Comparable) => string | null;

/**
 * Matches each listed task to a known one, the surest matches first. A doubtful match is not made: the listed task then
 * counts as new and the known one as missing, which costs an iteration but never ticks the wrong line. Only the
 * statuses of the tasks in `alike` can have swayed the result.
 */
export function matchKnownTasks<L extends Comparable, K extends Comparable>(
  listed: L[],
  known: K[],
): { pairs: Map<L, K>; alike: Set<Comparable> } {
  const pairs = new Map<L, K>();
  const alike = new Set<Comparable>();
  if (known.length === 0) return { pairs, alike };
  const unpaired = new Set(known);
  const match = (keyOf: KeyOf, pairUp: (lines: L[], tasks: K[]) => [L, K][]): void => {
    if (unpaired.size === 0 || pairs.size === listed.length) return;
    const groups = groupBy(unpaired, keyOf);
    for (const [key, lines] of groupBy(listed, (line) => (pairs.has(line) ? null : keyOf(line)))) {
      const tasks = groups.get(key) ?? [];
      if (tasks.length > 0 && lines.length + tasks.length > 2) for (const each of [...lines, ...tasks]) alike.add(each);
      for (const [line, task] of pairUp(lines, tasks)) {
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
    match(byTitle, (lines, tasks) => (hasSameCounts(lines, tasks) ? align(lines, tasks) : []));
    match(byMark, align);
    match(byExactText, align);
    match(byTitle, align);
  };
  matchTitles(({ ownId, place }) => ownId ?? place);
  matchTitles(({ ownId }) => (ownId ? null : ""));

  // This pass handles a list that was numbered or renumbered. Two ids that each occur on one side only are two tasks.
  const mayBeRenumbered = ({ ownId }: Comparable): boolean => !ownId || (listedIds.has(ownId) && knownIds.has(ownId));
  match(titleOf, (lines, tasks) => align(lines, tasks).filter((pair) => pair.some(mayBeRenumbered)));

  // This pass handles rewritten titles. It ignores an "id" that several tasks share, such as `P1` or `S3`.
  match(
    ({ ownId }) => (ownId && listedIds.get(ownId)?.length === 1 && knownIds.get(ownId)?.length === 1 ? ownId : null),
    align,
  );

  // This pass handles any other note that came with a tick. The line is ticked already, so no wrong line can be.
  const unnamed = listed.filter((line) => !pairs.has(line) && !line.ownId);
  const ticked = unnamed.filter(({ status }) => status === "done");
  const left = [...unpaired].filter(({ ownId }) => !ownId).sort((a, b) => b.title.length - a.title.length);
  if (left.length > 0) for (const line of unnamed) alike.add(line);
  if (ticked.length * left.length > MOST_COMPARISONS) return { pairs, alike };
  const words = new Map([...ticked, ...left].map((task) => [task, wordsOf(task.title)]));
  for (const line of ticked) {
    const at = left.findIndex((task) => isAmong(words.get(task) ?? [], words.get(line) ?? []));
    for (const task of at < 0 ? [] : left.splice(at, 1)) pairs.set(line, task);
  }
  return { pairs, alike };
}

function wordsOf(title: string): string[] {
  return normalTitle(title).match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}+#])+/gu) ?? [];
}

/** Returns true if all the words occur among the others, in their order. */
function isAmong(words: string[], others: string[]): boolean {
  return words.length > 0 && others.reduce((found, word) => found + Number(word === words[found]), 0) === words.length;
}

function keyOfAll(...parts: KeyOf[]): KeyOf {
  return (task) => {
    const keys = parts.map((keyOf) => keyOf(task));
    return keys.includes(null) ? null : keys.join("\n");
  };
}

/**
 * Maps each task to the title to compare. A listed task gets the longest known title that it equals or adds a note to.
 */
function titlesBeforeNotes(listed: Comparable[], known: Comparable[]): Map<Comparable, string> {
  const titles = new Map(known.map((task) => [task, normalTitle(task.title)]));
  const knownTitles = new Set(titles.values());
  for (const task of listed) {
    const whole = normalTitle(task.title);
    const shorter = knownTitles.has(whole) ? whole : titleVariants(task.title).find((title) => knownTitles.has(title));
    titles.set(task, shorter ?? whole);
  }
  return titles;
}

/**
 * Pairs tasks that look the same. They may have moved, so they pair by status if the counts agree, and else in order.
 */
function align<L extends Comparable, K extends Comparable>(lines: L[], tasks: K[]): [L, K][] {
  if (lines.length !== tasks.length || lines.length === 1) return inOrder(lines, tasks);
  for (const kindOf of [({ status }: Comparable): string => status, isUntouched]) {
    const taskKinds = groupBy<K, unknown>(tasks, kindOf);
    const kinds = [...groupBy<L, unknown>(lines, kindOf)];
    if (kinds.every(([kind, alike]) => alike.length === taskKinds.get(kind)?.length)) {
      return kinds.flatMap(([kind, alike]) => inOrder(alike, taskKinds.get(kind) ?? []));
    }
  }
  return inOrder(lines, tasks);
}

/** Pairs tasks in order. The longer side skips those that would pair an untouched task with one that was begun. */
function inOrder<L extends Comparable, K extends Comparable>(lines: L[], tasks: K[]): [L, K][] {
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

/** The order of such tasks can be trusted if there are as many as before, and none was made optional. */
function hasSameCounts(lines: Comparable[], tasks: Comparable[]): boolean {
  const optional = (all: Comparable[]): number => all.filter(({ status }) => status === "optional").length;
  return lines.length === tasks.length && optional(lines) === optional(tasks);
}

function isUntouched({ status }: Comparable): boolean {
  return status === "open" || status === "optional";
}
