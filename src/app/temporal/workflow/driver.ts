import { condition, workflowInfo } from "@temporalio/workflow";
import { decide, limitReached } from "../../../core/decide.ts";
import type { Ending, Wait } from "../../../core/events.ts";
import { iterationStarted } from "../../../core/iteration-start.ts";
import { inLane, tasksUnderWay } from "../../../core/lanes.ts";
import { INTEGRATION, type LaneStep, schedule, type Turn } from "../../../core/schedule.ts";
import type { State } from "../../../core/state.ts";
import { readyTasks } from "../../../core/tasks.ts";
import type { WorkerStep } from "../protocol.ts";
import type { RunningSteps } from "./running-steps.ts";

/** A history may have 51,200 events and 50 MB. Renewing it lets the lanes run dry, so many lanes put it off. */
const HISTORY = { eventsPerLane: 400, mostEvents: 20_000, mostBytes: 20e6 };

/** The loop, as a workflow: starts every step that the core names. Resolves to null when its history is to be renewed. */
export async function drive(crew: RunningSteps): Promise<Ending | null> {
  for (;;) {
    crew.takeStock();
    if (crew.requests.stopping) return crew.requests.stopping;
    const result = await takeTurn(crew);
    if (result === "idle") await crew.next();
    else if (result !== "busy") return result;
  }
}

async function takeTurn(crew: RunningSteps): Promise<Ending | null | "busy" | "idle"> {
  const { ledger, fleet, requests } = crew;
  if (ledger.state.phase === "paused") return rest(crew, () => ledger.state.phase !== "paused");
  if (crew.owesNews && !crew.busy.has(INTEGRATION) && fleet.seat(INTEGRATION))
    return crew.send(INTEGRATION, { kind: "publish", isStopping: false });

  const turn = nextTurn(crew);
  if (!turn) {
    fleet.dismissIdle();
    return "idle";
  }
  const { lane, step } = turn;
  if (step.kind === "end") return step.ending;
  if (lane === INTEGRATION && isAtRest(crew)) {
    if (requests.pauseAsked) return crew.note({ type: "run-paused" });
    // A renewal in the middle of a merge or an iteration would move it to another worker.
    if (isLong(ledger.state)) return null;
  }

  switch (step.kind) {
    case "await-person":
      return awaitPerson(crew, step.ending);
    case "assign":
      return fleet.seat(lane, lanesWanted(ledger.state))
        ? crew.note({ type: "lane-assigned", lane, task: step.task })
        : "idle";
    case "release":
      return crew.release(lane);
    case "wait":
      return crew.start(lane, wait(crew, lane, step.wait));
    default:
      return fleet.seat(lane) ? perform(crew, lane, step) : "idle";
  }
}

function nextTurn(crew: RunningSteps): Turn | null {
  const { state } = crew.ledger;
  const now = Date.now();
  // Until the remote's branch is level, the trunk has that to do.
  const busy = crew.owesNews ? new Set([...crew.busy, INTEGRATION]) : crew.busy;
  if (state.input.parallel) return schedule(state, { now, busy, pausing: isWindingDown(crew) });
  return busy.size > 0 ? null : { lane: INTEGRATION, step: decide(state, now) };
}

function perform(crew: RunningSteps, lane: number, step: Extract<LaneStep, WorkerStep>): "busy" {
  const { ledger, fleet } = crew;
  // Its worker has gone, and with it the files that the checks would need.
  if (crew.isOrphaned && lane === INTEGRATION && (step.kind === "assess" || step.kind === "gate"))
    return crew.send(lane, { kind: "abandon" });
  if (step.kind !== "iterate") return crew.send(lane, step);
  if (ledger.state.settings.hooks["before-iteration"] && !crew.hooked.delete(lane)) {
    crew.hooked.add(lane);
    return crew.send(lane, { kind: "before-iteration", step });
  }
  // Recorded here, so that its number and its place under the limits are taken before the next turn.
  const at = ledger.length;
  const worker = fleet.seats.get(lane)?.host?.worker;
  crew.note({ ...iterationStarted(seenBy(ledger.state, lane), step), ...tagOf(lane), worker });
  return crew.send(lane, step, at);
}

async function wait(crew: RunningSteps, lane: number, { until, cause }: Wait): Promise<void> {
  const { ledger, requests, fleet } = crew;
  const seen = (): State => seenBy(ledger.state, lane);
  const isNeedless = (): boolean =>
    lane !== INTEGRATION && !seen().current && (seen().halt !== null || limitReached(seen(), Date.now()) !== null);
  const isBrokenOff = (): boolean => {
    const visit = fleet.seats.get(lane);
    if (requests.stopping || !seen().wait || (visit && visit.end !== null)) return true;
    return !seen().current && (isWindingDown(crew) || visit?.isDraining === true);
  };
  ledger.record({ type: "wait-started", until, cause, ...tagOf(lane) });
  await condition(() => isBrokenOff() || isNeedless(), Math.max(1, until - Date.now()));
  if (!isBrokenOff()) ledger.record({ type: "wait-ended", ...tagOf(lane) });
}

function awaitPerson(crew: RunningSteps, ending: Ending): Ending | Promise<"busy"> {
  const { ledger, requests } = crew;
  const canWait = (): boolean => requests.hasPerson || ledger.state.settings.waitForHuman;
  if (!canWait()) return ending;
  ledger.record({ type: "person-awaited" });
  return rest(crew, () => !ledger.state.awaitsPerson || !canWait() || requests.pauseAsked);
}

/** It may be days, so the workers are let go. */
async function rest(crew: RunningSteps, isOver: () => boolean): Promise<"busy"> {
  crew.ledger.flush();
  await crew.fleet.dismissAll();
  while (!isOver() && !crew.requests.stopping) await crew.next();
  return "busy";
}

function isAtRest({ busy, ledger: { state } }: RunningSteps): boolean {
  const isEmpty = Object.keys(state.lanes).length === 0 && (state.queue.length === 0 || state.held !== null);
  return busy.size === 0 && isEmpty && !state.current && !state.merge && !state.stale;
}

function isWindingDown({ requests, ledger }: RunningSteps): boolean {
  return requests.pauseAsked || isLong(ledger.state);
}

function isLong({ settings }: State): boolean {
  const { continueAsNewSuggested, historyLength, historySize } = workflowInfo();
  const events = Math.min(HISTORY.mostEvents, HISTORY.eventsPerLane * settings.lanes);
  return (continueAsNewSuggested && historyLength >= events) || historySize >= HISTORY.mostBytes;
}

function lanesWanted(state: State): number {
  const underWay = new Set(tasksUnderWay(state));
  const waiting = readyTasks(state.tasks).filter(({ id }) => !underWay.has(id));
  return Math.min(waiting.length, state.settings.lanes - Object.keys(state.lanes).length);
}

const seenBy = (state: State, lane: number): State => (lane === INTEGRATION ? state : inLane(state, lane));
const tagOf = (lane: number): { lane?: number } => (lane === INTEGRATION ? {} : { lane });
