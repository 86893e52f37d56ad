import type { Job } from "./events.ts";
import { INTEGRATION, laneState } from "./lanes.ts";
import type { ScheduledStep } from "./schedule.ts";
import type { Iteration, Recorder } from "./state.ts";
import type { StepOf } from "./step.ts";

/** Tracks the steps that are running, at most one in each lane, and the hooks and syncs that finished steps call for. */
export class RunningSteps {
  // `Situation` in schedule.ts describes these four fields.
  readonly busy = new Set<number>();
  needsSync = true;
  readonly hookedJobs = new Map<number, Job>();
  readonly dueHooks = new Map<number, StepOf<"after-iteration">>();
  readonly #run: Pick<Recorder, "state">;
  readonly #onError: (error: unknown) => void;
  #wake = (): void => {};

  constructor(run: Pick<Recorder, "state">, onError: (error: unknown) => void) {
    this.#run = run;
    this.#onError = onError;
  }

  /** `perform` resolves to whether the step was completed. */
  start(next: ScheduledStep, perform: () => Promise<boolean>): void {
    const { lane } = next;
    const iteration = laneState(this.#run.state, lane)?.current;
    this.busy.add(lane);
    this.hookedJobs.delete(lane);
    this.dueHooks.delete(lane);
    void perform()
      .then((isComplete) => this.#finish(next, isComplete, iteration))
      .catch(this.#onError)
      .finally(() => {
        this.busy.delete(lane);
        this.#wake();
      });
  }

  /** Resolves when a step ends, or when `other` resolves. Only one caller may wait at a time. */
  nextEndOr(other?: Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      void other?.then(resolve);
    });
  }

  async allEnded(): Promise<void> {
    while (this.busy.size > 0) await this.nextEndOr();
  }

  /** `iteration` is the one that was open in the lane when the step began. */
  #finish({ lane, step }: ScheduledStep, isComplete: boolean, iteration?: Iteration | null): void {
    const { state } = this.#run;
    const own = laneState(state, lane);
    if (step.kind === "before-iteration" && isComplete) this.hookedJobs.set(lane, step.job);
    if (iteration && !own?.current && state.settings.hooks["after-iteration"]) {
      // The step itself may have dropped the verdict, so the record of the closed iteration comes first.
      const { number, job, assessment } = own?.recent.find((past) => past.number === iteration.number) ?? iteration;
      this.dueHooks.set(lane, {
        kind: "after-iteration",
        iteration: number,
        job,
        verdict: assessment?.verdict ?? null,
      });
    }
    if (step.kind === "sync" || step.kind === "final-sync") this.needsSync = !isComplete;
    else this.needsSync ||= this.#callsForSync({ lane, step });
  }

  #callsForSync({ lane, step: { kind } }: ScheduledStep): boolean {
    const { tracker, temporal } = this.#run.state.input;
    if (lane === INTEGRATION) return kind !== "before-iteration" && kind !== "wait";
    // The tracker must show an assigned task as in progress.
    if (kind === "assign") return tracker !== null;
    // A local run takes in the user's latest commits before each merge. On Temporal, that would cost a fetch.
    return kind === "land" && !temporal;
  }
}
