import { decide, finishIteration, iterate, needsBaseline } from "./decide.ts";
import type { Ending, Job } from "./events.ts";
import { INTEGRATION, inLane, type Lane, tasksUnderWay } from "./lanes.ts";
import { nextBatch } from "./merge-queue.ts";
import { areFiguresDue, wantsIdea } from "./objective-schedule.ts";
import { openProblem } from "./pull-requests.ts";
import { approvedWork } from "./refused-work.ts";
import { hasPendingWork, type State } from "./state.ts";
import type { Step, StepOf } from "./step.ts";
import { chooseTask } from "./task-order.ts";
import { isOpen, isSameJob, readyTasks } from "./tasks.ts";

export interface ScheduledStep {
  lane: number;
  step: Step;
}

/** The scheduler needs these facts besides the state. None is in the journal, so a resumed run starts afresh. */
export interface Situation {
  now: number;
  /** A pause has been asked for, so no new iteration begins. */
  isPausing: boolean;
  /** A busy lane cannot start a step now. */
  busy: ReadonlySet<number>;
  /** Something has happened since the last `sync` step. */
  needsSync: boolean;
  /** A lane has an entry here if the before-iteration hook has just run for that job. */
  hookedJobs: ReadonlyMap<number, Job>;
  /** A lane has an entry here if its after-iteration hook has yet to run. */
  dueHooks: ReadonlyMap<number, StepOf<"after-iteration">>;
}

/** Returns one step that can start now, or null if the run must wait for a busy lane. */
export function schedule(state: State, situation: Situation): ScheduledStep | null {
  const { busy, dueHooks, hookedJobs, needsSync } = situation;
  for (const [lane, step] of dueHooks) if (!busy.has(lane)) return { lane, step };
  if (needsSync && canSync(state) && !busy.has(INTEGRATION)) return { lane: INTEGRATION, step: { kind: "sync" } };

  const next =
    (state.input.parallel ? parallelStep(state, situation) : null) ??
    (busy.size > 0 ? null : { lane: INTEGRATION, step: serialStep(state, situation) });
  if (next?.step.kind !== "iterate" || !state.settings.hooks["before-iteration"]) return next;
  const { iteration, job } = next.step;
  const hasHookRun = isSameJob(job, hookedJobs.get(next.lane));
  return hasHookRun ? next : { ...next, step: { kind: "before-iteration", iteration, job } };
}

/** Only settled work is synced. Nobody outside the run hears of work that is waiting for approval. */
export function canSync({ stale, current, merge, held: pendingApproval }: State): boolean {
  return !stale && !current && !merge && !pendingApproval;
}

/**
 * Returns the integration lane's step while no other lane has a task. A run without `--parallel` takes all its steps
 * here. A parallel run comes here to repair, to pass its last gates, to pause and to end.
 */
function serialStep(state: State, { now, isPausing, hookedJobs }: Situation): Step {
  // The hook was told of this job, so the job goes ahead unless the hook has closed its task.
  const job = hookedJobs.get(INTEGRATION);
  const step = job && !state.stale && isStillReady(state, job) ? iterate(state, now, job) : decide(state, now);
  // A paused run on Temporal releases its worker, which may hold edits that only the next baseline will save.
  const canPause = !state.current && !(state.input.temporal && state.stale);
  return isPausing && canPause && step.kind !== "end" ? { kind: "pause" } : step;
}

function isStillReady({ tasks }: State, job: Job): boolean {
  if (job.kind === "task") return readyTasks(tasks).some(({ id }) => id === job.task);
  return job.kind !== "pick" || readyTasks(tasks).length > 0;
}

