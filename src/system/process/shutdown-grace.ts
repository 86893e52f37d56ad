import { setMaxListeners } from "node:events";
import type { StopSignals } from "./program.ts";

/** The grace period ends this long after a stop, which may take 5 s in all. */
const AFTER_STOP_MS = 3500;
const AT_LEAST_MS = 700;

/** Limits the time for what must run even after a stop: the last notification, and the last hook. */
export class ShutdownGrace {
  readonly #stop: StopSignals;
  readonly #over = new AbortController();
  #stoppedAt = performance.now();
  #hasBegun = false;

  constructor(stop: StopSignals) {
    this.#stop = stop;
    setMaxListeners(0, this.#over.signal);
    const onStop = (): void => {
      this.#stoppedAt = performance.now();
      if (this.#hasBegun) this.#endIn(AT_LEAST_MS);
    };
    stop.cancel.addEventListener("abort", onStop, { once: true });
    stop.hurry.addEventListener("abort", () => this.#over.abort(), { once: true });
  }

  /** A program that gets these signals is killed at once when the time is up. */
  get signals(): StopSignals {
    return { cancel: this.#over.signal, hurry: this.#over.signal };
  }

  /** Starts the grace period, once the run has done all else. Without a stop, the time never runs out. */
  begin(): void {
    this.#hasBegun = true;
    if (this.#stop.cancel.aborted)
      this.#endIn(Math.max(AT_LEAST_MS, this.#stoppedAt + AFTER_STOP_MS - performance.now()));
  }

  #endIn(ms: number): void {
    setTimeout(() => this.#over.abort(), ms).unref();
  }
}
