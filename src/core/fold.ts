import { withAttention } from "./attention.ts";
import { withAwaitedTests } from "./awaited-tests.ts";
import { callFinished } from "./call-policy.ts";
import type { EventOf, JournalEvent } from "./events.ts";
import { firstState, NO_STREAKS } from "./first-state.ts";
import { expireResults } from "./gates.ts";
import { optimizationAfter } from "./ideas.ts";
import { abandoned, landed } from "./iteration-end.ts";
import { assigned, eachLane, inLane, lanePrepared, outOfLane, released } from "./lanes.ts";
import { union } from "./lists.ts";
import { workDropped } from "./local-work.ts";
import { mergeEnded, queued } from "./merge-queue.ts";
import { moveEnded, pullAfterLanding, pullChanged, pullsResumed, solutionUndone } from "./pull-request-fold.ts";
import { withSplit } from "./recovery.ts";
import { recoveriesAfterEdits } from "./recovery-record.ts";
import { replyFor, setApproved } from "./refused-work.ts";
import { afterRedo, redoRequested, rolledBack } from "./rollback.ts";
import { NO_USAGE } from "./spend.ts";
import { resultInEvent } from "./standard-gates.ts";
import { type Iteration, required, runTime, type State, spent } from "./state.ts";
import { mailRead, rejectionUndone, withoutDeliveredNotes } from "./steering.ts";
import { withChoice } from "./task-choice.ts";
import { applyTaskChanges, isAssigned, isUnfinished, type TrackedTask, withClosings } from "./tasks.ts";

/** Returns the state after `events`, from the start of a journal or from an earlier state. */
export function fold(events: readonly JournalEvent[], from: State | null = null): State {
  return required(events.reduce(apply, from), "first event");
}

export function apply(before: State | null, event: JournalEvent): State {
  if (event.type === "run-started") return firstState(event);
  const state = required(before, "first event");
  const activeMs = runTime(state, event.type === "run-interrupted" ? (event.diedAt ?? state.lastEventAt) : event.at);
  const now = { ...state, activeMs, lastEventAt: event.at };
  const after = event.lane === undefined ? { ...now, ...changes(now, event) } : applyInLane(now, event.lane, event);
  return state.input.objective ? { ...after, optimization: optimizationAfter(state, after, event) } : after;
}

/** A lane's event means what it means in any run, but it applies to that lane alone until the work is queued. */
function applyInLane(state: State, lane: number, event: Exclude<JournalEvent, { type: "run-started" }>): State {
  if (event.type === "lane-assigned") return { ...state, ...assigned(state, lane, event.task) };
  if (event.type === "lane-ready") return { ...state, ...lanePrepared(state, lane, event) };
  if (event.type === "lane-released") return { ...state, ...released(state, lane, event.shelf) };
  const own = inLane(state, lane);
  const after = outOfLane(state, lane, { ...own, ...changes(own, event) });
  return event.type === "iteration-landed" ? { ...after, ...queued(after, lane) } : after;
}

