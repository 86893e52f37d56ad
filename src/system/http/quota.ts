/** A limit of `most` requests within any `withinMs`. */
export interface Rate {
  most: number;
  withinMs: number;
}

/** Counts requests against limits that a service publishes, so that Ralph waits before the service has to refuse. */
export class Quota {
  readonly #rates: readonly Rate[];
  readonly #times: number[] = [];

  constructor(rates: readonly Rate[]) {
    this.#rates = rates;
  }

  count(now: number): void {
    this.#times.push(now);
  }

  /** The time at which the next request may be sent. It is in the past while no limit is reached. */
  get freeAt(): number {
    return Math.max(0, ...this.#rates.map(({ most, withinMs }) => (this.#times.at(-most) ?? -withinMs) + withinMs));
  }
}
