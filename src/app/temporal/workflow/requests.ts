import { CancellationScope, condition, defineSignal, setHandler } from "@temporalio/workflow";
import { endings } from "../../../core/endings.ts";
import type { Ending } from "../../../core/events.ts";
import { runTime } from "../../../core/state.ts";
import type { Signals, Start } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** Handles what reaches the workflow from outside: people's commands, the workers' signals, and the time limit. */
export class Requests {
  /** Once the run has been told to stop, this is the ending to stop with. */
  stopping: Ending | null = null;
  pauseAsked: boolean;
  hasPerson: boolean;
  readonly #journal: WorkflowJournal;

  constructor(
    { pauseAsked, hasPerson }: Start,
    journal: WorkflowJournal,
    workers: WorkerPool,
    root: CancellationScope,
  ) {
    this.pauseAsked = pauseAsked;
    this.hasPerson = hasPerson;
    this.#journal = journal;
    on("command", (command) => this.#onCommand(command));
    on("facts", (batch) => workers.find(batch.leaseId)?.recordFacts(batch));
    on("accepted", (holder) => Object.assign(workers.find(holder.leaseId) ?? {}, { holder }));
    on("draining", ({ leaseId }) => Object.assign(workers.find(leaseId) ?? {}, { isDraining: true }));
    root.cancelRequested.catch(() => this.stop(endings.cancelled("a cancellation in Temporal")));
    void CancellationScope.nonCancellable(() => this.#watchClock());
  }

  /** The fingerprint changes with each request that leaves no event. */
  get fingerprint(): string {
    return `${+!this.stopping}${+this.pauseAsked}${+this.hasPerson}`;
  }

  stop(ending: Ending): void {
    this.stopping ??= ending;
  }

  #onCommand(command: Signals["command"]): void {
    const { state } = this.#journal;
    if (command.kind === "cancel") this.stop(command.ending);
    else if (command.kind === "later") this.hasPerson = false;
    // A message that comes after the ending stays in the sender's mailbox, for `resume`.
    else if (!state.ending && !("id" in command.fact && state.mailRead.includes(command.fact.id))) {
      const { type } = command.fact;
      if (type === "run-resumed" || type === "pause-withdrawn") this.pauseAsked = false;
      if (type === "pause-requested") this.pauseAsked = true;
      this.#journal.record(command.fact);
    }
  }

  async #watchClock(): Promise<void> {
    const limit = (): number => {
      const { phase, awaitsPerson, settings } = this.#journal.state;
      return phase === "running" && !awaitsPerson ? settings.maxTimeMs : 0;
    };
    while (!this.stopping) {
      const [limitMs, usedMs] = [limit(), runTime(this.#journal.state, Date.now())];
      const hasChanged = (): boolean => limit() !== limitMs;
      if (limitMs === 0) await condition(hasChanged);
      else if (usedMs < limitMs) await condition(hasChanged, limitMs - usedMs);
      else this.stop(endings.maxTime(limitMs, usedMs));
    }
  }
}

function on<Name extends keyof Signals>(name: Name, handle: (payload: Signals[Name]) => unknown): void {
  setHandler(defineSignal<[Signals[Name]]>(name as string), (payload) => void handle(payload));
}
