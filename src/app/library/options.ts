import type { Outcome, RunEvent } from "../../core/events.ts";
import type { Agent, TaskSource } from "./interfaces.ts";

/** Such as `90s`, `10m` or `1h30m`. 0 is none. */
type Time = string | 0;
type List = string | readonly string[];
type Optional<T> = { [Key in keyof T]?: T[Key] | undefined };

/** The flags of `ralph run` that say what the work is. */
export interface Work {
  promptFile: string;
  /** A task file, `github`, `linear`, `none`, or a source of your own. */
  tasks: string | TaskSource;
  goal: string;
  completionPromise: string;
  label: List;
  repo: string;
  milestone: string | number;
  assignee: string;
  fromAnyone: boolean;
  team: string;
  project: string;
  check: List;
  noChecks: boolean;
  pr: boolean;
  worktree: boolean;
}

/** The flags that can change when a run is resumed. */
export interface Conduct {
  pick: "runner" | "agent";
  /** `NAME`, `NAME:MODEL`, `cmd:COMMAND`, `acp:COMMAND`, or an agent of your own. */
  agent: string | Agent;
  model: string;
  agentCmd: string;
  permissions: "standard" | "full";
  allow: List;
  passEnv: List;
  fallback: string;
  escalate: string;
  escalateAfter: number;
  /** True is the strict level, and false confines nothing. Left out, a named agent is confined. */
  sandbox: boolean;
  noSandbox: boolean;
  allowHost: List;
  allowWrite: List;
  hiddenCheck: List;
  testReport: List;
  onFail: "retry" | "reset" | "continue" | "stop";
  maxAttempts: number;
  protect: List;
  testGuard: "on" | "strict" | "off";
  testsMayChange: List;
  allowSecret: List;
  review: string;
  judge: string;
  push: boolean;
  parallel: number;
  setup: string;
  copy: List;
  approve: "first" | "each" | "none";
  waitForHuman: boolean;
  notify: List;
  beforeIteration: string;
  afterIteration: string;
  afterRun: string;
  hookTimeout: Time;
  maxIterations: number;
  /** In dollars. */
  maxCost: number;
  maxTokens: number;
  maxTime: Time;
  timeout: Time;
  idleTimeout: Time;
  checkTimeout: Time;
  delay: Time;
  /** A time, or `auto`. */
  every: Time;
  noWait: boolean;
}

/** What a terminal gives to the command. */
interface Surroundings {
  /** A folder in the project. The default is this process's. */
  cwd: string;
  /** The whole environment of the run and its programs. The default is `process.env`. */
  env: Record<string, string | undefined>;
  /** Stops the run, which then resolves as `cancelled`. */
  signal: AbortSignal;
  /** Gets what `--json` prints, and is not waited for. If it fails, the run stops, and rejects with that error. */
  onEvent: (event: RunEvent) => unknown;
}

/** An option wins over the project's `ralph.config.toml`. */
export interface RunOptions extends Optional<Work & Conduct & Surroundings> {
  prompt?: string | undefined;
}

export interface ResumeOptions extends Optional<Conduct & Surroundings> {
  /** The default is the project's latest run. */
  runId?: string | undefined;
  /** Gives blocked tasks new attempts, however the run ended. */
  retry?: boolean | undefined;
  /** The source that the run began with, if it was your own. */
  tasks?: TaskSource | undefined;
}

export interface RunResult {
  runId: string;
  outcome: Outcome;
  /** What the command would exit with. */
  exitCode: number;
  /** It is complete, and checks have passed on the final files. */
  verified: boolean;
  reason: string;
  iterations: number;
  /** The total of the calls whose cost is known. Null when there is none. */
  costUsd: number | null;
}
