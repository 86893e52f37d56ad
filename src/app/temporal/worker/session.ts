import { endings } from "../../../core/endings.ts";
import { MachineError } from "../../../core/errors.ts";
import type { Ending, Fact } from "../../../core/events.ts";
import { required, type State } from "../../../core/state.ts";
import { Cancelled, endingFor, type Run } from "../../../engine/context.ts";
import { markEnvironment } from "../../../system/process/marks.ts";
import { ShutdownGrace } from "../../../system/process/shutdown-grace.ts";
import { movedTo } from "../history.ts";
import { type LeaseRequest, type StepRequest, type StepResponse, workflowId } from "../protocol.ts";
import type { Server } from "../server.ts";
import { Clone } from "./clone.ts";
import { GitTransfer, logFolders } from "./git-transfer.ts";
import type { StateReader } from "./state-reader.ts";
import { StepRecorder } from "./step-recorder.ts";
import { runWorkerStep } from "./steps.ts";
import { unsavedRecords } from "./sync.ts";
import { keepAttempt } from "./unaccepted.ts";
import { fingerprintOf, openWorkerWorkspace } from "./workspace.ts";

/** File times lag the clock by a tick. */
const CLOCK_SLACK_MS = 20;

export interface WorkerSessionOptions {
  name: string;
  server: Server;
  reader: StateReader;
  /** The slot's number is a lane's `RALPH_LANE`, and its folder holds the clone. */
  slot: { number: number; folder: string };
  env: NodeJS.ProcessEnv;
  mark: string;
  say(text: string): void;
}

/** A session is the worker's side of a lease: one clone, in which it performs a run's steps one at a time. */
export class WorkerSession {
  readonly lease: LeaseRequest;
  readonly #worker: WorkerSessionOptions;
  /** This signal ends the agent or the checks. What they leave is still pushed and reported. */
  readonly #stop = new AbortController();
  /** This signal aborts when the lease has ended. Nothing more is done for the run after that. */
  readonly #released = new AbortController();
  readonly #grace = new ShutdownGrace({ cancel: this.#stop.signal, hurry: this.#released.signal });
  #current: { sequence: number; outcome: Promise<StepResponse> } | null = null;
  #recorder: StepRecorder | null = null;
  #workspace: { clone: Clone; transfer: GitTransfer; run: Run | null } | null = null;
  /** An evicted lease ends after the current step. */
  #isEvicted = false;
  /** This is true if the last step ran to its end, so that the clone matches the run's state. */
  #isClean = true;

  constructor(lease: LeaseRequest, worker: WorkerSessionOptions) {
    this.lease = lease;
    this.#worker = worker;
  }

