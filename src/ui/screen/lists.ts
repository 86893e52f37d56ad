import { type CheckResult, resultOf } from "../../core/checks.ts";
import { describeFigures } from "../../core/describe-checks.ts";
import { describeNeed, type Need } from "../../core/needs.ts";
import { needsProof, provenBy } from "../../core/proof.ts";
import type { State } from "../../core/state.ts";
import { isOpen, isUnfinished, type TrackedTask, taskLabel } from "../../core/tasks.ts";
import { clip, duration, oneLine, some } from "../../core/text.ts";
import { indent, type Line, styled, textOf } from "../text/terminal.ts";
import { tail } from "./line-buffer.ts";
import type { ScreenModel } from "./model.ts";
import { atMost, type Panel } from "./panel.ts";
import { type Row, spread, wrap } from "./rows.ts";

const LONGEST_QUESTION = 4000;
const EXCERPT_ROWS = 12;

/** Shows as much of the first need as fits. While the user is replying to it, it gets all the rows that it needs. */
export function needsPanel([first, ...others]: Need[], width: number, isReplying: boolean): Panel {
  const paragraphs = first ? clip(describeNeed(first), LONGEST_QUESTION).split(/\n+/) : [];
  const mark = (at: number): Line => styled("yellow", at === 0 ? "? " : "  ");
  const text = paragraphs.flatMap((each) => wrap(each, width - 2)).map((row, at) => [mark(at), ...row]);
  const rest = others.map((need) => [mark(0), oneLine(describeNeed(need), 300)]);
  const rows = (height: number): Row[] => {
    const own = Math.min(text.length, Math.max(1, height - Math.min(rest.length, 1)));
    const more = (): string => (isReplying ? "… `ralph status` has the rest" : "… press a for the rest");
    return [...atMost(own, text, more), ...atMost(Math.max(1, height - own), rest)];
  };
  const least = (isReplying ? text.length : Math.min(text.length, 3)) + Math.min(rest.length, 1);
  const title = others.length > 0 ? `Needs you (${others.length + 1})` : "Needs you";
  return { title, least, most: text.length + rest.length, rows };
}

/** If the list does not fit, the panel shows the part around the current task. */
export function tasksPanel(state: State, width: number): Panel {
  const { tasks } = state;
  const rows = (height: number): Row[] => {
    const active = tasks.findIndex((task) => task.status === "in-progress");
    const focus = active < 0 ? tasks.findIndex(isOpen) : active;
    const wanted = focus < 0 ? tasks.length : focus - Math.floor((height - 1) / 3);
    const from = Math.max(0, Math.min(wanted, tasks.length - height));
    const shown = tasks.slice(from, from + height).map((task) => taskRow(task, state, width));
    const after = tasks.length - from - height;
    if (after <= 0 || height < 5) return shown;
    return [...shown.slice(0, -1), [styled("dim", `  and ${after + 1} more`)]];
  };
  return { title: "Tasks", least: 3, most: tasks.length, rows };
}

function taskRow(task: TrackedTask, state: State, width: number): Row {
  const [mark, note] = markAndNote(task, state);
  const label = oneLine(taskLabel(task), 300);
  return spread([mark, " ", isUnfinished(task) ? label : styled("dim", label)], [styled("dim", note)], width);
}

function markAndNote(task: TrackedTask, { tasks, lanes, queue, held, settings }: State): [Line, string] {
  const { id, status, closed, attempts } = task;
  if (held?.task === id) return held.rejection ? [styled("red", "✗"), "rejected"] : [styled("yellow", "?"), "approval"];
  if (status === "done") {
    const by = provenBy(closed?.findings);
    if (closed?.provisional) return [styled("green", "✓"), "provisional"];
    if (closed && by.length === 0 && needsProof({ settings })) return [styled("yellow", "!"), "unproven"];
    return [styled("green", "✓"), by.length > 0 ? `by ${by.join(", ")}` : ""];
  }
  if (status === "blocked") return [styled("red", "✗"), "blocked"];
  if (!isOpen(task)) return [styled("dim", "-"), status];
  if (queue.some((entry) => entry.task.id === id)) return [styled("cyan", "»"), "to merge"];
  const lane = Object.entries(lanes).find(([, each]) => each.task === id)?.[0];
  if (lane) return [styled("cyan", "▸"), `lane ${lane}`];
  if (task.question || task.humanGate) return [styled("yellow", "?"), task.question ? "question" : "gate"];
  if (status === "in-progress") return [styled("cyan", "▸"), attempts > 0 ? `attempt ${attempts + 1}` : ""];
  const awaited = task.dependsOn.filter((other) => tasks.some((each) => each.id === other && isUnfinished(each)));
  return [styled("dim", "○"), awaited.length > 0 ? `after ${some(awaited, 2)}` : ""];
}

/** Shows each check's latest result on the run's own branch and, with `showsExcerpt`, why the first failure failed. */
export function checksPanel(model: ScreenModel, width: number, showsExcerpt: boolean): Panel {
  const { accepted, projectChecks, phase } = model.state;
  const running = phase === "running" ? model.work().command : null;
  const commands = new Set([...projectChecks, ...model.checks.keys(), ...(running ? [running] : [])]);
  const checks = [...commands].map((command) => {
    const result = model.checks.get(command) ?? resultOf(accepted?.checks ?? [], command);
    const [mark, note] = command === running ? [styled("cyan", "▸"), "running"] : outcomeOf(result);
    const row = spread([mark, ` ${command}`], [styled("dim", note)], width);
    return { row, result, matters: command === running || result?.passed === false };
  });
  const excerpt = (showsExcerpt && checks.find(({ result }) => result?.passed === false)?.result?.excerpt) || "";
  const why = indent(excerpt, "  ").flatMap((line) => (/^[\s…]*$/.test(line) ? [] : [[styled("dim", line)]]));
  const rows = (height: number): Row[] => {
    if (checks.length === 0) return [[styled("dim", accepted ? "None." : "Not run yet.")]];
    const order = checks.length > height ? checks.toSorted((a, b) => Number(b.matters) - Number(a.matters)) : checks;
    const list = order.map(({ row }) => row);
    return [...atMost(height, list), ...why];
  };
  return { title: "Checks", least: 2, most: Math.max(1, checks.length) + Math.min(why.length, EXCERPT_ROWS), rows };
}

function outcomeOf(result: CheckResult | undefined): [Line, string] {
  if (!result) return [styled("dim", "○"), "not run"];
  const { passed, timedOut, flaky, counts, ms } = result;
  const word = timedOut ? "timed out" : flaky ? "flaky" : passed ? "passed" : "failed";
  const countsSayIt = counts && (word === "passed" || (word === "failed" && counts.failed > 0));
  const note = [...(countsSayIt ? [] : [word]), ...describeFigures(result), duration(ms)].join(", ");
  return [passed ? styled("green", "✓") : styled("red", "✗"), note];
}

export function eventsPanel({ events }: ScreenModel, width: number): Panel {
  const lines = events.lines.filter((line) => textOf(line) !== "");
  return { title: "So far", least: 3, most: Infinity, rows: (height) => tail(lines, width, height).rows };
}
