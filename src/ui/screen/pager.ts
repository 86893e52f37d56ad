import type { Line } from "../terminal.ts";
import { type Feed, tail } from "./feed.ts";
import type { Row } from "./rows.ts";

/** Scrolls through a feed. Away from the end it holds still, whatever comes meanwhile. */
export class Pager {
  readonly #feed: Feed;
  #held: Line[] | null = null;
  #back = 0;
  #page = 1;

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  get follows(): boolean {
    return this.#held === null;
  }

  scroll(key: string): void {
    const lines = this.#held ?? this.#feed.lines;
    const page = Math.max(1, this.#page - 1);
    const by = { up: 1, down: -1, pageup: page, pagedown: -page, home: lines.length, end: -lines.length }[key] ?? 0;
    this.#back = Math.max(0, Math.min(this.#back + by, lines.length - 1));
    this.#held = this.#back > 0 ? lines : null;
  }

  rows(width: number, height: number): Row[] {
    const lines = this.#held ?? this.#feed.lines;
    const shown = (): ReturnType<typeof tail> => tail(lines.slice(0, lines.length - this.#back), width, height);
    // At the top, the page is still to be full.
    while (this.#back > 0 && shown().rows.length < height) this.#back--;
    const { rows, count } = shown();
    this.#page = count;
    return rows;
  }
}
