import type { Measure } from "./measures.ts";
import type { PromiseRule } from "./signals.ts";

export const ON_FAIL_MODES = ["retry", "reset", "continue", "stop"] as const;

export const GUARD_MODES = ["on", "strict", "off"] as const;

export const TRACKER_NAMES = { github: "GitHub", linear: "Linear", custom: "TaskSource" };

/** A host on this machine, and its port if it has one. */
export const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?$/i;

export interface AgentChoice {
  /** A name from the table of agents, or `cmd` or `acp` with a shell command. */
  name: string;
  model: string | null;
  command: string | null;
}

/** Where notifications go. Its address or command is kept apart, under `key`, because settings are printed. */
export interface NotifyTarget {
  /** For a `webhook`, the address says which service it is. */
  kind: "desktop" | "cmd" | "webhook" | "json" | "slack" | "discord" | "ntfy";
  key: string;
  /** The environment variable that holds its address. */
  variable: string | null;
}

export type HookName = "before-iteration" | "after-iteration" | "after-run";

/** What a run was told to do. In every limit and timeout, 0 means none. */
export interface Settings {
  agent: AgentChoice;
  /** Takes over while another agent is at its usage limit. */
  fallback: AgentChoice | null;
  /** Gets a task once `escalateAfter` attempts have failed. */
  escalate: AgentChoice | null;
  escalateAfter: number;
  /** Null for the agent's own small model. */
  judge: AgentChoice | null;
  review: AgentChoice | null;
  permissions: "standard" | "full";
  allow: string[];
  /** The variables that agents get although they look like credentials. */
  passEnv: string[];
  /** The strict level of confinement, with a list of hosts. */
  sandbox: boolean;
  /** Without `sandbox`, whether a named agent gets the default level. */
  confine: boolean;
  /** Why it cannot have that level here, and what would enable it. It is found anew at each start. */
  unconfinedBecause: string | null;
  /** What the sandbox permits besides its defaults. */
  allowHosts: string[];
  allowWrite: string[];
  /** Null when the checks are detected. */
  checks: string[] | null;
  /** They gate completion, and the agent hears nothing of them but that one failed. */
  hiddenChecks: string[];
  measures: Measure[];
  /** Globs of JUnit XML files that the checks write. */
  testReports: string[];
  /** Globs, relative to `Input.cwd`, here and in `testsMayChange`. */
  protect: string[];
  testGuard: (typeof GUARD_MODES)[number];
  testsMayChange: string[];
  /** Globs of files that may be committed with a secret in them, and names of variables whose values are no secret. */
  allowSecrets: string[];
  onFail: (typeof ON_FAIL_MODES)[number];
  maxAttempts: number;
  pick: "runner" | "agent";
  maxIterations: number;
  /** Null when the user set none: see `costCap`. */
  maxCostUsd: number | null;
  maxTokens: number;
  maxTimeMs: number;
  timeoutMs: number;
  idleTimeoutMs: number;
  checkTimeoutMs: number;
  delayMs: number;
  /** Milliseconds from tick to tick. With `auto`, the agent chooses each wait. */
  every: number | "auto";
  waitForReset: boolean;
  push: boolean;
  pullRequest: boolean;
  /** Which accepted work waits for a person's look. */
  approve: "first" | "each" | null;
  /** With no terminal to ask at, a run that needs a person waits instead of ending. */
  waitForHuman: boolean;
  notify: NotifyTarget[];
  /** Shell commands. */
  hooks: Record<HookName, string | null>;
  hookTimeoutMs: number;
  /** The run has a branch of its own, and leaves the user's files alone. */
  worktree: boolean;
  /** More than 1 gives each lane a worktree, and lands their work through the merge queue. */
  lanes: number;
  /** Prepares a new worktree. Null when it is detected, and empty for none. */
  setup: string | null;
  /** Globs of ignored files that a new worktree gets a copy of. */
  copy: string[];
}

/** An issue tracker, and which of its issues are the tasks. */
export interface TrackerChoice {
  name: keyof typeof TRACKER_NAMES;
  labels: string[];
  /** GitHub's `OWNER/NAME`. */
  repo: string | null;
  milestone: string | null;
  assignee: string | null;
  team: string | null;
  /** Linear's project, or the name of a custom source. */
  project: string | null;
  /** Also issues that nobody with write access has written or labelled. */
  fromAnyone: boolean;
}

/** Where a run on Temporal is, and how its workers behave. */
export interface Cluster {
  address: string;
  namespace: string;
  taskQueue: string;
  /** The git remote. Its `url` has no password, and its `name` is for advice to a person. */
  remote: { name: string; url: string };
  /** A worker that is silent for this long is taken for dead. */
  heartbeatMs: number;
  /** Logs stay on the workers. */
  localLogs: boolean;
}

/** Where the work is described. Files are named relative to `cwd`. */
export interface Input {
  /** The top of the user's git work tree. */
  root: string;
  /** Where the run was started: `root`, or a folder in it. */
  cwd: string;
  promptText: string | null;
  promptFile: string | null;
  /** A condition in plain words, which a judge must find met. */
  goal: string | null;
  tasksFile: string | null;
  /** Where the tasks come from, if not from a file. */
  tracker: TrackerChoice | null;
  processFile: string | null;
  rulesFiles: string[];
  signsFile: string | null;
  promise: PromiseRule;
  /** The languages and build tools found at the start. None in a new project. */
  stacks: string[];
  /** There was no task list, or a free-form one, so only the promise can say that the work is over. */
  endsOnPromise: boolean;
  /** The run began with several lanes, so its work goes through the merge queue. */
  parallel: boolean;
  /** The branch that was checked out in `root` at the start. Null if there was none, or if that is not known. */
  branch: string | null;
  /** HEAD was detached at the start. */
  detached?: true;
  /** Null for a run on this machine. */
  temporal: Cluster | null;
}
