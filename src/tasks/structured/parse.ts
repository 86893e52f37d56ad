import { groupBy } from "../../core/lists.ts";
import { byId, type Task } from "../../core/tasks.ts";
import { count, oneLine } from "../../core/text.ts";
import { withStages } from "../common/dependencies.ts";
import { type Draft, type Linker, newLinker } from "../common/drafts.ts";
import { type Field, gateNotices, gatherFields } from "../common/fields.ts";
import { type Grouped, inFileOrder, openStepNotices, separateGroups, withEarlierTick } from "../common/groups.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";
import { withRecentResults } from "../common/recent.ts";
import { MAX_TITLE, splitId } from "../common/titles.ts";
import type { ListedTask } from "../source.ts";
import type { Dialect } from "./dialects.ts";
import type { Entry, KeyedEntry } from "./entries.ts";
import { lineFinder } from "./offsets.ts";
import { readLine, statusOfEntry, statusOfPairs } from "./status.ts";
import { asProse, findPair, nameOf, type Pair, ParseError, type Parser, quoted, textOf } from "./tree.ts";

export interface EntryTask extends ListedTask {
  entry: Entry;
}

/** The tasks are sorted by priority, and then by their order in the file. */
export interface Parsed extends Grouped<EntryTask> {
  text: string;
  notices: string[];
}

interface EntryDraft extends Draft {
  entry: Entry;
  priority: number;
  /** The group is the task's `parallel_group`, and counts only if it is above 0. */
  group: number;
}

/** An entry says these things wherever it stands. */
type Facts = Omit<EntryDraft, "entry" | "section" | "line">;

const MAX_ID = 100;
const LAST = Number.MAX_SAFE_INTEGER;
const PRIORITIES = new Map(
  Object.entries({ critical: 0, urgent: 0, highest: 0, high: 1, medium: 2, normal: 2, low: 3, lowest: 4 }),
);
/** `dependencies` may also list packages or services, so a name there that matches no task is ignored. */
const FIELDS = new Map([
  ...["check", "files", "model", "tests", "gate"].map((name): [string, string] => [name, name]),
  ...["depends", "dependson", "blockedby"].map((name): [string, string] => [name, "depends"]),
  ...["dependencies", "deps"].map((name): [string, string] => [name, "mentions"]),
]);

export type Parse = (text: string, known: readonly Task[]) => Parsed;

/** The parser lists a text's entries once, and does not read an entry again that has only moved. */
export function entriesParser(parser: Parser, dialect: Dialect): Parse {
  const link = newLinker(({ entry }: EntryDraft) => ({ entry }));
  const earlier = new WeakMap<object, Facts>();
  const read = withRecentResults((text: string) => {
    const lineOf = lineFinder(text);
    const entries = dialect.entries(parser(text));
    if (entries.length > LIMITS.entries) throw new OverLimit(`has more than ${count(LIMITS.entries, "task")}`);
    const drafts = entries.map((entry): EntryDraft => {
      const origin = entry.value.origin ?? entry.value;
      const facts = earlier.get(origin) ?? factsOf(entry);
      earlier.set(origin, facts);
      return Object.assign({ entry, section: entry.list.section, line: lineOf(entry.from) }, facts);
    });
    return { text, drafts: drafts.sort((a, b) => a.priority - b.priority) };
  });
  return (text, known) => findTasks(read(text), known, link, dialect);
}

function findTasks(
  { text, drafts }: { text: string; drafts: EntryDraft[] },
  known: readonly Task[],
  link: Linker<EntryDraft, { entry: Entry }>,
  dialect: Dialect,
): Parsed {
  let before: Map<string, Task> | undefined;
  const listed = link(drafts, known).map((task) => {
    if (!dialect.ignoresOpenSteps || !isTickedEarly(task.entry)) return task;
    before ??= byId(known);
    return withEarlierTick(task, before.get(task.id));
  });

  const batches = groupBy(drafts.entries(), ([, { group }]) => (group > 0 ? group : null));
  const stages = [...batches]
    .sort(([a], [b]) => a - b)
    .map(([, members]) => members.map(([at]) => listed[at] as EntryTask));
  const staged = withStages(listed, stages);
  const hasParents = drafts.some(({ entry }) => entry.kind === "keyed" && entry.parent);
  const named = new Map(hasParents ? staged.map((task) => [task.id.toLowerCase(), task]) : []);
  const { tasks, groups } = separateGroups(staged, known, {
    parentOf: ({ entry }) =>
      entry.kind === "keyed" && entry.parent ? named.get(entry.parent.toLowerCase()) : undefined,
    mayBeGroup: ({ entry, check, humanGate }) =>
      entry.kind === "keyed" && entry.mayBeGroup === true && !check && !humanGate,
  });
  const notices = [...gateNotices(drafts), ...openStepNotices(tasks)];
  return { text, tasks: dialect.isOrdered ? inFileOrder(tasks) : tasks, groups, notices };
}

/** Returns true if an entry is marked as done while one of its steps is open. */
export function isTickedEarly(entry: Entry): boolean {
  return entry.kind === "keyed" && entry.openSteps.length > 0 && statusOfPairs(entry) === "done";
}

function factsOf(entry: Entry): Facts {
  if (entry.kind === "line") {
    const { status, title } = readLine(entry.text);
    const own = { status, text: title, priority: LAST, group: 0 };
    return Object.assign(own, splitId(title), gatherFields(title, []));
  }
  const { pairs, flag, word, note } = entry;
  const title = typeof entry.title === "string" ? entry.title : textOf(entry.title);
  const id = findPair(pairs, ["id"]);
  const ownId = oneLine(entry.ownId ?? textOf(id), MAX_ID);
  const details = asProse(pairs.filter((pair) => ![id, entry.title, flag, word, note].includes(pair)));
  const mentions = entry.mentions?.map((value) => ({ name: "mentions", value })) ?? [];
  const own = {
    status: statusOfEntry(entry),
    text: [ownId && id !== entry.title ? `${ownId}: ${title}` : title, ...details].join("\n"),
    priority: priorityOf(entry),
    group: Number(textOf(findPair(pairs, ["parallelgroup"]))),
  };
  const names = ownId ? { ownId, title: oneLine(title, MAX_TITLE) } : splitId(title);
  return Object.assign(own, names, gatherFields(title, [...pairs.flatMap(fieldsOf), ...mentions]));
}

function priorityOf({ pairs }: KeyedEntry): number {
  const pair = findPair(pairs, ["priority"]);
  const text = textOf(pair).toLowerCase();
  if (!pair || text === "") return LAST;
  const number = /^p?(-?\d+(?:\.\d+)?)(?: |$)/.exec(text)?.[1];
  const priority = number === undefined ? PRIORITIES.get(text) : Number(number);
  if (priority !== undefined) return priority;
  const cause = `the priority ${quoted(textOf(pair))} has no place in an order`;
  throw new ParseError(pair.value.start, cause, "Make it a number, with 1 first, or high, medium or low.");
}

function fieldsOf({ key, value }: Pair): Field[] {
  const name = FIELDS.get(nameOf(key.text));
  if (!name) return [];
  const values = value.kind === "sequence" ? value.items.map((item) => item.value) : [value];
  return values.flatMap((each) => {
    if (each.kind === "scalar") return { name, value: each.text.trim() };
    // Ignoring one of these fields would let a task close unchecked, or start too soon.
    if (!["check", "depends", "gate"].includes(name)) return [];
    throw new ParseError(
      each.start,
      `${quoted(key.text)} is neither text nor a list of texts`,
      "Put its value in quotes.",
    );
  });
}