function changes(state: State, event: Exclude<JournalEvent, { type: "run-started" }>): Partial<State> {
  const current = (): Iteration => required(state.current, "iteration");
  switch (event.type) {
    case "run-paused":
      return { phase: "paused", wait: null, awaitsPerson: false, isPausing: false };
    case "run-resumed":
      return { ...resumed(state, event), ...pullsResumed(state) };
    case "run-interrupted":
      return { ...stopped(state), phase: "interrupted", stoppedAt: event.diedAt };
    case "run-ended": {
      const ending = { outcome: event.outcome, reason: event.reason, next: event.next };
      return { ...stopped(state), ...afterRedo(state), phase: "ended", ending, stoppedAt: event.at };
    }
    case "surveyed":
      return {
        ...(state.stale === "stopped" && expireResults(state, { sameFiles: true })),
        ...(event.accepted.files.checkPrint !== state.accepted?.files.checkPrint && expireResults(state)),
        ...moveEnded(state, event.accepted.files),
        tasks: withAwaitedTests(state.tasks, event.accepted.checks),
        ...recoveriesAfterEdits(state, event),
        origin: state.origin ?? event.files,
        baseTree: state.baseTree ?? event.accepted.files.tree,
        gates: event.gates,
        files: event.files,
        accepted: event.accepted,
        pinnedChecks: state.origin
          ? state.pinnedChecks
          : union(event.projectChecks, state.leftOutChecks?.map(({ command }) => command) ?? []),
        projectChecks: event.projectChecks,
        seen: union(state.seen, [event.idlePrint]),
        stale: null,
      };
    case "tasks-changed":
      return tasksChanged(state, event);
    case "iteration-started":
      return started(state, event);
    case "agent-usage":
    case "opinion-usage":
      return { call: { ...required(state.call, "call"), usage: event.usage } };
    case "agent-finished": {
      const { reply, cutoff, wrote } = event;
      return {
        ...callFinished(state, event),
        ...(!reply.failure && cutoff !== "cancel" && withoutDeliveredNotes(state, current())),
        iterations: state.iterations + Number(!reply.failure),
        current: { ...current(), reply, cutoff, wrote },
      };
    }
    case "iteration-examined":
      return {
        ...withAttention(state, event.iteration, event.evidence),
        current: { ...current(), examined: event.evidence },
      };
    case "opinion-asked":
      return { calls: state.calls + 1, call: { agent: event.agent, role: event.role, usage: NO_USAGE } };
    case "opinion-given": {
      if (event.isFinal) return callFinished(state, { ...event, reply: { ...event.reply, failure: null } });
      const isUnreadable = !event.reply.failure && event.cutoff !== "cancel";
      const wasUnreadable = !event.opinion && (state.misspoke || isUnreadable);
      return { ...callFinished(state, event), ...gateChecked(state, event), misspoke: wasUnreadable };
    }
    case "files-left-out":
      return { ...expireResults(state, { sameFiles: true }), leftOut: event.files };
    case "commit-checked":
    case "hidden-checked":
    case "gate-checked":
      return gateChecked(state, event);
    case "iteration-assessed": {
      const assessment = { evidence: event.evidence, verdict: event.verdict };
      return {
        ...withAttention(state, event.iteration, event.evidence),
        current: { ...current(), assessment, rounds: current().rounds + 1 },
      };
    }
    case "split-decided":
      return { current: withSplit(current(), event.parts) };
    case "iteration-landed":
      return pullAfterLanding(state, current(), event, landed(state, current(), event));
    case "iteration-abandoned":
      return abandoned(state, current(), event);
    case "person-told":
    case "person-answered":
    case "person-approved":
    case "person-rejected":
    case "task-released":
    case "task-approved":
    case "pause-requested":
    case "pause-withdrawn":
      return mailRead(state, event);
    case "person-awaited":
      return { awaitsPerson: true };
    case "rejection-undone":
      return { ...rejectionUndone(state, event), ...solutionUndone(state, { isRollback: false }) };
    case "restore-failed":
      return setApproved(state, event.task, false);
    case "work-dropped":
      return workDropped(state);
    case "sync-saved":
      return { syncRecords: { ...state.syncRecords, ...event.records } };
    case "project-edited":
      return { stale: state.stale ?? "waited" };
    case "pull-request-changed":
      return pullChanged(state, event);
    case "lane-assigned":
    case "lane-ready":
    case "lane-released":
      throw new Error(`The event ${event.type} names no lane.`);
    case "merge-started":
      return { merge: { iterations: event.iterations, folder: event.folder, verdict: null } };
    case "merge-assessed":
      return { merge: { ...required(state.merge, "merge"), verdict: event.verdict } };
    case "merge-ended":
      return mergeEnded(state);
    case "hook-ran":
      return { files: event.files, stale: event.touched ? "stopped" : (state.stale ?? "waited") };
    case "wait-started": {
      const { type: _type, at: _at, lane: _lane, ...wait } = event;
      return { wait };
    }
    case "wait-ended":
      return { wait: null, failure: null, restingSince: null, stale: state.stale ?? "waited" };
    case "machine-slept":
      return { activeMs: Math.max(0, state.activeMs - event.ms) };
    case "rolled-back":
      return { ...rolledBack(state, event), ...solutionUndone(state, { isRollback: true }) };
    case "redo-requested":
      return redoRequested(state, event);
    case "notice":
      return {
        ...(event.lasting && { warnings: union(state.warnings, [event.text]) }),
        ...(event.unverifies && { unverifiable: true }),
        ...(event.leftOut && { leftOutChecks: event.leftOut }),
      };
  }
}

