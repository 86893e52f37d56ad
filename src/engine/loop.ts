import { decide, type Step } from "../core/decide.ts";
import { endings } from "../core/endings.ts";
import { MachineError, UsageError } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { listLeftOut } from "../core/left-out.ts";
import type { Recorder } from "../core/state.ts";
import { Cancelled, type Run } from "./context.ts";
import type { Controls } from "./controls.ts";
import { runGate } from "./gates/step.ts";
import { abandon } from "./steps/abandon.ts";
import { assess } from "./steps/assess.ts";
import { takeBaseline } from "./steps/baseline.ts";
import { afterIteration, beforeIteration } from "./steps/hooks.ts";
import { land } from "./steps/land.ts";
import { prepare } from "./steps/prepare.ts";
import { undoRejected } from "./steps/rejection.ts";
import { runAgent } from "./steps/run-agent.ts";
import { recordLeftOut } from "./work/left-out.ts";
import { noteUncommitted } from "./work/users-work.ts";

type Work = Exclude<Step, { ending: Ending }>;

/** All that a step needs of its driver, besides the `Run`. */
type Pace = Pick<Controls, "stopping" | "wait">;

/** For a driver that cannot call the agent: takes a step over, and says what to leave the loop with. Null declines it. */
export type Leave<Away> = (step: Step, controls: Controls) => Promise<Away | null>;

/** One iteration at a time, until the run ends. */
export async function loop<Away = never>(run: Run, controls: Controls, leave?: Leave<Away>): Promise<Ending | Away> {
  try {
    while (!controls.stopping) {
      if (!run.state.current && !run.state.stale) await run.sync.exchange(run);
      controls.readMail();
      if (controls.stopping) break;
      const step = decide(run.state, Date.now());
      const reached = await takeStep(run, controls, step, leave);
      if (reached) return reached;
    }
    await closeIteration(run).catch(unlessCancelled);
    return controls.stopping;
  } catch (error) {
    // A stop that takes too long ends git too, which is then no fault to report.
    const ending = endingFor(error);
    return controls.stopping ?? ending;
  }
}

/** Resolves to the ending, if this step is the last. */
export async function takeStep<Away = never>(
  run: Run,
  controls: Controls,
  step: Step,
  leave?: Leave<Away>,
): Promise<Ending | Away | null> {
  if (step.kind === "end") return conclude(run, step.ending);
  if (step.kind === "iterate" && !controls.pauseAsked && !(await beforeIteration(run, step))) return null;
  const away = await leave?.(step, controls);
  if (controls.stopping) return null;
  if (away) return away;
  if (controls.pauseAsked && !run.state.current) await controls.pause();
  else if (step.kind !== "await-person") await performWithHook(run, controls, step).catch(unlessCancelled);
  else if (!(await controls.awaitPerson())) return conclude(run, step.ending);
  return null;
}

async function conclude(run: Run, ending: Ending): Promise<Ending> {
  // A limit can come between the checks and the review.
  await closeIteration(run);
  await noteUncommitted(run);
  const { leftOut = [], commitCheck } = run.state;
  if (ending.outcome === "stalled" && leftOut.length > 0 && !commitCheck?.holds)
    run.record({
      type: "notice",
      text: `No commit has what the agent wrote in ${listLeftOut(leftOut)}.`,
      lasting: true,
    });
  return ending;
}

/** A lane gives its `trunk`. */
export async function performWithHook(run: Run, controls: Pace, step: Work, trunk: Recorder = run): Promise<void> {
  const { current } = run.state;
  await perform(run, controls, step);
  if (["survey", "assess", "land"].includes(step.kind)) await recordLeftOut(run);
  if (!controls.stopping) await afterIteration(run, current, trunk);
}

async function perform(run: Run, controls: Pace, step: Work): Promise<void> {
  switch (step.kind) {
    case "survey":
      return takeBaseline(run);
    case "iterate": {
      const prepared = await prepare(run, step);
      await run.sync.show(run);
      return controls.stopping ? undefined : runAgent(run, prepared);
    }
    case "assess":
      return assess(run);
    case "gate":
      return runGate(run, step);
    case "land":
      return land(run);
    case "abandon":
      return abandon(run);
    case "undo-rejected":
      return undoRejected(run);
    case "wait":
      return controls.wait(run, step.wait);
  }
}

/** Brings the current iteration to rest without judging it, so that no unverified tick stays in the task list. */
export async function closeIteration(run: Run): Promise<void> {
  while (run.state.current) await (run.state.current.assessment ? land(run) : abandon(run));
  if (run.state.lane === null) run.sync.note(run);
}

function unlessCancelled(error: unknown): void {
  if (!(error instanceof Cancelled)) throw error;
}

/** Anything that is not the machine's fault or the input's is a bug, and is thrown on. */
export function endingFor(error: unknown): Ending {
  if (error instanceof UsageError) return endings.machineError(`${error.message} ${error.fix}`);
  const cause = MachineError.describe(error);
  if (cause === null) throw error;
  return endings.machineError(cause);
}
