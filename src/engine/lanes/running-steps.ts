import { endings } from "../../core/endings.ts";
import { Cancelled } from "../context.ts";
import type { Controls } from "../controls.ts";
import { endingFor } from "../loop.ts";

/** How soon a reply or a new limit is acted on while every lane is busy. */
const TICK_MS = 100;

/** The steps that are under way, one for a lane at most. When one fails, the run stops, and so do the others. */
export class RunningSteps {
  readonly busy = new Set<number>();
  /** The tracker, the remote and the user's branch may be behind the run, or ahead of it. */
  hasNews = true;
  /** The lanes whose hook has run for the iteration that they are about to begin. */
  readonly hooked = new Set<number>();
  readonly #controls: Controls;
  readonly #steps = new Set<Promise<unknown>>();
  readonly #bugs: unknown[] = [];
  #wake = (): void => {};

  constructor(controls: Controls) {
    this.#controls = controls;
  }

  get isStopping(): boolean {
    return this.#controls.stopping !== null;
  }

  start(lane: number, work: Promise<unknown>, { makesNews = false } = {}): void {
    const step = work.catch(this.fail).then(() => {
      this.busy.delete(lane);
      this.#steps.delete(step);
      this.hasNews ||= makesNews;
      this.#wake();
    });
    this.busy.add(lane);
    this.#steps.add(step);
  }

  /** Resolves when there may be something new to start. */
  next(): Promise<null> {
    return new Promise((resolve) => {
      const tick = setTimeout(resolve, TICK_MS, null);
      this.#wake = () => {
        clearTimeout(tick);
        resolve(null);
      };
    });
  }

  async rest(): Promise<void> {
    await Promise.all(this.#steps);
  }

  readonly fail = (error: unknown): null => {
    try {
      if (!(error instanceof Cancelled)) this.#controls.stop(endingFor(error));
    } catch (bug) {
      this.#bugs.push(bug);
      this.#controls.stop(endings.cancelled("a bug in Ralph"));
    }
    return null;
  };

  throwAnyBug(): void {
    if (this.#bugs.length > 0) throw this.#bugs[0];
  }
}
