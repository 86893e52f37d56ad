import { isSettled } from "../common/boxes.ts";
import {
  FLAG_KEYS,
  isUnfinishedMark,
  kindOfMark,
  markOf,
  OWN_KEY,
  readLine,
  STATUS_KEYS,
  statusOfWord,
} from "./status.ts";
import {
  findPair,
  type Mapping,
  nameOf,
  type Pair,
  ParseError,
  quoted,
  type Scalar,
  type Sequence,
  textOf,
  type Value,
} from "./tree.ts";

interface List {
  sequence: Sequence;
  /** The key is empty if the list is the whole file. */
  key: string;
  /** The section is the title of the phase or epic that the list is in. */
  section: string | null;
}

interface BaseEntry {
  list: List;
  /** `from` is the offset of the entry's dash, or else of its start. */
  from: number;
  value: Value;
}

export interface KeyedEntry extends BaseEntry {
  kind: "keyed";
  value: Mapping;
  title: Pair | string;
  /** The entry's own pairs come first, and then those that it inherits. */
  pairs: Pair[];
  /** `flag` is a pair such as `passes: false`, and `word` is one such as `status: todo`. */
  flag: Pair | undefined;
  word: Pair | undefined;
  /** Ralph adds this pair for a status that neither `flag` nor `word` can express. */
  note: Pair | undefined;
  openSteps: { mapping: Mapping; mark: Pair }[];
  /** A dialect gives these where its tool does not keep them under the usual keys. `parent` and `mentions` hold ids. */
  ownId?: string;
  mentions?: string[];
  parent?: string | undefined;
  mayBeGroup?: boolean;
}

/** A line entry is a task with only text, and no keys. */
export interface LineEntry extends BaseEntry {
  kind: "line";
  text: string;
  /** This scalar holds the text, or the last part of it. */
  tail: Scalar;
}

export type Entry = KeyedEntry | LineEntry;

export const LIST_KEYS = ["userstories", "stories", "tasks"];
/** These keys may also hold a product's features or a recipe's steps, so they count only without any of `LIST_KEYS`. */
const OTHER_LIST_KEYS = ["todo", "todos", "backlog", "features", "items", "issues", "steps"];
const STEP_KEYS = ["subtasks", "steps", "tasks", "children"];
const TITLE_KEYS = ["title", "name", "task", "summary", "story", "description", "id"];
/** A pair with one of these names is never a task's text. */
const FIELD_KEYS = [...FLAG_KEYS, ...STATUS_KEYS, "priority", "depends", "dependson", "check", "notes"];

/** Everything listed under such a key is work, whether or not it has a mark. */
const WORK = /^(?:todos?|backlog|pending|inprogress|doing|wip|blocked|bugs|defects|chores)$/;
/** Entries under such a key may have a status, but are not work, or not yet. */
const NOT_WORK = /risk|question|assumption|decision|dependenc|phase|epic|milestone|sprint|future|outofscope/;

export function findEntries(root: Value | null): Entry[] {
  const items = findLists(root).flatMap((list) => list.sequence.items.map((item) => ({ list, ...item })));
  return items.filter(({ value }) => value.kind !== "scalar" || value.text.trim() !== "").map(readEntry);
}

function findLists(root: Value | null): List[] {
  if (!root) return [];
  if (root.kind === "sequence" && !root.items.every(isPhase)) return [{ sequence: root, key: "", section: null }];
  const lists = listsIn(root, null);
  if (lists.length > 0 || root.kind === "sequence") return lists;

  const pairs = root.kind === "mapping" ? root.pairs : [];
  const pair = findPair(pairs, [...LIST_KEYS, ...OTHER_LIST_KEYS]);
  const { key, value } = pair ?? (pairs.length === 1 ? pairs[0] : undefined) ?? {};
  if (key && value?.kind === "sequence") return [{ sequence: value, key: key.text, section: null }];
  if (pair && value?.kind === "scalar" && value.text === "") return [];
  if (pair)
    throw new ParseError(pair.key.start, `${quoted(pair.key.text)} is not a list`, "Make each task an item of a list.");
  throw new ParseError(
    root.start,
    "there is no list of tasks here",
    'Put the tasks in a list named "tasks" or "userStories".',
  );
}

/** Finds the outermost lists of tasks. There are several if phases or epics each have their own. */
function listsIn(value: Value, section: string | null): List[] {
  if (value.kind === "scalar") return [];
  if (value.kind === "sequence")
    return value.items.flatMap((item) => listsIn(item.value, titleOf(item.value) ?? section));
  const own = value.pairs.flatMap(({ key, value: sequence }) =>
    sequence.kind === "sequence" && LIST_KEYS.includes(nameOf(key.text)) ? { sequence, key: key.text, section } : [],
  );
  return own.length > 0 ? own : value.pairs.flatMap((pair) => listsIn(pair.value, section ?? pair.key.text));
}

