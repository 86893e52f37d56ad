import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { EFFORTS } from "../core/settings.ts";
import { Git } from "../system/git/git.ts";
import { gitFolders } from "../system/git/repository.ts";
import type { SandboxNeeds } from "../system/process/program.ts";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import { cacheFolder, cacheVariables } from "../system/sandbox/policy.ts";
import {
  type AgentFactory,
  type CallContext,
  flagWith,
  keyIn,
  type Login,
  labelOf,
  type RunAgentCommand,
  unknownLogin,
  usersArguments,
} from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { codexEvent, readEvents } from "./codex/events.ts";
import { AWS_KEYS } from "./environment.ts";
import { fields, parseLine, text } from "./json-lines.ts";
import { type Permissions, readAllow } from "./permissions.ts";
import { homeOf, hostOf, readSettings } from "./user-settings.ts";

const advice = { product: "Codex", logIn: "log in with `codex login`, or set a valid CODEX_API_KEY" };

/** Matches `$name`, or a link to the skill's file: `[$name](path)`. */
const MENTION = /\$([\w:-]+)(?:\]\s*\(\s*(?:skill:\/\/)?(\/[^)\p{Cc}\p{Cs}]{1,4096}?)\s*\))?/gu;
/** Linux limits one argument to 128 KiB. */
const MAX_BYTES = 100_000;

/** Nobody is there to ask, and no reviewing model may let a command out of the sandbox. */
const NEVER_ASK = ["--config", 'approval_policy="never"'];

const NO_SANDBOX = "--dangerously-bypass-approvals-and-sandbox";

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
type Config = z.infer<typeof configFile> & { provider: z.infer<typeof provider> | undefined };

function codexHome(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME || resolve(homeOf(env), ".codex");
}

function readConfig(env: NodeJS.ProcessEnv): Config {
  const file = readSettings(join(codexHome(env), "config.toml"), configFile, parse) ?? configFile.parse({});
  return { ...file, provider: file.model_providers[file.model_provider] };
}

/** Lists the variables of Codex's login. The keys of all providers count, since a profile may choose any of them. */
function codexKeys({ model_provider, model_providers }: Config): string[] {
  const named = Object.values(model_providers).flatMap((each) => [
    each.env_key,
    ...Object.values(each.env_http_headers),
  ]);
  return ["CODEX_*", "OPENAI_*", ...named, ...(model_provider === "amazon-bedrock" ? AWS_KEYS : [])].filter(Boolean);
}

/** The host that renews a login is left out: the new token would go with the throwaway folder, and log the user out. */
function sandboxNeeds(config: Config, env: NodeJS.ProcessEnv): SandboxNeeds {
  const host = hostOf(config.provider?.base_url ?? config.openai_base_url);
  const seeds = ["auth.json", "config.toml", "AGENTS.md", "rules"].map((name) => join(codexHome(env), name));
  return {
    hosts: host ? [host] : ["api.openai.com", "chatgpt.com"],
    folders: [codexHome(env)],
    logins: cloudLogins(config.model_provider, env),
    state: { variable: "CODEX_HOME", seeds },
  };
}

export const codex: AgentFactory = (settings, env) => {
  const { model, effort } = settings.agent;
  const config = readConfig(env);
  const key = config.provider ? config.provider.env_key : env.CODEX_API_KEY && "CODEX_API_KEY";
  const payer = key ? `the key in ${key}, not to a subscription` : "the account or provider that Codex is set up with";
  return {
    info: { label: labelOf("codex", model), billing: `calls are billed to ${payer}`, reportsCost: true },
    reportsTokens: true,
    reportsWindows: true,
    loadsRules: ["AGENTS.md"],
    // Another provider has models of its own.
    smallModel: config.provider ? null : "gpt-6-luna",
    efforts: EFFORTS,
    // Only Codex's own sandbox keeps its commands to the scratch copy, and that cannot start inside Ralph's strict one.
    runsChecksWhileReading: !settings.sandbox,
    keys: codexKeys(config),
    needs: sandboxNeeds(config, env),
    login: (ask) => codexLogin(ask, config, env),

    async call(call) {
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      const { codexSessions } = await import("./codex/sessions.ts");
      const onEvent = readEvents(monitor, model ?? (config.model || null));
      const permissions = await permissionsFor({ call, settings, env }, config);
      const options = [
        ...flagWith("--model", model),
        ...flagWith("--config", effort && `model_reasoning_effort="${effort}"`),
        ...withoutSkillMentions(call.prompt),
        ...usersArguments(call, settings),
      ];
      const command = ["codex", "exec", "--json", ...options];
      const running = monitor.start({
        argv: [...command, ...permissions.args, "-"],
        ownSandbox: { without: call.readOnly ? null : [...command, NO_SANDBOX, "-"] },
        env: permissions.env,
        stdin: call.prompt,
        onStdout(line) {
          const event = parseLine(codexEvent, line);
          if (event?.type === "thread.started") {
            monitor.follow(codexSessions(monitor, running.stateFolder ?? codexHome(env), event.thread_id));
          }
          monitor.catchUp();
          if (event) onEvent(event);
        },
        onStderr(line) {
          // A turn that cannot start, as with a prompt that is too long, has no event.
          if (line.startsWith("Error: turn/start")) monitor.fail({ message: line });
        },
      });
      return monitor.reply(await running.exit);
    },
  };
};

