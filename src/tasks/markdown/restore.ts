import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { findBox, wording } from "../common/boxes.ts";
import { joinLines } from "../common/lines.ts";
import { type Heading, headingsOver, isOptional, type Span } from "./outline.ts";
import type { MarkdownTask, Parse, Parsed } from "./parse.ts";
import { reinsert } from "./reinsert.ts";

/** Restores to `edited` the unfinished tasks of `before` that have since been removed, hidden or made optional. */
export function restoreTasks(edited: Parsed, before: Parsed, wanted: readonly Task[], parse: Parse): Parsed {
  const isKept = ({ id, block }: MarkdownTask, at: number): boolean =>
    edited.tasks[at]?.id === id && isOptional(edited.tasks[at].block) === isOptional(block);
  if (before.tasks.every(isKept)) return edited;
  const unfinished = byId(wanted.filter(isUnfinished));
  const required = before.tasks.filter((task) => unfinished.has(task.id) && !isOptional(task.block));
  const lostIn = ({ tasks }: Parsed): MarkdownTask[] => {
    const present = byId(tasks.filter((task) => !isOptional(task.block)));
    return required.filter(({ id }) => !present.has(id));
  };
  const reread = (lines: string[]): Parsed => parse(joinLines(lines), wanted);

  if (lostIn(edited).length === 0) return edited;
  const renamed = reread(restoreHeadings(edited, before, lostIn(edited)));
  if (lostIn(renamed).length === 0) return renamed;
  const restored = reread(reinsertTasks(renamed, before, lostIn(renamed)));
  return lostIn(restored).length === 0 ? restored : reread(rebuildFromBackup(edited, before));
}

/**
 * A heading counts as renamed if a lost task is under a new Optional heading, and its old one of that level is gone.
 */
function restoreHeadings(now: Parsed, before: Parsed, lost: MarkdownTask[]): string[] {
  const listed = byId(now.tasks);
  const present = new Set(now.headings.map(({ text }) => text));
  const earlier = new Set(before.headings.map(({ text }) => text));
  const renamed = new Map<Heading, Heading>();
  for (const task of lost) {
    const optional = headingsOver(listed.get(task.id)?.block).findLast((heading) => heading.optional);
    const old = headingsOver(task.block).find(({ level }) => level === optional?.level);
    if (optional && old && !earlier.has(optional.text) && !present.has(old.text)) renamed.set(optional, old);
  }
  const changes = [...renamed].map(([heading, old]): [Span, string[]] => [heading, linesOf(before, old)]);
  return replaced(now.lines, changes);
}

function reinsertTasks(now: Parsed, before: Parsed, lost: MarkdownTask[]): string[] {
  const listed = byId(now.tasks);
  const lead = (line = ""): string => line.slice(0, line.search(/[^\s#]/));
  const returning = new Map(
    lost.map((task) => {
      const old = linesOf(before, task.block);
      const copy = listed.get(task.id)?.block;
      // A task that was only moved keeps the notes that it has gained, if it still fits its old place.
      const fits = copy && !copy.box?.optional && lead(now.lines[copy.start]) === lead(old[0]);
      return [task, fits ? linesOf(now, copy) : old];
    }),
  );
  return reinsert(now, before, returning);
}

/** As a last resort, returns the earlier file with the tasks that were added since, and any new prose at its end. */
function rebuildFromBackup(now: Parsed, before: Parsed): string[] {
  const earlier = byId(before.tasks);
  const added = now.tasks.filter((task) => !earlier.has(task.id) && !isOptional(task.block));
  const at = before.tasks.find((task) => !isOptional(task.block))?.block.start ?? 0;
  const oldLines = new Set(before.lines.map(wording));
  const outsideTasks = replaced(
    now.lines,
    now.tasks.map(({ block }) => [block, []]),
  );
  const notes = outsideTasks.filter((line) => !oldLines.has(wording(line)) && !findBox(line, 0));
  return [
    ...before.lines.slice(0, at),
    ...added.flatMap(({ block }) => linesOf(now, block)),
    ...before.lines.slice(at),
    ...(notes.length > 0 ? ["", ...notes] : []),
  ];
}

function replaced(lines: string[], changes: [Span, string[]][]): string[] {
  const slots = lines.map((line) => [line]);
  for (const [{ start, end }, others] of changes) {
    slots.fill([], start, end);
    slots[start] = others;
  }
  return slots.flat();
}

function linesOf({ lines }: Parsed, { start, end }: Span): string[] {
  return lines.slice(start, end);
}
