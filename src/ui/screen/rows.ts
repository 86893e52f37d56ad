// Lays out text in terminal cells. All text on the screen passes through `fit`, which strips escape sequences.

import { styleText } from "node:util";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { clip, inert } from "../../core/text.ts";
import { type Line, styled, textOf, withText } from "../text/terminal.ts";

/** A row of the screen is a list of pieces, from left to right. */
export type Row = Line[];

const MOST_MEMOIZED = 1000;
/** Ordinary text never needs more UTF-16 code units than this for one cell. */
const UNITS_PER_CELL = 8;
const LEADING_MARK = /^(\s*(?:\[\d+\]\s+)?[!→✓✗│]?)(.*)$/s;
const graphemes = new Intl.Segmenter();

const printable = (text: string): string => inert(text).replaceAll("\t", "  ").replaceAll("\n", " ");

/** Measuring text is most of the cost of a frame, and one frame is much like the last. */
function memoized<T>(compute: (text: string, width: number) => T): (text: string, width?: number) => T {
  const results = new Map<string, T>();
  return (text, width = 0) => {
    const key = `${width} ${text}`;
    if (results.size > MOST_MEMOIZED) results.clear();
    if (!results.has(key)) results.set(key, compute(text, width));
    return results.get(key) as T;
  };
}

const cells = memoized((text) => stringWidth(text));
const cut = memoized((text, width) => {
  let [kept, used] = ["", 0];
  for (const { segment } of graphemes.segment(text)) {
    used += cells(segment);
    if (used >= width) break;
    kept += segment;
  }
  return `${kept}…`;
});
const wrapText = memoized((text, width) => wrapAnsi(text, width, { hard: true, trim: false }).split("\n"));

export function widthOf(row: Row): number {
  return row.reduce((sum, piece) => sum + cells(printable(textOf(piece))), 0);
}

/** Makes a row exactly `width` cells wide, by cutting it with an ellipsis or padding it. */
export function fit(row: Row, width: number): Row {
  const fitted: Row = [];
  let left = Math.max(0, width);
  for (const piece of row) {
    if (left === 0) break;
    const whole = clip(printable(textOf(piece)), left * UNITS_PER_CELL);
    const text = cells(whole) <= left ? whole : cut(whole, left);
    fitted.push(withText(piece, text));
    left = Math.max(0, left - cells(text));
    if (text !== whole) break;
  }
  return left > 0 ? [...fitted, " ".repeat(left)] : fitted;
}

/** Aligns `right` with the right edge. It gets at most half of the row, unless `left` leaves more. */
export function spread(left: Row, right: Row, width: number): Row {
  const room = Math.min(widthOf(right), Math.max(Math.floor(width / 2), width - widthOf(left) - 2));
  return room === 0 ? fit(left, width) : [...fit(left, width - room - 2), "  ", ...fit(right, room)];
}

export function flow(items: Row[], width: number, gap = "   "): Row[] {
  const rows: Row[] = [];
  for (const item of items) {
    const last = rows.at(-1);
    if (last && widthOf([...last, gap, ...item]) <= width) last.push(gap, ...item);
    else rows.push([...item]);
  }
  return rows;
}

/** Wraps a line onto as many rows as it needs, each indented as far as the first. */
export function wrap(line: Line, width: number): Row[] {
  const [, lead = "", rest = ""] = LEADING_MARK.exec(printable(textOf(line))) ?? [];
  if (cells(lead + rest) <= width) return [colourMarkOnly(line)];
  const hang = Math.min(lead.length + Number(rest.startsWith(" ")), Math.floor(width / 2));
  return wrapText(rest.trimStart(), Math.max(2, width - hang)).map((text, at) =>
    colourMarkOnly(withText(line, (at === 0 ? lead.padEnd(hang) : " ".repeat(hang)) + text.trimStart())),
  );
}

/** Yellow and cyan text is hard to read on a light theme, so only a line's leading mark keeps those colours. */
export function colourMarkOnly(line: Line): Row {
  if (typeof line !== "string" && line.style !== "yellow" && line.style !== "cyan") return [line];
  const [, lead = "", rest = ""] = LEADING_MARK.exec(textOf(line)) ?? [];
  return [styled(typeof line === "string" ? "dim" : line.style, lead), rest];
}

export function paint(row: Row, colour: boolean): string {
  const painted = row.map((piece) =>
    colour && typeof piece !== "string" && piece.text ? styleText(piece.style, piece.text) : textOf(piece),
  );
  return painted.join("").trimEnd();
}
