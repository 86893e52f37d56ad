// A run as the report, its Markdown and the dashboard show it. It is plain data, and reaches the browser as JSON.
import type { Job } from "../../core/events.ts";
import type { Need } from "../../core/needs.ts";
import type { Spend } from "../../core/spend.ts";
import type { TaskStatus } from "../../core/tasks.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

export interface Report {
  runId: string;
  root: string;
  agent: string;
  startedAt: number;
  /** When it stopped, or now if it is live. */
  until: number;
  standing: Standing;
  basis: Basis;
  todo: Todo;
  cost: Cost;
  findings: Finding[];
  groups: Group[];
  attempts: Attempt[];
  bands: Band[];
  plots: Plot[];
}

export interface Standing {
  headline: string;
  tone: Tone;
  reason: string;
  isComplete: boolean;
}

/** What the standing rests on. */
export interface Basis {
  tasks: { done: number; open: number; blocked: number };
  checks: { command: string; result: "passed" | "failed" | "not run"; figures: string; hidden: boolean }[];
  /** The gates at the finish that are not among `checks`. */
  gates: { text: string; passed: boolean }[];
  /** Whatever else must be said, in Ralph's own words, such as that there are no checks. */
  caveats: string[];
}

export interface Todo {
  needs: Request[];
  blocked: Blocked[];
  /** The agent's last message, where only that says what is wrong. */
  said: string | null;
  /** Messages that no iteration has been given yet. */
  unheard: string[];
  /** Each is a sentence, with commands in it. */
  steps: string[];
}

export interface Request {
  kind: Need["kind"];
  key: string;
  iteration: number | null;
  /** The key of that iteration's attempt. */
  attempt: number | null;
  task: { id: string; label: string } | null;
  question: string | null;
  command: string;
}

export interface Blocked {
  label: string;
  reason: string;
  failure: { command: string; excerpt: string } | null;
  suggestions: string;
  shelf: string | null;
  retry: string;
}

export interface Cost {
  total: string;
  /** What must be said beside the total, such as that it is an estimate. */
  kind: string;
  /** As `ralph status` has it. */
  basis: string;
  /** `share` is of the limit, if there is one. */
  meters: { label: string; text: string; share: number | null }[];
}

/** Where tuning would pay. Only `items` hold words that are not Ralph's own. */
export interface Finding {
  title: string;
  /** It went wrong, and is not merely worth knowing. */
  isTrouble: boolean;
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
  attempts: number[];
}

export type Result =
  | "running"
  | "accepted"
  | "queued"
  | "held"
  | "asked"
  | "idle"
  | "refused"
  | "rejected"
  | "gave-up"
  | "interrupted"
  | "failed";

/** An iteration, or a call that failed and gave its number back. */
export interface Attempt {
  /** Its place among all of the run's. */
  key: number;
  iteration: number;
  lane: number | null;
  job: Job["kind"];
  task: string | null;
  startedAt: number;
  endedAt: number | null;
  result: Result;
  /** One sentence on why, or on what came of it. */
  note: string;
  rolledBack: boolean;
  /** With the calls of its reviewer and its judge. */
  spend: Spend;
}

/** Time that went on something other than an iteration. With no lane, it is the whole run's. */
export interface Band {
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

/** What is read from git and the logs, and so is no part of the `Report`. */
export interface Detail {
  said: string;
  reasons: string[];
  facts: [label: string, text: string][];
  checks: { command: string; passed: boolean; figures: string; output: string }[];
  /** Null when there is no snapshot of its work. */
  diff: Diff | null;
  /** Whether any of the text above the diff is cut. */
  isCut: boolean;
  commands: { logs: string; diff: string };
}

export type Diff = "lost" | Patch;

export interface Patch {
  files: number;
  added: number;
  removed: number;
  /** The first files. A binary one has no counts. */
  listed: { path: string; added: number | null; removed: number | null }[];
  blocks: { kind: "file" | "hunk" | "added" | "removed" | "context"; text: string }[];
  isCut: boolean;
}
