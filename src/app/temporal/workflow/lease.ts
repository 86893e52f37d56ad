import {
  ActivityCancellationType,
  type ActivityOptions,
  CancellationScope,
  rootCause,
  scheduleActivity,
} from "@temporalio/workflow";
import type { FactBatch, LeaseRequest, Outcome, Signals, StepRequest, WorkerStep } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";

/** Temporal wants a limit. The real ones are the heartbeat and Ralph's own timeouts. */
const FOREVER = "3650 days";

/**
 * One worker's time with a lane, or with the trunk. The stages of an iteration need the same files, so they all go to
 * that worker's own queue, while a long activity takes up one of its slots and shows that it lives.
 */
export class Lease {
  host: Signals["arrived"] | null = null;
  /** Its worker is shutting down, so it gets no new work. */
  isDraining = false;
  /** Why it ended, once it has. Nothing that its worker says counts after that. */
  end: string | null = null;
  readonly invitation: LeaseRequest;
  readonly #journal: WorkflowJournal;
  readonly #scope = new CancellationScope();
  #order = { ticket: 0, recorded: 0 };

  constructor(invitation: LeaseRequest, queue: string, journal: WorkflowJournal) {
    this.invitation = invitation;
    this.#journal = journal;
    this.#call("visit", invitation, { taskQueue: queue, retry: { maximumAttempts: 1 } }).then(
      () => this.drop("it shut down"),
      (error) => this.drop(rootCause(error) ?? "it failed"),
    );
  }

  get isActive(): boolean {
    return this.host !== null && this.end === null;
  }

  /** Has the errand done, and records its facts. Resolves to an ending if it cannot be. */
  async perform(lane: number, errand: WorkerStep, at = this.#journal.length): Promise<Outcome | null> {
    this.#order = { ticket: this.#order.ticket + 1, recorded: 0 };
    this.#journal.flush();
    const order: StepRequest = { visit: this.invitation.visit, ticket: this.#order.ticket, lane, at, errand };
    const outcome = await this.#ask<Outcome>(errand.kind, order);
    if (!outcome || this.end !== null) return null;
    this.take(outcome);
    if (outcome.isLast) this.drop("it was stopped, or cannot serve this run");
    return outcome;
  }

  take({ ticket, from, facts }: FactBatch): void {
    const order = this.#order;
    if (this.end !== null || ticket !== order.ticket) return;
    for (const fact of facts.slice(order.recorded - from)) {
      order.recorded++;
      this.#journal.record(fact);
    }
  }

  /** Ends the agent or the check that is running. The errand then reports as usual. */
  interrupt(): void {
    if (this.isActive) void this.#ask("interrupt", { visit: this.invitation.visit });
  }

  /** Frees the worker's slot at once. A cancellation would reach it only with its next heartbeat. */
  async dismiss(): Promise<void> {
    if (this.isActive) await this.#ask("leave", { visit: this.invitation.visit });
    this.drop("it was dismissed");
  }

  drop(why: string): void {
    this.end ??= why;
    this.#scope.cancel();
  }

  /** An answer that is lost on its way is asked for again, and the worker then gives the same. */
  #ask<Result>(activity: string, input: object): Promise<Result | null> {
    const options = { taskQueue: this.host?.queue, retry: { maximumAttempts: 5 } };
    return this.#call<Result>(activity, input, options).catch((error) => {
      this.drop(rootCause(error) ?? "it failed");
      return null;
    });
  }

  #call<Result>(activity: string, input: object, options: ActivityOptions): Promise<Result> {
    return this.#scope.run(() =>
      scheduleActivity<Result>(activity, [input], {
        ...options,
        startToCloseTimeout: FOREVER,
        heartbeatTimeout: this.invitation.heartbeatMs,
        cancellationType: ActivityCancellationType.TRY_CANCEL,
        allowEagerDispatch: false,
      }),
    );
  }
}
