import { join } from "node:path";
import * as z from "zod";
import type { Needs } from "../../system/process/program.ts";
import { cloudLogins } from "../../system/sandbox/credential-stores.ts";
import { expand } from "../../system/sandbox/policy.ts";
import { text } from "../json-lines.ts";
import { hostOf, parseJsonc, readSettings, xdgFolder } from "../user-settings.ts";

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

/** What Ralph needs of the user's configuration. A project's own is not read: an agent can write to it. */
export interface Config {
  model: string;
  smallModel: string;
  providers: Record<string, z.infer<typeof provider>>;
}

export function readConfig(env: NodeJS.ProcessEnv): Config {
  const files = ["opencode.json", "opencode.jsonc"].map((name) => join(xdgFolder("CONFIG", env), "opencode", name));
  const layers = [
    ...[...files, env.OPENCODE_CONFIG ?? ""].map((path) => readSettings(path, configFile)),
    configFile.safeParse(parseJsonc(env.OPENCODE_CONFIG_CONTENT ?? "")).data,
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

export function sandboxNeeds({ providers }: Config, name: string, env: NodeJS.ProcessEnv): Needs {
  const own = hostOf(providers[name]?.options?.baseURL);
  return {
    hosts: own ? [own] : (HOSTS.get(name) ?? [...HOSTS.values()].flat()),
    folders: expand(["~/.config/opencode", "~/.local/share/opencode", "~/.local/state/opencode"], env),
    logins: cloudLogins(name || Object.keys(providers).join(), env),
    state: { variable: "XDG_DATA_HOME", aliases: ["XDG_STATE_HOME"], within: "opencode", seeds: [loginFile(env)] },
  };
}
