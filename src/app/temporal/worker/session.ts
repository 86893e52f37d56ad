import { endings } from "../../../core/endings.ts";
import { MachineError } from "../../../core/errors.ts";
import type { Ending, Fact } from "../../../core/events.ts";
import { required, type State } from "../../../core/state.ts";
import { Cancelled, endingFor, type Run } from "../../../engine/context.ts";
import { markEnvironment } from "../../../system/process/marks.ts";
import { ShutdownGrace } from "../../../system/process/shutdown-grace.ts";
import { movedTo } from "../paths.ts";
import { type LeaseRequest, type Outcome, type StepRequest, workflowId } from "../protocol.ts";
import type { Server } from "../server.ts";
import { keepAttempt } from "./attempts.ts";
import { Clone } from "./clone.ts";
import { Draft } from "./draft.ts";
import { GitTransfer, logFolders } from "./git-transfer.ts";
import { openPlace, printOf } from "./place.ts";
import type { Replica } from "./replica.ts";
import { runWorkerStep } from "./steps.ts";

/** File times lag the clock by a tick. */
const CLOCK_SLACK_MS = 20;

/** What the worker lends to a visit. */
export interface WorkerSessionOptions {
  name: string;
  server: Server;
  replica: Replica;
  slot: { number: number; folder: string };
  env: NodeJS.ProcessEnv;
  mark: string;
  say(text: string): void;
}

/** A run's visit, as its worker sees it: one clone, and the orders that are carried out in it, one at a time. */
export class WorkerSession {
  readonly invitation: LeaseRequest;
  readonly #lodging: WorkerSessionOptions;
  /** Ends the agent or the checks. What they leave is still pushed and reported. */
  readonly #stop = new AbortController();
  /** The run no longer counts on this worker, so nothing more is done for it. */
  readonly #gone = new AbortController();
  readonly #lastChance = new ShutdownGrace({ cancel: this.#stop.signal, hurry: this.#gone.signal });
  #order: { ticket: number; outcome: Promise<Outcome> } | null = null;
  #draft: Draft | null = null;
  #place: { clone: Clone; courier: GitTransfer; run: Run | null } | null = null;
  /** It is to end with the order in hand. */
  #isEvicted = false;
  #isInOrder = true;

  constructor(invitation: LeaseRequest, lodging: WorkerSessionOptions) {
    this.invitation = invitation;
    this.#lodging = lodging;
  }

  get gone(): AbortSignal {
    return this.#gone.signal;
  }

