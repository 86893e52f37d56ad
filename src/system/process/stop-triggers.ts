import { AwakeTimer } from "./awake-timer.ts";
import type { Exit, Program, ProgramOptions } from "./program.ts";

const BRIEF_MS = 700;

/** Watches for the reasons to stop one program. The first to come aborts `signal`, with an `Exit["stopped"]`. */
export class StopTriggers {
  readonly #stopping = new AbortController();
  readonly signal = this.#stopping.signal;
  readonly #timers = new Map<Exit["stopped"], AwakeTimer>();
  readonly #cancel: AbortSignal;
  readonly #onCancel: () => void;
  #isOff = false;

  constructor({ brief }: Program, { timeoutMs, idleTimeoutMs }: ProgramOptions, cancel: AbortSignal) {
    if (timeoutMs) this.#set("timeout", timeoutMs);
    if (idleTimeoutMs) this.#set("idle-timeout", idleTimeoutMs);
    this.#cancel = cancel;
    this.#onCancel = () => this.#set("cancel", brief ? BRIEF_MS : 0);
    if (cancel.aborted) this.#onCancel();
    cancel.addEventListener("abort", this.#onCancel);
  }

  noteOutput(): void {
    this.#timers.get("idle-timeout")?.restart();
  }

  dismiss(): void {
    this.#stopping.abort("dismissed");
  }

  dismissIn(graceMs: number | null): void {
    this.#timers.get("dismissed")?.clear();
    if (graceMs !== null && !this.#isOff) this.#set("dismissed", graceMs);
  }

  turnOff(): void {
    this.#isOff = true;
    for (const timer of this.#timers.values()) timer.clear();
    this.#timers.clear();
    this.#cancel.removeEventListener("abort", this.#onCancel);
  }

  #set(why: Exit["stopped"], ms: number): void {
    const onExpiry = (): void => this.#stopping.abort(why);
    this.#timers.set(why, new AwakeTimer(ms, onExpiry));
  }
}
