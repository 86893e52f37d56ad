import { styled } from "../text/terminal.ts";
import type { Controller } from "./controller.ts";
import { meters, title } from "./header.ts";
import { checksPanel, eventsPanel, needsPanel, tasksPanel } from "./lists.ts";
import type { ScreenModel } from "./model.ts";
import { stack } from "./panel.ts";
import { fit, flow, type Row, spread, wrap } from "./rows.ts";
import { workPanel } from "./work.ts";

const TWO_COLUMNS_FROM = 120;
const MARGIN = " ";
const GUTTER = "    ";

type Size = Pick<NodeJS.WriteStream, "columns" | "rows">;

export interface Frame {
  rows: Row[];
  /** The cursor is at this column of the last row while the user types there. */
  cursor: number | null;
}

/** Lays out the whole screen, in exactly as many rows as the terminal has. No row is too wide. */
export function frame(model: ScreenModel, controller: Controller, size: Size, now: number): Frame {
  const width = Math.max(1, size.columns - 2 * MARGIN.length);
  const foot = footer(controller, now, width);
  const gapFrom = (rows: number): Row[] => (size.rows >= rows ? [[]] : []);
  const head = [
    title(model.state, controller.isStopping, width),
    ...gapFrom(30),
    ...meters(model, now, width),
    ...gapFrom(24),
  ];
  const height = Math.max(0, size.rows - head.length - foot.rows.length);
  const top = [...head, ...body(model, controller, now, width, height)].slice(
    0,
    Math.max(0, size.rows - foot.rows.length),
  );
  return {
    rows: [...top, ...foot.rows].slice(-size.rows).map((row) => [MARGIN, ...fit(row, width)]),
    cursor: foot.cursor === null ? null : MARGIN.length + foot.cursor,
  };
}

function body(model: ScreenModel, controller: Controller, now: number, width: number, height: number): Row[] {
  const { pager, needs, prompt } = controller;
  if (pager && !prompt?.need) {
    const title = pager.follows ? "Output" : "Output, held still";
    const output = { title, least: height, most: height, rows: (rows: number) => pager.rows(width, rows) };
    return stack([output], [output], width, height);
  }
  const isWide = width >= TWO_COLUMNS_FROM;
  const side = isWide ? Math.min(70, Math.floor(width * 0.38)) : width;
  const main = isWide ? width - side - GUTTER.length : width;
  const needsList = needsPanel(needs, main, prompt?.need !== undefined);
  const work = workPanel(model, now, main, Math.max(2, Math.floor(height / 2) - 11));
  const tasks = tasksPanel(model.state, side);
  const checks = checksPanel(model, side, isWide);
  const events = eventsPanel(model, main);
  if (!isWide)
    return stack([needsList, tasks, work, checks, events], [needsList, work, checks, tasks, events], width, height);
  const right = stack([needsList, work, events], [needsList, work, events], main, height);
  return stack([tasks, checks], [checks, tasks], side, height).map((row, at) => [...row, GUTTER, ...(right[at] ?? [])]);
}

function footer(controller: Controller, now: number, width: number): Frame {
  const notice = controller.notice(now);
  const message = notice ? wrap(styled("bold", notice), width).slice(0, 3) : [[]];
  const hints = controller.hints.map(([key, label]): Row => [styled("bold", key), styled("dim", ` ${label}`)]);
  if (!controller.prompt) return { rows: [...message, ...flow(hints, width)], cursor: null };
  const { row, cursor } = controller.prompt.editor.view(width);
  const question = spread([styled("bold", controller.prompt.label)], flow(hints, Infinity, "  ").flat(), width);
  return { rows: [...message, question, row], cursor };
}
