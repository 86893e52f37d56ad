import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import type { SandboxNeeds } from "../../system/process/program.ts";
import { cloudLogins } from "../../system/sandbox/credential-stores.ts";
import { AWS_KEYS } from "../environment.ts";
import { fields, text } from "../json-lines.ts";
import { homeOf, hostOf, readSettings } from "../user-settings.ts";

const provider = z.object({ base_url: text, env_key: text, env_http_headers: z.record(z.string(), text).catch({}) });
const configFile = z.object({
  model: text,
  profile: text,
  model_provider: text,
  model_providers: z.record(z.string(), provider).catch({}),
  openai_base_url: text,
  mcp_servers: fields,
});

/** `provider` is the chosen one of `model_providers`, and so is set only when it is not OpenAI. */
export type Config = z.infer<typeof configFile> & { provider: z.infer<typeof provider> | undefined };

export function codexHome(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME || resolve(homeOf(env), ".codex");
}

export function readConfig(env: NodeJS.ProcessEnv): Config {
  const file = readSettings(join(codexHome(env), "config.toml"), configFile, parse) ?? configFile.parse({});
  return { ...file, provider: file.model_providers[file.model_provider] };
}

/** Lists the variables of Codex's login. The keys of all providers count, since a profile may choose any of them. */
export function codexKeys({ model_provider, model_providers }: Config): string[] {
  const named = Object.values(model_providers).flatMap((each) => [
    each.env_key,
    ...Object.values(each.env_http_headers),
  ]);
  return ["CODEX_*", "OPENAI_*", ...named, ...(model_provider === "amazon-bedrock" ? AWS_KEYS : [])].filter(Boolean);
}

/** The host that renews a login is left out: the new token would go with the throwaway folder, and log the user out. */
export function sandboxNeeds(config: Config, env: NodeJS.ProcessEnv): SandboxNeeds {
  const host = hostOf(config.provider?.base_url ?? config.openai_base_url);
  const seeds = ["auth.json", "config.toml", "AGENTS.md", "rules"].map((name) => join(codexHome(env), name));
  return {
    hosts: host ? [host] : ["api.openai.com", "chatgpt.com"],
    folders: [codexHome(env)],
    logins: cloudLogins(config.model_provider, env),
    state: { variable: "CODEX_HOME", seeds },
  };
}