/** A mapping that has a flag is a task and not a phase, and a list in it holds its steps. */
function isPhase({ value }: { value: Value }): boolean {
  return value.kind === "mapping" && !findPair(value.pairs, FLAG_KEYS) && listsIn(value, null).length > 0;
}

function titleOf(value: Value): string | null {
  return value.kind === "mapping" ? textOf(findTitle(value.pairs)) || null : null;
}

function findTitle(pairs: Pair[]): Pair | undefined {
  return findPair(pairs.filter(textOf), TITLE_KEYS);
}

function openStepsOf({ pairs }: Mapping): KeyedEntry["openSteps"] {
  const steps = pairs.flatMap(({ key, value }) =>
    value.kind === "sequence" && STEP_KEYS.includes(nameOf(key.text)) ? value.items : [],
  );
  return steps.flatMap(({ value: mapping }) => {
    if (mapping.kind !== "mapping") return [];
    const mark = markOf(mapping);
    return [...(mark && isUnfinishedMark(mark) ? [{ mapping, mark }] : []), ...openStepsOf(mapping)];
  });
}

export function readEntry({ list, from, value }: BaseEntry): Entry {
  if (value.kind === "scalar") return { kind: "line", list, from, value, text: value.text.trim(), tail: value };
  const untitled = (): ParseError => new ParseError(from, "this task has no title", 'Give it a "title".');
  if (value.kind === "sequence") throw untitled();

  const written = value.inherited.length > 0 ? new Set(value.pairs.map(({ key }) => key.text)) : null;
  const pairs = [...value.pairs, ...value.inherited.filter(({ key }) => !written?.has(key.text))].filter(
    ({ key }) => key.text !== "<<",
  );
  const note = findPair(pairs, [nameOf(OWN_KEY)]);
  const openSteps = openStepsOf(value);
  const keyed = (title: Pair | string, flag?: Pair, word?: Pair): KeyedEntry => {
    return { kind: "keyed", list, from, value, pairs, note, openSteps, title, flag, word };
  };
  const title = findTitle(pairs);
  if (title) return keyed(title, findPair(pairs, FLAG_KEYS), findPair(pairs, STATUS_KEYS));

  // To YAML, `- Add login: done` and `- Fix: it crashes` are each a pair.
  const [only, ...others] = pairs.filter((pair) => pair !== note);
  if (only?.value.kind !== "scalar" || others.length > 0 || !textOf(only)) throw untitled();
  if (FIELD_KEYS.includes(nameOf(only.key.text))) throw untitled();
  const kind = kindOfMark(textOf(only));
  if (kind) return kind === "flag" ? keyed(only.key.text, only) : keyed(only.key.text, undefined, only);
  return { kind: "line", list, from, value, text: `${only.key.text}: ${textOf(only)}`, tail: only.value };
}

/** Open work in a list that is not read would let a run complete without it. */
export function refuseOtherLists(root: Value | null, entries: Entry[]): void {
  const tasks = new Set<Value>(entries.map(({ value }) => value));
  const holdsTasks = (value: Value): boolean => tasks.has(value) || childrenOf(value).some(holdsTasks);

  const visit = (value: Value): void => {
    if (tasks.has(value)) return;
    if (value.kind === "sequence") for (const item of value.items) visit(item.value);
    for (const pair of value.kind === "mapping" ? value.pairs : []) {
      if (!holdsTasks(pair.value)) {
        if (isNoWork(nameOf(pair.key.text))) continue;
        if (hasOpenWork(pair)) throw otherListError(pair);
      }
      visit(pair.value);
    }
  };
  if (root) visit(root);
}

function isNoWork(name: string): boolean {
  return NOT_WORK.test(name) || ["done", "dropped", "optional"].includes(statusOfWord(name) ?? "");
}

function hasOpenWork({ key, value }: Pair): boolean {
  const isOpen = ({ value: item }: { value: Value }): boolean => {
    const mark = markOf(item);
    if (mark) return isUnfinishedMark(mark);
    return WORK.test(nameOf(key.text)) && (item.kind !== "scalar" || !isSettled(readLine(item.text).status));
  };
  return value.kind === "sequence" && value.items.some(isOpen);
}

function otherListError({ key }: Pair): ParseError {
  const cause = `${quoted(key.text)} has open work, and is not the list of tasks`;
  return new ParseError(key.start, cause, 'Move its entries to that list, or name it "future" to leave them out.');
}

export function childrenOf(value: Value): Value[] {
  if (value.kind === "scalar") return [];
  return (value.kind === "mapping" ? value.pairs : value.items).map((child) => child.value);
}
