const STEP_MS = 250;
/** A step that ends this much too late has spanned a sleep of the machine, or a suspension of this process. */
const SLEEP_MS = 1000;

/**
 * Counts only the time in which this process is awake. On macOS, Node's own timers run on while the machine
 * sleeps, and all fire when it wakes. This timer counts in short steps, and leaves out any that a sleep has stretched.
 */
export class AwakeTimer {
  readonly #ms: number;
  readonly #onExpiry: () => void;
  #timeout: NodeJS.Timeout | undefined;

  constructor(ms: number, onExpiry: () => void) {
    this.#ms = ms;
    this.#onExpiry = onExpiry;
    this.restart();
  }

  restart(): void {
    this.clear();
    this.#count(this.#ms);
  }

  clear(): void {
    clearTimeout(this.#timeout);
  }

  #count(leftMs: number): void {
    const began = performance.now();
    const stepMs = Math.min(leftMs, STEP_MS);
    this.#timeout = setTimeout(() => {
      const tookMs = performance.now() - began;
      if (tookMs > stepMs + SLEEP_MS) this.#count(leftMs);
      else if (stepMs === leftMs || tookMs >= leftMs) this.#onExpiry();
      else this.#count(leftMs - tookMs);
    }, stepMs);
  }
}
