import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import { overAcp } from "./acp/named.ts";
import { type CallContext, flagWith } from "./agent.ts";
import { GOOGLE_KEYS } from "./environment.ts";
import { fields, text } from "./json-lines.ts";
import { expandHome, hostOf, readSettings, withSettingsFile } from "./user-settings.ts";

const FILES = ["settings.json", "oauth_creds.json", ".env", "QWEN.md", "agents", "skills"];
const SYSTEM_FOLDER = process.platform === "darwin" ? "/Library/Application Support/QwenCode" : "/etc/qwen-code";

/** Each type of login has these variables, and this host unless a variable or the settings name another. */
const LOGINS = [
  { types: ["openai", "openai-responses"], keys: ["OPENAI_*"], url: "OPENAI_BASE_URL", host: "api.openai.com" },
  { types: ["anthropic"], keys: ["ANTHROPIC_*"], url: "ANTHROPIC_BASE_URL", host: "api.anthropic.com" },
  {
    types: ["gemini", "vertex-ai"],
    keys: ["GEMINI_*", ...GOOGLE_KEYS],
    url: "GOOGLE_GEMINI_BASE_URL",
    host: "generativelanguage.googleapis.com",
  },
];

const CHANGING_TOOLS = ["edit", "write_file", "notebook_edit", "run_shell_command", "monitor"];
/** These tools wait for a person, move the work to another folder, or start more work later. */
const UNWANTED_TOOLS = ["ask_user_question", "enter_plan_mode", "enter_worktree", "cron_create", "loop_wakeup"];

const auth = z.object({ selectedType: text, baseUrl: text });
const settingsFile = z.object({
  security: z.object({ auth }).catch({ auth: auth.parse({}) }),
  modelProviders: z.record(z.string(), z.array(z.object({ envKey: text, baseUrl: text })).catch([])).catch({}),
});

export const qwen = overAcp((env) => {
  const home = resolve(expandHome(env.QWEN_HOME || "~/.qwen", env));
  const { security, modelProviders } =
    readSettings(join(home, "settings.json"), settingsFile) ?? settingsFile.parse({});
  const { selectedType, baseUrl } = security.auth;
  const logins = LOGINS.filter(({ types }) => !selectedType || types.includes(selectedType));
  const models = Object.values(modelProviders).flat();
  const hosts = [baseUrl, ...models.map((model) => model.baseUrl)].flatMap((url) => hostOf(url) ?? []);
  return {
    advice: { product: "Qwen Code", logIn: "run `qwen` and log in with /auth, or set a valid key for the provider" },
    payer: "the provider that Qwen Code is set up with",
    countsRequests: true,
    efforts: ["low", "medium", "high", "xhigh", "max"],
    loadsRules: ["AGENTS.md", "QWEN.md"],
    keys: [
      ...["QWEN_*", "DASHSCOPE_*", "BAILIAN_*"],
      ...logins.flatMap(({ keys }) => keys),
      ...models.flatMap(({ envKey }) => envKey || []),
    ],
    needs: {
      hosts: [...hosts, ...logins.map(({ url, host }) => hostOf(env[url]) ?? host)],
      folders: [home, ...(env.QWEN_RUNTIME_DIR ? [resolve(env.QWEN_RUNTIME_DIR)] : [])],
      logins: cloudLogins(selectedType, env),
      state: { variable: "QWEN_HOME", aliases: ["QWEN_RUNTIME_DIR"], seeds: FILES.map((name) => join(home, name)) },
    },
    launch: (context, start) =>
      withSettingsFile(context.call, { extension: "json", content: systemSettings(context) }, (file) =>
        start({
          argv: ["qwen", "--acp", "--approval-mode", "default", ...flagWith("--model", context.settings.agent.model)],
          env: {
            QWEN_CODE_SYSTEM_SETTINGS_PATH: file,
            // Otherwise Qwen Code looks for the machine's defaults beside Ralph's file.
            QWEN_CODE_SYSTEM_DEFAULTS_PATH:
              env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(systemFile(env)), "system-defaults.json"),
          },
          habits: { requestsIn: "chunks", hasChosen: ["model", "effort"], stopsAtRefusal: true },
        }),
      ),
  };
});

function systemFile(env: NodeJS.ProcessEnv): string {
  return env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, "settings.json");
}

/** System settings outrank the user's. Ralph's file takes the place of the machine's own, so it carries those over. */
function systemSettings({ call, settings, env }: CallContext): string {
  const own = readSettings(systemFile(env), fields) ?? {};
  const [model, memory, ui, permissions] = [own.model, own.memory, own.ui, own.permissions].map((each) =>
    fields.parse(each),
  );
  const denied = [...UNWANTED_TOOLS, ...(call.readOnly ? [...CHANGING_TOOLS, "agent", "mcp__*"] : [])];
  const { effort } = settings.agent;
  return JSON.stringify({
    ...own,
    model: { ...model, ...(effort && { reasoningEffort: effort }) },
    // These make requests of their own after the turn, which no limit would count.
    memory: { ...memory, enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { ...ui, enableFollowupSuggestions: false },
    // A subagent asks for its own tools, so starting one needs no permission.
    permissions: {
      ...permissions,
      allow: [permissions?.allow ?? [], "agent"].flat(),
      deny: [permissions?.deny ?? [], denied].flat(),
    },
  });
}
