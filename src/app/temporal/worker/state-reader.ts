import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fold } from "../../../core/fold.ts";
import { required, type State } from "../../../core/state.ts";
import { upgrade, upgradeState } from "../../../store/upgrade.ts";
import type { History } from "../history.ts";
import { isNotFound } from "../server.ts";

const RETRY_MS = 500;

/** Folds a run's state from its history as that grows, so that a step's request need not carry the state. */
export class StateReader {
  readonly #history: History;
  readonly #reads = new EventEmitter().setMaxListeners(0);
  #folded: { length: number; state: State } | null = null;

  constructor(history: History) {
    this.#history = history;
  }

  async follow(stop: AbortSignal): Promise<void> {
    while (this.#history.next === null && !stop.aborted) {
      try {
        await this.#history.readMore(stop);
        this.#reads.emit("read");
      } catch (error) {
        if (isNotFound(error)) return;
        await sleep(RETRY_MS);
      }
    }
  }

  /** Resolves to the state after the journal's first `length` events. */
  async at(length: number, signal: AbortSignal): Promise<State> {
    while (this.#history.length < length) await once(this.#reads, "read", { signal });
    const { start, events } = this.#history;
    const first = { length: start.from, state: start.state && upgradeState(start.state) };
    const from = this.#folded && this.#folded.length <= length ? this.#folded : first;
    const state = fold(events.slice(from.length - start.from, length - start.from).map(upgrade), from.state);
    this.#folded = { length, state };
    return state;
  }

  /** Returns the state after all the events read so far. `at` must have been called first. */
  get latest(): State {
    const { length, state } = required(this.#folded, "state");
    const { start, events } = this.#history;
    return fold(events.slice(length - start.from).map(upgrade), state);
  }
}
