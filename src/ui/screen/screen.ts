import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { type Line, styled } from "../text/terminal.ts";
import { Controller, type RunLocation } from "./controller.ts";
import { type Frame, frame } from "./frame.ts";
import { readKeys } from "./keyboard.ts";
import { ScreenModel } from "./model.ts";
import { paint } from "./rows.ts";

const FRAME_MS = 100;
const CLOCK_MS = 1000;
const MOST_LINES_LEFT = 60;
/** This sequence enters the alternate screen with no cursor or wrapping, so a mismeasured row spoils no other. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
/** This sequence clears the screen before leaving it, because after a resize tmux would spill it into the history. */
const LEAVE = "\x1b[0m\x1b[H\x1b[2J\x1b[?2026l\x1b[?7h\x1b[?1049l\x1b[?25h";
const synchronized = (update: string): string => `\x1b[?2026h${update}\x1b[?2026l`;

/** Draws the live view of one run. It has the terminal from `open` to `close`, and can be opened again. */
export class Screen {
  readonly #colour = process.stdout.hasColors();
  readonly #model: ScreenModel;
  readonly #controller: Controller;
  #stopReading: (() => void) | null = null;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #drawnAt = 0;
  #eventsTaken = 0;
  #shown: string[] = [];
  #cursor = "";

  constructor(state: State, location: RunLocation) {
    this.#model = new ScreenModel(state);
    this.#controller = new Controller(this.#model, location);
  }

  show(event: RunEvent, state: State): void {
    this.#model.add(event, state);
    if (event.type.startsWith("run-")) this.#controller.isStopping = false;
    this.#drawSoon();
  }

  /** Shows a state that is ahead of the journal, such as one that includes unread mail. */
  assume(state: State): void {
    if (state === this.#model.state) return;
    this.#model.state = state;
    this.#drawSoon();
  }

  say(text: string): void {
    this.#controller.say(text);
    this.#drawSoon();
  }

  stopping(): void {
    this.#controller.isStopping = true;
    this.#drawSoon();
  }

  get isOpen(): boolean {
    return this.#stopReading !== null;
  }

  async untilPromptCloses(signal: AbortSignal): Promise<void> {
    while (this.#controller.prompt && !signal.aborted) await sleep(FRAME_MS);
  }

  open(): void {
    if (this.isOpen) return;
    this.#shown = [];
    process.stdout.write(ENTER);
    this.#stopReading = readKeys((input) => {
      this.#controller.take(input);
      this.#drawIn(0);
    });
    process.stdout.on("resize", this.#resized);
    // The monitor runs before the handler that reports the error, which would otherwise write on the alternate screen.
    process.on("uncaughtExceptionMonitor", this.#abandon);
    this.#drawIn(0);
  }

  close(): void {
    if (this.#release()) process.stdout.write(LEAVE);
  }

  /** Returns the events since the previous call, for printing on the normal screen. */
  takeNewEvents(): Line[] {
    const { lines, total } = this.#model.events;
    const fresh = total - this.#eventsTaken;
    this.#eventsTaken = total;
    if (fresh <= MOST_LINES_LEFT) return lines.slice(lines.length - fresh);
    const last = lines.slice(-MOST_LINES_LEFT);
    return ["", styled("dim", "… `ralph logs` has what came before"), ...last.slice(Math.max(0, last.indexOf("")))];
  }

  /** The process is about to exit and will never send what is queued, so this writes synchronously. */
  readonly #abandon = (): void => {
    if (!this.#release()) return;
    try {
      writeSync(process.stdout.fd, LEAVE);
    } catch {
      // The terminal is gone or stopped, and the exit must not wait for it.
    }
  };

  readonly #resized = (): void => {
    this.#shown = [];
    this.#drawSoon();
  };

  #release(): boolean {
    if (!this.#stopReading) return false;
    this.#stopReading();
    this.#stopReading = null;
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    process.stdout.off("resize", this.#resized);
    process.off("uncaughtExceptionMonitor", this.#abandon);
    return true;
  }

  #drawSoon(): void {
    this.#drawIn(this.#drawnAt + FRAME_MS - performance.now());
  }

  /** Draws within `ms`, or sooner if a frame is already due. */
  #drawIn(ms: number): void {
    const dueAt = performance.now() + Math.max(0, ms);
    if (!this.isOpen || dueAt > this.#dueAt - 1) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => this.#draw(), Math.max(0, ms));
  }

  /** A terminal that is behind skips frames, so that none pile up in the queue. */
  #draw(): void {
    const { writableLength, columns, rows } = process.stdout;
    const isBehind = writableLength > 0;
    if (!isBehind)
      this.#write(frame(this.#model, this.#controller, { columns: columns || 80, rows: rows || 24 }, Date.now()));
    this.#dueAt = Infinity;
    this.#drawnAt = performance.now();
    this.#drawIn(isBehind ? FRAME_MS : CLOCK_MS);
  }

  #write({ rows, cursor: column }: Frame): void {
    const lines = rows.map((row) => paint(row, this.#colour));
    const changes = lines.map((line, at) => (line === this.#shown[at] ? "" : `\x1b[${at + 1};1H\x1b[2K${line}`));
    const cursor = column === null ? "\x1b[?25l" : `\x1b[${lines.length};${column + 1}H\x1b[?25h`;
    if (changes.some(Boolean) || cursor !== this.#cursor) process.stdout.write(synchronized(changes.join("") + cursor));
    this.#shown = lines;
    this.#cursor = cursor;
  }
}
