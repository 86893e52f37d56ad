import { CancellationScope, condition, defineSignal, setHandler } from "@temporalio/workflow";
import { endings } from "../../../core/endings.ts";
import type { Ending } from "../../../core/events.ts";
import { runTime } from "../../../core/state.ts";
import type { Signals, Start } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** What reaches a run from outside: people's commands, the workers' news, and the clock. */
export class Requests {
  /** How the run is to end, once it has been told to stop. */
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
    on("command", (command) => this.#obey(command));
    on("facts", (dispatch) => workers.find(dispatch.visit)?.take(dispatch));
    on("arrived", (host) => Object.assign(workers.find(host.visit) ?? {}, { host }));
    on("draining", ({ visit }) => Object.assign(workers.find(visit) ?? {}, { isDraining: true }));
    root.cancelRequested.catch(() => this.stop(endings.cancelled("a cancellation in Temporal")));
    void CancellationScope.nonCancellable(() => this.#watchClock());
  }

  /** It changes with each request that leaves no event. */
  get fingerprint(): string {
    return `${+!this.stopping}${+this.pauseAsked}${+this.hasPerson}`;
  }

  stop(ending: Ending): void {
    this.stopping ??= ending;
  }

  #obey(command: Signals["command"]): void {
    const { state } = this.#journal;
    if (command.kind === "cancel") this.stop(command.ending);
    else if (command.kind === "later") this.hasPerson = false;
    else if (command.kind !== "record") this.pauseAsked = true;
    // What comes too late stays in the sender's mailbox, for `resume`.
    else if (!state.ending && !("id" in command.fact && state.mailRead.includes(command.fact.id))) {
      if (command.fact.type === "run-resumed") this.pauseAsked = false;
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
