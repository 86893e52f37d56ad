import { clip } from "../../core/text.ts";
import { type Line, textOf, withText } from "../text/terminal.ts";
import { type Row, wrap } from "./rows.ts";

const LONGEST_LINE = 1000;

export class LineBuffer {
  readonly #most: number;
  #lines: Line[] = [];
  /** The total includes the lines that have been dropped. */
  total = 0;

  constructor(most: number) {
    this.#most = most;
  }

  get lines(): Line[] {
    return this.#lines.slice(-this.#most);
  }

  add(lines: Line[]): void {
    this.total += lines.length;
    for (const line of lines.slice(-this.#most)) this.#lines.push(withText(line, clip(textOf(line), LONGEST_LINE)));
    if (this.#lines.length > this.#most * 1.5) this.#lines = this.lines;
  }
}

/** Wraps only as many of the last lines as fill `height` rows. Returns the rows, and how many lines they hold. */
export function tail(lines: Line[], width: number, height: number): { rows: Row[]; count: number } {
  const rows: Row[] = [];
  let count = 0;
  for (const line of lines.slice(-height).reverse()) {
    if (rows.length >= height) break;
    rows.unshift(...wrap(line, width));
    count++;
  }
  return { rows: rows.slice(Math.max(0, rows.length - height)), count };
}

/** Scrolls through a buffer. While it is scrolled back, new lines do not move the page. */
export class Pager {
  readonly #buffer: LineBuffer;
  #frozen: Line[] | null = null;
  #linesBack = 0;
  #pageLines = 1;

  constructor(buffer: LineBuffer) {
    this.#buffer = buffer;
  }

  get follows(): boolean {
    return this.#frozen === null;
  }

  scroll(key: string): void {
    const lines = this.#frozen ?? this.#buffer.lines;
    const page = Math.max(1, this.#pageLines - 1);
    const by = { up: 1, down: -1, pageup: page, pagedown: -page, home: lines.length, end: -lines.length }[key] ?? 0;
    this.#linesBack = Math.max(0, Math.min(this.#linesBack + by, lines.length - 1));
    this.#frozen = this.#linesBack > 0 ? lines : null;
  }

  rows(width: number, height: number): Row[] {
    const lines = this.#frozen ?? this.#buffer.lines;
    const shown = (): ReturnType<typeof tail> => tail(lines.slice(0, lines.length - this.#linesBack), width, height);
    // The page must stay full when it reaches the top.
    while (this.#linesBack > 0 && shown().rows.length < height) this.#linesBack--;
    const { rows, count } = shown();
    this.#pageLines = count;
    return rows;
  }
}
