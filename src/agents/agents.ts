import { allAgents } from "../core/agent-choice.ts";
import { isNamed } from "../core/confinement.ts";
import { UsageError } from "../core/errors.ts";
import type { AgentChoice, Settings } from "../core/settings.ts";
import { realPath } from "../system/files/paths.ts";
import { missingProgram, which } from "../system/process/which.ts";
import { acp } from "./acp.ts";
import type { Agent, AgentFactory } from "./agent.ts";
import { amp } from "./amp.ts";
import { claude } from "./claude.ts";
import { cline } from "./cline.ts";
import { codex } from "./codex.ts";
import { shellCommand } from "./command.ts";
import { copilot } from "./copilot.ts";
import { customAgent, isCustom, notSupplied } from "./custom.ts";
import { droid } from "./droid.ts";
import { withheldFrom } from "./environment.ts";
import { gemini } from "./gemini.ts";
import { kilo, opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import { qwen } from "./qwen.ts";

interface Row {
  create: AgentFactory;
  npm?: string;
  /** An unrelated program has the same name, so Ralph picks this agent by itself only if it came from its npm package. */
  sharesName?: true;
}

/** An agent with an npm package is a program, and is looked for on PATH in this order. The others take a command. */
const AGENTS = new Map<string, Row>([
  ["claude", { create: claude, npm: "@anthropic-ai/claude-code" }],
  ["codex", { create: codex, npm: "@openai/codex" }],
  ["gemini", { create: gemini, npm: "@google/gemini-cli" }],
  ["opencode", { create: opencode, npm: "opencode-ai" }],
  ["amp", { create: amp, npm: "@ampcode/cli" }],
  ["copilot", { create: copilot, npm: "@github/copilot", sharesName: true }],
  ["qwen", { create: qwen, npm: "@qwen-code/qwen-code" }],
  ["cline", { create: cline, npm: "cline" }],
  ["kilo", { create: kilo, npm: "@kilocode/cli", sharesName: true }],
  ["droid", { create: droid, npm: "droid", sharesName: true }],
  ["pi", { create: pi, npm: "@earendil-works/pi-coding-agent", sharesName: true }],
  ["acp", { create: acp }],
  ["cmd", { create: shellCommand }],
]);

export const PROGRAMS = [...AGENTS].flatMap(([name, { npm }]) => (npm ? name : []));
const OR_ANY = "or give any other agent as acp:COMMAND or cmd:COMMAND (--agent-cmd, for the main one)";

export function installedAgents(env: NodeJS.ProcessEnv): string[] {
  return [...AGENTS].flatMap(([name, { npm, sharesName }]) => {
    const path = npm && which(name, env);
    return path && (!sharesName || realPath(path).includes(`/node_modules/${npm}/`)) ? name : [];
  });
}

export function defaultAgent(env: NodeJS.ProcessEnv): string {
  return installedAgents(env)[0] ?? PROGRAMS[0] ?? "";
}

export function createAgent(settings: Settings, env: NodeJS.ProcessEnv): Agent {
  const { name, effort } = settings.agent;
  const agent = isCustom(settings.agent) ? customAgent(settings.agent) : AGENTS.get(name)?.create(settings, env);
  if (!agent) throw new UsageError(`Ralph has no agent "${name}".`, `Use ${PROGRAMS.join(", ")}, ${OR_ANY}.`);
  const refuse = (flag: string, figure: string, others: string): UsageError =>
    new UsageError(
      `${flag} cannot be held: the agent ${agent.info.label} reports no ${figure}.`,
      `Leave it out or set it to 0, and bound the run with ${others} or --max-time.`,
    );
  if (settings.maxTokens && !agent.reportsTokens) throw refuse("--max-tokens", "tokens", "--max-iterations");
  if (settings.maxCostUsd && !agent.info.reportsCost) {
    throw refuse("--max-cost", "cost", agent.reportsTokens ? "--max-tokens, --max-iterations" : "--max-iterations");
  }
  refuseUnfitChoice(settings.agent, agent);
  const label = effort ? `${agent.info.label} at ${effort} effort` : agent.info.label;
  return { ...agent, info: { ...agent.info, label, withheld: withheldFrom(agent, settings, env) } };
}

/** Names the run's other agents that report no cost. `--max-cost` refuses them, but the default cap only misses them. */
export function unmeteredAgents(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  const others = allAgents(settings).filter((agent) => agent !== settings.agent);
  const infos = others.flatMap((agent) => AGENTS.get(agent.name)?.create({ ...settings, agent }, env).info ?? []);
  return [...new Set(infos.flatMap(({ label, reportsCost }) => (reportsCost ? [] : label)))];
}

function refuseUnfitChoice(choice: AgentChoice, { info, efforts }: Agent): void {
  if (choice.effort && !efforts?.includes(choice.effort)) {
    const refusal = `The agent ${info.label} cannot take the effort ${choice.effort}`;
    throw efforts
      ? new UsageError(`${refusal}: it has no such level.`, `Give one of ${efforts.join(", ")}.`)
      : new UsageError(`${refusal}: it has no flag for one.`, "Leave it out, and use the agent's own settings.");
  }
  if (choice.args && !isNamed(choice)) {
    throw new UsageError(
      `--agent-arg cannot reach the agent ${info.label}: Ralph does not write its command line.`,
      "Leave it out, and put the argument in the agent's own command.",
    );
  }
}

export function refuseMissingAgent({ agent }: Settings, cwd: string, env: NodeJS.ProcessEnv): void {
  if (isCustom(agent)) throw notSupplied(agent);
  const npm = AGENTS.get(agent.name)?.npm;
  if (npm && !which(agent.name, env)) {
    const unsure = PROGRAMS.filter((name) => which(name, env));
    const others = PROGRAMS.filter((name) => name !== agent.name && !unsure.includes(name));
    const named = unsure.map((name) => `If the ${name} on PATH is the coding agent, name it with --agent. `).join("");
    const found = installedAgents(env);
    const install = `Install it with \`npm install -g ${npm}\``;
    throw found.length > 0
      ? new UsageError(`The agent ${agent.name} is not on PATH.`, `${install}, or use ${found.join(" or ")}.`)
      : new UsageError(
          `No agent is installed: ${agent.name} is not on PATH, nor is any of ${others.join(", ")}.`,
          `${named}${install}, install one of the others, ${OR_ANY}.`,
        );
  }
  const program = missingProgram(agent.command ?? "", cwd, env);
  if (program) {
    throw new UsageError(`The agent's program ${program} was not found.`, "Install it, or correct its command.");
  }
}

/** Checks the fallbacks and reviewers too, before the run needs them. `supplied` names an available custom agent. */
export function refuseUnfitAgents(settings: Settings, cwd: string, env: NodeJS.ProcessEnv, supplied?: string): void {
  let reportsWindows = false;
  for (const agent of allAgents(settings)) {
    if (createAgent({ ...settings, agent }, env).reportsWindows) reportsWindows = true;
    if (agent.name !== supplied) refuseMissingAgent({ ...settings, agent }, cwd, env);
  }
  if (settings.maxUsage && !reportsWindows) {
    throw new UsageError(
      "--max-usage cannot be held: only claude and codex report how much of a subscription is used.",
      "Leave it out or set it to 0.",
    );
  }
}
