// With `--parallel`, each task runs in a lane: a small run of its own, which starts from the integration branch's tip.
import type { EventOf, Snapshot, Wait } from "./events.ts";
import type { MergeVerdict } from "./evidence.ts";
import { acceptedOf, type PastIteration, required, type State } from "./state.ts";
import { byId, type TrackedTask } from "./tasks.ts";

/** The integration lane is the run's own work tree, where other lanes' work is merged. A serial run has no other. */
export const INTEGRATION = 0;

/** Each lane has its own copy of these fields. The rest of the state is shared, above all the limits and the spend. */
const OWN = [
  "tasks",
  "files",
  "accepted",
  "projectChecks",
  "seen",
  "stale",
  "current",
  "call",
  "recent",
  "serial",
  "wait",
  "restingSince",
  "failure",
  "streaks",
  "misspoke",
  "promised",
  "promptFindings",
  "gateResults",
] as const;

type Own = Pick<State, (typeof OWN)[number]>;

export interface Lane extends Own {
  task: string;
  /** The base is the tip of the integration branch when the lane took its task. */
  base: Snapshot;
  /** The lane was given the tasks as they were on that tip. */
  given: TrackedTask[];
  /** The lane's worktree has been prepared for this task. */
  ready: boolean;
  /** The run has stopped since the lane took the task. */
  interrupted: boolean;
  /** This ref holds earlier work on the task that could not be restored, so the agent is shown it instead. */
  earlierWork: string | null;
}

/** A lane's result for a task waits in the merge queue, even if its only change is a mark in the task list. */
export interface Queued {
  iteration: PastIteration;
  /** The task is as the lane left it, and `given` has all the tasks as they were when the lane began. */
  task: TrackedTask;
  given: TrackedTask[];
  /** The agent added these tasks, and claimed those in `claimedEarly` out of turn. */
  added: TrackedTask[];
  claimedEarly: string[];
  /** The peers are the iterations that other lanes were checking when this one was queued. */
  peers: number[];
  /** The work is null when there is nothing to merge, as for a blocked task. */
  work: { base: Snapshot; files: Snapshot; deferred: string[] } | null;
}

export interface Merge {
  iterations: number[];
  /** The checks' logs go in this folder, whose path starts at the run's folder. */
  folder: string;
  verdict: MergeVerdict | null;
}

/** Work that did not land is set aside, and the task's next lane starts from it. */
export interface SetAside {
  task: string;
  shelf: string;
  /** The work is restored to the files, except after a conflict: then the agent is only shown it. */
  restore: boolean;
  last: PastIteration | null;
}

/** Returns the state as the steps in one lane see it. */
export function inLane(state: State, lane: number): State {
  return lane === INTEGRATION ? state : { ...state, ...ownOf(required(state.lanes[lane], "such lane")), lane };
}

/** Returns the fields that a lane has for itself. A lane with no task has none. */
export function laneState(state: State, lane: number): Own | undefined {
  return lane === INTEGRATION ? state : state.lanes[lane];
}

/** Returns the `lane` field for an event. The integration lane's events have none. */
export function laneField(lane: number): { lane?: number } {
  return lane === INTEGRATION ? {} : { lane };
}

/** Reverses `inLane`: returns the whole state, after a change to one lane's view of it. */
export function outOfLane(before: State, lane: number, view: State): State {
  const own = { ...required(before.lanes[lane], "such lane"), ...ownOf(view) };
  return {
    ...view,
    ...ownOf(before),
    lane: null,
    halt: before.halt ?? view.halt,
    lanes: { ...before.lanes, [lane]: own },
  };
}

function ownOf(from: Own): Own {
  return Object.fromEntries(OWN.map((key) => [key, from[key]])) as Own;
}

/** Returns the ids of the tasks that are in a lane or in the queue. */
export function tasksUnderWay({ lanes, queue }: Pick<State, "lanes" | "queue">): string[] {
  return [...Object.values(lanes).map(({ task }) => task), ...queue.map(({ task }) => task.id)];
}

/** Returns the whole run's wait. A parallel run waits only if all its lanes do, and then until the first wait ends. */
export function waitOf({ wait, lanes, merge }: State): Wait | null {
  const waits = Object.values(lanes).map((lane) => lane.wait);
  if (waits.length === 0 || merge || !waits.every((each) => each !== null)) return wait;
  return waits.reduce((first, next) => (next.until < first.until ? next : first));
}

export function assigned(state: State, number: number, task: string): Partial<State> {
  const { files } = acceptedOf(state);
  const lane: Lane = {
    ...ownOf(state),
    task,
    base: files,
    given: state.tasks,
    files,
    ready: false,
    interrupted: false,
    earlierWork: null,
    wait: null,
    failure: null,
    streaks: { ...state.streaks, faults: 0, idle: 0, fruitless: 0 },
  };
  return { lanes: { ...state.lanes, [number]: lane } };
}

export function lanePrepared(state: State, number: number, { files, restored }: EventOf<"lane-ready">): Partial<State> {
  const lane = required(state.lanes[number], "such lane");
  const { shelf = null, last } = state.setAside.find(({ task }) => task === lane.task) ?? {};
  const earlierWork = restored ? null : shelf;
  const recent = last
    ? [
        ...lane.recent.filter((past) => past.number !== last.number),
        { ...last, landing: last.landing && { ...last.landing, shelf: earlierWork } },
      ]
    : lane.recent;
  return { lanes: { ...state.lanes, [number]: { ...lane, files, recent, earlierWork, ready: true } } };
}

export function released(state: State, number: number, shelf: string | null): Partial<State> {
  const { task, recent } = required(state.lanes[number], "such lane");
  const lanes = withoutLane(state, number);
  if (shelf === null) return { lanes };
  const last = recent.findLast(({ job }) => job.kind === "task" && job.task === task) ?? null;
  return { lanes, setAside: [...othersSetAside(state, task), { task, shelf, restore: true, last }] };
}

export function addedTasks({ given, tasks }: Lane): TrackedTask[] {
  const known = byId(given);
  return tasks.filter(({ id }) => !known.has(id));
}

export function eachLane({ lanes }: State, change: (lane: Lane) => Partial<Lane>): State["lanes"] {
  return Object.fromEntries(Object.entries(lanes).map(([number, lane]) => [number, { ...lane, ...change(lane) }]));
}

export function withoutLane({ lanes }: State, number: number): State["lanes"] {
  const { [number]: _, ...others } = lanes;
  return others;
}

export function othersSetAside({ setAside }: State, task: string): SetAside[] {
  return setAside.filter((each) => each.task !== task);
}
