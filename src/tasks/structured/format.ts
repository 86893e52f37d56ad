import { applyEdits, type Edit, insertion } from "../../core/edits.ts";
import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { listedTask } from "../common/drafts.ts";
import { groupChanges } from "../common/groups.ts";
import { stillCurrent } from "../common/identity.ts";
import { lineEnding } from "../common/lines.ts";
import { incrementalMap, withRecentResults } from "../common/recent.ts";
import { pack, unpack } from "../list-files.ts";
import { BadLine, type Surroundings, type TaskFormat } from "../source.ts";
import { type Dialect, generic } from "./dialects.ts";
import type { Entry } from "./entries.ts";
import { insertEntries } from "./insert.ts";
import { findConventions, markEntry } from "./marks.ts";
import { blanksBefore, gapBefore, lineEnd, lineFinder, lineStart } from "./offsets.ts";
import { type EntryTask, entriesParser, isTickedEarly, type Parse, type Parsed } from "./parse.ts";
import { OWN_KEY } from "./status.ts";
import { dataAround } from "./surroundings.ts";
import { asJson, ParseError, type Parser, tryParse } from "./tree.ts";

/** Parses an edited text. It returns null if there is no text, or if the edit has broken it. */
type Reread = (text: string | null) => Parsed | null;

/** Makes the format for task lists in JSON or YAML, whichever `read` parses. */
export function structuredFormat(read: Parser, dialect = generic): TaskFormat {
  const parser = withRecentResults(read);
  const parse = entriesParser(parser, dialect);
  const withoutEntries = incrementalMap((task: EntryTask) => listedTask(task, task));
  return {
    read(saved, known) {
      const text = withoutBom(saved);
      const parsed = withLineNumbers(text, () => parse(text, known));
      const tasks = withoutEntries(parsed.tasks);
      const around = (id: string): Surroundings => dataAround(parsed, dialect.hasNoPreamble ? null : parser(text), id);
      return { tasks, notices: parsed.notices, content: contentOf(parsed), around, ...howToMark(parsed, dialect) };
    },
    edit(saved, wanted, backup) {
      const text = withoutBom(saved);
      const edited = withLineNumbers(text, () =>
        editEntries({ parse, dialect }, text, wanted, backup && withoutBom(backup)),
      );
      return saved.slice(0, saved.length - text.length) + edited;
    },
    insert(saved, known, drafts, before) {
      // Another tool's file needs ids and keys that only that tool can give.
      if (dialect !== generic) return null;
      const text = withoutBom(saved);
      const edited = withLineNumbers(text, () => insertEntries(parse(text, known), drafts, before));
      return edited && saved.slice(0, saved.length - text.length) + edited;
    },
  };
}

/** A list with no task has no content, so that it is not taken for a free-form plan. */
function contentOf({ text, tasks, groups }: Parsed): string {
  const words = [...tasks, ...groups.map(({ head }) => head)].map(({ entry, text }) => ({
    start: entry.from,
    end: entry.value.end,
    text,
  }));
  return tasks.length > 0 ? applyEdits(text, words) : "";
}

function howToMark({ tasks }: Parsed, dialect: Dialect): { begin: string; tick: string } {
  const entries = tasks.map(({ entry }) => entry);
  if (entries.every(({ kind }) => kind === "line")) {
    return { begin: "end its text with ` (in-progress)`", tick: "end its text with ` (done)` instead" };
  }
  const { key, value } = findConventions(entries, dialect).tick;
  const steps = entries.some((entry) => entry.kind === "keyed" && entry.openSteps.length > 0)
    ? ", with its subtasks'"
    : "";
  const begun = dialect.words?.["in-progress"];
  return {
    begin: `set its \`${begun ? key : OWN_KEY}\` to \`${begun ?? "in-progress"}\``,
    tick: `set its \`${key}\` to \`${value}\`${steps}`,
  };
}

function withLineNumbers<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ParseError ? new BadLine(lineFinder(text)(error.offset), error.message, error.fix) : error;
  }
}

/** Returns `text` with each task in its wanted status, and restores removed unfinished tasks from `backup`. */
function editEntries(
  { parse, dialect }: { parse: Parse; dialect: Dialect },
  text: string,
  wanted: readonly Task[],
  backup: string | null,
): string {
  const before = parse(backup ?? text, wanted);
  const earlier = byId(before.tasks);
  const current = stillCurrent(wanted, earlier);
  const goals = byId(current);
  const reread: Reread = (source) => {
    const parsed = source === null ? null : tryParse(() => parse(source, current));
    return parsed instanceof ParseError ? null : parsed;
  };
  const found = before.text === text ? before : parse(text, current);
  const now = withLostTasks(found, before, current, reread, dialect.hasFileEntries ? restoreFiles : restoreTasks);

  const conventions = findConventions(
    [...before.tasks, ...now.tasks].map(({ entry }) => entry),
    dialect,
  );
  const edits = now.tasks.flatMap(({ id, entry, status: listed }) => {
    const status = goals.get(id)?.status ?? listed;
    // An agent that sets a flag leaves Ralph's own key behind.
    const isStale = entry.kind === "keyed" && entry.note !== undefined;
    // The next run would take such a tick for a person's.
    const isFalseTick = dialect.ignoresOpenSteps && isTickedEarly(entry) && status !== "done";
    if (status === listed && !isStale && !isFalseTick) return [];
    return markEntry({ text: now.text, entry, earlier: earlier.get(id)?.entry, status, conventions });
  });
  const groupEdits = groupChanges(now, before, goals).flatMap(([{ id, entry }, status]) => {
    const old = before.groups.find(({ head }) => head.id === id)?.head.entry;
    return markEntry({ text: now.text, entry, earlier: old, status, conventions });
  });
  const edited = applyEdits(now.text, [...edits, ...groupEdits]);
  if (edited !== now.text) verifyStatuses(now, goals, reread(edited)?.tasks ?? []);
  return edited;
}

