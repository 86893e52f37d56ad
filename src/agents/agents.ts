import { spawnSync } from "node:child_process";
import { UsageError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { which } from "../process/which.ts";
import type { Agent, AgentFactory } from "./agent.ts";
import { claude } from "./claude.ts";
import { shellCommand } from "./command.ts";

/** By the name of the program, in the order that they are looked for. */
const AGENTS = new Map<string, { create: AgentFactory; install: string }>([
  ["claude", { create: claude, install: "npm install -g @anthropic-ai/claude-code" }],
]);

const OR_ANY = "or give any other agent's command with --agent-cmd";

export function defaultAgent(env: NodeJS.ProcessEnv): string {
  const names = [...AGENTS.keys()];
  return names.find((name) => which(name, env)) ?? names[0] ?? "";
}

export function createAgent(settings: Settings, env: NodeJS.ProcessEnv): Agent {
  const { name } = settings.agent;
  const create = name === "cmd" ? shellCommand : AGENTS.get(name)?.create;
  if (!create)
    throw new UsageError(`Ralph has no agent "${name}".`, `Use ${[...AGENTS.keys()].join(", ")}, ${OR_ANY}.`);
  const agent = create(settings, env);
  const limit = settings.maxCostUsd ? "--max-cost" : settings.maxTokens ? "--max-tokens" : null;
  if (limit && !agent.info.reportsCost) {
    throw new UsageError(
      `${limit} cannot be held: this agent reports neither its cost nor its tokens.`,
      `Leave it out or set it to 0, and bound the run with --max-iterations or --max-time.`,
    );
  }
  return agent;
}

export function refuseMissingAgent({ agent }: Settings, cwd: string, env: NodeJS.ProcessEnv): void {
  const known = AGENTS.get(agent.name);
  if (known && !which(agent.name, env)) {
    throw new UsageError(`The agent ${agent.name} is not on PATH.`, `Install it with \`${known.install}\`, ${OR_ANY}.`);
  }
  // Only a plain first word can be looked up without running anything. The shell knows its own words and builtins.
  const program = /^\s*([\w./-]+)(?:\s|$)/.exec(agent.command ?? "")?.[1];
  if (program && spawnSync("/bin/sh", ["-c", 'command -v -- "$1"', "sh", program], { cwd, env }).status !== 0) {
    throw new UsageError(`The agent's program ${program} was not found.`, "Install it, or correct --agent-cmd.");
  }
}
