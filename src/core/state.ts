import { failing, resultOf } from "./checks.ts";
import type {
  Accepted,
  AgentInfo,
  Cutoff,
  Ending,
  Evidence,
  Fact,
  Failure,
  Job,
  Landing,
  Reply,
  Snapshot,
  Verdict,
  Wait,
} from "./events.ts";
import { type FinishResult, finishGates, type GateSpec } from "./gates.ts";
import type { Lane, Merge, Queued, SetAside } from "./lanes.ts";
import type { LeftOutFile } from "./left-out.ts";
import type { Limited } from "./roster.ts";
import type { AgentChoice, Input, Settings } from "./settings.ts";
import { addUsage, type Spend, type Usage } from "./spend.ts";
import type { Held, Note } from "./steering.ts";
import { isUnfinished, type Question, type TrackedTask } from "./tasks.ts";
import type { Tick } from "./timer.ts";

/** The iteration under way. It gains a reply, then an assessment, and then it lands. */
export interface Iteration {
  number: number;
  job: Job;
  startedAt: number;
  /** Holds its prompt and output, relative to the run's folder. */
  folder: string;
  /** The ids of the notes in its prompt. */
  notes: string[];
  reply: Reply | null;
  cutoff: Cutoff | null;
  /** See `CallResult`. */
  wrote: string[];
  /** The evidence, while it waits for the reviewer. */
  examined: Evidence | null;
  assessment: Assessment | null;
  /** How often it was assessed: a git hook can make that necessary again. */
  rounds: number;
  /** The run stopped before there was a verdict. */
  interrupted: boolean;
}

export interface Assessment {
  evidence: Evidence;
  verdict: Verdict;
}

export interface PastIteration extends Pick<Iteration, "number" | "job" | "reply" | "cutoff" | "assessment"> {
  /** Null when it was interrupted. */
  landing: Landing | null;
  /** Rises with each one, also where lanes end out of order. */
  serial: number;
}

/** Plain data, so that it survives a trip through JSON. */
export interface State {
  runId: string;
  input: Input;
  settings: Settings;
  agent: AgentInfo;
  startedAt: number;
  lastEventAt: number;
  /** Run time up to the last event. */
  activeMs: number;
  /** The run's clock stands still in every phase but `running`, and while it `awaitsPerson`. */
  phase: "running" | "paused" | "interrupted" | "ended";
  ending: Ending | null;
  /** When its last process ended, if that is known. Files that changed later are a person's edits. */
  stoppedAt: number | null;

  tasks: TrackedTask[];
  /** Tasks that the agent tried to drop, block or make optional. */
  evaded: string[];
  /** The first snapshot, which prints are taken against. */
  origin: Snapshot | null;
  /** The tree that the run's changes are counted from. Unlike `origin`, it lacks an earlier run's unaccepted work. */
  baseTree: string | null;
  /** The files as the run last left them. */
  files: Snapshot | null;
  accepted: Accepted | null;
  /** Checks found at the start, which are never dropped. */
  pinnedChecks: string[];
  projectChecks: string[];
  flakyChecks: string[];
  warnings: string[];
  /** The checks have seen work that no commit can hold. */
  unverifiable: boolean;
  /** The idle prints of every state of the files so far. */
  seen: string[];
  /** Why a person may have changed the project since the run last looked. After a stop, no earlier pass is trusted. */
  stale: "waited" | "stopped" | null;

  /** Iterations used up. A call that the agent's service failed is none. */
  iterations: number;
  /** The highest number that an iteration has had, and the numbers that failed calls have given back. */
  numbers: { highest: number; free: number[] };
  /** That of the newest past iteration. */
  serial: number;
  calls: number;
  current: Iteration | null;
  /** The call in flight. One that a gate made has the gate's id as its `role`. */
  call: { agent: AgentChoice; role?: string; usage: Usage } | null;
  /** The last few iterations, the newest last. */
  recent: PastIteration[];
  /** Of finished calls: see `spent`. */
  spend: Spend;
  wait: Wait | null;
  /** When the last iteration landed, until the delay after it has been served. */
  restingSince: number | null;
  lastTick: Tick | null;
  /** The last call's failure, until the wait for it has been served. */
  failure: (Failure & { at: number }) | null;
  limited: Limited[];
  streaks: Streaks;
  promised: boolean;
  /** The gates that are steps, as the last baseline recorded them. Read them through `gateSpecs`. */
  gates?: GateSpec[] | undefined;
  /** The latest result of each gate at the finish, by its id. */
  gateResults: Record<string, FinishResult>;
  /** What the run wrote and its commit may lack. */
  leftOut?: LeftOutFile[];
  /** The judge or the reviewer has given one answer that could not be read. */
  misspoke: boolean;
  /** Every task closed with no change, and a person has seen that and resumed the run. */
  stallSeen: boolean;
  /** An ending that is decided, and that comes as soon as no work is under way or held. */
  halt: Ending | null;

