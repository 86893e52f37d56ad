import { limitReached, type Step } from "../../core/decide.ts";
import type { Ending } from "../../core/events.ts";
import { addedTasks } from "../../core/lanes.ts";
import { INTEGRATION, type LaneStep, schedule } from "../../core/schedule.ts";
import { required, type State } from "../../core/state.ts";
import { replaceFile } from "../../system/git/replace-file.ts";
import type { Run } from "../context.ts";
import type { Controls } from "../controls.ts";
import { closeIteration, performWithHook, takeStep } from "../loop.ts";
import type { Session } from "../session/session.ts";
import { takeBaseline } from "../steps/baseline.ts";
import { beforeIteration } from "../steps/hooks.ts";
import { prepare } from "../steps/prepare.ts";
import { runAgent } from "../steps/run-agent.ts";
import { allOf } from "./all-of.ts";
import { endMerge, merge } from "./merge.ts";
import { prepareLane, release } from "./prepare-lane.ts";
import { RunningSteps } from "./running-steps.ts";
import { listFile } from "./stack.ts";

/** The loop with lanes: starts every step that `schedule` names, until the run ends. */
export async function driveLanes(trunk: Session, controls: Controls): Promise<Ending> {
  const crew = new RunningSteps(controls);
  let ending: Ending | null = null;
  while (!ending && !controls.stopping) ending = await takeTurn(trunk, controls, crew).catch(crew.fail);
  await crew.rest();
  await closeLanes(trunk).catch(crew.fail);
  crew.throwAnyBug();
  return required(controls.stopping ?? ending, "ending");
}

async function takeTurn(trunk: Session, controls: Controls, crew: RunningSteps): Promise<Ending | null> {
  controls.readMail();
  const { state } = trunk;
  if (crew.hasNews && !crew.busy.has(INTEGRATION) && !state.stale && !state.current && !state.merge)
    crew.start(INTEGRATION, exchange(trunk, crew));
  const turn = schedule(state, { now: Date.now(), busy: crew.busy, pausing: controls.pauseAsked });
  if (!turn) return crew.next();

  const { lane, step } = turn;
  if (step.kind === "assign") {
    trunk.lanes.assign(lane, step.task);
    crew.hooked.delete(lane);
    crew.hasNews ||= state.input.tracker !== null;
  } else if (step.kind === "iterate" && lane !== INTEGRATION) {
    await beginIteration(await trunk.lanes.open(lane), crew, lane, step);
  } else if ("ending" in step || (lane === INTEGRATION && needsRest(step))) {
    crew.hasNews = true;
    return takeStep(trunk, controls, step);
  } else {
    const makesNews = lane === INTEGRATION || step.kind === "land";
    crew.start(lane, performIn(trunk, controls, lane, step), { makesNews });
  }
  return null;
}

/** The scheduler waits for this: until the iteration is recorded, its number and its place under the limits are free. */
async function beginIteration(
  run: Run,
  crew: RunningSteps,
  lane: number,
  step: Step & { kind: "iterate" },
): Promise<void> {
  if (run.state.settings.hooks["before-iteration"] && !crew.hooked.delete(lane)) {
    crew.hooked.add(lane);
    return crew.start(lane, beforeIteration(run, step));
  }
  const prepared = await prepare(run, step);
  if (!crew.isStopping) crew.start(lane, runAgent(run, prepared));
}

/** `schedule` gives these to the trunk only when no lane has a task, and a pause comes before them. */
function needsRest(step: LaneStep): step is Extract<Step, { kind: "iterate" | "wait" | "gate" }> {
  return ["iterate", "wait", "gate"].includes(step.kind);
}

async function exchange(trunk: Run, crew: RunningSteps): Promise<void> {
  await trunk.sync.exchange(trunk);
  await trunk.sync.show(trunk);
  crew.hasNews = false;
}

async function performIn(
  trunk: Session,
  controls: Controls,
  lane: number,
  step: Exclude<LaneStep, { ending: Ending } | { kind: "assign" }>,
): Promise<void> {
  if (step.kind === "release") return release(trunk, lane);
  if (step.kind === "merge") return merge(trunk, step.iterations).then(() => trunk.lanes.showTip());
  if (step.kind === "end-merge") return endMerge(trunk).then(() => trunk.lanes.showTip());
  if (step.kind === "survey" && !trunk.state.origin) return allOf([takeBaseline(trunk), trunk.lanes.warmUp()]);
  const run = lane === INTEGRATION ? trunk : await trunk.lanes.open(lane);
  if (step.kind === "lay-out") return prepareLane(run, lane, trunk.lanes);
  if (step.kind === "wait") return controls.wait(run, step.wait, () => !run.state.current && isOver(trunk.state));
  if (step.kind === "land") await keepAddedTasks(run, lane);
  return performWithHook(run, controls, step, trunk);
}

function isOver(state: State): boolean {
  return state.halt !== null || limitReached(state, Date.now()) !== null;
}

/** The lane may have another task by the time that they are written to the list. */
async function keepAddedTasks(run: Run, lane: number): Promise<void> {
  const { lanes, current } = run.state;
  if (current && lanes[lane] && addedTasks(lanes[lane]).length > 0)
    replaceFile(listFile(run, current.number), (await run.taskList.read()).backup);
}

/** Brings every lane, and the merge under way, to rest. What is queued stays queued. */
export async function closeLanes(trunk: Session): Promise<void> {
  const close = async (lane: number): Promise<void> => {
    if (trunk.state.lanes[lane]?.current) {
      const run = await trunk.lanes.open(lane);
      await keepAddedTasks(run, lane);
      await closeIteration(run);
    }
    if (trunk.state.lanes[lane]) await release(trunk, lane);
  };
  const closing = [...Object.keys(trunk.state.lanes).map(Number).map(close), trunk.state.merge && endMerge(trunk)];
  await allOf(closing);
  await trunk.lanes.keepLeftOut();
  await closeIteration(trunk);
}
