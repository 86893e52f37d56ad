import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { type Box, type BoxStatus, MARK_OF, withMark, withoutMark } from "./boxes.ts";
import { type MarkdownTask, type Parsed, parseMarkdown } from "./parse.ts";

/**
 * `text` with each task in its wanted status. Only marks change, unless an unfinished task has been taken out or made
 * optional: that comes back from `backup`.
 */
export function editMarkdown(text: string, wanted: readonly Task[], backup: string | null): string {
  let earlier: Parsed | undefined;
  const before = (): Parsed => {
    earlier ??= parseMarkdown(backup ?? text, wanted);
    return earlier;
  };
  const now = bringBack(parseMarkdown(text, wanted), wanted, before);
  const goals = byId(wanted);
  const lines = [...now.lines];
  for (const task of now.tasks) {
    const status = goals.get(task.id)?.status ?? task.status;
    if (status === task.status || status === "optional") continue;
    const earlierSteps = (): Box[] => before().tasks.find(({ id }) => id === task.id)?.block.steps ?? [];
    for (const [box, mark] of marksFor(task, status, earlierSteps)) {
      if (box.status !== mark) lines[box.line] = withMark(now.lines[box.line] ?? "", box, MARK_OF[mark]);
    }
  }
  return lines.join("");
}

function marksFor(task: MarkdownTask, status: BoxStatus, earlierSteps: () => Box[]): Map<Box, BoxStatus> {
  const { box, steps } = task.block;
  const isSettled = (mark: BoxStatus): boolean => mark === "done" || mark === "dropped";
  const marks = new Map(steps.map((step) => [step, step.status]));
  if (status === "done" || status === "dropped") {
    for (const step of steps) if (!isSettled(step.status)) marks.set(step, status);
    return box ? marks.set(box, status) : marks;
  }

  // To undo a claim is to undo the ticks that made it.
  if (task.status === "done" || task.status === "dropped") {
    const earlier = earlierSteps();
    if (earlier.length === steps.length)
      for (const [at, step] of steps.entries()) marks.set(step, earlier[at]?.status ?? "open");
  }
  if (box) return marks.set(box, status);

  // A heading has no box, so its first unfinished step stands for it.
  const unfinished = steps.filter((step) => !isSettled(marks.get(step) ?? "open"));
  for (const [at, step] of (unfinished.length > 0 ? unfinished : steps).entries())
    marks.set(step, at === 0 ? status : "open");
  return marks;
}

function bringBack(now: Parsed, wanted: readonly Task[], before: () => Parsed): Parsed {
  const lostIn = ({ tasks }: Parsed): Set<string> => {
    const present = new Set(tasks.filter((task) => task.status !== "optional").map((task) => task.id));
    return new Set(wanted.filter((task) => isUnfinished(task) && !present.has(task.id)).map((task) => task.id));
  };
  const lost = lostIn(now);
  if (lost.size === 0) return now;
  const old = before();
  const isLost = (task: Task): boolean => lost.has(task.id);
  if (!old.tasks.some(isLost)) return now;

  const kept = withoutTasks(now.lines, now.tasks.filter(isLost));
  const merged = parseMarkdown(reinsert(kept, old.lines, old.tasks.filter(isLost)), wanted);
  if (lostIn(merged).size === 0) return merged;

  // The agent hid them some other way, as by renaming a heading. Take the earlier file, with the tasks added since.
  const oldIds = byId(old.tasks);
  const added = now.tasks
    .filter((task) => !oldIds.has(task.id))
    .flatMap(({ block }) => now.lines.slice(block.start, block.end));
  const end = old.tasks.findLast(isUnfinished)?.block.end ?? old.lines.length;
  return parseMarkdown(joinLines([...old.lines.slice(0, end), ...added, ...old.lines.slice(end)]), wanted);
}

function withoutTasks(lines: string[], tasks: MarkdownTask[]): string[] {
  const gone = linesOf(tasks);
  return lines.filter((_, line) => !gone.has(line));
}

/** Puts each task back after the last line before it that is still there. */
function reinsert(lines: string[], oldLines: string[], tasks: MarkdownTask[]): string {
  const key = (line: string): string => withoutMark(line).trim();
  const places = new Map<string, number[]>();
  for (const [at, line] of lines.entries())
    places
      .set(key(line), places.get(key(line)) ?? [])
      .get(key(line))
      ?.push(at);

  const returning = linesOf(tasks);
  const merged: string[] = [];
  let next = 0;
  for (const [at, line] of oldLines.entries()) {
    if (returning.has(at)) {
      // Notes may have been added under the item before it, and the item's own blank line may still be there.
      while (!returning.has(at - 1) && /^\s+\S/.test(lines[next] ?? "") && !/^\s/.test(line))
        merged.push(lines[next++] ?? "");
      if (key(line) === "" && lines[next]?.trim() === "") next++;
      merged.push(line);
      continue;
    }
    const place = places.get(key(line))?.find((candidate) => candidate >= next);
    if (place === undefined || (key(line) === "" && place > next)) continue;
    while (next <= place) merged.push(lines[next++] ?? "");
  }
  return joinLines([...merged, ...lines.slice(next)]);
}

function linesOf(tasks: MarkdownTask[]): Set<number> {
  return new Set(
    tasks.flatMap(({ block }) => Array.from({ length: block.end - block.start }, (_, at) => block.start + at)),
  );
}

/** A line that was the last may no longer be, and then needs an ending. */
function joinLines(all: string[]): string {
  const lines = all.filter(Boolean);
  const ending = /\r?\n|\r/.exec(lines.find((line) => /[\r\n]/.test(line)) ?? "")?.[0] ?? "\n";
  return lines.map((line, at) => (at === lines.length - 1 || /[\r\n]$/.test(line) ? line : line + ending)).join("");
}
