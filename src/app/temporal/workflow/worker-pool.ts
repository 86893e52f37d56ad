import { condition, workflowInfo } from "@temporalio/workflow";
import { INTEGRATION } from "../../../core/lanes.ts";
import { required } from "../../../core/state.ts";
import { oneLine } from "../../../core/text.ts";
import { queuesOf } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";
import { Lease } from "./lease.ts";

const PATIENCE_MS = 10_000;

/** The workers that a run has, or has asked for. Temporal chooses them. */
export class WorkerPool {
  /** The visits that serve a lane or the trunk. The others are idle, or have yet to arrive. */
  readonly assigned = new Map<number, Lease>();
  readonly #visits = new Map<string, Lease>();
  readonly #leaving = new Set<Promise<void>>();
  readonly #journal: WorkflowJournal;
  #invited = 0;

  constructor(journal: WorkflowJournal) {
    this.#journal = journal;
  }

  get all(): Lease[] {
    return [...this.#visits.values()];
  }

  /** It changes whenever a worker comes, goes or begins to. */
  get fingerprint(): string {
    return this.all.map(({ host, end, isDraining }) => `${+!host}${+!end}${+isDraining}`).join();
  }

  find(visit: string): Lease | undefined {
    return this.#visits.get(visit);
  }

  /** Gives the lane an idle worker. With none at hand, it sees that `wanted` are asked for, and returns false. */
  assign(lane: number, wanted = 1): boolean {
    if (this.assigned.has(lane)) return true;
    const isTrunk = lane === INTEGRATION;
    const spare = this.#spare().filter(({ invitation }) => invitation.isTrunk === isTrunk);
    const idle = spare.find(({ isActive, isDraining }) => isActive && !isDraining);
    if (idle) this.assigned.set(lane, idle);
    else for (let asked = spare.filter(({ host }) => !host).length; asked < wanted; asked++) this.#invite(isTrunk);
    return idle !== undefined;
  }

  /** Lets go of the workers that have nothing to do, for other runs to use. */
  dismissIdle(): void {
    for (const visit of this.#spare()) if (visit.host) this.dismiss(visit);
  }

  dismiss(visit: Lease): void {
    this.#forget(visit);
    const leaving = visit.dismiss().finally(() => this.#leaving.delete(leaving));
    this.#leaving.add(leaving);
  }

  async dismissAll(): Promise<void> {
    for (const visit of this.all) this.dismiss(visit);
    await condition(() => this.#leaving.size === 0, PATIENCE_MS);
  }

  /** Forgets the visits that have ended or may, but for those whose errand has yet to notice. */
  forgetLost(busy: ReadonlySet<number>): void {
    for (const visit of this.all) {
      const lane = this.#laneOf(visit);
      if (lane === undefined && visit.isDraining) this.dismiss(visit);
      if (visit.end === null || (lane !== undefined && busy.has(lane))) continue;
      this.#forget(visit);
      if (lane === undefined || !visit.host) continue;
      const text = `Lost the worker ${oneLine(visit.host.worker, 60)}: ${oneLine(visit.end, 200)}. Its accepted work is kept.`;
      this.#journal.record({ type: "notice", text });
    }
  }

  #spare(): Lease[] {
    const seated = new Set(this.assigned.values());
    return this.all.filter((visit) => visit.end === null && !seated.has(visit));
  }

  #laneOf(visit: Lease): number | undefined {
    return [...this.assigned].find(([, seated]) => seated === visit)?.[0];
  }

  #forget(visit: Lease): void {
    this.#visits.delete(visit.invitation.visit);
    this.assigned.delete(this.#laneOf(visit) ?? -1);
  }

  #invite(isTrunk: boolean): void {
    const { runId, input } = this.#journal.state;
    const { heartbeatMs } = required(input.temporal, "cluster");
    const { taskQueue, runId: execution } = workflowInfo();
    // A trunk that only merges takes up no lane, or runs could hold all of those and wait for ever.
    const queue = queuesOf(taskQueue)[isTrunk && input.parallel ? "merges" : "lanes"];
    const id = `${execution.slice(-8)}-${++this.#invited}`;
    const visit = new Lease({ visit: id, runId, isTrunk, heartbeatMs }, queue, this.#journal);
    const hasNone = !this.all.some(({ invitation }) => invitation.isTrunk === isTrunk);
    this.#visits.set(id, visit);
    if (hasNone) void this.#sayIfUnanswered(visit);
  }

  async #sayIfUnanswered(visit: Lease): Promise<void> {
    const { isTrunk } = visit.invitation;
    const isOver = (): boolean =>
      visit.end !== null || this.all.some(({ host, invitation }) => host && invitation.isTrunk === isTrunk);
    if (await condition(isOver, PATIENCE_MS)) return;
    const text = "No worker has a lane free. The run waits for one, or for another `ralph worker`.";
    this.#journal.record({ type: "notice", text });
  }
}
