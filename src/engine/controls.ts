import { createAgent } from "../agents/agents.ts";
import { endings } from "../core/endings.ts";
import { MachineError } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { runTime } from "../core/state.ts";
import type { Message } from "../store/inbox.ts";
import { discardMail, unreadMail } from "../store/mailbox.ts";
import type { Host, Session } from "./session/session.ts";

/** How often a local run looks for messages. */
export const TICK_MS = 100;
/** Ticks this far apart mean that the machine slept, or the runner was suspended. */
const SLEEP_GAP_MS = 60_000;
const LONGEST_STOP_MS = 6000;
const HURRIED_STOP_MS = 3000;

/** Watches for what interrupts a local run: messages from other terminals, signals, and the clock. */
export class Controls {
  readonly #run: Session;
  readonly #cancel: AbortController;
  readonly #hurry: AbortSignal;
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  #lastTick = Date.now();
  #stoppingMs = 0;
  pauseAsked = false;

  constructor(run: Session, { cancel, hurry }: Host) {
    this.#run = run;
    this.#cancel = cancel;
    this.#hurry = hurry;
    // A message may have come while the run was between two hooks.
    this.#tick();
  }

  /** The ending that the run has been told to stop with, or null. */
  get stopping(): Ending | null {
    return this.#cancel.signal.reason ?? null;
  }

  /** Moves mail into the journal. A crash may leave mail that is already recorded, so ids are checked. */
  readMail(): void {
    const run = this.#run;
    for (const mail of unreadMail(run.folder)) {
      if (!run.state.mailRead.includes(mail.id)) run.record(mail);
      discardMail(run.folder, mail);
    }
  }

  close(): void {
    clearInterval(this.#ticker);
  }

  #tick(): void {
    try {
      this.#watchClock();
      if (this.stopping) this.#killIfSlow();
      this.readMail();
      for (const message of this.#run.messages()) this.#onMessage(message);
    } catch (error) {
      this.#cancel.abort(endings.machineError(MachineError.describe(error) ?? String(error)));
    }
  }

  #watchClock(): void {
    const run = this.#run;
    const now = Date.now();
    const gap = now - this.#lastTick;
    this.#lastTick = now;
    if (run.state.phase !== "running") return;
    if (gap > SLEEP_GAP_MS) run.record({ type: "machine-slept", ms: gap });
    const { maxTimeMs } = run.state.settings;
    const used = runTime(run.state, now);
    if (maxTimeMs > 0 && used >= maxTimeMs) this.#cancel.abort(endings.maxTime(maxTimeMs, used));
  }

  /** A stop lets git finish its snapshot, but a huge file or a stuck filter must not hold it up for long. */
  #killIfSlow(): void {
    this.#stoppingMs += TICK_MS;
    if (this.#stoppingMs < (this.#hurry.aborted ? HURRIED_STOP_MS : LONGEST_STOP_MS)) return;
    this.#stoppingMs = 0;
    void this.#run.endPrograms();
  }

  #onMessage(message: Message): void {
    if (message.kind === "cancel") this.#cancel.abort(endings.cancelled("ralph cancel"));
    else this.pauseAsked = message.kind === "pause";
    if (message.kind !== "resume") return;
    const { settings } = message;
    this.#run.record({ type: "run-resumed", settings, agent: createAgent(settings, this.#run.supervisor.env).info });
  }
}
