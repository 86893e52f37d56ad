import { upsertMemo } from "@temporalio/workflow";
import type { Fact, JournalEvent } from "../../../core/events.ts";
import { apply } from "../../../core/fold.ts";
import { required, type State } from "../../../core/state.ts";
import { upgrade, upgradeState } from "../../../store/upgrade.ts";
import { JOURNAL_MEMO, type Page, type Start } from "../protocol.ts";

/** Keeps the journal in the workflow's history. Readers take it from there, so they need no worker. */
export class WorkflowJournal {
  /** The length counts the events of all of the run's executions. */
  length: number;
  #state: State | null;
  #unwritten: JournalEvent[] = [];

  constructor({ state, from, opening }: Start) {
    // An earlier release may have made the input, which then lacks the settings that have been added since.
    this.#state = state && upgradeState(state);
    this.length = from;
    for (const fact of opening) this.record(fact);
  }

  get state(): State {
    return required(this.#state, "first event");
  }

  /** Every event gets the server's time, so the workers' clocks do not matter. */
  record(fact: Fact): void {
    const event = { ...fact, at: Date.now() };
    this.#state = apply(this.#state, upgrade(event));
    this.#unwritten.push(event);
    this.length++;
  }

  flush(): void {
    const events = this.#unwritten.splice(0);
    const page: Page = { from: this.length - events.length, events };
    if (events.length > 0) upsertMemo({ [JOURNAL_MEMO]: page });
  }
}
