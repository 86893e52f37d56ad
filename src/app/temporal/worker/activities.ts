import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure, activityInfo, heartbeat } from "@temporalio/activity";
import { ActivityCancelledError } from "@temporalio/client";
import { required } from "../../../core/state.ts";
import { STEPS } from "../../../engine/steps/steps.ts";
import { KeepAwake } from "../../../system/process/keep-awake.ts";
import { History } from "../history.ts";
import { type LeaseRequest, type StepRequest, type StepResponse, workflowId } from "../protocol.ts";
import { isNotFound } from "../server.ts";
import { WorkerSession, type WorkerSessionOptions } from "./session.ts";
import { StateReader } from "./state-reader.ts";

const LONGEST_BEAT_MS = 2000;
const BEATS_PER_TIMEOUT = 5;

interface ActivityOptions extends Omit<WorkerSessionOptions, "reader" | "slot"> {
  folder: string;
  /** Only this worker polls this task queue. */
  queue: string;
  /** This signal aborts when the worker is about to exit. */
  closing: AbortSignal;
}

/** Holds a worker's leases, and provides the activities that reach them. */
export class Activities {
  readonly #worker: ActivityOptions;
  readonly #sessions = new Map<string, { session: WorkerSession; ended: AbortController }>();
  readonly #readers = new Map<string, StateReader>();
  readonly #slots = new Set<string>();
  readonly #awake: KeepAwake;
  isDraining = false;

  constructor(worker: ActivityOptions) {
    this.#worker = worker;
    this.#awake = new KeepAwake(worker.env);
  }

  get leases(): number {
    return this.#sessions.size;
  }

  /** Returns the activity for the queues that all workers share. */
  get shared(): object {
    return { lease: (lease: LeaseRequest) => this.#serveLease(lease) };
  }

  /** Returns the activities for the worker's own queue. */
  get own(): object {
    return {
      ...Object.fromEntries(Object.keys(STEPS).map((kind) => [kind, (request: StepRequest) => this.#perform(request)])),
      interrupt: async ({ leaseId }: LeaseRequest) => this.#sessions.get(leaseId)?.session.interrupt(),
      dismiss: async ({ leaseId }: LeaseRequest) => this.#sessions.get(leaseId)?.ended.abort("dismissed"),
    };
  }

  /** Ends every agent and check now. The runs go on elsewhere. */
  async evictAll(): Promise<void> {
    const evict = async ({ session, ended }: { session: WorkerSession; ended: AbortController }): Promise<void> => {
      await session.evict();
      // The outcome must reach the run before the end of the lease does, or it would not count.
      await sleep(LONGEST_BEAT_MS, null, { signal: ended.signal }).catch(() => {});
      ended.abort("evicted");
    };
    await Promise.all([...this.#sessions.values()].map(evict));
  }

  async #serveLease(lease: LeaseRequest): Promise<void> {
    const slot = this.#takeSlot(lease.isIntegration);
    const session = new WorkerSession(lease, { ...this.#worker, reader: this.#readerOfExecution(), slot });
    const ended = new AbortController();
    this.#sessions.set(lease.leaseId, { session, ended });
    this.#awake.set(true);
    try {
      await this.#heartbeat(lease, ended.signal);
    } finally {
      await session.close({ isDismissed: ended.signal.reason === "dismissed" });
      this.#sessions.delete(lease.leaseId);
      this.#awake.set(this.leases > 0);
      this.#slots.delete(slot.folder);
    }
  }

  /**
   * Sends heartbeats until the lease ends. They go through the client, which unlike the SDK's worker says whether one
   * has arrived. A worker that is cut off must end its agent by the time that the run gives the task to another.
   */
  async #heartbeat({ leaseId, runId, heartbeatMs }: LeaseRequest, ended: AbortSignal): Promise<void> {
    const { server, name, queue, say } = this.#worker;
    const { taskToken } = activityInfo();
    const beatMs = beatInterval(heartbeatMs);
    const sent = { accepted: false, draining: false };
    const sendOnce = async (signal: keyof typeof sent): Promise<void> => {
      if (!sent[signal]) await server.signal(workflowId(runId), signal, { leaseId, worker: name, queue });
      sent[signal] = true;
    };
    for (let heardAt = Date.now(); !ended.aborted; ) {
      try {
        const at = Date.now();
        await sendOnce("accepted");
        if (this.isDraining) await sendOnce("draining");
        await server.ask(({ activity }) => activity.heartbeat(taskToken), 2 * beatMs);
        heardAt = at;
      } catch (error) {
        if (error instanceof ActivityCancelledError || isNotFound(error)) return;
        if (Date.now() - heardAt > heartbeatMs)
          return say(`Run ${runId}: cut off from the server, so its work here is ended.`);
      }
      await sleep(beatMs, null, { signal: ended }).catch(() => {});
    }
  }

  async #perform(request: StepRequest): Promise<StepResponse> {
    const { session } = this.#sessions.get(request.leaseId) ?? {};
    if (!session) throw ApplicationFailure.nonRetryable("it was out of touch for too long");
    const beating = setInterval(heartbeat, beatInterval(session.lease.heartbeatMs));
    return session.perform(request).finally(() => clearInterval(beating));
  }

  /** Takes the lowest free slot, so that clones are reused. */
  #takeSlot(isIntegration: boolean): WorkerSessionOptions["slot"] {
    for (let number = 1; ; number++) {
      // Existing workers have clones under these names, which may hold unaccepted work.
      const folder = join(this.#worker.folder, `${isIntegration ? "trunk" : "lane"}-${number}`);
      if (this.#slots.has(folder)) continue;
      this.#slots.add(folder);
      return { number, folder };
    }
  }

  #readerOfExecution(): StateReader {
    const { workflowId, runId: execution } = required(activityInfo().workflowExecution, "workflow");
    const known = this.#readers.get(execution);
    if (known) return known;
    const reader = new StateReader(new History(this.#worker.server, workflowId, execution));
    this.#readers.set(execution, reader);
    void reader.follow(this.#worker.closing).finally(() => this.#readers.delete(execution));
    return reader;
  }
}

const beatInterval = (heartbeatMs: number): number => Math.min(LONGEST_BEAT_MS, heartbeatMs / BEATS_PER_TIMEOUT);
