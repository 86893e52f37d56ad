import type { Failure, Reply } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { sparingLimit, type UsageWindow } from "../core/usage-windows.ts";

/** Follows what one call's CLI reports of a subscription's windows, and says when the call must stop for them. */
export class Allowance {
  /** The call is to be stopped, and has this failure unless it finishes first. */
  stop: Failure | null = null;
  readonly #settings: Pick<Settings, "maxUsage" | "allowOverage">;
  #windows: UsageWindow[] | null = null;

  constructor(settings: Pick<Settings, "maxUsage" | "allowOverage">) {
    this.#settings = settings;
  }

  /** Overage stops a call at any point. `--max-usage` stops only one that begins over it, and so has nothing to lose. */
  report(windows: UsageWindow[]): void {
    const settings = this.#windows ? { ...this.#settings, maxUsage: 0 } : this.#settings;
    const limit = sparingLimit(settings, windows, Date.now());
    this.stop ??= limit && { kind: "limit", ...limit, isVoluntary: true };
    this.#windows = windows;
  }

  get inReply(): Pick<Reply, "windows"> {
    return this.#windows?.length ? { windows: this.#windows } : {};
  }
}
