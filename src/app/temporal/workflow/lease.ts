import {
  ActivityCancellationType,
  type ActivityOptions,
  CancellationScope,
  rootCause,
  scheduleActivity,
} from "@temporalio/workflow";
import type { FactBatch, LeaseRequest, Signals, StepRequest, StepResponse, WorkerStep } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";

/** Temporal requires a timeout. The real limits are the heartbeat and Ralph's own timeouts. */
const FOREVER = "3650 days";

/**
 * A lease is a run's hold on one worker's clone. The steps of an iteration need the same files, so they all go to that
 * worker's own queue. Meanwhile a long activity takes up one of the worker's slots, and its heartbeat shows that the
 * worker is alive.
 */
export class Lease {
  /** The holder is null until a worker has taken the lease. */
  holder: Signals["accepted"] | null = null;
  /** A draining worker is shutting down, so it gets no new work. */
  isDraining = false;
  /** This says why the lease ended, and is null while it lasts. Nothing that the worker sends counts after the end. */
  end: string | null = null;
  readonly request: LeaseRequest;
  readonly #journal: WorkflowJournal;
  readonly #scope = new CancellationScope();
  #current = { sequence: 0, recorded: 0 };

  constructor(request: LeaseRequest, queue: string, journal: WorkflowJournal) {
    this.request = request;
    this.#journal = journal;
    this.#call("lease", request, { taskQueue: queue, retry: { maximumAttempts: 1 } }).then(
      () => this.drop("it shut down"),
      (error) => this.drop(rootCause(error) ?? "it failed"),
    );
  }

  get isActive(): boolean {
    return this.holder !== null && this.end === null;
  }

  /** Has the worker perform a step, and records the step's facts. Resolves to null if the lease ends first. */
  async perform(lane: number, step: WorkerStep, at = this.#journal.length): Promise<StepResponse | null> {
    this.#current = { sequence: this.#current.sequence + 1, recorded: 0 };
    this.#journal.flush();
    const request: StepRequest = { leaseId: this.request.leaseId, sequence: this.#current.sequence, lane, at, step };
    const response = await this.#callWorker<StepResponse>(step.kind, request);
    if (!response || this.end !== null) return null;
    this.recordFacts(response);
    if (response.isLast) this.drop("it was stopped, or cannot serve this run");
    return response;
  }

  recordFacts({ sequence, from, facts }: FactBatch): void {
    const current = this.#current;
    if (this.end !== null || sequence !== current.sequence) return;
    for (const fact of facts.slice(current.recorded - from)) {
      current.recorded++;
      this.#journal.record(fact);
    }
  }

  /** Ends the agent or the check that is running. The step then reports as usual. */
  interrupt(): void {
    if (this.isActive) void this.#callWorker("interrupt", { leaseId: this.request.leaseId });
  }

  /** Frees the worker's slot at once. A cancellation would reach it only with its next heartbeat. */
  async dismiss(): Promise<void> {
    if (this.isActive) await this.#callWorker("dismiss", { leaseId: this.request.leaseId });
    this.drop("it was dismissed");
  }

  drop(why: string): void {
    this.end ??= why;
    this.#scope.cancel();
  }

  /** Temporal retries the activity if its result is lost on the way, and the worker then returns the same result. */
  #callWorker<Result>(activity: string, input: object): Promise<Result | null> {
    const options = { taskQueue: this.holder?.queue, retry: { maximumAttempts: 5 } };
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
        heartbeatTimeout: this.request.heartbeatMs,
        cancellationType: ActivityCancellationType.TRY_CANCEL,
        allowEagerDispatch: false,
      }),
    );
  }
}
