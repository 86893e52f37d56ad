import { join } from "node:path";
import * as z from "zod";
import type { SandboxNeeds } from "../../system/process/program.ts";
import { cloudLogins } from "../../system/sandbox/credential-stores.ts";
import { expandPaths } from "../../system/sandbox/policy.ts";
import type { CallContext } from "../agent.ts";
import { MODEL_KEYS } from "../environment.ts";
import type { Advice } from "../failures.ts";
import { fields, text } from "../json-lines.ts";
import { commandsToAllow, type Permissions, standardGrant } from "../permissions.ts";
import { providerHosts, providerKeys } from "../providers.ts";
import { hostOf, objectIn, readSettings, xdgFolder } from "../user-settings.ts";

/** Kilo is a fork of OpenCode, with the same flags, events and settings under its own name. */
export interface Edition {
  /** The program and its folders have this name, and its variables have it in capitals. */
  name: string;
  advice: Advice;
  /** Later files outrank earlier ones. */
  configFiles: string[];
  /** Its own provider has these hosts. */
  hosts: string[];
  /** It also keeps state in these folders, beside those that have its name. */
  folders: string[];
  /** Every call gets these variables. */
  env: NodeJS.ProcessEnv;
}

export const OPENCODE: Edition = {
  name: "opencode",
  advice: { product: "OpenCode", logIn: "log in with `opencode auth login`, or set a valid key for the provider" },
  configFiles: ["opencode.json", "opencode.jsonc"],
  hosts: ["opencode.ai"],
  folders: [],
  env: {},
};

export const KILO: Edition = {
  name: "kilo",
  advice: { product: "Kilo", logIn: "log in with `kilo auth login`, or set a valid key for the provider" },
  configFiles: ["config.json", "kilo.json", "kilo.jsonc", ...OPENCODE.configFiles],
  hosts: ["api.kilo.ai"],
  folders: ["~/.local/state/kilo-sandbox-policy", "~/.local/state/kilo-sandbox-preference"],
  // Otherwise the work may go to a running daemon, which has neither the call's permissions nor its sandbox.
  env: { KILO_NO_DAEMON: "1" },
};

export function variableOf({ name }: Edition, suffix: string): string {
  return `${name.toUpperCase()}_${suffix}`;
}

const provider = z.object({
  env: z.array(z.string()).catch([]),
  options: z.looseObject({ baseURL: text }).optional(),
});
const configFile = z.object({ model: text, small_model: text, provider: z.record(z.string(), provider).catch({}) });
const logins = z.record(z.string(), z.object({ type: text }));

/** Only the user's configuration is read, and not the project's, since an agent can write to that. */
export interface Config {
  edition: Edition;
  model: string;
  smallModel: string;
  providers: Record<string, z.infer<typeof provider>>;
}

export function readConfig(edition: Edition, env: NodeJS.ProcessEnv): Config {
  const files = edition.configFiles.map((name) => join(xdgFolder("CONFIG", env), edition.name, name));
  const layers = [
    ...[...files, env[variableOf(edition, "CONFIG")] ?? ""].map((path) => readSettings(path, configFile)),
    configFile.safeParse(objectIn(env[variableOf(edition, "CONFIG_CONTENT")])).data,
  ].flatMap((layer) => layer ?? []);
  return {
    edition,
    model: layers.findLast((layer) => layer.model)?.model ?? "",
    smallModel: layers.findLast((layer) => layer.small_model)?.small_model ?? "",
    providers: Object.assign({}, ...layers.map((layer) => layer.provider)),
  };
}

function loginFile({ name }: Edition, env: NodeJS.ProcessEnv): string {
  return join(xdgFolder("DATA", env), name, "auth.json");
}

/** Kilo's gateway logs in by OAuth as a subscription does, but each of its calls is paid for from credit. */
export function isSubscribed(edition: Edition, name: string, env: NodeJS.ProcessEnv): boolean {
  return name !== KILO.name && readSettings(loginFile(edition, env), logins)?.[name]?.type === "oauth";
}