  /** A request that comes twice is performed once, and gets the same outcome. */
  perform(request: StepRequest): Promise<StepResponse> {
    if (this.#current?.sequence !== request.sequence)
      this.#current = { sequence: request.sequence, outcome: this.#performOnce(request) };
    return this.#current.outcome;
  }

  interrupt(): void {
    this.#stop.abort(endings.cancelled("the run"));
  }

  /** Stops the current step because the worker is exiting. What the step has done is still delivered. */
  async evict(): Promise<void> {
    this.#isEvicted = true;
    this.interrupt();
    await this.#current?.outcome;
  }

  async close({ isDismissed }: { isDismissed: boolean }): Promise<void> {
    const isAtRest = isDismissed && this.#isClean && !this.#stop.signal.aborted;
    this.interrupt();
    this.#released.abort();
    await this.#current?.outcome;
    if (isAtRest && this.#recorder)
      this.#workspace?.clone.markReusable(fingerprintOf(this.#recorder.state, this.lease.isIntegration));
  }

  async #performOnce(request: StepRequest): Promise<StepResponse> {
    const { leaseId, sequence } = request;
    let recorder: StepRecorder | undefined;
    let ending: Ending | null = null;
    let result: Ending | null = null;
    this.#isClean = false;
    try {
      recorder = this.#begin(request, await this.#worker.reader.at(request.at, this.#released.signal));
      ({ ending, result } = await this.#runAndDeliver(request, recorder));
      this.#isClean = ending === null;
    } catch (error) {
      recorder?.withdraw();
      ending = this.#endingFor(error);
    }
    await recorder?.settled();
    const from = recorder?.sent ?? 0;
    const isLast = this.#isEvicted || this.#released.signal.aborted || !this.#workspace?.run;
    return { leaseId, sequence, from, facts: recorder?.facts.slice(from) ?? [], ending, result, isLast };
  }

  #begin({ leaseId, sequence, lane }: StepRequest, state: State): StepRecorder {
    const { server, reader, slot, env, mark } = this.#worker;
    const { url } = required(state.input.temporal, "cluster").remote;
    const clone = this.#workspace?.clone ?? new Clone(slot.folder, url, markEnvironment(env, mark));
    const send = (from: number, facts: Fact[]): Promise<void> =>
      server.signal(workflowId(state.runId), "facts", { leaseId, sequence, from, facts });
    const local = { ...state, input: movedTo(clone.git.root, state.input) };
    this.#recorder = new StepRecorder(local, lane, { latest: () => reader.latest, send });
    const warn = (text: string): void =>
      void this.#recorder?.recordNow({ type: "notice", text: this.#withWorkerName(text) });
    const options = { state, leaseId, released: this.#released.signal, warn };
    this.#workspace ??= { clone, transfer: new GitTransfer(clone, options), run: null };
    return this.#recorder;
  }

  /** A step that fails has still done what its facts say, so those are delivered too. */
  async #runAndDeliver(
    { lane, step }: StepRequest,
    recorder: StepRecorder,
  ): Promise<Pick<StepResponse, "ending" | "result">> {
    const workspace = required(this.#workspace, "clone");
    const [before, since] = [recorder.state, Date.now() - CLOCK_SLACK_MS];
    if (step.kind === "iterate") this.#worker.say(`Run ${before.runId}: iteration ${step.iteration}`);
    workspace.run ??= await this.#open();
    const { run, transfer } = workspace;
    const outcome = await runWorkerStep(run, step, { lane, whole: recorder.whole, grace: this.#grace }, transfer).then(
      (result) => ({ ending: null, result }),
      (error) => ({ ending: this.#endingFor(error), result: null }),
    );
    // From here on, a failure leaves the clone ahead of the run.
    workspace.run = null;
    this.#released.signal.throwIfAborted();
    await keepAttempt(run);
    const records = this.lease.isIntegration && unsavedRecords(run);
    if (records) recorder.record(records);
    const subfolders = logFolders(lane, [before, recorder.state], recorder.facts);
    const logs = { subfolders, since, areHidden: step.kind === "gate" && step.gate.secret === true };
    await transfer.deliver(recorder.facts, recorder.whole.state, logs).catch((error: unknown) => {
      if (step.kind !== "iterate") throw error;
      const aside = workspace.clone.setAside(before.runId, step.iteration);
      const kept = `Iteration ${step.iteration} was not pushed. Its files are kept in ${aside}`;
      if (this.#released.signal.aborted) this.#worker.say(`Run ${before.runId}: ${kept}`);
      throw error instanceof MachineError ? new MachineError(`${error.message} ${kept}`) : error;
    });
    workspace.run = run;
    return outcome;
  }

  #open(): Promise<Run> {
    const current = (): StepRecorder => required(this.#recorder, "step");
    const recorder = {
      get state(): State {
        return current().state;
      },
      record: (fact: Fact) => current().record(fact),
      recordNow: (fact: Fact) => current().recordNow(fact),
    };
    const stop = { cancel: this.#stop.signal, hurry: this.#released.signal };
    const { isIntegration } = this.lease;
    return openWorkerWorkspace(this.#worker, { ...required(this.#workspace, "clone"), recorder, isIntegration, stop });
  }

  #endingFor(error: unknown): Ending | null {
    if (error instanceof Cancelled || this.#released.signal.aborted) return null;
    let ending: Ending;
    try {
      ending = endingFor(error);
    } catch {
      ending = endings.machineError(`This is a bug in Ralph. Please report it.\n${(error as Error).stack}`);
    }
    this.#worker.say(`Run ${this.lease.runId}: ${ending.reason}`);
    return { ...ending, reason: this.#withWorkerName(ending.reason) };
  }

  #withWorkerName(text: string): string {
    return `On the worker ${this.#worker.name}: ${text}`;
  }
}
