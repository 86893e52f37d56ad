import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { stillCurrent } from "../common/identity.ts";
import { findConventions, markEntry } from "./marks.ts";
import { applyEdits } from "./offsets.ts";
import { type EntryTask, type Parsed, parseEntries } from "./parse.ts";
import { restoreTasks } from "./restore.ts";
import { ParseError, type Parser, tryParse } from "./tree.ts";

/** Returns `text` with each task in its wanted status, and restores removed unfinished tasks from `backup`. */
export function editEntries(text: string, parser: Parser, wanted: readonly Task[], backup: string | null): string {
  const before = parseEntries(backup ?? text, parser, wanted);
  const earlier = byId(before.tasks);
  const current = stillCurrent(wanted, earlier);
  const goals = byId(current);
  const parse = (source: string): Parsed => parseEntries(source, parser, current);
  const now = withLostTasks(before.text === text ? before : parse(text), before, current, parse);

  const conventions = findConventions([...before.tasks, ...now.tasks].map(({ entry }) => entry));
  const edits = now.tasks.flatMap(({ id, entry, status: listed }) => {
    const status = goals.get(id)?.status ?? listed;
    // An agent that sets a flag leaves Ralph's own key behind.
    const isStale = entry.kind === "keyed" && entry.note !== undefined;
    if (status === listed && !isStale) return [];
    return markEntry({ text: now.text, entry, earlier: earlier.get(id)?.entry, status, conventions });
  });
  const edited = applyEdits(now.text, edits);
  if (edited !== now.text) verifyStatuses(now, goals, () => parse(edited));
  return edited;
}

function withLostTasks(edited: Parsed, before: Parsed, wanted: Task[], parse: (text: string) => Parsed): Parsed {
  const unfinished = byId(wanted.filter(isUnfinished));
  const lostIn = ({ tasks }: Parsed): Set<EntryTask> => {
    const present = byId(tasks);
    return new Set(before.tasks.filter(({ id }) => unfinished.has(id) && !present.has(id)));
  };
  if (lostIn(edited).size === 0) return edited;
  const reread = (text: string | null): Parsed | null => (text === null ? null : parseOrNull(() => parse(text)));
  const restored = reread(restoreTasks(edited, before, lostIn(edited)));
  if (restored && lostIn(restored).size === 0) return restored;

  // As a last resort, take the earlier file with the tasks that were added since.
  const earlier = byId(before.tasks);
  return reread(restoreTasks(before, edited, new Set(edited.tasks.filter(({ id }) => !earlier.has(id))))) ?? before;
}

/** An alias can tie two tasks to one value, and then no edit marks one of them alone. */
function verifyStatuses(now: Parsed, goals: Map<string, Task>, reread: () => Parsed): void {
  const after = parseOrNull(reread)?.tasks ?? [];
  const wrong = now.tasks.find(({ id, status }, at) => after[at]?.status !== (goals.get(id)?.status ?? status));
  if (!wrong) return;
  const cause = "Ralph cannot write the statuses without spoiling this task's";
  throw new ParseError(wrong.entry.from, cause, "Give each task a plain flag of its own, with no anchor or alias.");
}

function parseOrNull(parse: () => Parsed): Parsed | null {
  const parsed = tryParse(parse);
  return parsed instanceof ParseError ? null : parsed;
}