/** After a crash or a pause, the run goes on as it was. After an ending, a person has acted, so it tries afresh. */
function resumed(state: State, { settings, agent, callsNoAgent }: EventOf<"run-resumed">): Partial<State> {
  const running = {
    phase: "running",
    ending: null,
    settings,
    agent,
    callsNoAgent,
    gates: undefined,
    tasks: withChoice(state.tasks, state.redoing ?? settings.only),
    stale: "stopped",
    wait: null,
    restingSince: null,
    awaitsPerson: false,
    isPausing: false,
    lanes: eachLane(state, () => ({ wait: null, ...(agent.label !== state.agent.label && { failure: null }) })),
  } as const;
  // A resume with another agent also forgets the failures, since they were the last agent's.
  if (!state.ending && agent.label === state.agent.label) return running;
  const retry = { failure: null, limited: [], usageWindows: [], streaks: { ...state.streaks, faults: 0 } };
  const outcome = state.ending?.outcome;
  if (outcome !== "blocked" && outcome !== "stalled" && outcome !== "checks-failed") return { ...running, ...retry };
  const stallSeen = outcome === "stalled" && !state.tasks.some(isUnfinished);
  return { ...running, ...retry, halt: null, streaks: NO_STREAKS, stallSeen };
}

/**
 * Refused work says nothing of a task that a person has since edited or reopened, unless they have approved it. A change
 * during an iteration is the agent's.
 */
function tasksChanged(state: State, event: EventOf<"tasks-changed">): Partial<State> {
  const { refusedWork, current, redoing, settings } = state;
  const kept = refusedWork?.filter(
    ({ task, isApproved }) => isApproved || current || !event.changed.some(({ id }) => id === task),
  );
  const tasks = withClosings(applyTaskChanges(state.tasks, event), event.closed);
  return { tasks: withChoice(tasks, redoing ?? settings.only), ...(kept && { refusedWork: kept }) };
}

function started(state: State, event: EventOf<"iteration-started">): Partial<State> {
  const { iteration, job, folder, agent, notes = [], restores, repeats, at } = event;
  const { highest, free } = state.numbers;
  const assign = (task: TrackedTask): TrackedTask =>
    isAssigned(task, job) ? { ...task, status: "in-progress" } : task;
  const reply = restores ? replyFor(restores) : repeats ? required(state.recent.at(-1)?.reply, "reply") : null;
  return {
    ...(!reply && { calls: state.calls + 1, call: { agent: agent ?? state.settings.agent, usage: NO_USAGE } }),
    numbers: { highest: Math.max(highest, iteration), free: free.filter((number) => number !== iteration) },
    tasks: state.tasks.map(assign),
    promised: state.promised && job.kind === "follow-up",
    restingSince: null,
    current: {
      number: iteration,
      job,
      startedAt: at,
      folder,
      notes,
      reply,
      cutoff: null,
      wrote: [],
      examined: null,
      assessment: null,
      rounds: 0,
      interrupted: false,
      ...(restores && { restores }),
      ...(repeats && { repeats }),
    },
  };
}

/** Keeps the result of a gate at the finish. During an iteration, a result goes into the evidence instead. */
function gateChecked(state: State, event: JournalEvent): Partial<State> {
  const { gate, result } = resultInEvent(event) ?? {};
  if (!gate || !result || state.current) return {};
  const withWork = (task: TrackedTask): TrackedTask =>
    task.closed?.empty ? { ...task, closed: { ...task.closed, empty: false } } : task;
  return {
    gateResults: { ...state.gateResults, [gate]: { ...result, holds: true } },
    halt: result.halt ?? state.halt,
    // If the checks need files that the commit lacks, a task that seemed to change nothing did do work.
    ...(result.lacking && !result.passed && { tasks: state.tasks.map(withWork) }),
  };
}

/** A call that was in flight when the run stopped is charged at its last reported usage. */
function stopped(state: State): Partial<State> {
  const interrupt = ({ current }: Pick<State, "current">): Pick<State, "wait" | "call" | "current"> => ({
    wait: null,
    call: null,
    current: current && { ...current, interrupted: true },
  });
  const lanes = eachLane(state, (lane) => ({ ...interrupt(lane), interrupted: true }));
  return { ...interrupt(state), lanes, awaitsPerson: false, isPausing: false, spend: spent(state) };
}
