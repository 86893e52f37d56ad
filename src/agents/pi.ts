import { join, resolve } from "node:path";
import * as z from "zod";
import { EFFORTS } from "../core/settings.ts";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import { type Agent, type AgentFactory, flagWith, labelOf, usersArguments } from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { MODEL_KEYS, variablesIn } from "./environment.ts";
import { text } from "./json-lines.ts";
import { ASKING_EXTENSION, READ_TOOLS, readEvents } from "./pi/events.ts";
import { withoutCommand } from "./prompt-text.ts";
import { providerHosts, providerKeys } from "./providers.ts";
import { expandHome, hostOf, readSettings, withSettingsFile } from "./user-settings.ts";

const advice = { product: "pi", logIn: "run `pi` and log in with /login, or set a valid key for the provider" };
const FILES = ["auth.json", "settings.json", "models.json", "models-store.json", "AGENTS.md"];
const FOLDERS = ["bin", "extensions", "skills"];

/** These providers have other variables in pi than elsewhere. */
const OWN_KEYS: [provider: RegExp, keys: string[]][] = [
  [/^github/, ["COPILOT_GITHUB_TOKEN"]],
  [/^azure/, ["AZURE_OPENAI_*"]],
  [/^zai/, ["ZAI_*"]],
];

const settingsFile = z.object({ defaultProvider: text });
const modelsFile = z.object({ providers: z.record(z.string(), z.looseObject({ baseUrl: text })) });

/** Pi has no ACP of its own, and asks for no permission. Over its RPC mode, an extension of Ralph's asks instead. */
export const pi: AgentFactory = (settings, env) => {
  const { model, effort } = settings.agent;
  const home = resolve(expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent", env));
  const named = /^([^/]+)\//.exec(model ?? "")?.[1];
  const provider = (model ? named : readSettings(join(home, "settings.json"), settingsFile)?.defaultProvider) ?? "";
  const payer = provider ? `your ${provider} account` : "the provider that pi picks";
  return {
    info: { label: labelOf("pi", model), billing: `calls are billed to ${payer}`, reportsCost: true },
    reportsTokens: true,
    loadsRules: ["AGENTS.md"],
    smallModel: null,
    efforts: EFFORTS,
    ...accessTo(provider, home, env),

    async call(call) {
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      return withSettingsFile(call, { extension: "js", content: ASKING_EXTENSION }, async (extension) => {
        const send = (message: object): void => void running.stdin.write(`${JSON.stringify(message)}\n`);
        const running = monitor.start({
          argv: [
            ...["pi", "--mode", "rpc", "--extension", extension],
            ...flagWith("--model", model),
            ...flagWith("--thinking", effort),
            ...(call.readOnly ? ["--tools", READ_TOOLS.join(",")] : []),
            ...usersArguments(call, settings),
          ],
          keepsStdinOpen: true,
          onStdout: readEvents({ call, settings, env, monitor, send, close: () => running.stdin.end() }),
        });
        send({ type: "prompt", message: withoutCommand(call.prompt) });
        return monitor.reply(await running.exit);
      });
    },
  };
};

/** Without a provider's name, pi may find the model at any provider that has a key. */
function accessTo(provider: string, home: string, env: NodeJS.ProcessEnv): Pick<Agent, "keys" | "needs"> {
  const custom = readSettings(join(home, "models.json"), modelsFile)?.providers ?? {};
  const candidates = provider ? [custom[provider] ?? []].flat() : Object.values(custom);
  const hosts = candidates.flatMap(({ baseUrl }) => hostOf(baseUrl) ?? []);
  const keys = OWN_KEYS.find(([name]) => name.test(provider))?.[1] ?? providerKeys(provider);
  return {
    keys: ["PI_*", ...(provider ? keys : MODEL_KEYS), ...variablesIn(JSON.stringify(candidates))],
    needs: {
      hosts: provider && hosts.length > 0 ? hosts : [...hosts, ...providerHosts(provider)],
      folders: [home, ...(env.PI_CODING_AGENT_SESSION_DIR ? [resolve(env.PI_CODING_AGENT_SESSION_DIR)] : [])],
      logins: cloudLogins(provider, env),
      state: {
        variable: "PI_CODING_AGENT_DIR",
        aliases: ["PI_CODING_AGENT_SESSION_DIR"],
        seeds: [...FILES, ...FOLDERS].map((name) => join(home, name)),
      },
    },
  };
}
