import { setTimeout as sleep } from "node:timers/promises";
import { endings } from "../core/endings.ts";
import type { Ending, Fact } from "../core/events.ts";
import { INTEGRATION } from "../core/lanes.ts";
import { type Driver, loop } from "../core/loop.ts";
import { RunningSteps } from "../core/running-steps.ts";
import type { ScheduledStep } from "../core/schedule.ts";
import type { State } from "../core/state.ts";
import type { LaneStep, WorkStep } from "../core/step.ts";
import { Cancelled, endingFor } from "./context.ts";
import { Controls, TICK_MS } from "./controls.ts";
import { release } from "./lanes/prepare-lane.ts";
import type { Host, Session } from "./session/session.ts";
import { closeOpenWork, warnOfUncommittedWork } from "./steps/close.ts";
import { performStep } from "./steps/steps.ts";

/** Runs the loop in this process. */
export class LocalDriver implements Driver {
  readonly host: Host;
  readonly session: Session;
  readonly controls: Controls;
  readonly #errors: unknown[] = [];
  /** A lane is writing its prompt. Its iteration is not recorded yet, so another would take the same number. */
  #isPreparing = false;
  #wake = (): void => {};

  constructor(host: Host, session: Session) {
    this.host = host;
    this.session = session;
    this.controls = new Controls(session, host);
  }

  /** Runs the loop, and then closes the work that is still open. Resolves to null if a subclass has left the loop. */
  async run(): Promise<Ending | null> {
    const running = new RunningSteps(this, this.#fail);
    const reached = (await loop(this, running).catch(this.#fail)) ?? null;
    await running.allEnded();
    // If a step of a serial run has failed, closing its iteration would only meet the same fault.
    const canClose = this.state.input.parallel || this.#errors.length === 0;
    if (canClose && (reached || this.controls.stopping)) await this.#close(reached).catch(this.#fail);
    // This throws if one of the errors is a bug. A stop that takes too long kills git, and that error is not reported.
    const [failure] = this.#errors.map(endingFor);
    return this.controls.stopping ?? failure ?? reached;
  }

  get state(): State {
    return this.session.state;
  }

  get isLeaving(): boolean {
    return this.controls.stopping !== null || this.#errors.length > 0;
  }

  get isPausing(): boolean {
    return this.controls.pauseAsked;
  }

  now(): number {
    return Date.now();
  }

  record(fact: Fact): void {
    this.session.record(fact);
  }

  refresh(): void {
    this.controls.readMail();
  }

  /** A parallel run can act on a message while steps are running. A serial run only waits for its one step. */
  nextChange(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      if (this.state.input.parallel) setTimeout(resolve, TICK_MS).unref();
    });
  }

  canStart({ step }: ScheduledStep): boolean {
    return step.kind !== "iterate" || !this.#isPreparing;
  }

  async perform(lane: number, step: WorkStep | LaneStep): Promise<boolean> {
    const { session } = this;
    const lanes = this.state.input.parallel ? session.lanes : undefined;
    const onPrepared = (): void => {
      this.#isPreparing = false;
      this.#wake();
    };
    this.#isPreparing ||= step.kind === "iterate";
    if (step.kind === "assign") session.lanes.assign(lane, step.task);
    else if (step.kind === "release") await release(session, lane);
    else {
      const run = lane === INTEGRATION ? session : await session.lanes.open(lane);
      await performStep(run, step, { lane, whole: session, grace: session.lastChance, lanes, onPrepared });
    }
    return true;
  }

  /** It goes by the wall clock, because a timer stands still while the machine sleeps. */
  async sleep(_lane: number, until: number, isOver: () => boolean): Promise<boolean> {
    while (Date.now() < until && !isOver()) await sleep(Math.min(TICK_MS, until - Date.now()));
    return true;
  }

  async pause(): Promise<void> {
    this.record({ type: "run-paused" });
    while (this.state.phase === "paused" && !this.isLeaving) await sleep(TICK_MS);
  }

  /** Asks at the terminal, or waits for a reply from another one. */
  async awaitPerson(): Promise<boolean> {
    if (!this.host.ask && !this.state.settings.waitForHuman) return false;
    this.record({ type: "person-awaited" });
    const over = new AbortController();
    const asking = this.host.ask?.(this.session, over.signal).then((asked) => {
      if (asked === "later") over.abort();
    });
    asking?.catch(() => over.abort());
    const isAwaited = (): boolean => this.state.awaitsPerson && !this.isLeaving && !this.isPausing;
    while (isAwaited() && !over.signal.aborted) await sleep(TICK_MS);
    over.abort();
    await asking;
    return !isAwaited();
  }

  async #close(reached: Ending | null): Promise<void> {
    await closeOpenWork(this.session);
    if (reached) await warnOfUncommittedWork(this.session, reached);
  }

  /** In a parallel run, one lane's failure stops the steps in the other lanes. */
  readonly #fail = (error: unknown): undefined => {
    if (error instanceof Cancelled) return;
    this.#errors.push(error);
    if (!this.state.input.parallel) return;
    try {
      this.host.cancel.abort(endingFor(error));
    } catch {
      this.host.cancel.abort(endings.cancelled("a bug in Ralph"));
    }
  };
}