  /** Safe to repeat: the same order gets the same outcome. */
  obey(order: StepRequest): Promise<Outcome> {
    if (this.#order?.ticket !== order.ticket) this.#order = { ticket: order.ticket, outcome: this.#carryOut(order) };
    return this.#order.outcome;
  }

  interrupt(): void {
    this.#stop.abort(endings.cancelled("the run"));
  }

  /** For a worker that must stop now. What the order in hand has done is still handed in. */
  async evict(): Promise<void> {
    this.#isEvicted = true;
    this.interrupt();
    await this.#order?.outcome;
  }

  /** Resolves once nothing runs for it. */
  async close({ isDismissed = false } = {}): Promise<void> {
    const isAtRest = isDismissed && this.#isInOrder && !this.#stop.signal.aborted;
    this.interrupt();
    this.#gone.abort();
    await this.#order?.outcome;
    if (isAtRest && this.#draft) this.#place?.clone.leave(printOf(this.#draft.state, this.invitation.isTrunk));
  }

  async #carryOut(order: StepRequest): Promise<Outcome> {
    const { visit, ticket } = order;
    let draft: Draft | undefined;
    let ending: Ending | null = null;
    let result: Ending | null = null;
    this.#isInOrder = false;
    try {
      draft = this.#begin(order, await this.#lodging.replica.at(order.at, this.gone));
      ({ ending, result } = await this.#work(order, draft));
      this.#isInOrder = ending === null;
    } catch (error) {
      draft?.withdraw();
      ending = this.#endingFor(error);
    }
    await draft?.settled();
    const from = draft?.sent ?? 0;
    const isLast = this.#isEvicted || this.gone.aborted || !this.#place?.run;
    return { visit, ticket, from, facts: draft?.facts.slice(from) ?? [], ending, result, isLast };
  }

  #begin({ visit, ticket, lane }: StepRequest, state: State): Draft {
    const { server, replica, slot, env, mark } = this.#lodging;
    const { url } = required(state.input.temporal, "cluster").remote;
    const clone = this.#place?.clone ?? new Clone(slot.folder, url, markEnvironment(env, mark));
    const send = (from: number, facts: Fact[]): Promise<void> =>
      server.signal(workflowId(state.runId), "facts", { visit, ticket, from, facts });
    const local = { ...state, input: movedTo(clone.git.root, state.input) };
    this.#draft = new Draft(local, lane, { latest: () => replica.latest, send });
    const warn = (text: string): void => this.#draft?.announce(this.#blame(text));
    const trip = { state, visit, folder: clone.folderOf(state.runId), own: clone.own, gone: this.gone, warn };
    this.#place ??= { clone, courier: new GitTransfer(clone.git, trip), run: null };
    return this.#draft;
  }

  /** A stage that fails has still done what its facts say, so those are delivered too. */
  async #work({ lane, errand }: StepRequest, draft: Draft): Promise<Pick<Outcome, "ending" | "result">> {
    const place = required(this.#place, "clone");
    const [before, since] = [draft.state, Date.now() - CLOCK_SLACK_MS];
    if (errand.kind === "iterate") this.#lodging.say(`Run ${before.runId}: iteration ${errand.iteration}`);
    place.run ??= await this.#open();
    const { run, courier } = place;
    const outcome = await runWorkerStep(
      run,
      errand,
      { lane, whole: draft.whole, grace: this.#lastChance },
      courier,
    ).then(
      (result) => ({ ending: null, result }),
      (error) => ({ ending: this.#endingFor(error), result: null }),
    );
    // From here on, a failure leaves the clone ahead of the run.
    place.run = null;
    this.gone.throwIfAborted();
    await keepAttempt(run);
    const subfolders = logFolders(lane, [before, draft.state], draft.facts);
    const logs = { subfolders, since, areHidden: errand.kind === "gate" && errand.gate.secret === true };
    await courier.deliver(draft.facts, draft.whole.state, logs).catch((error: unknown) => {
      if (errand.kind !== "iterate") throw error;
      const aside = place.clone.setAside(before.runId, errand.iteration);
      const kept = `Iteration ${errand.iteration} was not pushed. Its files are kept in ${aside}`;
      if (this.gone.aborted) this.#lodging.say(`Run ${before.runId}: ${kept}`);
      throw error instanceof MachineError ? new MachineError(`${error.message} ${kept}`) : error;
    });
    place.run = run;
    return outcome;
  }

  #open(): Promise<Run> {
    const { slot, env, mark } = this.#lodging;
    const draft = (): Draft => required(this.#draft, "order");
    const recorder = {
      get state(): State {
        return draft().state;
      },
      record: (fact: Fact) => draft().record(fact),
    };
    const stop = { cancel: this.#stop.signal, hurry: this.gone };
    const { isTrunk } = this.invitation;
    return openPlace({ ...required(this.#place, "clone"), recorder, slot: slot.number, isTrunk, env, mark, stop });
  }

  #endingFor(error: unknown): Ending | null {
    if (error instanceof Cancelled || this.gone.aborted) return null;
    let ending: Ending;
    try {
      ending = endingFor(error);
    } catch {
      ending = endings.machineError(`This is a bug in Ralph. Please report it.\n${(error as Error).stack}`);
    }
    this.#lodging.say(`Run ${this.invitation.runId}: ${ending.reason}`);
    return { ...ending, reason: this.#blame(ending.reason) };
  }

  #blame(text: string): string {
    return `On the worker ${this.#lodging.name}: ${text}`;
  }
}
