// Decides which of Ralph's variables an agent gets. Patterns are names, in which `*` stands for any text.
import picomatch from "picomatch";
import { credentialsIn } from "../core/credentials.ts";
import type { Settings } from "../core/settings.ts";
import { AGENT_REFLOG_ACTION } from "../system/git/commit-attribution.ts";
import type { Program } from "../system/process/program.ts";
import type { Agent } from "./agent.ts";
import { readAllow } from "./permissions.ts";

export const AWS_KEYS = ["AWS_*"];
export const GOOGLE_KEYS = ["GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_ACCESS_TOKEN"];

/** These companies sell access to models or agents, and little else that a key could reach. */
const MODEL_VENDORS =
  `AI_GATEWAY AIDER AMP ANTHROPIC AUGMENT AZURE_OPENAI CEREBRAS CLAUDE CLINE CODEX COHERE COPILOT CURSOR
  DASHSCOPE DEEPINFRA DEEPSEEK FACTORY FIREWORKS GEMINI GOOGLE_GENERATIVE_AI GROK GROQ KILO KIMI KIRO LITELLM LLM MINIMAX
  MISTRAL MOONSHOT OLLAMA OPENAI OPENCODE OPENROUTER PERPLEXITY QWEN TOGETHER TOGETHERAI XAI ZAI ZHIPU`.split(/\s+/);

/** An agent whose model Ralph does not know gets all of these keys. */
export const MODEL_KEYS = [
  ...MODEL_VENDORS.map((vendor) => `${vendor}_*`),
  ...GOOGLE_KEYS,
  ...["AWS_BEARER_TOKEN_BEDROCK", "AZURE_API_KEY"],
];

/** A proxy's address may hold a password, and no agent reaches its model without it. */
const ALWAYS_PASSED = ["*_PROXY", "*_proxy"];
/** Anthropic and OpenAI have keys that manage an organisation, and call no model. */
const ADMIN_KEY = /_ADMIN_(?:API_)?KEY$/;

/** Lists every `$NAME` and `${NAME}` in a command, even in single quotes, where an inner shell may expand it. */
export function variablesIn(command: string): string[] {
  return [...command.matchAll(/\$\{?(\w+)/g)].map(([, name = ""]) => name);
}

/** Lists the credentials in `env` that are neither the agent's login nor named by `--pass-env`. */
export function withheldFrom({ keys }: Agent, { passEnv }: Settings, env: NodeJS.ProcessEnv): string[] {
  const isLogin = picomatch([...keys, ...ALWAYS_PASSED]);
  const withheld = Object.entries(env)
    .filter(([name, value = ""]) => credentialsIn(name, value).length > 0)
    .map(([name]) => name)
    .filter((name) => !passEnv.includes(name) && (ADMIN_KEY.test(name) || !isLogin(name)));
  // Git refuses to start when it lacks one of the settings that GIT_CONFIG_COUNT announces.
  if (withheld.some((name) => name.startsWith("GIT_CONFIG_"))) withheld.push("GIT_CONFIG_COUNT");
  return withheld.sort();
}

/** Gives one of an agent's programs what it needs in a sandbox, and takes the other credentials from it. */
export function agentProgram(program: Program, agent: Agent, settings: Settings, env: NodeJS.ProcessEnv): Program {
  const unset = Object.fromEntries(withheldFrom(agent, settings, env).map((name) => [name, undefined]));
  const needs = { ...agent.needs, allowed: readAllow(settings.allow).folders };
  return { ...program, needs, env: { ...unset, GIT_REFLOG_ACTION: AGENT_REFLOG_ACTION, ...program.env } };
}
