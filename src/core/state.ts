import type { Unavailable } from "./agent-choice.ts";
import type { Attempt } from "./attempts.ts";
import type { AttentionNote } from "./attention.ts";
import type { Tick } from "./call-policy.ts";
import { failing, type LeftOutCheck, resultOf } from "./checks.ts";
import type { MessageRule } from "./commit-subject.ts";
import type { AgentInfo, Cutoff, Ending, Fact, Failure, Job, Reply, Snapshot, Wait } from "./events.ts";
import type { Accepted, Claims, Evidence, Landing, Verdict } from "./evidence.ts";
import type { FinishResult, GateSpec } from "./gates.ts";
import type { Lane, Merge, Queued, SetAside } from "./lanes.ts";
import type { LeftOutFile } from "./left-out.ts";
import type { Lesson } from "./lessons.ts";
import type { Optimization } from "./objective.ts";
import type { Finding } from "./proof.ts";
import type { BranchMove, FollowedPull } from "./pull-requests.ts";
import type { Recovery } from "./recovery-record.ts";
import type { RefusedWork } from "./refused-work.ts";
import type { AgentChoice, Input, Settings } from "./settings.ts";
import { addUsage, type Spend, type Usage } from "./spend.ts";
import type { Note, PendingApproval } from "./steering.ts";
import { isRequired, type Question, type TrackedTask } from "./tasks.ts";
import type { ReportedWindow } from "./usage-windows.ts";

/** The iteration under way gains a reply, then an assessment, and then it lands. */
export interface Iteration {
  number: number;
  job: Job;
  startedAt: number;
  /** This folder holds the prompt and the output. Its path starts at the run's folder. */
  folder: string;
  /** The notes in the prompt are given by their ids. */
  notes: string[];
  reply: Reply | null;
  cutoff: Cutoff | null;
  /** The agent's tool events show that it wrote these files, among those that a person may edit during a run. */
  wrote: string[];
  /** The evidence waits here, with no verdict yet, while the attempt's gates, such as the reviewer, look at it. */
  examined: Evidence | null;
  assessment: Assessment | null;
  /** Each verdict is a round. A git hook can make another necessary. */
  rounds: number;
  /** The run stopped before there was a verdict. */
  interrupted: boolean;
  /** This work, which a person has approved, takes the place of an agent's turn. */
  restores?: RefusedWork;
  /** No agent is called, since the iteration makes the last one's `unjudged` claims again. */
  repeats?: true;
}

export interface Assessment {
  evidence: Evidence;
  verdict: Verdict;
}

export interface PastIteration extends Pick<Iteration, "number" | "job" | "reply" | "cutoff" | "assessment"> {
  /** The landing is null if the iteration was interrupted. */
  landing: Landing | null;
  /** The serial rises with each iteration that ends, even where lanes end out of order. */
  serial: number;
  /** The run stopped while these claims, on the work with this fingerprint, were waiting for a gate. */
  unjudged?: { claims: Claims; workPrint: string };
}

/**
 * The state is plain data, so that it survives a trip through JSON. Temporal stores it, so a field that is renamed
 * needs a migration in `store/upgrade.ts`.
 */
export interface State {
  runId: string;
  input: Input;
  settings: Settings;
  agent: AgentInfo;
  startedAt: number;
  lastEventAt: number;
  /** The run time is counted up to the last event, and `runTime` adds the rest. */
  activeMs: number;
  /** The run's clock stands still in every phase but `running`, and while it `awaitsPerson`. */
  phase: "running" | "paused" | "interrupted" | "ended";
  ending: Ending | null;
  /** The run's last process ended at this time, if that is known. Files that changed later are a person's edits. */
  stoppedAt: number | null;

