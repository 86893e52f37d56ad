// The HTML report, the Markdown report and the dashboard all show this plain data. It reaches the browser as JSON.

import type { AttentionNote } from "../../core/attention.ts";
import type { ProofNote } from "../../core/describe.ts";
import type { HandOver } from "../../core/hand-over.ts";
import type { Need } from "../../core/needs.ts";
import type { Optimization } from "../../core/objective.ts";
import type { Note } from "../../core/steering.ts";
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
  changes: DiffSource;
  messages: Message[];
  intervals: Interval[];
  plots: Plot[];
  optimization?: Optimization | undefined;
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
  attention: AttentionNote[];
  /** In these files, tests that were there before the run have been changed or removed. */
  changedTests: string[];
  /** A later run has taken over what this one left, so a person acts on that one. */
  isTakenOver: boolean;
  /** Each step is a sentence with commands in it. */
  steps: string[];
}

export interface PendingNeed {
  kind: Need["kind"];
  key: string;
  iteration: number | null;
  task: { id: string; label: string } | null;
  question: string | null;
  command: string;
}

export interface Blocked extends Omit<HandOver, "task" | "tries"> {
  task: string;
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
  task: string | null;
  label: string;
  status: TaskStatus | "waiting" | "rejected" | null;
  note: string;
  needsPerson: boolean;
  /** The work of this iteration waits for approval. */
  held: number | null;
  proof: ProofNote | null;
  diffs: DiffSource[];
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
  /** There is no diff if there is no snapshot of the attempt's work. */
  diff: DiffSource | null;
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

/** An attempt's details are slow to read from the logs, so they are not part of the `Report`. */
export interface Detail {
  said: string;
  reasons: string[];
  /** Work that has reasons and is not refused was only sent back for a proof. */
  isRefused: boolean;
  facts: [label: string, text: string][];
  checks: { command: string; passed: boolean; figures: string; output: string }[];
  isCut: boolean;
  /** This command shows all of the texts above. */
  command: string;
}

/** Each text is what the user asked of the group with that key. The texts are read from files, and so come apart. */
export type Requirements = { key: string; text: string }[];

/** A person said this to the run. */
export interface Message extends Pick<Note, "id" | "kind" | "text" | "task"> {
  question: string | null;
  /** The time is null until the run has taken the message in. */
  at: number | null;
  /** The attempts whose prompts had the message are given by their keys. */
  heardBy: number[];
}

/** A subject names the net change of the run or of a task, a task's shelved work, or an attempt by its key. */
export type Subject = "run" | `task ${string}` | `shelf ${string}` | `attempt ${number}`;

/** A source says which diff to show. The diff itself is slow to read, so it is not part of the `Report`. */
export interface DiffSource {
  subject: Subject;
  title: string;
  /** This command shows the whole diff in a terminal. */
  command: string;
}

export type Diff = "lost" | Patch;

export interface Patch {
  /** The id changes whenever the diff does. */
  id: string;
  files: number;
  added: number;
  removed: number;
  /** A report that would otherwise be too large lists only the first files. */
  listed: FileDiff[];
}

export interface FileDiff {
  path: string;
  /** A binary file has no counts. */
  added: number | null;
  removed: number | null;
  change: "new" | "deleted" | null;
  lines: DiffLine[];
  /** The file's diff has more lines than these. */
  isCut: boolean;
}

/** A note is one of git's own lines, such as a hunk's heading. */
export interface DiffLine {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  /** A removed line has its number in the old file, and any other in the new one. */
  number?: number;
  /** The tokens are the same text, in pieces to be coloured. */
  tokens?: Token[];
}

export type Token = string | [className: string, text: string];
