import { join } from "node:path";
import * as z from "zod";
import type { SandboxNeeds } from "../../system/process/program.ts";
import { cloudLogins } from "../../system/sandbox/credential-stores.ts";
import { expandPaths } from "../../system/sandbox/policy.ts";
import type { CallContext } from "../agent.ts";
import { AWS_KEYS, GOOGLE_KEYS, MODEL_KEYS } from "../environment.ts";
import { fields, text } from "../json-lines.ts";
import { commandsToAllow, type Permissions, standardGrant } from "../permissions.ts";
import { hostOf, objectIn, readSettings, xdgFolder } from "../user-settings.ts";

const HOSTS = new Map([
  ["anthropic", ["api.anthropic.com"]],
  ["openai", ["api.openai.com", "chatgpt.com"]],
  ["google", ["generativelanguage.googleapis.com"]],
  ["openrouter", ["openrouter.ai"]],
  ["github-copilot", ["api.githubcopilot.com"]],
  ["opencode", ["opencode.ai"]],
]);

const provider = z.object({
  env: z.array(z.string()).catch([]),
  options: z.looseObject({ baseURL: text }).optional(),
});
const configFile = z.object({ model: text, small_model: text, provider: z.record(z.string(), provider).catch({}) });
const logins = z.record(z.string(), z.object({ type: text }));

/** Only the user's configuration is read, and not the project's, since an agent can write to that. */
export interface Config {
  model: string;
  smallModel: string;
  providers: Record<string, z.infer<typeof provider>>;
}

/** Most providers' variables start with the first word of their name. These are the exceptions, by that word. */
const IRREGULAR = new Map([
  ["alibaba", ["ALIBABA_*", "DASHSCOPE_API_KEY"]],
  ["amazon", AWS_KEYS],
  ["azure", ["AZURE_API_KEY", "AZURE_COGNITIVE_SERVICES_API_KEY"]],
  ["github", ["GITHUB_TOKEN"]],
  ["google", [...GOOGLE_KEYS, "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"]],
  ["huggingface", ["HF_TOKEN"]],
  ["moonshotai", ["MOONSHOT_API_KEY"]],
  ["sap", ["AICORE_SERVICE_KEY"]],
  ["togetherai", ["TOGETHER_API_KEY"]],
  ["vercel", ["AI_GATEWAY_API_KEY"]],
  ["volcengine", ["ARK_*"]],
  ["zai", ["ZHIPU_API_KEY"]],
  ["zhipuai", ["ZHIPU_API_KEY"]],
]);

export function readConfig(env: NodeJS.ProcessEnv): Config {
  const files = ["opencode.json", "opencode.jsonc"].map((name) => join(xdgFolder("CONFIG", env), "opencode", name));
  const layers = [
    ...[...files, env.OPENCODE_CONFIG ?? ""].map((path) => readSettings(path, configFile)),
    configFile.safeParse(objectIn(env.OPENCODE_CONFIG_CONTENT)).data,
  ].flatMap((layer) => layer ?? []);
  return {
    model: layers.findLast((layer) => layer.model)?.model ?? "",
    smallModel: layers.findLast((layer) => layer.small_model)?.small_model ?? "",
    providers: Object.assign({}, ...layers.map((layer) => layer.provider)),
  };
}

function loginFile(env: NodeJS.ProcessEnv): string {
  return join(xdgFolder("DATA", env), "opencode", "auth.json");
}

export function isSubscribed(name: string, env: NodeJS.ProcessEnv): boolean {
  return readSettings(loginFile(env), logins)?.[name]?.type === "oauth";
}

export function sandboxNeeds({ providers }: Config, name: string, env: NodeJS.ProcessEnv): SandboxNeeds {
  const own = hostOf(providers[name]?.options?.baseURL);
  return {
    hosts: own ? [own] : (HOSTS.get(name) ?? [...HOSTS.values()].flat()),
    folders: expandPaths(["~/.config/opencode", "~/.local/share/opencode", "~/.local/state/opencode"], env),
    logins: cloudLogins(name || Object.keys(providers).join(), env),
    state: { variable: "XDG_DATA_HOME", aliases: ["XDG_STATE_HOME"], within: "opencode", seeds: [loginFile(env)] },
  };
}

/** Lists the variables of OpenCode's login. Unless Ralph names the model, the project's settings may choose any. */
export function opencodeKeys({ model, smallModel, providers }: Config, named: string | null): string[] {
  const ofModels = [named ?? model, smallModel].flatMap((each) => {
    const [word] = /^[a-z\d]+/.exec(each) ?? [];
    return word ? (IRREGULAR.get(word) ?? [`${word.toUpperCase()}_*`]) : [];
  });
  const ofSettings = Object.values(providers).flatMap(({ env, options = {} }) => [
    ...env,
    ...[...JSON.stringify(options).matchAll(/\{env:(\w+)\}/g)].map(([, name = ""]) => name),
  ]);
  return ["OPENCODE_*", ...ofModels, ...ofSettings, ...(named ? [] : MODEL_KEYS)].filter(Boolean);
}

const READER = "ralph-read-only";
const READ_TOOLS = ["read", "glob", "grep", "list"];

/** Of OpenCode's rules, the last that matches wins. By default it runs any command. */
export function permissionsFor({ call, settings, env }: CallContext): Permissions {
  const folders = (paths: string[]): object => allowing(paths.map((path) => join(path, "*")));
  if (call.readOnly) {
    // An agent's own rules come after all others, so nothing in the user's configuration can allow more.
    const shell = call.checks.length > 0 && { bash: onlyCommands(commandsToAllow(call.checks)) };
    const permission = { "*": "deny", ...allowing(READ_TOOLS), ...shell, external_directory: folders([call.readable]) };
    const agent = { [READER]: { mode: "primary", permission } };
    return { args: ["--agent", READER], env: withConfig(env, agent) };
  }
  if (settings.permissions === "full") return { args: ["--auto"], env: {} };
  const grant = standardGrant(settings, call);
  const bash = grant.commands ? onlyCommands(grant.commands) : "allow";
  const rules = { ...allowing(grant.tools), bash, external_directory: folders([call.readable, ...grant.folders]) };
  return { args: [], env: { ...withConfig(env), ...withRules(env, rules) } };
}

/** Without these variables, `opencode acp` never asks its client for permission. */
export function askingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...withConfig(env), ...withRules(env, { edit: "ask", bash: "ask" }) };
}

function onlyCommands(commands: string[]): Record<string, string> {
  return { "*": "deny", ...allowing(commands.map((command) => `${command} *`)) };
}

function allowing(patterns: string[]): Record<string, string> {
  return Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]));
}

function withRules(env: NodeJS.ProcessEnv, rules: object): NodeJS.ProcessEnv {
  return { OPENCODE_PERMISSION: JSON.stringify({ ...objectIn(env.OPENCODE_PERMISSION), ...rules }) };
}

/** By default, a request that nobody is there to approve ends the agent's turn. */
function withConfig(env: NodeJS.ProcessEnv, agents: object = {}): NodeJS.ProcessEnv {
  const own = objectIn(env.OPENCODE_CONFIG_CONTENT);
  const experimental = { ...fields.parse(own.experimental), continue_loop_on_deny: true };
  const agent = { ...fields.parse(own.agent), ...agents };
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own, experimental, agent }) };
}
