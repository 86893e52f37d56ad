// What the workflow, its workers and the command say to each other. A run in flight depends on every name here.
import type { Ending, Fact, JournalEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { WorkStep } from "../../core/step.ts";

/** The name changes when workers can no longer replay the open workflows, so that those wait instead of being misread. */
export const WORKFLOW = "ralphRunV2";

export const workflowId = (runId: string): string => `ralph-${runId}`;

/** The workflow runs on the task queue itself. These two are where it asks for a worker. */
export const queuesOf = (taskQueue: string): { lanes: string; merges: string } => ({
  lanes: `${taskQueue}-lanes`,
  merges: `${taskQueue}-merges`,
});

/** The input of one execution. A run has a new one each time that it is resumed, or continued as new. */
export interface Start {
  /** The state after the journal's first `from` events. Null for a new run. */
  state: State | null;
  from: number;
  /** The execution whose history has the events before those. */
  previous: string | null;
  /** What to record first. */
  opening: Fact[];
  /** Somebody follows the run at a terminal, and can be asked. */
  hasPerson: boolean;
  pauseAsked: boolean;
  /** The tasks that the run blocked get new attempts. */
  reopens: boolean;
}

/** A stretch of the journal. The workflow writes each to its history as an update of this memo. */
export interface Page {
  from: number;
  events: JournalEvent[];
}

export const JOURNAL_MEMO = "journal";

/** The activity `visit` lends a run one of a worker's folders, for as long as it heartbeats. */
export interface LeaseRequest {
  visit: string;
  runId: string;
  isTrunk: boolean;
  heartbeatMs: number;
}

/** Each kind of step is an activity, on the queue of the worker that holds the lease. For `reopens`, see `Start`. */
export type WorkerStep = WorkStep & { reopens?: boolean };

export interface StepRequest {
  visit: string;
  /** Counts the visit's orders. One that comes twice is carried out once. */
  ticket: number;
  lane: number;
  /** It starts from the state after this many events. */
  at: number;
  errand: WorkerStep;
}

/** Some of an order's facts, from the one numbered `from`. They may be sent twice. */
export interface FactBatch {
  visit: string;
  ticket: number;
  from: number;
  facts: Fact[];
}

export interface Outcome extends FactBatch {
  /** The run cannot go on. */
  ending: Ending | null;
  /** What the step's function resolved to. */
  result: Ending | null;
  /** The worker can do no more in this visit. */
  isLast: boolean;
}

export interface Signals {
  /** From a worker. `queue` is its own. */
  arrived: { visit: string; worker: string; queue: string };
  draining: { visit: string };
  facts: FactBatch;
  /** From a person. With `later`, the one at the terminal leaves a question open. */
  command: { kind: "pause" | "later" } | { kind: "cancel"; ending: Ending } | { kind: "record"; fact: Fact };
}
