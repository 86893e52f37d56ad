// The HTML report, the Markdown report and the dashboard all show this plain data. It reaches the browser as JSON.
import type { ProofNote } from "../../core/describe.ts";
import type { HandOver } from "../../core/hand-over.ts";
import type { Need } from "../../core/needs.ts";
import type { TaskStatus } from "../../core/tasks.ts";
import type { Result } from "./words.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

export interface Report {
  runId: string;
  root: string;
  agent: string;
  startedAt: number;
  /** A report ends when the run stopped, or at the present time if it is live. */
  until: number;
  status: RunStatus;
  verification: Verification;
  todo: Todo;
  cost: Cost;
  findings: Finding[];
  groups: Group[];
  attempts: Attempt[];
  intervals: Interval[];
  plots: Plot[];
}

export interface RunStatus {
  headline: string;
  tone: Tone;
  reason: string;
}

/** The page shows this evidence for the run's status. */
export interface Verification {
  isFinished: boolean;
  tasks: { done: number; open: number; blocked: number };
  /** The unproven claims come first. */
  proofs: ProofNote[];
  checks: CheckRow[];
  /** These gates run at the finish, and are not among `checks`. */
  gates: { text: string; passed: boolean }[];
  /** A caveat is anything else that the reader must know, such as a lack of checks. It has only Ralph's words. */
  caveats: string[];
}

export type CheckRow = { command: string; result: "passed" | "failed" | "not run"; figures: string; hidden: boolean };

export interface Todo {
  needs: PendingNeed[];
  blocked: Blocked[];
  unproven: ProofNote[];
  /** The agent's last message is given only if nothing else says what is wrong. */
  said: string | null;
  /** No iteration has been given these messages yet. */
  unreadMessages: string[];
  /** Each step is a sentence with commands in it. */
  steps: string[];
}

export interface PendingNeed {
  kind: Need["kind"];
  key: string;
  iteration: number | null;
  /** The attempt is given by its key. */
  attempt: number | null;
  task: { id: string; label: string } | null;
  question: string | null;
  command: string;
}

export interface Blocked extends Omit<HandOver, "task" | "tries"> {
  label: string;
}

export interface Cost {
  total: string;
  /** The kind qualifies the total, for example as an estimate. */
  kind: string;
  /** The details describe the spend in the words of `ralph status`. */
  details: string;
  /** `share` is the used fraction of the limit, or null if there is no limit. */
  meters: { label: string; text: string; share: number | null }[];
}

/** A finding is something that the user could tune. Only its `items` hold words that are not Ralph's own. */
export interface Finding {
  title: string;
  /** A finding that is no problem is only worth knowing. */
  isProblem: boolean;
  items: { text: string; note: string }[];
  advice: string;
}

/** A group is a task, or a job that has none, with the keys of its attempts. */
export interface Group {
  key: string;
  label: string;
  status: TaskStatus | "waiting" | null;
  note: string;
  proof: ProofNote | null;
  cost: string;
  costUsd: number;
  attempts: number[];
}

/** An attempt is an iteration, or a call that failed and gave its number back. */
export interface Attempt {
  /** The key is the attempt's index in `Report.attempts`. */
  key: number;
  iteration: number;
  lane: number | null;
  startedAt: number;
  endedAt: number | null;
  result: Result;
  note: string;
  rolledBack: boolean;
  /** The cost includes the calls that its gates made, and is empty if it is unknown. */
  cost: string;
}

/** An interval is time spent on something other than an iteration. If `lane` is null, it applies to the whole run. */
export interface Interval {
  kind: "waiting" | "stopped" | "merging";
  label: string;
  lane: number | null;
  from: number;
  to: number;
}

export interface Plot {
  title: string;
  unit: "dollars" | "tokens" | "tests";
  note: string;
  /** An iteration for which the figure is unknown has no point. */
  points: [iteration: number, value: number][];
}

/** An attempt's details are slow to read from git and the logs, so they are not part of the `Report`. */
export interface Detail {
  said: string;
  reasons: string[];
  /** Work that has reasons and is not refused was only sent back for a proof. */
  isRefused: boolean;
  facts: [label: string, text: string][];
  checks: { command: string; passed: boolean; figures: string; output: string }[];
  /** The diff is null if there is no snapshot of the attempt's work. */
  diff: Diff | null;
  /** `isCut` covers the texts above, and not the diff, which has a flag of its own. */
  isCut: boolean;
  commands: { logs: string; diff: string };
}

export type Diff = "lost" | Patch;

export interface Patch {
  files: number;
  added: number;
  removed: number;
  /** Only the first files are listed. A binary file has no counts. */
  listed: { path: string; added: number | null; removed: number | null }[];
  blocks: { kind: "file" | "hunk" | "added" | "removed" | "context"; text: string }[];
  isCut: boolean;
}
