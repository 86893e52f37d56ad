import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import type { Needs } from "../../system/process/program.ts";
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

export interface Config {
  model: string | null;
  /** The provider is set only when it is not OpenAI. */
  provider: z.infer<typeof provider> | undefined;
  providerName: string;
  /** This also covers a provider that is built in, or that a profile chooses. */
  mayUseOtherProvider: boolean;
  /** The keys of all providers are listed, since a profile may choose any of them. */
  providerKeys: string[];
  host: string | undefined;
  mcpServers: string[];
}

export function codexHome(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME || resolve(homeOf(env), ".codex");
}

export function readConfig(env: NodeJS.ProcessEnv): Config {
  const file = readSettings(join(codexHome(env), "config.toml"), configFile, parse) ?? configFile.parse({});
  const chosen = file.model_providers[file.model_provider];
  return {
    model: file.model || null,
    provider: chosen,
    providerName: file.model_provider,
    mayUseOtherProvider: file.profile !== "" || !["", "openai"].includes(file.model_provider),
    providerKeys: [
      ...Object.values(file.model_providers).flatMap((each) => [each.env_key, ...Object.values(each.env_http_headers)]),
      ...(file.model_provider === "amazon-bedrock" ? AWS_KEYS : []),
    ].filter(Boolean),
    host: hostOf(chosen?.base_url ?? file.openai_base_url),
    mcpServers: Object.keys(file.mcp_servers),
  };
}

/** The host that renews a login is left out: the new token would go with the throwaway folder, and log the user out. */
export function sandboxNeeds({ host, providerName }: Config, env: NodeJS.ProcessEnv): Needs {
  const seeds = ["auth.json", "config.toml", "AGENTS.md", "rules"].map((name) => join(codexHome(env), name));
  return {
    hosts: host ? [host] : ["api.openai.com", "chatgpt.com"],
    folders: [codexHome(env)],
    logins: cloudLogins(providerName, env),
    state: { variable: "CODEX_HOME", seeds },
  };
}
