import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure, activityInfo, heartbeat } from "@temporalio/activity";
import { ActivityCancelledError } from "@temporalio/client";
import { required } from "../../../core/state.ts";
import { STEPS } from "../../../engine/steps/steps.ts";
import { History } from "../history.ts";
import { type LeaseRequest, type Outcome, type StepRequest, workflowId } from "../protocol.ts";
import { isNotFound } from "../server.ts";
import { Replica } from "./replica.ts";
import { WorkerSession, type WorkerSessionOptions } from "./session.ts";

const LONGEST_BEAT_MS = 2000;
const BEATS_PER_TIMEOUT = 5;

interface House extends Omit<WorkerSessionOptions, "replica" | "slot"> {
  folder: string;
  /** The worker's own task queue. */
  queue: string;
  /** The worker is about to exit. */
  closing: AbortSignal;
}

/** The visits that a worker is hosting, and the activities that reach them. */
export class Activities {
  readonly #house: House;
  readonly #guests = new Map<string, { guest: WorkerSession; ended: AbortController }>();
  readonly #replicas = new Map<string, Replica>();
  readonly #slots = new Set<string>();
  isDraining = false;

  constructor(house: House) {
    this.#house = house;
  }

  get visits(): number {
    return this.#guests.size;
  }

  /** For the queues that all workers share. */
  get shared(): object {
    return { visit: (invitation: LeaseRequest) => this.#host(invitation) };
  }

  /** For the worker's own. */
  get own(): object {
    return {
      ...Object.fromEntries(Object.keys(STEPS).map((kind) => [kind, (order: StepRequest) => this.#obey(order)])),
      interrupt: async ({ visit }: LeaseRequest) => this.#guests.get(visit)?.guest.interrupt(),
      leave: async ({ visit }: LeaseRequest) => this.#guests.get(visit)?.ended.abort("dismissed"),
    };
  }

  /** Ends every agent and check now. The runs go on elsewhere. */
  async evictAll(): Promise<void> {
    const evict = async ({ guest, ended }: { guest: WorkerSession; ended: AbortController }): Promise<void> => {
      await guest.evict();
      // The outcome must reach the run before the end of the visit does, or it would not count.
      await sleep(LONGEST_BEAT_MS, null, { signal: ended.signal }).catch(() => {});
      ended.abort("evicted");
    };
    await Promise.all([...this.#guests.values()].map(evict));
  }

  async #host(invitation: LeaseRequest): Promise<void> {
    const slot = this.#takeSlot(invitation.isTrunk);
    const guest = new WorkerSession(invitation, { ...this.#house, replica: this.#replica(), slot });
    const ended = new AbortController();
    this.#guests.set(invitation.visit, { guest, ended });
    try {
      await this.#stayInTouch(invitation, ended.signal);
    } finally {
      await guest.close({ isDismissed: ended.signal.reason === "dismissed" });
      this.#guests.delete(invitation.visit);
      this.#slots.delete(slot.folder);
    }
  }

  /**
   * Heartbeats until the visit ends. It does so through the client, which unlike the worker says whether a beat has
   * arrived: one that is cut off must end its agent by the time that the run gives the task to another.
   */
  async #stayInTouch({ visit, runId, heartbeatMs }: LeaseRequest, ended: AbortSignal): Promise<void> {
    const { server, name, queue, say } = this.#house;
    const { taskToken } = activityInfo();
    const beatMs = beatOf(heartbeatMs);
    const told = { arrived: false, draining: false };
    const tell = async (news: keyof typeof told): Promise<void> => {
      if (!told[news]) await server.signal(workflowId(runId), news, { visit, worker: name, queue });
      told[news] = true;
    };
    for (let heardAt = Date.now(); !ended.aborted; ) {
      try {
        const at = Date.now();
        await tell("arrived");
        if (this.isDraining) await tell("draining");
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

  async #obey(order: StepRequest): Promise<Outcome> {
    const { guest } = this.#guests.get(order.visit) ?? {};
    if (!guest) throw ApplicationFailure.nonRetryable("it was out of touch for too long");
    const beating = setInterval(heartbeat, beatOf(guest.invitation.heartbeatMs));
    return guest.obey(order).finally(() => clearInterval(beating));
  }

  /** The lowest, so that clones are used again. */
  #takeSlot(isTrunk: boolean): WorkerSessionOptions["slot"] {
    for (let number = 1; ; number++) {
      const folder = join(this.#house.folder, `${isTrunk ? "trunk" : "lane"}-${number}`);
      if (this.#slots.has(folder)) continue;
      this.#slots.add(folder);
      return { number, folder };
    }
  }

  #replica(): Replica {
    const { workflowId, runId: execution } = required(activityInfo().workflowExecution, "workflow");
    const known = this.#replicas.get(execution);
    if (known) return known;
    const replica = new Replica(new History(this.#house.server, workflowId, execution));
    this.#replicas.set(execution, replica);
    void replica.follow(this.#house.closing).finally(() => this.#replicas.delete(execution));
    return replica;
  }
}

const beatOf = (heartbeatMs: number): number => Math.min(LONGEST_BEAT_MS, heartbeatMs / BEATS_PER_TIMEOUT);