export function sandboxNeeds({ edition, providers }: Config, name: string, env: NodeJS.ProcessEnv): SandboxNeeds {
  const own = hostOf(providers[name]?.options?.baseURL);
  const named = ["~/.config", "~/.local/share", "~/.local/state"].map((folder) => `${folder}/${edition.name}`);
  const usual = name === edition.name ? edition.hosts : [...providerHosts(name), ...(name ? [] : edition.hosts)];
  return {
    hosts: own ? [own] : [...new Set(usual)],
    folders: expandPaths([...named, ...edition.folders], env),
    logins: cloudLogins(name || Object.keys(providers).join(), env),
    state: {
      variable: "XDG_DATA_HOME",
      aliases: ["XDG_STATE_HOME"],
      within: edition.name,
      seeds: [loginFile(edition, env)],
    },
  };
}

/** Lists the variables of OpenCode's login. Unless Ralph names the model, the project's settings may choose any. */
export function opencodeKeys({ edition, model, smallModel, providers }: Config, named: string | null): string[] {
  const ofModels = [named ?? model, smallModel].flatMap(providerKeys);
  const ofSettings = Object.values(providers).flatMap(({ env, options = {} }) => [
    ...env,
    ...[...JSON.stringify(options).matchAll(/\{env:(\w+)\}/g)].map(([, name = ""]) => name),
  ]);
  return [variableOf(edition, "*"), ...ofModels, ...ofSettings, ...(named ? [] : MODEL_KEYS)].filter(Boolean);
}

const READER = "ralph-read-only";
const READ_TOOLS = ["read", "glob", "grep", "list"];

/** Of OpenCode's rules, the last that matches wins. By default it runs any command. */
export function permissionsFor(edition: Edition, { call, settings, env }: CallContext): Permissions {
  const folders = (paths: string[]): object => allowing(paths.map((path) => join(path, "*")));
  if (call.readOnly) {
    // An agent's own rules come after all others, so nothing in the user's configuration can allow more.
    const shell = call.checks.length > 0 && { bash: onlyCommands(commandsToAllow(call.checks)) };
    const permission = { "*": "deny", ...allowing(READ_TOOLS), ...shell, external_directory: folders([call.readable]) };
    const agent = { [READER]: { mode: "primary", permission } };
    return { args: ["--agent", READER], env: withConfig(edition, env, agent) };
  }
  if (settings.permissions === "full") return { args: ["--auto"], env: {} };
  const grant = standardGrant(settings, call);
  const bash = grant.commands ? onlyCommands(grant.commands) : "allow";
  const rules = { ...allowing(grant.tools), bash, external_directory: folders([call.readable, ...grant.folders]) };
  return { args: [], env: { ...withConfig(edition, env), ...withRules(edition, env, rules) } };
}

/** Without these variables, `opencode acp` never asks its client for permission. */
export function askingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...withConfig(OPENCODE, env), ...withRules(OPENCODE, env, { edit: "ask", bash: "ask" }) };
}

function onlyCommands(commands: string[]): Record<string, string> {
  return { "*": "deny", ...allowing(commands.map((command) => `${command} *`)) };
}

function allowing(patterns: string[]): Record<string, string> {
  return Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]));
}

function withRules(edition: Edition, env: NodeJS.ProcessEnv, rules: object): NodeJS.ProcessEnv {
  const variable = variableOf(edition, "PERMISSION");
  return { [variable]: JSON.stringify({ ...objectIn(env[variable]), ...rules }) };
}

/** By default, a request that nobody is there to approve ends the agent's turn. */
function withConfig(edition: Edition, env: NodeJS.ProcessEnv, agents: object = {}): NodeJS.ProcessEnv {
  const variable = variableOf(edition, "CONFIG_CONTENT");
  const own = objectIn(env[variable]);
  const experimental = { ...fields.parse(own.experimental), continue_loop_on_deny: true };
  const agent = { ...fields.parse(own.agent), ...agents };
  return { [variable]: JSON.stringify({ ...own, experimental, agent }) };
}
