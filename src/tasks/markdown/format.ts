import { groupBy } from "../../core/lists.ts";
import { byId, type Task } from "../../core/tasks.ts";
import { type Box, type BoxStatus, isSettled, MARK_OF, statusOfBoxes, withMark, wording } from "../common/boxes.ts";
import { listedTask } from "../common/drafts.ts";
import { groupChanges } from "../common/groups.ts";
import { stillCurrent } from "../common/identity.ts";
import { incrementalMap } from "../common/recent.ts";
import { isOwnId, normalTitle, titleVariants } from "../common/titles.ts";
import { BadLine, type TaskFormat } from "../source.ts";
import { insertTasks } from "./insert.ts";
import { type Block, hasBoxes, isOptional, isTicked, withRemark } from "./outline.ts";
import { type MarkdownTask, markdownParser, type Parsed, type Style } from "./parse.ts";
import { restoreTasks } from "./restore.ts";
import { doneMark } from "./spec-kit.ts";
import { withStatus } from "./status-line.ts";
import { markdownAround } from "./surroundings.ts";

export const markdownFormat = formatFor({});
export const ralphexFormat = formatFor({ isOrdered: true });
/** Kiro writes `[-]` for the task in progress, and `[~]` for one that is queued. */
export const kiroFormat = formatFor({
  marks: { "in-progress": "-" },
  meanings: { "-": "in-progress", "~": "open" },
  isOrdered: true,
});

function formatFor(style: Style): TaskFormat {
  const parse = markdownParser(style);
  const withoutBlocks = incrementalMap((task: MarkdownTask) => listedTask(task, task));
  return {
    read(text, known) {
      const parsed = parse(text, known);
      const { content, tasks, notices, unread, checks, criteria, unclosed } = parsed;
      if (unclosed !== null)
        throw new BadLine(unclosed + 1, "this code or comment is never closed, and hides open boxes", "Close it.");
      return {
        tasks: withoutBlocks(tasks),
        notices,
        unread,
        pinned: { checks, criteria: criteria.open },
        content,
        begin: `mark it \`[${style.marks?.["in-progress"] ?? MARK_OF["in-progress"]}]\``,
        tick: "tick it",
        around: (id) => markdownAround(parsed, id),
      };
    },
    edit: (text, wanted, backup) => editMarkdown(text, wanted, backup, style, parse),
    insert(text, known, drafts, before) {
      const lines = insertTasks(parse(text, known), drafts, before);
      return lines && (text.startsWith("\ufeff") ? "\ufeff" : "") + lines.join("");
    },
  };
}

/**
 * Returns `text` with each task in its wanted status. Only marks change, except that an unfinished task which was
 * removed or made optional is restored from `backup`.
 */
export function editMarkdown(
  text: string,
  wanted: readonly Task[],
  backup: string | null,
  style: Style = {},
  parse = markdownParser(style),
): string {
  const before = parse(backup ?? text, wanted);
  const earlier = byId(before.tasks);
  const current = stillCurrent(wanted, earlier);
  const edited = backup === null || backup === text ? before : parse(text, current);
  const now = restoreTasks(edited, before, current, parse);

  const goals = byId(current);
  const lines = [...now.lines];
  const marks = { ...MARK_OF, done: doneMark(before.tasks, before.lines), ...style.marks };
  const setMark = (box: Box, status: BoxStatus): void => {
    if (box.status !== status) lines[box.line] = withMark(now.lines[box.line] ?? "", box, marks[status]);
  };
  const remark = before.tasks.find(({ block }) => block.remark)?.block.remark?.replace(/ \(\d[^()]*\)$/, "");
  const doneValue = before.tasks.find(({ block }) => block.statusLine?.isDone)?.block.statusLine?.value;
  for (const task of now.tasks) {
    const status = wantedMark(task, goals.get(task.id));
    if (!status) continue;
    const undoesClaim = isSettled(task.status) && !isSettled(status);
    const old = earlier.get(task.id);
    const steps = undoesClaim
      ? stepsBeforeClaim(task.block, now, old?.block.steps ?? [], before)
      : task.block.steps.map((step) => step.status);
    for (const [box, mark] of marksFor(task.block, steps, status)) setMark(box, mark);

    const { start, statusLine } = task.block;
    if (statusLine && statusLine.isDone !== (status === "done")) {
      const openValue = old?.block.statusLine?.isDone === false ? old.block.statusLine.value : "Not started";
      const value = status === "done" ? (doneValue?.replace(/ \(?\d.*/, "") ?? "Complete") : openValue;
      lines[statusLine.line] = withStatus(lines[statusLine.line], value);
    }
    if (task.block.remark && status !== "done") lines[start] = withRemark(lines[start], "");
    else if (remark && status === "done" && !hasBoxes(task.block)) lines[start] = withRemark(lines[start], remark);
    // Only its tick tied a reworded line to its task, so the old words must come back as the tick goes.
    if (undoesClaim && old && isReworded(task, old))
      lines[start] = (lines[start] ?? "").replace(task.block.text, () => old.block.text);
  }
  for (const [{ block }, status] of groupChanges(now, before, goals))
    if (block.box && status !== "optional") setMark(block.box, status);
  for (const box of newlyTickedCriteria(now, before)) setMark(box, "open");
  return (text.startsWith("\ufeff") ? "\ufeff" : "") + lines.join("");
}

function isReworded({ id, title }: Task, old: Task): boolean {
  return !isOwnId(id) && !titleVariants(title).includes(normalTitle(old.title));
}

/** An agent's tick on a criterion is undone, because a later run would take it for a person's and not judge it. */
function newlyTickedCriteria(now: Parsed, before: Parsed): Box[] {
  const settled = [...before.criteria.blocks].filter(({ box }) => box && isSettled(box.status));
  const wasSettled = new Set(settled.map(({ text }) => normalTitle(text)));
  const wasOpen = (block: Block): boolean =>
    before.criteria.open.length > 0 && !wasSettled.has(normalTitle(block.text));
  return [...now.criteria.blocks].flatMap((block) =>
    block.box && isSettled(block.box.status) && wasOpen(block) ? block.box : [],
  );
}

/** Returns null if the task is to stay as it is. */
function wantedMark({ status, block }: MarkdownTask, goal: Task | undefined): BoxStatus | null {
  // A tick above open steps must go, or the next run would take it for a person's. A task with no box may lack a remark.
  const isMarkBehind = isTicked(block) ? status === "open" : status === "done" && !hasBoxes(block);
  if (!goal || (goal.status === status && !isMarkBehind)) return null;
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
