import { type CancellationScope, condition, workflowInfo } from "@temporalio/workflow";
import { endings } from "../../../core/endings.ts";
import type { Fact } from "../../../core/events.ts";
import { iterationStarted } from "../../../core/iteration-start.ts";
import { INTEGRATION, inLane, laneField, laneState, tasksUnderWay } from "../../../core/lanes.ts";
import type { Driver } from "../../../core/loop.ts";
import { RunningSteps } from "../../../core/running-steps.ts";
import type { ScheduledStep } from "../../../core/schedule.ts";
import { required, type State } from "../../../core/state.ts";
import type { LaneStep, WorkStep } from "../../../core/step.ts";
import { readyTasks } from "../../../core/tasks.ts";
import { refs } from "../../../system/git/refs.ts";
import type { Start } from "../protocol.ts";
import { WorkflowJournal } from "./journal.ts";
import { Requests } from "./requests.ts";
import { WorkerPool } from "./worker-pool.ts";

/**
 * Temporal allows a history 51,200 events and 50 MB. All lanes must finish their iterations before the workflow can
 * continue as new, so a run with more lanes does that less often.
 */
const HISTORY = { eventsPerLane: 400, mostEvents: 20_000, mostBytes: 20e6 };

/** Runs the loop in a workflow, and sends each step to the worker that holds the lane's files. */
export class WorkflowDriver implements Driver {
  readonly journal: WorkflowJournal;
  readonly workers: WorkerPool;
  readonly requests: Requests;
  readonly running = new RunningSteps(this, (bug) =>
    this.requests.stop(endings.machineError(`This is a bug in Ralph: ${(bug as Error).stack}`)),
  );
  /** If this is set, the next baseline reopens the tasks that the run has blocked. */
  reopens: boolean;
  /** This is true if the integration lane's iteration began on a lost worker, which had the files for its checks. */
  #isOrphaned = false;
  #continuesAsNew = false;

  constructor(start: Start, root: CancellationScope) {
    this.journal = new WorkflowJournal(start);
    this.workers = new WorkerPool(this.journal);
    this.requests = new Requests(start, this.journal, this.workers, root);
    this.reopens = start.reopens;
  }

  get state(): State {
    return this.journal.state;
  }

  get isLeaving(): boolean {
    return this.requests.stopping !== null || this.#continuesAsNew;
  }

  /** A long history winds the run down as a pause does, because no iteration or merge may span two executions. */
  get isPausing(): boolean {
    const { continueAsNewSuggested, historyLength, historySize } = workflowInfo();
    const events = Math.min(HISTORY.mostEvents, HISTORY.eventsPerLane * this.state.settings.lanes);
    const isLong = (continueAsNewSuggested && historyLength >= events) || historySize >= HISTORY.mostBytes;
    return this.requests.pauseAsked || isLong;
  }

  now(): number {
    return Date.now();
  }

  record(fact: Fact): void {
    this.journal.record(fact);
  }

  /** Takes workers off the lanes that no longer need them, and closes what lost workers have left open. */
  refresh(): void {
    const { workers } = this;
    const { busy, dueHooks } = this.running;
    workers.forgetLost(busy);
    for (const lane of dueHooks.keys()) if (!workers.assigned.has(lane)) dueHooks.delete(lane);
    for (const [lane, lease] of workers.assigned) {
      const own = laneState(this.state, lane);
      if (busy.has(lane) || dueHooks.has(lane) || own?.current || (lane === INTEGRATION && this.state.merge)) continue;
      if (lease.isDraining) workers.dismiss(lease);
      else if (!own) workers.assigned.delete(lane);
    }
    for (const lane of Object.keys(this.state.lanes).map(Number))
      if (!workers.assigned.has(lane) && !busy.has(lane)) this.release(lane);
    this.#isOrphaned = this.state.current !== null && (this.#isOrphaned || !workers.assigned.has(INTEGRATION));
    if (workers.assigned.has(INTEGRATION)) return;
    this.#closeLostJudgeCall();
    // The next worker reads the issues afresh, and must drop any that were withdrawn before it begins an iteration.
    this.running.needsSync ||= this.state.input.tracker !== null;
  }

  /** The loop has nothing to start, so the workers that have no lane are freed for other runs. */
  nextChange(): Promise<void> {
    this.workers.dismissIdle();
    this.journal.flush();
    const fingerprint = (): string => [this.journal.length, this.workers.fingerprint, this.requests.fingerprint].join();
    const before = fingerprint();
    return condition(() => fingerprint() !== before);
  }

