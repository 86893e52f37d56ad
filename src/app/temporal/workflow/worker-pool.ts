import { condition, workflowInfo } from "@temporalio/workflow";
import { INTEGRATION } from "../../../core/lanes.ts";
import { required } from "../../../core/state.ts";
import { oneLine } from "../../../core/text.ts";
import { queuesOf } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";
import { Lease } from "./lease.ts";

/** The workflow waits this long for a worker's answer before it warns, or goes on without the answer. */
const ANSWER_MS = 10_000;

/** Keeps the leases that a run has, or has asked for. Temporal chooses the workers that take them. */
export class WorkerPool {
  /** Maps each lane to the lease that serves it. Any other lease is idle, or no worker has taken it yet. */
  readonly assigned = new Map<number, Lease>();
  readonly #leases = new Map<string, Lease>();
  readonly #leaving = new Set<Promise<void>>();
  readonly #journal: WorkflowJournal;
  #requested = 0;

  constructor(journal: WorkflowJournal) {
    this.#journal = journal;
  }

  get all(): Lease[] {
    return [...this.#leases.values()];
  }

  /** The fingerprint changes whenever a worker joins the run, begins to shut down or leaves. */
  get fingerprint(): string {
    return this.all.map(({ holder, end, isDraining }) => `${+!holder}${+!end}${+isDraining}`).join();
  }

  find(leaseId: string): Lease | undefined {
    return this.#leases.get(leaseId);
  }

  /** Gives the lane an idle worker. If there is none, it keeps `wanted` requests open, and returns false. */
  assign(lane: number, wanted = 1): boolean {
    if (this.assigned.has(lane)) return true;
    const isIntegration = lane === INTEGRATION;
    const spare = this.#spare().filter(({ request }) => request.isIntegration === isIntegration);
    const idle = spare.find(({ isActive, isDraining }) => isActive && !isDraining);
    if (idle) this.assigned.set(lane, idle);
    else
      for (let asked = spare.filter(({ holder }) => !holder).length; asked < wanted; asked++)
        this.#request(isIntegration);
    return idle !== undefined;
  }

  /** Frees the workers that have nothing to do, for other runs to use. */
  dismissIdle(): void {
    for (const lease of this.#spare()) if (lease.holder) this.dismiss(lease);
  }

  dismiss(lease: Lease): void {
    this.#forget(lease);
    const leaving = lease.dismiss().finally(() => this.#leaving.delete(leaving));
    this.#leaving.add(leaving);
  }

  async dismissAll(): Promise<void> {
    for (const lease of this.all) this.dismiss(lease);
    await condition(() => this.#leaving.size === 0, ANSWER_MS);
  }

  /** Forgets the leases that have ended, unless a step is still running under them, and dismisses idle draining workers. */
  forgetLost(busy: ReadonlySet<number>): void {
    for (const lease of this.all) {
      const lane = this.#laneOf(lease);
      if (lane === undefined && lease.isDraining) this.dismiss(lease);
      if (lease.end === null || (lane !== undefined && busy.has(lane))) continue;
      this.#forget(lease);
      if (lane === undefined || !lease.holder) continue;
      const text = `Lost the worker ${oneLine(lease.holder.worker, 60)}: ${oneLine(lease.end, 200)}. Its accepted work is kept.`;
      this.#journal.record({ type: "notice", text });
    }
  }

  #spare(): Lease[] {
    const inUse = new Set(this.assigned.values());
    return this.all.filter((lease) => lease.end === null && !inUse.has(lease));
  }

  #laneOf(lease: Lease): number | undefined {
    return [...this.assigned].find(([, each]) => each === lease)?.[0];
  }

  #forget(lease: Lease): void {
    this.#leases.delete(lease.request.leaseId);
    this.assigned.delete(this.#laneOf(lease) ?? -1);
  }

  #request(isIntegration: boolean): void {
    const { runId, input } = this.#journal.state;
    const { heartbeatMs } = required(input.temporal, "cluster");
    const { taskQueue, runId: execution } = workflowInfo();
    // Merging has its own queue. Otherwise, runs could fill every slot with integration lanes, and wait for ever.
    const queue = queuesOf(taskQueue)[isIntegration && input.parallel ? "merges" : "lanes"];
    const id = `${execution.slice(-8)}-${++this.#requested}`;
    const lease = new Lease({ leaseId: id, runId, isIntegration, heartbeatMs }, queue, this.#journal);
    const hasNone = !this.all.some(({ request }) => request.isIntegration === isIntegration);
    this.#leases.set(id, lease);
    if (hasNone) void this.#warnIfUnanswered(lease);
  }

  async #warnIfUnanswered(lease: Lease): Promise<void> {
    const { isIntegration } = lease.request;
    const isOver = (): boolean =>
      lease.end !== null || this.all.some(({ holder, request }) => holder && request.isIntegration === isIntegration);
    if (await condition(isOver, ANSWER_MS)) return;
    const text = "No worker has a lane free. The run waits for one, or for another `ralph worker`.";
    this.#journal.record({ type: "notice", text });
  }
}
