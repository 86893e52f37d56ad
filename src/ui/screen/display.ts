import { writeSync } from "node:fs";
import { paint, type Row } from "./rows.ts";

/** The second screen, with no cursor and no wrapping: a row that a terminal measures differently spoils no other. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
/** It is cleared first: after a resize, tmux would spill what is on it into the history. */
const LEAVE = "\x1b[0m\x1b[H\x1b[2J\x1b[?2026l\x1b[?7h\x1b[?1049l\x1b[?25h";
const atOnce = (update: string): string => `\x1b[?2026h${update}\x1b[?2026l`;

export interface Size {
  columns: number;
  rows: number;
}

export interface Frame {
  rows: Row[];
  /** The column of the cursor in the last row, while a person types there. */
  cursor: number | null;
}

/** The terminal's second screen. It is sent only the rows that have changed. */
export class Display {
  readonly #colour = process.stdout.hasColors();
  #shown: string[] = [];
  #cursor = "";

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** The terminal has yet to take the last frame. */
  get isBehind(): boolean {
    return process.stdout.writableLength > 0;
  }

  enter(): void {
    this.forget();
    process.stdout.write(ENTER);
  }

  leave(): void {
    process.stdout.write(LEAVE);
  }

  /** For a process that is about to exit, and so will never send what is queued. */
  abandon(): void {
    try {
      writeSync(process.stdout.fd, LEAVE);
    } catch {
      // The terminal is gone or stopped, and the exit must not wait for it.
    }
  }

  /** After a resize, there is no telling what the terminal shows. */
  forget(): void {
    this.#shown = [];
  }

  draw({ rows, cursor: column }: Frame): void {
    const lines = rows.map((row) => paint(row, this.#colour));
    const changes = lines.map((line, at) => (line === this.#shown[at] ? "" : `\x1b[${at + 1};1H\x1b[2K${line}`));
    const cursor = column === null ? "\x1b[?25l" : `\x1b[${lines.length};${column + 1}H\x1b[?25h`;
    if (changes.some(Boolean) || cursor !== this.#cursor) process.stdout.write(atOnce(changes.join("") + cursor));
    this.#shown = lines;
    this.#cursor = cursor;
  }
}