  /** A step that needs a worker can start once its lane has one. Until then, this asks Temporal for one. */
  canStart({ lane, step }: ScheduledStep): boolean {
    if (["release", "wait", "pause", "await-person", "end"].includes(step.kind)) return true;
    return this.workers.assign(lane, step.kind === "assign" ? lanesWanted(this.state) : 1);
  }

  async perform(lane: number, step: WorkStep | LaneStep): Promise<boolean> {
    if (step.kind === "assign") this.record({ type: "lane-assigned", lane, task: step.task });
    else if (step.kind === "release") this.release(lane);
    else if (lane === INTEGRATION && this.#isOrphaned && step.kind !== "land")
      return this.#send(lane, { kind: "abandon" });
    else return this.#send(lane, step);
    return true;
  }

  /** A lane that waits between iterations must not keep a worker from shutting down. */
  async sleep(lane: number, until: number, isOver: () => boolean): Promise<boolean> {
    const losesWorker = (): boolean => {
      const lease = this.workers.assigned.get(lane);
      return lease !== undefined && (lease.end !== null || (lease.isDraining && !inLane(this.state, lane).current));
    };
    await condition(() => isOver() || losesWorker(), Math.max(1, until - Date.now()));
    return !losesWorker();
  }

  async pause(): Promise<void> {
    this.#continuesAsNew = !this.requests.pauseAsked;
    if (!this.#continuesAsNew) await this.#idle({ type: "run-paused" }, () => this.state.phase !== "paused");
  }

  async awaitPerson(): Promise<boolean> {
    const { requests } = this;
    const canWait = (): boolean => requests.hasPerson || this.state.settings.waitForHuman;
    if (!canWait()) return false;
    await this.#idle({ type: "person-awaited" }, () => !this.state.awaitsPerson || !canWait() || requests.pauseAsked);
    return true;
  }

  /** Takes a lane's task back. This needs no worker, because a worker pushes its work before it reports it. */
  release(lane: number): void {
    const { runId, lanes } = this.state;
    const { current, base, ...own } = required(lanes[lane], "such lane");
    const files = required(own.files, "snapshot");
    const work = current?.reply ? current.number : files.checkPrint !== base.checkPrint && files.tree;
    if (current) this.record({ type: "iteration-abandoned", lane, iteration: current.number, files });
    this.record({ type: "lane-released", lane, shelf: work ? refs.attempt(runId, work) : null });
  }

  async #send(lane: number, step: WorkStep): Promise<boolean> {
    const lease = required(this.workers.assigned.get(lane), "worker");
    const at = this.journal.length;
    // The workflow records the start of an iteration itself, so that no other lane can take the same number.
    if (step.kind === "iterate")
      this.record({
        ...iterationStarted(inLane(this.state, lane), step),
        ...laneField(lane),
        worker: lease.holder?.worker,
      });
    const reopens = lane === INTEGRATION && step.kind === "baseline" && this.reopens;
    const { ending } = (await lease.perform(lane, reopens ? { ...step, reopens } : step, at)) ?? {};
    if (ending) this.requests.stop(ending);
    if (reopens && !this.state.stale) this.reopens = false;
    return !ending && lease.isActive;
  }

  /** A pause or a wait for a person may last for days, so the workflow releases its workers. */
  async #idle(fact: Fact, isOver: () => boolean): Promise<void> {
    this.record(fact);
    this.journal.flush();
    await this.workers.dismissAll();
    while (!isOver() && !this.isLeaving) await this.nextChange();
  }

  /** A judge's call belongs to no iteration, so nothing else would count its cost when its worker is lost. */
  #closeLostJudgeCall(): void {
    const { call, current, iterations } = this.state;
    if (!call?.role || current) return;
    const reply = { message: "", failure: null, denied: [] };
    const result = { reply, usage: call.usage, cutoff: "cancel" as const, ms: 0, wrote: [] };
    this.record({ type: "opinion-given", iteration: iterations, role: call.role, opinion: null, ...result });
  }
}

function lanesWanted(state: State): number {
  const underWay = new Set(tasksUnderWay(state));
  const waiting = readyTasks(state.tasks).filter(({ id }) => !underWay.has(id));
  return Math.min(waiting.length, state.settings.lanes - Object.keys(state.lanes).length);
}
