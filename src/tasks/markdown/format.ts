import { groupBy } from "../../core/lists.ts";
import { byId, type Task } from "../../core/tasks.ts";
import {
  type Box,
  type BoxStatus,
  isSettled,
  MARK_OF,
  statusOfBoxes,
  withMark,
  withoutMark,
  wording,
} from "../common/boxes.ts";
import { stillCurrent } from "../common/identity.ts";
import { BadLine, type TaskFormat } from "../source.ts";
import { type Block, isOptional } from "./outline.ts";
import { type MarkdownTask, type Parsed, parseMarkdown } from "./parse.ts";
import { restoreTasks } from "./restore.ts";
import { doneMark } from "./spec-kit.ts";

export const markdownFormat: TaskFormat = {
  read(text, known) {
    const { lines, tasks, notices, unclosed } = parseMarkdown(text, known);
    if (unclosed !== null)
      throw new BadLine(unclosed + 1, "this code or comment is never closed, and hides open boxes", "Close it.");
    return {
      tasks: tasks.map(({ block: _, ...task }) => task),
      notices,
      content: lines.map(withoutMark).join(""),
      begin: "mark it `[~]`",
      tick: "tick it",
    };
  },
  edit: editMarkdown,
};

/**
 * Returns `text` with each task in its wanted status. Only marks change, except that an unfinished task which was
 * removed or made optional is restored from `backup`.
 */
export function editMarkdown(text: string, wanted: readonly Task[], backup: string | null): string {
  const before = parseMarkdown(backup ?? text, wanted);
  const earlier = byId(before.tasks);
  const current = stillCurrent(wanted, earlier);
  const edited = backup === null || backup === text ? before : parseMarkdown(text, current);
  const now = restoreTasks(edited, before, current);

  const goals = byId(current);
  const lines = [...now.lines];
  const marks = { ...MARK_OF, done: doneMark(before.tasks, before.lines) };
  for (const task of now.tasks) {
    const status = wantedMark(task, goals.get(task.id));
    if (!status) continue;
    const undoesClaim = isSettled(task.status) && !isSettled(status);
    const steps = undoesClaim
      ? stepsBeforeClaim(task.block, now, earlier.get(task.id)?.block.steps ?? [], before)
      : task.block.steps.map((step) => step.status);
    for (const [box, mark] of marksFor(task.block, steps, status)) {
      if (box.status !== mark) lines[box.line] = withMark(now.lines[box.line] ?? "", box, marks[mark]);
    }
  }
  return (text.startsWith("\ufeff") ? "\ufeff" : "") + lines.join("");
}

/** Returns null if the task is to stay as it is. */
function wantedMark({ status, block }: MarkdownTask, goal: Task | undefined): BoxStatus | null {
  if (!goal || goal.status === status) return null;
  if (goal.status !== "optional") return goal.status;
  return isOptional(block) ? "open" : null;
}

/** Undoing a claim undoes the ticks that made it. A step is matched by its wording, or else by its position. */
function stepsBeforeClaim({ steps }: Block, now: Parsed, oldSteps: Box[], before: Parsed): BoxStatus[] {
  const byWords = groupBy(oldSteps.toReversed(), ({ line }) => wording(before.lines[line] ?? ""));
  return steps.map(({ line }, at) => {
    const same = byWords.get(wording(now.lines[line] ?? ""))?.pop();
    return (same ?? (oldSteps.length === steps.length ? oldSteps[at] : undefined))?.status ?? "open";
  });
}

function marksFor(block: Block, steps: BoxStatus[], status: BoxStatus): [Box, BoxStatus][] {
  const marks = stepMarks(block.box !== null, steps, status);
  const own: [Box, BoxStatus][] = block.box ? [[block.box, status]] : [];
  return [...own, ...block.steps.map((step, at): [Box, BoxStatus] => [step, marks[at] ?? step.status])];
}

function stepMarks(hasOwnBox: boolean, steps: BoxStatus[], status: BoxStatus): BoxStatus[] {
  if (isSettled(status)) {
    const settled = steps.map((step) => (isSettled(step) ? step : status));
    return hasOwnBox || statusOfBoxes(undefined, settled) === status ? settled : steps.map(() => status);
  }
  if (hasOwnBox) return steps;

  // A heading has no box, so its first unfinished step stands for it.
  const current = steps.every(isSettled) ? steps.map((): BoxStatus => "open") : steps;
  const first = current.findIndex((step) => !isSettled(step));
  return current.map((step, at) => (at === first ? status : isSettled(step) ? step : "open"));
}