function withLostTasks(
  edited: Parsed,
  before: Parsed,
  wanted: Task[],
  reread: Reread,
  restore: typeof restoreTasks,
): Parsed {
  if (before.tasks.every(({ id }, at) => edited.tasks[at]?.id === id)) return edited;
  const unfinished = byId(wanted.filter(isUnfinished));
  const lostIn = ({ tasks }: Parsed): Set<EntryTask> => {
    const present = byId(tasks);
    return new Set(before.tasks.filter(({ id }) => unfinished.has(id) && !present.has(id)));
  };
  if (lostIn(edited).size === 0) return edited;
  const restored = reread(restore(edited, before, lostIn(edited)));
  if (restored && lostIn(restored).size === 0) return restored;

  // As a last resort, take the earlier file with the tasks that were added since.
  const earlier = byId(before.tasks);
  return reread(restore(before, edited, new Set(edited.tasks.filter(({ id }) => !earlier.has(id))))) ?? before;
}

/** An alias can tie two tasks to one value, and then no edit marks one of them alone. */
function verifyStatuses(now: Parsed, goals: Map<string, Task>, after: Task[]): void {
  const wrong = now.tasks.find(({ id, status }, at) => after[at]?.status !== (goals.get(id)?.status ?? status));
  if (!wrong) return;
  const cause = "Ralph cannot write the statuses without spoiling this task's";
  throw new ParseError(wrong.entry.from, cause, "Give each task a plain flag of its own, with no anchor or alias.");
}

/**
 * Returns the text of `now` with the `lost` tasks of `before` beside their old neighbours, or null if `now` is empty.
 */
function restoreTasks(now: Parsed, before: Parsed, lost: ReadonlySet<EntryTask>): string | null {
  const inOrder = ({ tasks }: Parsed): EntryTask[] => tasks.toSorted((a, b) => a.entry.from - b.entry.from);
  const listed = byId(now.tasks);
  const present = inOrder(now).map(({ entry }) => entry);
  const [top] = present;
  if (!top) return null;
  const firstIn = new Map(present.toReversed().map((entry) => [entry.list.section, entry]));

  const edits: Edit[] = [];
  const earlier = inOrder(before);
  let above: Entry | undefined;
  for (const [at, task] of earlier.entries()) {
    const { entry } = task;
    above = listed.get(task.id)?.entry ?? above;
    if (!lost.has(task)) continue;
    const first = firstIn.get(entry.list.section);
    const follows = above && (!first || above.list.section === entry.list.section) ? above : undefined;
    const neighbour = follows ?? first ?? top;
    const item = copyFor(now.text, neighbour, before.text, entry);
    const gap = separator(now.text, neighbour, before.text, follows ? entry : (earlier[at + 1]?.entry ?? entry));
    edits.push(follows ? insertion(endOf(now.text, follows), gap + item) : insertion(neighbour.from, item + gap));
  }
  return applyEdits(now.text, edits);
}

/** Puts lost files back into a packed list. A file that has lost its front matter is replaced. */
function restoreFiles(now: Parsed, before: Parsed, lost: ReadonlySet<EntryTask>): string {
  const starts = new Set([...lost].map(({ entry }) => entry.from));
  const files = [...unpack(now.text), ...unpack(before.text).filter(({ from }) => starts.has(from))];
  return pack([...new Map(files.map((file) => [file.name, file])).values()]);
}

/**
 * Copies an entry's text with its neighbour's indent. If one list is in brackets and the other is not, it writes JSON.
 */
function copyFor(text: string, neighbour: Entry, oldText: string, entry: Entry): string {
  const { flow } = neighbour.list.sequence;
  if (flow !== entry.list.sequence.flow) return (flow ? "" : "- ") + asJson(entry.value);
  const copy = oldText.slice(entry.from, endOf(oldText, entry));
  if (flow) return copy;
  const [from, to] = [indentOf(oldText, entry), indentOf(text, neighbour)];
  return copy.replace(/(?<=[\r\n])[^\r\n]+/g, (line) => (line.startsWith(from) ? to + line.slice(from.length) : line));
}

/** Returns the text between two entries, with as many blank lines as there were above `entry`. */
function separator(text: string, neighbour: Entry, oldText: string, entry: Entry): string {
  if (neighbour.list.sequence.flow) return `,${entry.list.sequence.flow ? blanksBefore(oldText, entry.from) : " "}`;
  const gap = gapBefore(oldText, entry.from);
  return (gap.slice(0, lineStart(gap, gap.length)) || lineEnding(text)) + indentOf(text, neighbour);
}

function indentOf(text: string, { from }: Entry): string {
  return text.slice(lineStart(text, from), from);
}

function endOf(text: string, { list, value }: Entry): number {
  return list.sequence.flow ? value.end : lineEnd(text, value.end);
}
