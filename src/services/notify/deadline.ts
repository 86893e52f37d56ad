/** Limits how long one notification may take. Time that the server asks Ralph to wait does not count. */
export class Deadline {
  readonly #over = new AbortController();
  readonly signal = this.#over.signal;
  #allowedMs: number;
  #from = Date.now();
  #timer: NodeJS.Timeout | undefined;

  constructor(allowedMs: number) {
    this.#allowedMs = allowedMs;
    this.restartIn(0);
  }

  /** The allowed time begins again after this wait. */
  restartIn(waitMs: number): void {
    clearTimeout(this.#timer);
    this.#from = Date.now() + waitMs;
    if (!this.signal.aborted) this.#timer = setTimeout(() => this.end(), waitMs + this.#allowedMs);
  }

  shortenTo(allowedMs: number): void {
    this.#allowedMs = allowedMs;
    this.restartIn(Math.max(0, this.#from - Date.now()));
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#over.abort();
  }
}
