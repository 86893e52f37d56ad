import { styled } from "../terminal.ts";
import type { Desk } from "./desk.ts";
import type { Frame, Size } from "./display.ts";
import { meters, title } from "./header.ts";
import { checksPanel, needsPanel, storyPanel, tasksPanel } from "./lists.ts";
import { stack } from "./panel.ts";
import { fit, flow, type Row, spread, wrap } from "./rows.ts";
import type { Scene } from "./scene.ts";
import { workPanel } from "./work.ts";

const TWO_COLUMNS_FROM = 120;
const MARGIN = " ";
const GUTTER = "    ";

/** The whole screen at one moment: exactly as many rows as the terminal has, and none too wide. */
export function frame(scene: Scene, desk: Desk, size: Size, now: number): Frame {
  const width = Math.max(1, size.columns - 2 * MARGIN.length);
  const foot = footer(desk, now, width);
  const gapFrom = (rows: number): Row[] => (size.rows >= rows ? [[]] : []);
  const head = [title(scene.state, desk.intent, width), ...gapFrom(30), ...meters(scene, now, width), ...gapFrom(24)];
  const height = Math.max(0, size.rows - head.length - foot.rows.length);
  const top = [...head, ...body(scene, desk, now, width, height)].slice(0, Math.max(0, size.rows - foot.rows.length));
  return {
    rows: [...top, ...foot.rows].slice(-size.rows).map((row) => [MARGIN, ...fit(row, width)]),
    cursor: foot.cursor === null ? null : MARGIN.length + foot.cursor,
  };
}

function body(scene: Scene, desk: Desk, now: number, width: number, height: number): Row[] {
  const { pager, needs, prompt } = desk;
  if (pager && !prompt?.need) {
    const title = pager.follows ? "Output" : "Output, held still";
    const output = { title, least: height, most: height, rows: (rows: number) => pager.rows(width, rows) };
    return stack([output], [output], width, height);
  }
  const isWide = width >= TWO_COLUMNS_FROM;
  const side = isWide ? Math.min(70, Math.floor(width * 0.38)) : width;
  const main = isWide ? width - side - GUTTER.length : width;
  const asks = needsPanel(needs, main, prompt?.need !== undefined);
  const work = workPanel(scene, now, main, Math.max(2, Math.floor(height / 2) - 11));
  const tasks = tasksPanel(scene.state, side);
  const checks = checksPanel(scene, side, isWide);
  const story = storyPanel(scene, main);
  if (!isWide) return stack([asks, tasks, work, checks, story], [asks, work, checks, tasks, story], width, height);
  const right = stack([asks, work, story], [asks, work, story], main, height);
  return stack([tasks, checks], [checks, tasks], side, height).map((row, at) => [...row, GUTTER, ...(right[at] ?? [])]);
}

function footer(desk: Desk, now: number, width: number): Frame {
  const notice = desk.notice(now);
  const said = notice ? wrap(styled("bold", notice), width).slice(0, 3) : [[]];
  const hints = desk.hints.map(([key, does]): Row => [styled("bold", key), styled("dim", ` ${does}`)]);
  if (!desk.prompt) return { rows: [...said, ...flow(hints, width)], cursor: null };
  const { row, cursor } = desk.prompt.editor.view(width);
  const question = spread([styled("bold", desk.prompt.label)], flow(hints, Infinity, "  ").flat(), width);
  return { rows: [...said, question, row], cursor };
}
