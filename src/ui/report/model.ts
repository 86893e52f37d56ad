// The HTML report, the Markdown report and the dashboard all show this plain data. It reaches the browser as JSON.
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
  /** The time when the run stopped, or the present time if it is live. */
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

/** The evidence for the run's status. */
export interface Verification {
  isComplete: boolean;
  tasks: { done: number; open: number; blocked: number };
  checks: CheckRow[];
  /** The gates at the finish that are not among `checks`. */
  gates: { text: string; passed: boolean }[];
  /** Other things that the reader must know, such as that there are no checks. They hold only Ralph's own words. */
  caveats: string[];
}

export type CheckRow = { command: string; result: "passed" | "failed" | "not run"; figures: string; hidden: boolean };

export interface Todo {
  needs: PendingNeed[];
  blocked: Blocked[];
  /** The agent's last message, if nothing else says what is wrong. */
  said: string | null;
  /** Messages that no iteration has been given yet. */
  unreadMessages: string[];
  /** The next steps. Each is a sentence with commands in it. */
  steps: string[];
}

export interface PendingNeed {
  kind: Need["kind"];
  key: string;
  iteration: number | null;
  /** The key of that iteration's attempt. */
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
  /** Qualifies the total, for example as an estimate. */
  kind: string;
  /** The spend in the words of `ralph status`. */
  details: string;
  /** `share` is the used fraction of the limit, or null if there is no limit. */
  meters: { label: string; text: string; share: number | null }[];
}

/** Something that the user could tune. Only `items` hold words that are not Ralph's own. */
export interface Finding {
  title: string;
  /** Is true if something went wrong, and false if the finding is only worth knowing. */
  isProblem: boolean;
  items: { text: string; note: string }[];
  advice: string;
}

/** A task, or a job that has none, with the keys of its attempts. */
export interface Group {
  key: string;
  label: string;
  status: TaskStatus | "waiting" | null;
  note: string;
  cost: string;
  costUsd: number;
  attempts: number[];
}

/** An iteration, or a call that failed and gave its number back. */
export interface Attempt {
  /** The attempt's index in `Report.attempts`. */
  key: number;
  iteration: number;
  lane: number | null;
  startedAt: number;
  endedAt: number | null;
  result: Result;
  /** Explains the result in one sentence. */
  note: string;
  rolledBack: boolean;
  /** Includes the calls that its gates made. It is empty if no cost is known. */
  cost: string;
}

/** Time that was spent on something other than an iteration. If `lane` is null, it applies to the whole run. */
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

/** The details of an attempt. They are slow to read from git and the logs, so they are not part of the `Report`. */
export interface Detail {
  said: string;
  reasons: string[];
  facts: [label: string, text: string][];
  checks: { command: string; passed: boolean; figures: string; output: string }[];
  /** This is null if there is no snapshot of the attempt's work. */
  diff: Diff | null;
  /** Is true if any of the text above the diff is cut. */
  isCut: boolean;
  commands: { logs: string; diff: string };
}

export type Diff = "lost" | Patch;

export interface Patch {
  files: number;
  added: number;
  removed: number;
  /** Lists the first files. A binary file has no counts. */
  listed: { path: string; added: number | null; removed: number | null }[];
  blocks: { kind: "file" | "hunk" | "added" | "removed" | "context"; text: string }[];
  isCut: boolean;
}
