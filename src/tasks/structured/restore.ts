import { byId } from "../../core/tasks.ts";
import { lineEnding } from "../common/lines.ts";
import type { Entry } from "./entries.ts";
import { applyEdits, blanksBefore, type Edit, gapBefore, insertion, lineEnd, lineStart } from "./offsets.ts";
import type { EntryTask, Parsed } from "./parse.ts";
import { asJson } from "./render.ts";

/**
 * Returns the text of `now` with the `lost` tasks of `before` beside their old neighbours, or null if `now` is empty.
 */
export function restoreTasks(now: Parsed, before: Parsed, lost: ReadonlySet<EntryTask>): string | null {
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
