import { condition } from "@temporalio/workflow";
import { endings } from "../../../core/endings.ts";
import type { Fact } from "../../../core/events.ts";
import { INTEGRATION } from "../../../core/schedule.ts";
import { required } from "../../../core/state.ts";
import { refs } from "../../../system/git/refs.ts";
import type { WorkerStep } from "../protocol.ts";
import type { WorkflowJournal } from "./journal.ts";
import type { Requests } from "./requests.ts";
import type { WorkerPool } from "./worker-pool.ts";

/** The steps that are under way, one for a lane at most, and what becomes of a lane whose worker has gone. */
export class RunningSteps {
  readonly busy = new Set<number>();
  /** The lanes whose hook has run for the iteration that they are about to begin. */
  readonly hooked = new Set<number>();
  readonly ledger: WorkflowJournal;
  readonly fleet: WorkerPool;
  readonly requests: Requests;
  /** The trunk's iteration began on a worker that has gone. */
  isOrphaned = false;
  reopens: boolean;
  #hasNews = true;

  constructor(parts: Pick<RunningSteps, "ledger" | "fleet" | "requests" | "reopens">) {
    this.ledger = parts.ledger;
    this.fleet = parts.fleet;
    this.requests = parts.requests;
    this.reopens = parts.reopens;
  }

  /** The remote's branch may be behind the run, or ahead of it, and this is a time to see. Held work is not published. */
  get owesNews(): boolean {
    const { stale, current, merge, held } = this.ledger.state;
    return this.#hasNews && !stale && !current && !merge && !held;
  }

  note(fact: Fact): "busy" {
    this.ledger.record(fact);
    return "busy";
  }

  start(lane: number, work: Promise<unknown>): "busy" {
    this.busy.add(lane);
    void work
      .catch((bug: Error) => this.requests.stop(endings.machineError(`This is a bug in Ralph: ${bug.stack}`)))
      .finally(() => this.busy.delete(lane));
    return "busy";
  }

  /** For a lane that has a worker. */
  send(lane: number, errand: WorkerStep, at?: number): "busy" {
    const visit = required(this.fleet.seats.get(lane), "worker");
    const reopens = lane === INTEGRATION && errand.kind === "survey" && this.reopens;
    const work = async (): Promise<void> => {
      const ending = await visit.perform(lane, reopens ? { kind: "survey", reopens } : errand, at);
      if (ending) this.requests.stop(ending);
      if (reopens && !this.ledger.state.stale) this.reopens = false;
      if (lane === INTEGRATION && errand.kind !== "before-iteration")
        this.#hasNews =
          errand.kind !== "publish" || ending !== null || !visit.isHere || this.ledger.state.stale !== null;
    };
    return this.start(lane, work());
  }

  /** Resolves when there may be something new to start. */
  async next(): Promise<void> {
    this.ledger.flush();
    const print = (): string => [this.ledger.length, this.busy.size, this.fleet.print, this.requests.print].join();
    const before = print();
    await condition(() => print() !== before);
  }

  /** Parts lanes and workers that no longer belong together. */
  takeStock(): void {
    const { fleet, busy, ledger } = this;
    fleet.forgetLost(busy);
    for (const [lane, visit] of fleet.seats) {
      const own = lane === INTEGRATION ? ledger.state : ledger.state.lanes[lane];
      if (busy.has(lane) || own?.current || (lane === INTEGRATION && ledger.state.merge)) continue;
      if (visit.isDraining) fleet.dismiss(visit);
      else if (!own) fleet.seats.delete(lane);
    }
    for (const lane of Object.keys(ledger.state.lanes).map(Number))
      if (!fleet.seats.has(lane) && !busy.has(lane)) this.release(lane);
    this.isOrphaned = ledger.state.current !== null && (this.isOrphaned || !fleet.seats.has(INTEGRATION));
    if (!fleet.seats.has(INTEGRATION)) this.#writeOffJudge();
  }

  /** A judge's call belongs to no iteration, so nothing else would count what it cost. */
  #writeOffJudge(): void {
    const { call, current, iterations } = this.ledger.state;
    if (!call || current) return;
    const reply = { message: "", failure: null, denied: [] };
    const result = { reply, usage: call.usage, cutoff: "cancel" as const, ms: 0, wrote: [] };
    this.note({ type: "opinion-given", iteration: iterations, role: "judge", opinion: null, ...result });
  }

  /** Gives a lane's task back. It needs no worker: each has pushed the work before it told of it. */
  release(lane: number): "busy" {
    const { runId, lanes } = this.ledger.state;
    const { current, base, ...own } = required(lanes[lane], "such lane");
    const files = required(own.files, "snapshot");
    const work = current?.reply ? current.number : files.checkPrint !== base.checkPrint && files.tree;
    if (current) this.note({ type: "iteration-abandoned", lane, iteration: current.number, files });
    this.hooked.delete(lane);
    return this.note({ type: "lane-released", lane, shelf: work ? refs.attempt(runId, work) : null });
  }
}