  tasks: TrackedTask[];
  /** The agent tried to drop these tasks, block them or make them optional. */
  evaded: string[];
  /** The origin is the first snapshot, which fingerprints are taken against. */
  origin: Snapshot | null;
  /** The run's changes are counted from this tree. Unlike `origin`, it lacks an earlier run's unaccepted work. */
  baseTree: string | null;
  /** The files are as the run last left them, with any unaccepted work. */
  files: Snapshot | null;
  accepted: Accepted | null;
  /** These checks were found at the start, and are never dropped. */
  pinnedChecks: string[];
  projectChecks: string[];
  leftOutChecks?: LeftOutCheck[];
  flakyChecks: string[];
  messageRule?: MessageRule;
  warnings: string[];
  /** The agents left these notes for a person, the newest last. */
  attention?: AttentionNote[] | undefined;
  /** A redo limits the run to these tasks, until it ends with none of them open. */
  redoing?: string[] | undefined;
  /** The checks have seen work that no commit can hold. */
  unverifiable: boolean;
  /** The run remembers the `idlePrint` of every state that the files have been in, to notice a repeat. */
  seen: string[];
  /** A wait or a stop makes the baseline stale, as a person may have changed files. A stop also voids every pass. */
  stale: "waited" | "stopped" | null;

  /** Only iterations that are used up count here. A call that the agent's service failed uses none. */
  iterations: number;
  /** `highest` is the last new number that an iteration got, and `free` has those that failed calls gave back. */
  numbers: { highest: number; free: number[] };
  /** The newest past iteration has this serial. */
  serial: number;
  /** A task was last rolled back at this serial, so the commits of the iterations up to it may have that task's work. */
  taskRolledBackAt?: number;
  calls: number;
  current: Iteration | null;
  /** If a gate made the call in flight, its `role` is the gate's id. */
  call: { agent: AgentChoice; role?: string; usage: Usage } | null;
  /** Only the last few iterations are kept, with the newest last. */
  recent: PastIteration[];
  /** Read the attempts at a job through `attemptsAt`. */
  attempts?: Attempt[] | undefined;
  /** These are the latest lessons, with the newest first. On Temporal, they begin with those of earlier runs. */
  lessons?: Lesson[] | undefined;
  optimization?: Optimization | undefined;
  recoveries?: Recovery[] | undefined;
  /** The spend covers finished calls only. `spent` adds those in flight. */
  spend: Spend;
  wait: Wait | null;
  /** The last iteration landed at this time. It is cleared once the delay after it is over. */
  restingSince: number | null;
  lastTick: Tick | null;
  /** The last call's failure stays here until the wait for it is over. */
  failure: (Failure & { at: number }) | null;
  /** Each agent that is at a limit, in an outage or out of credit has one entry, which all lanes share. */
  limited: Unavailable[];
  usageWindows?: ReportedWindow[];
  /** A call has succeeded, so a failure to connect is an outage, and not a mistake in the set-up. */
  hasConnected?: true;
  streaks: Streaks;
  promised: boolean;
  /** The gates found these things about the last promise, or a person did. */
  promptFindings?: Finding[] | undefined;
  /** These tasks have had their one request for a proof. Null stands for the prompt. */
  askedForProof?: (string | null)[];
  /** The last baseline recorded these gates. Read them through `gateSpecs`. */
  gates?: GateSpec[] | undefined;
  /** Each gate at the finish has its latest result here, by its id. */
  gateResults: Record<string, FinishResult>;
  /** The run wrote these files, and its commit may lack them. */
  leftOut?: LeftOutFile[];
  /** `misspoke` means that a gate's agent has given one answer that could not be read. A second will count as a no. */
  misspoke: boolean;
  /** Every task closed with no change, and a person has seen that and resumed the run. */
  stallSeen: boolean;
  /** This ending is decided, and comes as soon as no work is under way or awaiting approval. */
  halt: Ending | null;

  /** People have said these things, and the agent has yet to read them or must go on reading them. */
  notes: Note[];
  /** This question belongs to no task, so the whole run waits for its answer. */
  question: Question | null;
  /** `held` is the accepted work that waits for `ralph approve` or `ralph reject`, or for a rejection to be undone. */
  held: PendingApproval | null;
  hasApproved: boolean;
  refusedWork?: RefusedWork[];
  /** The run was resumed only to restore approved work, and ends where it would next call an agent. */
  callsNoAgent?: true | undefined;
  awaitsPerson: boolean;
  /** A person has asked for a pause, and it has yet to happen. */
  isPausing?: boolean;
  /** The ids of the latest mail are remembered, so that none counts twice. */
  mailRead: string[];