  /** What people have said, and the agent has yet to hear or must go on hearing. */
  notes: Note[];
  /** One that belongs to no task, and so holds the whole run. */
  question: Question | null;
  /** Accepted work that waits for `approve` or `reject`. */
  held: Held | null;
  hasApproved: boolean;
  awaitsPerson: boolean;
  /** The ids of the latest mail. */
  mailRead: string[];

  /** The lanes that have a task, by their numbers, which start at 1. */
  lanes: Record<number, Lane>;
  /** Set in the state as one lane sees it: see `inLane`. */
  lane: number | null;
  queue: Queued[];
  merge: Merge | null;
  /** The largest batch to try, while the change that failed a batch is being looked for. */
  batchLimit: number | null;
  setAside: SetAside[];
  /** The latest version of each record that a `sync-saved` event has stored. */
  syncRecords?: Record<string, unknown>;
}

/** Takes a run's facts. */
export interface Recorder {
  /** Always up to date with `record`. */
  readonly state: State;
  record(fact: Fact): void;
}

/** How many of each there have been in a row. */
export interface Streaks {
  faults: number;
  idle: number;
  /** Refused or idle iterations. */
  fruitless: number;
  idleBlocks: number;
  emptyCloses: number;
  repairs: number;
}

/** For a value that the order of the steps guarantees. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what} at this point.`);
  return value;
}

export function acceptedOf({ accepted }: Pick<State, "accepted">): Accepted {
  return required(accepted, "accepted state");
}

/** What each call in flight has used so far. */
function callsInFlight({ call, lane, lanes }: State): Usage[] {
  const calls = [lane === null ? call : null, ...Object.values(lanes).map((each) => each.call)];
  return calls.flatMap((each) => each?.usage ?? []);
}

export function spent(state: State): Spend {
  return callsInFlight(state).reduce(addUsage, state.spend);
}

/** For a live run. A call in flight that has no cost yet is not one whose cost is unknown. */
export function spentSoFar(state: State): Spend {
  const priced = callsInFlight(state).filter(({ costUsd }) => costUsd !== null);
  return { ...priced.reduce(addUsage, state.spend), tokens: spent(state).tokens };
}

export function runTime(state: State, now: number): number {
  const isTicking = state.phase === "running" && !state.awaitsPerson;
  return state.activeMs + (isTicking ? Math.max(0, now - state.lastEventAt) : 0);
}

export function nextIteration({ numbers }: State): number {
  return numbers.free[0] ?? numbers.highest + 1;
}

/** The iterations that are used up or under way. */
export function iterationsBegun({ numbers }: State): number {
  return numbers.highest - numbers.free.length;
}

/** Refused or interrupted work is still in the files. */
export function hasPendingWork(state: Pick<State, "files" | "accepted">): boolean {
  return state.files?.checkPrint !== state.accepted?.files.checkPrint;
}

/** Once no task is left, the tasks' own checks join the project's: later work may have broken one. */
export function gatingChecks(projectChecks: string[], tasks: TrackedTask[]): string[] {
  const own = tasks.some(isUnfinished) ? [] : tasks.flatMap((task) => (task.closed && task.check) || []);
  return [...new Set([...projectChecks, ...own])];
}

export function hasUnrunChecks(state: State): boolean {
  const results = state.accepted?.checks ?? [];
  return gatingChecks(state.projectChecks, state.tasks).some((command) => !resultOf(results, command));
}

/** On the accepted files, whatever unaccepted work lies on top of them. */
export function passesChecks(state: State): boolean {
  return !hasUnrunChecks(state) && failing(state.accepted?.checks ?? []).length === 0;
}

export function isGreen(state: State): boolean {
  return !hasPendingWork(state) && passesChecks(state);
}

/** Whether the work becomes the accepted state. */
export function isAccepted({ refusals, shelve }: Verdict): boolean {
  return refusals.length === 0 && !shelve;
}

export function emptyTasks(state: State): TrackedTask[] {
  return state.tasks.filter((task) => task.closed?.empty);
}

/** Whether a run that completes in this state may be called verified. */
export function isVerified(state: State): boolean {
  const atFinish = finishGates(state).flatMap(({ spec }) => spec.commands ?? []);
  const checks = [...gatingChecks(state.projectChecks, state.tasks), ...atFinish];
  return isGreen(state) && checks.length > 0 && emptyTasks(state).length === 0 && !state.unverifiable;
}

/** Returns false for a run that has no secret gate. */
export function passesHiddenChecks(state: State): boolean {
  const secret = finishGates(state).filter(({ spec }) => spec.secret);
  return secret.length > 0 && secret.every(({ result }) => result?.holds && result.passed);
}

/** A reset that is already past says nothing of when to try again, so such a limit counts as a passing fault. */
export function hasReset(failure: Failure, at: number): boolean {
  return failure.kind === "limit" && failure.resetsAt > at;
}
