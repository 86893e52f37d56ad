import { decide, finishIteration, iterate, needsBaseline, type Step } from "./decide.ts";
import type { Ending } from "./events.ts";
import { inLane, type Lane, tasksUnderWay } from "./lanes.ts";
import { nextBatch } from "./merge-queue.ts";
import { hasPendingWork, type State } from "./state.ts";
import { chooseTask } from "./task-order.ts";
import { isOpen } from "./tasks.ts";

/** The run's own worktree, where work is merged. It takes its steps as the lanes do. */
export const INTEGRATION = 0;

export type LaneStep =
  | Step
  | { kind: "assign"; task: string }
  | { kind: "lay-out" }
  /** Give the task back, and keep what was done for it. */
  | { kind: "release" }
  | { kind: "merge"; iterations: number[] }
  /** Carry out a merge's verdict, or with none, put the files back. */
  | { kind: "end-merge" };

export interface Turn {
  lane: number;
  step: LaneStep;
}

export interface Moment {
  now: number;
  /** The lanes that are in the middle of a step. */
  busy: ReadonlySet<number>;
  /** A pause has been asked for, so nothing new is begun. */
  pausing: boolean;
}

/**
 * `decide` for a run with lanes: one step that can start now, or null until a busy lane has finished its own. The run
 * ends, waits for a person or iterates on the trunk only when no lane has a task.
 */
export function schedule(state: State, moment: Moment): Turn | null {
  const { now, busy, pausing } = moment;
  const lanes = Object.entries(state.lanes).map(([number, lane]) => ({ ...lane, number: Number(number) }));
  const wishes = lanes.flatMap((lane) =>
    busy.has(lane.number) ? [] : { lane: lane.number, step: nextStepOf(state, lane.number, lane, now) },
  );
  const ending = wishes.flatMap(({ step }): Ending[] => (step.kind === "end" ? [step.ending] : []))[0];
  const windsDown = pausing || state.halt !== null || ending?.outcome === "agent-error";

  for (const { lane, step } of wishes) {
    const isUnderWay = state.lanes[lane]?.current;
    if (step.kind === "end") continue;
    if (isUnderWay || step.kind === "release") return { lane, step };
    if (pausing) return { lane, step: { kind: "release" } };
    if (!windsDown && !state.held) return { lane, step };
  }
  const onTrunk = busy.has(INTEGRATION) ? null : trunkStep(state);
  if (onTrunk) return { lane: INTEGRATION, step: onTrunk };

  const isSettled = !state.stale && !state.held && !state.question && !state.current && !hasPendingWork(state);
  const free = freeLane(state, busy);
  const task =
    isSettled && !windsDown && Math.max(free, lanes.length + 1) <= state.settings.lanes && nextTask(state, now);
  if (task) return { lane: free, step: { kind: "assign", task } };

  if (busy.size > 0) return null;
  // Work that is paid for may be queued behind what is held, so a person is asked before a limit ends the run.
  const resting = lanes.find(({ current }) => !current);
  if (resting && (!ending || pausing || state.held)) return { lane: resting.number, step: { kind: "release" } };
  return { lane: INTEGRATION, step: ending ? { kind: "end", ending } : decide(state, now) };
}

function nextStepOf(state: State, number: number, { current, task, ready, interrupted }: Lane, now: number): LaneStep {
  const seen = inLane(state, number);
  if (current) return finishIteration(seen, current, now);
  // After a stop a person may have changed anything, so the task starts again from the tip.
  const isStillWanted = state.tasks.some((each) => each.id === task && isOpen(each));
  if (interrupted || !isStillWanted) return { kind: "release" };
  if (!ready) return { kind: "lay-out" };
  return seen.stale ? { kind: "survey" } : iterate(seen, now, { kind: "task", task });
}

function trunkStep(state: State): LaneStep | null {
  if (state.merge) return { kind: "end-merge" };
  if (state.current) return null;
  if (needsBaseline(state)) return { kind: "survey" };
  if (state.held) return state.held.rejection ? { kind: "undo-rejected" } : null;
  const iterations = nextBatch(state).map(({ iteration }) => iteration.number);
  return iterations.length > 0 ? { kind: "merge", iterations } : null;
}

/** None once a limit is reached. A wait is the lane's to serve. */
function nextTask(state: State, now: number): string | null {
  const task = chooseTask(state.tasks, tasksUnderWay(state));
  return task && iterate(state, now, { kind: "task", task: task.id }).kind !== "end" ? task.id : null;
}

/** The lowest number, so that worktrees are used again. */
function freeLane({ lanes }: State, busy: ReadonlySet<number>): number {
  let number = 1;
  while (lanes[number] || busy.has(number)) number++;
  return number;
}
