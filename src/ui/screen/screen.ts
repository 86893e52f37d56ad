import { setTimeout as sleep } from "node:timers/promises";
import type { RunEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { type Line, styled } from "../terminal.ts";
import { Desk, type Seat } from "./desk.ts";
import { Display } from "./display.ts";
import { frame } from "./frame.ts";
import { readKeys } from "./keyboard.ts";
import { Scene } from "./scene.ts";

const FRAME_MS = 100;
const CLOCK_MS = 1000;
const MOST_RETOLD = 60;

/** The live view of one run. It has the terminal from `open` to `close`, and can be opened again. */
export class Screen {
  readonly #display = new Display();
  readonly #scene: Scene;
  readonly #desk: Desk;
  #stopReading: (() => void) | null = null;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #drawnAt = 0;
  #retold = 0;

  constructor(state: State, seat: Seat) {
    this.#scene = new Scene(state);
    this.#desk = new Desk(this.#scene, seat);
  }

  show(event: RunEvent, state: State): void {
    this.#scene.add(event, state);
    if (event.type.startsWith("run-")) this.#desk.intent = null;
    this.#drawSoon();
  }

  /** For what is known of the run though its journal does not have it yet. */
  assume(state: State): void {
    if (state === this.#scene.state) return;
    this.#scene.state = state;
    this.#drawSoon();
  }

  say(text: string): void {
    this.#desk.say(text);
    this.#drawSoon();
  }

  stopping(): void {
    this.#desk.intent = "stopping";
    this.#drawSoon();
  }

  get isOpen(): boolean {
    return this.#stopReading !== null;
  }

  /** Resolves once nobody is in the middle of typing. */
  async untilFree(signal: AbortSignal): Promise<void> {
    while (this.#desk.prompt && !signal.aborted) await sleep(FRAME_MS);
  }

  open(): void {
    if (this.isOpen) return;
    this.#display.enter();
    this.#stopReading = readKeys((input) => {
      this.#desk.take(input);
      this.#drawIn(0);
    });
    process.stdout.on("resize", this.#resized);
    // Called before the handler that reports the error, which would else write on the screen that is about to go.
    process.on("uncaughtExceptionMonitor", this.#abandon);
    this.#drawIn(0);
  }

  close(): void {
    if (this.#letGo()) this.#display.leave();
  }

  /** The story since it was last asked for, to leave in the terminal. */
  retell(): Line[] {
    const { lines, total } = this.#scene.story;
    const fresh = total - this.#retold;
    this.#retold = total;
    if (fresh <= MOST_RETOLD) return lines.slice(lines.length - fresh);
    const last = lines.slice(-MOST_RETOLD);
    return ["", styled("dim", "… `ralph logs` has what came before"), ...last.slice(Math.max(0, last.indexOf("")))];
  }

  readonly #abandon = (): void => {
    if (this.#letGo()) this.#display.abandon();
  };

  readonly #resized = (): void => {
    this.#display.forget();
    this.#drawSoon();
  };

  #letGo(): boolean {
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

  /** At the latest. */
  #drawIn(ms: number): void {
    const dueAt = performance.now() + Math.max(0, ms);
    if (!this.isOpen || dueAt > this.#dueAt - 1) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => this.#draw(), Math.max(0, ms));
  }

  /** A terminal that is behind misses frames, and is never owed them. */
  #draw(): void {
    const display = this.#display;
    const { isBehind } = display;
    if (!isBehind) display.draw(frame(this.#scene, this.#desk, display.size, Date.now()));
    this.#dueAt = Infinity;
    this.#drawnAt = performance.now();
    this.#drawIn(isBehind ? FRAME_MS : CLOCK_MS);
  }
}
