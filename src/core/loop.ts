// The loop of every run. It does no I/O and reads no clock, so Temporal's workflow can run it too.
// `schedule` names the steps, which are listed in step.ts. An ordinary iteration is `iterate`, `assess` and `land`.
import { limitReached } from "./decide.ts";
import type { Ending, Wait } from "./events.ts";
import { INTEGRATION, inLane, laneField } from "./lanes.ts";
import type { RunningSteps } from "./running-steps.ts";
import { type ScheduledStep, schedule } from "./schedule.ts";
import type { Recorder, State } from "./state.ts";
import type { LaneStep, WorkStep } from "./step.ts";

/** A driver runs the loop in one kind of place: a local process, Claude Code's Stop hook, or a Temporal workflow. */
export interface Driver extends Recorder {
  /** The loop must return, because the run is stopping or will go on in another process. */
  readonly isLeaving: boolean;
  readonly isPausing: boolean;
  now(): number;
  /** Records what has happened outside the loop, such as a person's message or the loss of a worker. */
  refresh(): void;
  /** Resolves when something outside the loop may have changed. */
  nextChange(): Promise<void>;
  /** Returns false while the step must wait, as for a worker. */
  canStart(next: ScheduledStep): boolean;
  /** A work step goes to its function in `engine/steps/steps.ts`. Resolves to false if the step was cut short. */
  perform(lane: number, step: WorkStep | LaneStep): Promise<boolean>;
  /** Resolves to true at the time `until`, or once `isOver` holds. Resolves to false if the driver cuts it short. */
  sleep(lane: number, until: number, isOver: () => boolean): Promise<boolean>;
  pause(): Promise<void>;
  /** Resolves to false if nobody can be waited for. */
  awaitPerson(): Promise<boolean>;
}

/**
 * Starts each step that the scheduler names, and resolves to the run's ending. If the driver leaves first, it resolves to
 * null, and steps may still be running.
 */
export async function loop(driver: Driver, running: RunningSteps): Promise<Ending | null> {
  for (driver.refresh(); !driver.isLeaving; driver.refresh()) {
    const next = nextStep(driver, running);
    if (!next) {
      await running.nextEndOr(driver.nextChange());
      continue;
    }
    const { lane, step } = next;
    switch (step.kind) {
      case "end":
        return step.ending;
      case "await-person":
        if (!(await driver.awaitPerson())) return step.ending;
        break;
      case "pause":
        await driver.pause();
        break;
      case "wait":
        running.start(next, () => wait(driver, lane, step.wait));
        break;
      default:
        running.start(next, () => driver.perform(lane, step));
    }
  }
  return null;
}

/** A lane whose step the driver cannot start yet counts as busy, so that it holds up no other lane. */
function nextStep(driver: Driver, running: RunningSteps): ScheduledStep | null {
  const { needsSync, hookedJobs, dueHooks } = running;
  const busy = new Set(running.busy);
  const situation = { now: driver.now(), isPausing: driver.isPausing, busy, needsSync, hookedJobs, dueHooks };
  for (;;) {
    const next = schedule(driver.state, situation);
    if (!next || driver.canStart(next)) return next;
    busy.add(next.lane);
  }
}

/** A wait that is interrupted has no `wait-ended` event, so the scheduler names it again if it still applies. */
async function wait(driver: Driver, lane: number, planned: Wait): Promise<boolean> {
  const view = (): State => inLane(driver.state, lane);
  const isInterrupted = (): boolean => driver.isLeaving || !view().wait || (driver.isPausing && !view().current);
  // Another lane may reach a limit meanwhile, and then this lane has no iteration to wait for.
  const isNeedless = (): boolean =>
    lane !== INTEGRATION && !view().current && (view().halt !== null || limitReached(view(), driver.now()) !== null);

  driver.record({ type: "wait-started", ...planned, ...laneField(lane) });
  const hasEnded = (await driver.sleep(lane, planned.until, () => isInterrupted() || isNeedless())) && !isInterrupted();
  if (hasEnded) driver.record({ type: "wait-ended", ...laneField(lane) });
  return hasEnded;
}
