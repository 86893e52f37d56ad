// This file defines the messages of the workflow, its workers and the command. Open runs depend on every name.
import type { Ending, Fact, JournalEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { WorkStep } from "../../core/step.ts";

/** The name changes when workers can no longer replay the open workflows, so that those wait instead of being misread. */
export const WORKFLOW = "ralphRunV2";

export const workflowId = (runId: string): string => `ralph-${runId}`;

/** The workflow runs on the task queue itself. It asks for workers on these two queues. */
export const queuesOf = (taskQueue: string): { lanes: string; merges: string } => ({
  lanes: `${taskQueue}-lanes`,
  merges: `${taskQueue}-merges`,
});

/** Each execution starts with this input. A run has a new execution whenever it is resumed, or continued as new. */
export interface Start {
  /** The state covers the journal's first `from` events. It is null for a new run. */
  state: State | null;
  from: number;
  /** The previous execution has those events in its history. */
  previous: string | null;
  opening: Fact[];
  /** This is true if somebody follows the run at a terminal, and can be asked. */
  hasPerson: boolean;
  pauseAsked: boolean;
  /** If this is set, the tasks that the run blocked get new attempts. */
  reopens: boolean;
}

/** A page holds consecutive events. The workflow writes each page to its history, as an update of `JOURNAL_MEMO`. */
export interface Page {
  from: number;
  events: JournalEvent[];
}

export const JOURNAL_MEMO = "journal";

/** The activity `lease` takes this input, and lends a run one of a worker's clones for as long as it heartbeats. */
export interface LeaseRequest {
  leaseId: string;
  runId: string;
  isIntegration: boolean;
  heartbeatMs: number;
}

/** Each kind of step is an activity, on the queue of the worker that holds the lease. For `reopens`, see `Start`. */
export type WorkerStep = WorkStep & { reopens?: boolean };

export interface StepRequest {
  leaseId: string;
  /** The sequence counts the lease's requests, so that a request that arrives twice is performed once. */
  sequence: number;
  lane: number;
  /** The step starts from the state after this many events. */
  at: number;
  step: WorkerStep;
}

/** A batch holds a step's facts from the one numbered `from`. A fact may be sent twice. */
export interface FactBatch {
  leaseId: string;
  sequence: number;
  from: number;
  facts: Fact[];
}

export interface StepResponse extends FactBatch {
  /** This is set if the step failed, and so the run cannot go on. */
  ending: Ending | null;
  result: Ending | null;
  /** This is true if the worker can perform no more steps under this lease. */
  isLast: boolean;
}

export interface Signals {
  /** A worker has taken the lease. `queue` is that worker's own task queue. */
  accepted: { leaseId: string; worker: string; queue: string };
  draining: { leaseId: string };
  facts: FactBatch;
  /** A person has given a command. `later` means that they have left a question unanswered at the terminal. */
  command: { kind: "later" } | { kind: "cancel"; ending: Ending } | { kind: "record"; fact: Fact };
}