  /** Each lane that has a task is here under its number. The numbers start at 1. */
  lanes: Record<number, Lane>;
  /** The lane is set only in the state as one lane sees it, which `inLane` gives. */
  lane: number | null;
  queue: Queued[];
  merge: Merge | null;
  /** While the queue looks for the change that failed a batch, no batch is larger than this. */
  batchLimit: number | null;
  setAside: SetAside[];
  /** The run follows these pull requests, and has the branch `pullBranch` of one of them checked out. */
  pulls?: FollowedPull[];
  pullBranch?: string;
  branchMove?: BranchMove | undefined;
  /** Each record that a `sync-saved` event has stored is here in its latest version. */
  syncRecords?: Record<string, unknown>;
}

/** A recorder adds facts to a run's journal. */
export interface Recorder {
  /** The state includes every fact that has been recorded. */
  readonly state: State;
  record(fact: Fact): void;
}

/** A streak counts how many of something there have been in a row. */
export interface Streaks {
  faults: number;
  idle: number;
  /** An iteration is fruitless if it was refused or idle. */
  fruitless: number;
  idleBlocks: number;
  emptyCloses: number;
  repairs: number;
}

/** Returns a value that the order of the steps guarantees, and throws if it is missing. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The run has no ${what} at this point.`);
  return value;
}

export function acceptedOf({ accepted }: Pick<State, "accepted">): Accepted {
  return required(accepted, "accepted state");
}

function callsInFlight({ call, lane, lanes }: State): Usage[] {
  const calls = [lane === null ? call : null, ...Object.values(lanes).map((each) => each.call)];
  return calls.flatMap((each) => each?.usage ?? []);
}

export function spent(state: State): Spend {
  return callsInFlight(state).reduce(addUsage, state.spend);
}

/** Works like `spent` for a live run, where a call in flight with no cost yet does not count as one of unknown cost. */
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

/** Counts the iterations that are used up or under way. */
export function iterationsBegun({ numbers }: State): number {
  return numbers.highest - numbers.free.length;
}

/** Returns whether refused or interrupted work is still in the files. */
export function hasPendingWork(state: Pick<State, "files" | "accepted">): boolean {
  return state.files?.checkPrint !== state.accepted?.files.checkPrint;
}

/** Once no task is left, the tasks' own checks join the project's: later work may have broken one. */
export function gatingChecks(projectChecks: string[], tasks: TrackedTask[]): string[] {
  const areAllDone = !tasks.some(isRequired);
  const own = tasks.flatMap(({ closed, check, isOnBranch = areAllDone }) => (closed && isOnBranch && check) || []);
  return [...new Set([...projectChecks, ...own])];
}

export function hasUnrunChecks(state: State): boolean {
  const results = state.accepted?.checks ?? [];
  return gatingChecks(state.projectChecks, state.tasks).some((command) => !resultOf(results, command));
}

/** Only the accepted files count here, whatever unaccepted work lies on top of them. */
export function passesChecks(state: State): boolean {
  return !hasUnrunChecks(state) && failing(state.accepted?.checks ?? []).length === 0;
}

export function isGreen(state: State): boolean {
  return !hasPendingWork(state) && passesChecks(state);
}

/** Returns whether the work becomes the accepted state. */
export function isAccepted({ refusals, shelve }: Verdict): boolean {
  return refusals.length === 0 && !shelve;
}

/** Returns whether something is wrong with the work. A request for a proof is no such failure. */
export function hasFailed({ refusals }: Pick<Verdict, "refusals">): boolean {
  return refusals.some(({ cause }) => cause !== "proof");
}

export function onlyLacksProof({ refusals }: Pick<Verdict, "refusals">): boolean {
  return refusals.length > 0 && !hasFailed({ refusals });
}

export function isAssessing({ current, merge, lane }: State): boolean {
  return current !== null || (merge !== null && lane === null);
}
