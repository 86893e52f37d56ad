import type { PromiseRule } from "./signals.ts";

export const ON_FAIL_MODES = ["retry", "reset", "continue", "stop"] as const;

/** A host on this machine, and its port if it has one. */
export const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?$/i;

export interface AgentChoice {
  /** A name from the table of agents, or `cmd` for a shell command. */
  name: string;
  model: string | null;
  command: string | null;
}

/** What a run was told to do. In every limit and timeout, 0 means none. */
export interface Settings {
  agent: AgentChoice;
  permissions: "standard" | "full";
  allow: string[];
  sandbox: boolean;
  /** What the sandbox permits besides its defaults. */
  allowHosts: string[];
  allowWrite: string[];
  /** Null when the checks are detected. */
  checks: string[] | null;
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
  waitForReset: boolean;
}

/** Where the work is described. Files are named relative to `cwd`. */
export interface Input {
  /** The top of the git work tree. */
  root: string;
  /** Where the agent and the checks run: `root`, or a folder in it. */
  cwd: string;
  promptText: string | null;
  promptFile: string | null;
  tasksFile: string | null;
  processFile: string | null;
  rulesFiles: string[];
  signsFile: string | null;
  promise: PromiseRule;
  /** The languages and build tools found at the start. None in a new project. */
  stacks: string[];
  /** There was no task list, or a free-form one, so only the promise can say that the work is over. */
  endsOnPromise: boolean;
}
