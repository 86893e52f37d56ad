import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../agents/agents.ts";
import { endings } from "../core/endings.ts";
import { MachineError } from "../core/errors.ts";
import type { Ending, Fact } from "../core/events.ts";
import { INTEGRATION } from "../core/lanes.ts";
import { listLeftOut, resultOnCommit } from "../core/left-out.ts";
import { type Driver, loop } from "../core/loop.ts";
import { RunningSteps } from "../core/running-steps.ts";
import type { ScheduledStep } from "../core/schedule.ts";
import { runTime, type State } from "../core/state.ts";
import type { LaneStep, WorkStep } from "../core/step.ts";
import type { Message } from "../store/inbox.ts";
import { recordMail } from "../store/mailbox.ts";
import { KeepAwake } from "../system/process/keep-awake.ts";
import { Cancelled, endingFor, type Run } from "./context.ts";
import { allOf, release } from "./lanes/lanes.ts";
import { endMerge } from "./lanes/merge.ts";
import type { Host, Session } from "./session/session.ts";
import { abandon } from "./steps/abandon.ts";
import { land } from "./steps/land.ts";
import { performStep } from "./steps/steps.ts";
import { noteUncommitted } from "./work/users-work.ts";

/** A local run looks for messages at this interval. */
const TICK_MS = 100;
/** Ticks this far apart mean that the machine slept, or the runner was suspended. */
const SLEEP_GAP_MS = 60_000;
const LONGEST_STOP_MS = 6000;
const HURRIED_STOP_MS = 3000;

export class LocalDriver implements Driver {
  readonly host: Host;
  readonly session: Session;
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS);
  readonly #awake: KeepAwake;
  #lastTick = Date.now();
  #stoppingMs = 0;
  readonly #errors: unknown[] = [];
  /** A lane is writing its prompt. Its iteration is not recorded yet, so another would take the same number. */
  #isPreparing = false;
  #wake = (): void => {};

  constructor(host: Host, session: Session) {
    this.host = host;
    this.session = session;
    this.#awake = new KeepAwake(session.snapshots.git.env);
    // A message may have come while the run was between two hooks of Claude Code.
    this.#tick();
  }

  /** Runs the loop, and then closes the work that is still open. Resolves to null if a subclass has left the loop. */
  async run(): Promise<Ending | null> {
    const running = new RunningSteps(this, this.#fail);
    const reached = (await loop(this, running).catch(this.#fail)) ?? null;
    await running.allEnded();
    // If a step of a serial run has failed, closing its iteration would only meet the same fault.
    const canClose = this.state.input.parallel || this.#errors.length === 0;
    if (canClose && (reached || this.#stopping)) await closeOpenWork(this.session, reached).catch(this.#fail);
    // `endingFor` throws if an error is a bug. A stop that takes too long kills git, and that error is not reported.
    const [failure] = this.#errors.map(endingFor);
    return this.#stopping ?? failure ?? reached;
  }

  get state(): State {
    return this.session.state;
  }

  get isLeaving(): boolean {
    return this.#stopping !== null || this.#errors.length > 0;
  }

  get isPausing(): boolean {
    return this.state.isPausing === true;
  }

  now(): number {
    return Date.now();
  }

  record(fact: Fact): void {
    this.session.record(fact);
  }

  refresh(): void {
    recordMail(this.session);
  }

  nextChange(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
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
      await performStep(run, step, { lane, whole: session, grace: session.shutdownGrace, lanes, onPrepared });
    }
    return true;
  }

  /** Sleeps by the wall clock, because a timer stands still while the machine sleeps. */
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
    if (this.state.callsNoAgent || (!this.host.ask && !this.state.settings.waitForHuman)) return false;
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

  close(): void {
    clearInterval(this.#ticker);
    this.#awake.set(false);
  }

  /** Returns the ending that the run has been told to stop with, or null. */
  get #stopping(): Ending | null {
    return this.host.cancel.signal.reason ?? null;
  }

  /** Watches for what interrupts a run: the clock, and messages from other terminals. */
  #tick(): void {
    try {
      this.#watchClock();
      // The machine may sleep while only a person can move the run on. In Claude Code, the work goes on between hooks.
      const { phase, awaitsPerson, agent } = this.state;
      this.#awake.set(phase === "running" && !awaitsPerson && !agent.conversation);
      if (this.#stopping) this.#killIfSlow();
      this.refresh();
      for (const message of this.session.messages()) this.#onMessage(message);
      // A parallel run can act on a message while steps are running. A serial run only waits for its one step.
      if (this.state.input.parallel) this.#wake();
    } catch (error) {
      this.host.cancel.abort(endings.machineError(MachineError.describe(error) ?? String(error)));
    }
  }

  #watchClock(): void {
    const now = Date.now();
    const gap = now - this.#lastTick;
    this.#lastTick = now;
    if (this.state.phase !== "running") return;
    if (gap > SLEEP_GAP_MS) this.record({ type: "machine-slept", ms: gap });
    const { maxTimeMs } = this.state.settings;
    const used = runTime(this.state, now);
    if (maxTimeMs > 0 && used >= maxTimeMs) this.host.cancel.abort(endings.maxTime(maxTimeMs, used));
  }

  /** A stop lets git finish its snapshot, but a huge file or a stuck filter must not hold it up for long. */
  #killIfSlow(): void {
    this.#stoppingMs += TICK_MS;
    if (this.#stoppingMs < (this.host.hurry.aborted ? HURRIED_STOP_MS : LONGEST_STOP_MS)) return;
    this.#stoppingMs = 0;
    void this.session.endPrograms();
  }

  #onMessage(message: Message): void {
    if (message.kind === "cancel") this.host.cancel.abort(endings.cancelled("ralph cancel"));
    if (message.kind !== "resume") return;
    const { settings } = message;
    this.record({ type: "run-resumed", settings, agent: createAgent(settings, this.session.supervisor.env).info });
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

/** Closes every open iteration, lane and merge after the loop. Queued work stays. `reached` is null after a stop. */
export async function closeOpenWork(session: Session, reached: Ending | null = null): Promise<void> {
  const { lanes, merge } = session.state;
  const closeLane = async (lane: number): Promise<void> => {
    if (lanes[lane]?.current) {
      const run = await session.lanes.open(lane);
      await session.lanes.keepAddedTasks(run);
      await closeIteration(run);
    }
    if (session.state.lanes[lane]) await release(session, lane);
  };
  await allOf([...Object.keys(lanes).map(Number).map(closeLane), merge && endMerge(session)]);
  await session.lanes.keepLeftOut();
  await closeIteration(session);
  session.sync.note(session);
  if (!reached) return;
  await noteUncommitted(session);
  const { leftOut = [] } = session.state;
  if (reached.outcome !== "stalled" || leftOut.length === 0 || resultOnCommit(session.state)?.holds) return;
  const text = `No commit has what the agent wrote in ${listLeftOut(leftOut)}.`;
  session.record({ type: "notice", text, lasting: true });
}

/** An iteration with no verdict is abandoned, so that no unverified tick stays in the task list. */
async function closeIteration(run: Run): Promise<void> {
  while (run.state.current) await (run.state.current.assessment ? land(run) : abandon(run));
}
