import type { Activity, AgentInfo, Cutoff, Reply } from "../core/events.ts";
import type { Effort, Settings } from "../core/settings.ts";
import type { Usage } from "../core/spend.ts";
import type { Program, RunningProgram, SandboxNeeds } from "../system/process/program.ts";

export interface Agent {
  info: AgentInfo;
  /** `--max-tokens` can be enforced for an agent that reports tokens, even if it reports no cost. */
  reportsTokens: boolean;
  /** The agent tells how much of a subscription is used, which `--max-usage` needs. */
  reportsWindows?: boolean;
  /** The agent reads these rules files by itself, so a prompt need not include them. */
  loadsRules: string[];
  /** The agent's small, fast model judges a goal by default. It is null if the agent has none. */
  smallModel: string | null;
  /** The agent takes these levels of `--effort`. The list is absent if it has no way to be given one. */
  efforts?: readonly Effort[];
  /** A read-only call of this agent can be let run its `checks`, with no tool that edits. */
  runsChecksWhileReading?: boolean;
  /** The agent logs in with these variables (names, or patterns such as `AWS_*`), and gets no other credentials. */
  keys: string[];
  needs: SandboxNeeds;
  /** Checks the login without calling a model. The method is absent where that is not possible. */
  login?(ask: RunAgentCommand): Promise<Login>;
  /** Runs once, with an empty context, and returns a failure in the reply. An in-process agent sets `cutoff` itself. */
  call(call: Call): Promise<Reply & { cutoff?: Cutoff | null }>;
}

export interface Call {
  prompt: string;
  cwd: string;
  /** Besides edits and git, standard permissions allow any use of `tools`, and the commands in `checks`. */
  tools: string[];
  checks: string[];
  /**
   * A read-only call, such as a judge's or a reviewer's, can change nothing, whatever the permissions. If it has
   * `checks`, it may run those, and `cwd` is a scratch copy of the project that is no git repository.
   */
  readOnly: boolean;
  /** The agent may read this folder outside the project, because the prompt points to it. */
  readable: string;
  /** The budget is what is left under the cost cap, or null if there is no cap. */
  budgetUsd: number | null;
  /** An agent must start every process this way, so that the run's timeouts, logs and stops apply to it. */
  start(program: Program): RunningProgram;
  onActivity(activity: Activity): void;
  /** Receives the call's total so far, and not the increase. */
  onUsage(usage: Usage): void;
}

export interface CallContext {
  call: Call;
  settings: Settings;
  env: NodeJS.ProcessEnv;
}

export type AgentFactory = (settings: Settings, env: NodeJS.ProcessEnv) => Agent;

export const EXIT_GRACE_MS = 5000;

export const UNKNOWN_PROGRAM = { loadsRules: [], smallModel: null, needs: { hosts: [], folders: [], logins: [] } };

/** A login shows that an agent has credentials. Only a call to its model could show that they are still good. */
export interface Login {
  state: "in" | "out" | "unknown";
  /** The detail is the credential, the fix, or why the state is unknown. It never holds a key or an account's name. */
  detail: string;
  /** Ralph leaves this out when it cannot tell how the login is paid for. */
  subscription?: boolean;
}

/** Runs one of the agent's own commands, with nothing on stdin. `code` is null when it gave no answer in time. */
export type RunAgentCommand = (
  argv: string[],
  env?: NodeJS.ProcessEnv,
) => Promise<{ code: number | null; stdout: string; stderr: string }>;

export function labelOf(name: string, model: string | null): string {
  return model ? `${name} (${model})` : name;
}

/** Returns a flag with its value, or nothing if there is no value. */
export function flagWith(flag: string, value: string | null | undefined): string[] {
  return value ? [flag, value] : [];
}

/** A read-only call gets no `--agent-arg`, since Ralph cannot tell which arguments would let it write. */
export function usersArguments({ readOnly }: Call, { agent }: Settings): string[] {
  return readOnly ? [] : (agent.args ?? []);
}

export function unknownLogin(command: string): Login {
  return { state: "unknown", detail: `\`${command}\` gave no answer that Ralph knows` };
}

export function keyIn(variable: string): Login {
  return { state: "in", detail: `has the key in ${variable}`, subscription: false };
}
