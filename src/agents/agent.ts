import type { Activity, AgentInfo, Cutoff, Reply } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import type { Usage } from "../core/spend.ts";
import type { Needs, Program, Running } from "../system/process/program.ts";
import type { Ask, Login } from "./login.ts";

export interface Agent {
  info: AgentInfo;
  /** It can hold `--max-tokens`, even if it gives no cost. */
  reportsTokens: boolean;
  /** The rules files that it reads without being told. */
  loadsRules: string[];
  /** Its small, fast model, which judges a goal unless told otherwise. Null if it has none. */
  smallModel: string | null;
  /** The variables that it logs in with, as names or patterns such as `AWS_*`. It gets no other credentials. */
  keys: string[];
  /** What it needs inside a sandbox. */
  needs: Needs;
  /** Calls no model. Absent where nothing else could tell. */
  login?(ask: Ask): Promise<Login>;
  /** Runs once, with an empty context. A failure is a value in the reply. One that is no process tells its own `cutoff`. */
  call(call: Call): Promise<Reply & { cutoff?: Cutoff | null }>;
}

export interface Call {
  prompt: string;
  /** The folder that `start` runs a program in. */
  cwd: string;
  /** What standard permissions allow besides edits and git: any use of these tools, and these commands. */
  tools: string[];
  checks: string[];
  /** For a judge or a reviewer: it may read, and can change nothing, whatever the permissions. */
  readOnly: boolean;
  /** A folder outside the project that the prompt points to. */
  readable: string;
  /** What is left under the cost cap, if there is one. */
  budgetUsd: number | null;
  /** The only way to start a process, so that the run's timeouts, logs and stops hold for it. */
  start(program: Program): Running;
  onActivity(activity: Activity): void;
  /** The call's total so far. */
  onUsage(usage: Usage): void;
}

export type AgentFactory = (settings: Settings, env: NodeJS.ProcessEnv) => Agent;

/** How long an agent that has given its result may take to exit. */
export const EXIT_GRACE_MS = 5000;

export function labelOf(name: string, model: string | null): string {
  return model ? `${name} (${model})` : name;
}