/** `codex login status` knows only of a stored login to OpenAI, and not of the keys that `codex exec` takes. */
async function codexLogin(ask: RunAgentCommand, config: Config, env: NodeJS.ProcessEnv): Promise<Login> {
  const variable = config.provider?.env_key;
  if (variable)
    return env[variable] ? keyIn(variable) : { state: "out", detail: `set ${variable}, its provider's key` };
  const mayUseOtherProvider = config.profile !== "" || !["", "openai"].includes(config.model_provider);
  if (mayUseOtherProvider) return { state: "unknown", detail: "its settings choose a provider or a profile" };
  if (env.CODEX_API_KEY) return keyIn("CODEX_API_KEY");

  const { code, stderr } = await ask(["codex", "login", "status"]);
  if (/^Not logged in/m.test(stderr)) return { state: "out", detail: advice.logIn };
  if (code !== 0) return unknownLogin("codex login status");
  if (/using ChatGPT/.test(stderr)) return { state: "in", detail: "is logged in to ChatGPT", subscription: true };
  if (/API key/.test(stderr)) return { state: "in", detail: "has a stored key", subscription: false };
  return { state: "in", detail: "is logged in" };
}

/**
 * Codex leaves a prompt as it is, but attaches the file of any skill that the text names with a `$`, even one that only
 * a person may invoke. It has no switch for that, so those skills are turned off for the call.
 */
function withoutSkillMentions(prompt: string): string[] {
  const selectors = new Set(
    [...prompt.matchAll(MENTION)].flatMap(([, name, path]) => [
      `name="${name}"`,
      ...(path ? [`path=${JSON.stringify(path)}`] : []),
    ]),
  );
  let bytes = 0;
  const rules = [...selectors]
    .map((selector) => `{${selector},enabled=false}`)
    .filter((rule) => {
      bytes += Buffer.byteLength(rule) + 1;
      return bytes <= MAX_BYTES;
    });
  return rules.length > 0 ? ["--config", `skills.config=[${rules.join(",")}]`] : [];
}

/** Codex has no list of allowed commands. It runs any, in a sandbox of its own that limits where they may write. */
async function permissionsFor({ call, settings, env }: CallContext, config: Config): Promise<Permissions> {
  if (call.readOnly) {
    // A command that the user's rules allow runs outside the sandbox, and so does an MCP server.
    const noServers = Object.keys(config.mcp_servers).flatMap((name) => [
      "--config",
      `mcp_servers.${name}.enabled=false`,
    ]);
    const inCopy = [
      "workspace-write",
      "--skip-git-repo-check",
      "--config",
      "sandbox_workspace_write.writable_roots=[]",
    ];
    return {
      args: [
        "--sandbox",
        ...(call.checks.length > 0 ? inCopy : ["read-only"]),
        "--ignore-rules",
        ...NEVER_ASK,
        ...noServers,
      ],
      env: {},
    };
  }
  // Codex's sandbox cannot start inside Ralph's, which is the stricter one.
  if (settings.permissions === "full" || settings.sandbox) {
    return { args: [NO_SANDBOX], env: {} };
  }
  // By default Codex protects `.git`, so a commit fails unseen, and package tools get no cache and no network.
  const git = new Git(call.cwd, env);
  const { own, common } = await gitFolders(git);
  const cache = cacheFolder(await git.run(["rev-parse", "--show-toplevel"]), env);
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const writable = new Set([own, common, cache, ...readAllow(settings.allow).folders]);
  return {
    args: [
      ...["--sandbox", "workspace-write", ...NEVER_ASK, "--config", "sandbox_workspace_write.network_access=true"],
      ...[...writable].flatMap((folder) => ["--add-dir", folder]),
    ],
    env: cacheVariables(cache),
  };
}
