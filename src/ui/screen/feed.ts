import { clip } from "../../core/text.ts";
import { type Line, textOf, withText } from "../terminal.ts";
import { type Row, wrap } from "./rows.ts";

const LONGEST_LINE = 1000;

/** The latest lines of something that has no end. */
export class Feed {
  readonly #most: number;
  #lines: Line[] = [];
  /** How many it has ever had. */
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

/** The last `height` rows of some lines, and how many lines those are. Only these are wrapped. */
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

export const isBlank = (line: Line): boolean => textOf(line) === "";
