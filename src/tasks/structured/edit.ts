import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { stillCurrent } from "../common/identity.ts";
import { bringBack } from "./bring-back.ts";
import { findHabits, markEntry } from "./marks.ts";
import { type EntryTask, type Parsed, parseEntries } from "./parse.ts";
import { applyEdits } from "./places.ts";
import { attempt, Fault, type Syntax } from "./tree.ts";

/** `text` with each task in its wanted status. An unfinished task that has been taken out comes back from `backup`. */
export function editEntries(text: string, syntax: Syntax, wanted: readonly Task[], backup: string | null): string {
  const before = parseEntries(backup ?? text, syntax, wanted);
  const earlier = byId(before.tasks);
  const current = stillCurrent(wanted, earlier);
  const goals = byId(current);
  const parse = (source: string): Parsed => parseEntries(source, syntax, current);
  const now = withLostTasks(before.text === text ? before : parse(text), before, current, parse);

  const habits = findHabits([...before.tasks, ...now.tasks].map(({ entry }) => entry));
  const edits = now.tasks.flatMap(({ id, entry, status: listed }) => {
    const status = goals.get(id)?.status ?? listed;
    // An agent that sets a flag leaves Ralph's own key behind.
    const isStale = entry.kind === "keyed" && entry.note !== undefined;
    if (status === listed && !isStale) return [];
    return markEntry({ text: now.text, entry, earlier: earlier.get(id)?.entry, status, habits });
  });
  const edited = applyEdits(now.text, edits);
  if (edited !== now.text) confirm(now, goals, () => parse(edited));
  return edited;
}

function withLostTasks(left: Parsed, before: Parsed, wanted: Task[], parse: (text: string) => Parsed): Parsed {
  const unfinished = byId(wanted.filter(isUnfinished));
  const lostIn = ({ tasks }: Parsed): Set<EntryTask> => {
    const present = byId(tasks);
    return new Set(before.tasks.filter(({ id }) => unfinished.has(id) && !present.has(id)));
  };
  if (lostIn(left).size === 0) return left;
  const reread = (text: string | null): Parsed | null => (text === null ? null : unlessFaulty(() => parse(text)));
  const mended = reread(bringBack(left, before, lostIn(left)));
  if (mended && lostIn(mended).size === 0) return mended;

  // The last resort: the earlier file, with the tasks that were added since.
  const earlier = byId(before.tasks);
  return reread(bringBack(before, left, new Set(left.tasks.filter(({ id }) => !earlier.has(id))))) ?? before;
}

/** An alias can tie two tasks to one value, and then no edit marks one of them alone. */
function confirm(now: Parsed, goals: Map<string, Task>, reread: () => Parsed): void {
  const after = unlessFaulty(reread)?.tasks ?? [];
  const wrong = now.tasks.find(({ id, status }, at) => after[at]?.status !== (goals.get(id)?.status ?? status));
  if (!wrong) return;
  const cause = "Ralph cannot write the statuses without spoiling this task's";
  throw new Fault(wrong.entry.from, cause, "Give each task a plain flag of its own, with no anchor or alias.");
}

function unlessFaulty(parse: () => Parsed): Parsed | null {
  const parsed = attempt(parse);
  return parsed instanceof Fault ? null : parsed;
}
