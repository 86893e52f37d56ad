import { resolve } from "node:path";
import * as z from "zod";
import type { SandboxNeeds } from "../../system/process/program.ts";
import { cloudLogins } from "../../system/sandbox/credential-stores.ts";
import { expandPaths } from "../../system/sandbox/policy.ts";
import { AWS_KEYS, GOOGLE_KEYS, variablesIn } from "../environment.ts";
import { fields, text } from "../json-lines.ts";
import { homeOf, hostOf, readSettings } from "../user-settings.ts";

const FILES = [".credentials.json", "settings.json", "CLAUDE.md"];
const FOLDERS = ["agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"];

/** Each key is the end of the variable that chooses a cloud, such as CLAUDE_CODE_USE_BEDROCK. */
const CLOUD_KEYS = {
  BEDROCK: AWS_KEYS,
  MANTLE: AWS_KEYS,
  ANTHROPIC_AWS: AWS_KEYS,
  VERTEX: GOOGLE_KEYS,
  FOUNDRY: ["AZURE_CLIENT_*", "AZURE_TOKEN_CREDENTIALS"],
};

export function claudeFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || resolve(homeOf(env), ".claude");
}

const settingsFile = z.object({ env: fields, apiKeyHelper: text });
const sandboxSetting = z.object({ sandbox: z.object({ enabled: z.boolean() }) });

/** `switches` holds the ends of the CLAUDE_CODE_USE_ variables that are on. */
function readLoginSettings(env: NodeJS.ProcessEnv): { switches: string[]; apiKeyHelper: string } {
  const own = readSettings(resolve(claudeFolder(env), "settings.json"), settingsFile);
  const switches = Object.entries({ ...env, ...own?.env })
    .filter(([, value]) => /^(?:1|true|yes|on)$/i.test(String(value)))
    .flatMap(([name]) => /^CLAUDE_CODE_USE_(.+)/.exec(name)?.[1] ?? []);
  return { switches, apiKeyHelper: own?.apiKeyHelper ?? "" };
}

/** The hosts that renew a login are left out: the new token could not be stored, which would log the user out. */
export function sandboxNeeds(env: NodeJS.ProcessEnv): SandboxNeeds {
  const { switches, apiKeyHelper } = readLoginSettings(env);
  const loginFolder = env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? env.CLAUDE_CONFIG_DIR ?? "";
  const seeds = [
    resolve(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json"),
    ...[...FILES, ...FOLDERS].map((name) => resolve(claudeFolder(env), name)),
  ];
  return {
    hosts: [hostOf(env.ANTHROPIC_BASE_URL) ?? "api.anthropic.com"],
    folders: [claudeFolder(env)],
    logins: [
      ...expandPaths(["$CLAUDE_SECURESTORAGE_CONFIG_DIR"], env),
      ...expandPaths(["~/.claude.json", "~/Library/Keychains", "~/.config/anthropic", "~/.local/state/claude"], env),
      ...cloudLogins(switches.join(), env),
    ],
    keyCommand: apiKeyHelper,
    hasOwnSandbox: (cwd) => hasOwnSandbox(cwd, env),
    // The name of the login in the Keychain depends on the folder, unless this variable says otherwise. Empty, it gives
    // the name that the login has when no folder is chosen.
    state: { variable: "CLAUDE_CONFIG_DIR", seeds, env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: loginFolder } },
  };
}

/** The first of these files that has the setting decides. */
function hasOwnSandbox(cwd: string, env: NodeJS.ProcessEnv): boolean {
  const projects = ["settings.local.json", "settings.json"].map((name) => resolve(cwd, ".claude", name));
  const files = [...projects, resolve(claudeFolder(env), "settings.json")];
  return files.map((file) => readSettings(file, sandboxSetting)).find(Boolean)?.sandbox.enabled ?? false;
}

/** Lists the variables of Claude Code's login. A project's settings are not read, since an agent can write them. */
export function claudeKeys(env: NodeJS.ProcessEnv): string[] {
  const { switches, apiKeyHelper } = readLoginSettings(env);
  const clouds = Object.entries(CLOUD_KEYS).flatMap(([cloud, keys]) => (switches.includes(cloud) ? keys : []));
  return ["ANTHROPIC_*", "CLAUDE_*", ...clouds, ...variablesIn(apiKeyHelper)];
}