/** Carries on with the lanes' tasks if it can, or else merges finished work, or else hands out another task. */
function parallelStep(state: State, { now, busy, isPausing }: Situation): ScheduledStep | null {
  const lanes = Object.entries(state.lanes).map(([number, lane]) => ({ ...lane, number: Number(number) }));
  const candidates = lanes.flatMap((lane) =>
    busy.has(lane.number) ? [] : { lane: lane.number, step: taskStep(state, lane.number, lane, now) },
  );
  const ending = candidates.flatMap(({ step }): Ending[] => (step.kind === "end" ? [step.ending] : []))[0];
  const isWindingDown = isPausing || state.halt !== null || ending?.outcome === "agent-error";

  for (const { lane, step } of candidates) {
    if (step.kind === "end") continue;
    if (state.lanes[lane]?.current || step.kind === "release") return { lane, step };
    if (isPausing) return { lane, step: { kind: "release" } };
    if (!isWindingDown && !state.held) return { lane, step };
  }
  const integration = busy.has(INTEGRATION) ? null : integrationStep(state);
  if (integration) return { lane: INTEGRATION, step: integration };

  const isSettled =
    !openProblem(state) && !state.stale && !state.held && !state.question && !state.current && !hasPendingWork(state);
  const free = freeLane(state, busy);
  const hasRoom = Math.max(free, lanes.length + 1) <= state.settings.lanes;
  // While the integration lane waits for a timer, it could not merge a task's work.
  const isWaiting = state.wait !== null && busy.has(INTEGRATION);
  // Approved work is restored in the integration lane, once the other lanes have finished.
  const mayAssign = isSettled && approvedWork(state).length === 0;
  const task = mayAssign && !isWindingDown && !isWaiting && hasRoom && nextTask(state, now, free);
  if (task) return { lane: free, step: { kind: "assign", task } };

  if (busy.size > 0) return null;
  // Paid work may be queued behind the work that awaits approval, so a person is asked before a limit ends the run.
  const idle = lanes.find(({ current }) => !current);
  const needsFigures = state.input.objective && ending?.outcome !== "agent-error";
  if (idle && (!ending || isPausing || state.held || needsFigures))
    return { lane: idle.number, step: { kind: "release" } };
  return ending ? { lane: INTEGRATION, step: { kind: "end", ending } } : null;
}

function taskStep(state: State, number: number, { current, task, ready, interrupted }: Lane, now: number): Step {
  const view = inLane(state, number);
  if (current) return finishIteration(view, current, now);
  // After a stop a person may have changed anything, so the task starts again from the integration branch.
  const { objective } = state.input;
  const isStillOpen = objective ? wantsIdea(state) : state.tasks.some((each) => each.id === task && isOpen(each));
  if (interrupted || !isStillOpen) return { kind: "release" };
  if (!ready) return { kind: "prepare-lane" };
  return view.stale
    ? { kind: "baseline" }
    : iterate(view, now, objective ? { kind: "prompt" } : { kind: "task", task });
}

function integrationStep(state: State): Step | null {
  if (state.merge) return { kind: "end-merge" };
  if (state.current) return null;
  if (needsBaseline(state)) return { kind: "baseline" };
  if (state.held) return state.held.rejection ? { kind: "undo-rejected" } : null;
  const iterations = nextBatch(state).map(({ iteration }) => iteration.number);
  return iterations.length > 0 ? { kind: "merge", iterations } : null;
}

/** Returns null once a limit is reached. A task that must wait is still assigned, and its lane does the waiting. */
function nextTask(state: State, now: number, lane: number): string | null {
  if (state.input.objective) {
    // Ideas that queued up behind a slow measurement would start from ever older files.
    const hasRoom = tasksUnderWay(state).length < state.settings.lanes;
    return hasRoom &&
      wantsIdea(state) &&
      !areFiguresDue(state, now) &&
      iterate(state, now, { kind: "prompt" }).kind !== "end"
      ? `idea-${lane}`
      : null;
  }
  const task = chooseTask(state.tasks, tasksUnderWay(state));
  return task && iterate(state, now, { kind: "task", task: task.id }).kind !== "end" ? task.id : null;
}

/** Returns the lowest free number, so that worktrees are reused. */
function freeLane({ lanes }: State, busy: ReadonlySet<number>): number {
  let number = 1;
  while (lanes[number] || busy.has(number)) number++;
  return number;
}
