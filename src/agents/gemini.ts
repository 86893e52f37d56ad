import { join } from "node:path";
import { stringify } from "smol-toml";
import * as z from "zod";
import type { Reply } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import type { SandboxNeeds } from "../system/process/program.ts";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import {
  type AgentFactory,
  type Call,
  flagWith,
  type Login,
  labelOf,
  type RunAgentCommand,
  unknownLogin,
  usersArguments,
} from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { GOOGLE_KEYS } from "./environment.ts";
import { EXIT_NO_LOGIN, faultOfExit, geminiEvent, readEvents } from "./gemini/events.ts";
import { parseLine } from "./json-lines.ts";
import { commandsToAllow, type Grant, grantInForce, readAllow, standardGrant } from "./permissions.ts";
import { hasCliSyntax, type Input, LEAD_IN } from "./prompt-text.ts";
import { homeOf, hostOf, readSettings, withSettingsFile } from "./user-settings.ts";

const advice = { product: "Gemini CLI", logIn: "run `gemini` once to log in, or set a valid GEMINI_API_KEY" };
const FILES = ["settings.json", "oauth_creds.json", "google_accounts.json", ".env", "GEMINI.md"];
const FOLDERS = ["extensions", "skills"];
const chosenLogin = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });

/** The CLI refuses to start a turn with no input. */
const START = "Follow the instructions above.";

const READ_TOOLS = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"];

export const gemini: AgentFactory = (settings, env) => {
  const { model } = settings.agent;
  const home = geminiHome(env);
  const folder = join(home, ".gemini");
  const login = readSettings(join(folder, "settings.json"), chosenLogin)?.security.auth.selectedType;
  const subscription = login === "oauth-personal";
  return {
    info: { label: labelOf("gemini", model), billing: `calls are billed to ${payer(login, env)}`, reportsCost: true },
    reportsTokens: true,
    loadsRules: ["GEMINI.md"],
    smallModel: "flash",
    runsChecksWhileReading: true,
    keys: ["GEMINI_*", ...GOOGLE_KEYS],
    needs: sandboxNeeds(folder, login, env),
    login: (ask) => geminiLogin(ask, login, env),

    async call(call) {
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      if (subscription) monitor.meter.set({ subscription });
      const { geminiSessions } = await import("./gemini/sessions.ts");
      const grant = standardGrant(settings, call);
      const onEvent = readEvents(monitor, grantInForce(settings, call));
      const run = async (policy: string, { args, stdin }: Input): Promise<Reply> => {
        const running = monitor.start({
          argv: [
            ...["gemini", "--output-format", "stream-json", "--skip-trust", ...flagWith("--model", model)],
            ...[call.readable, ...readAllow(settings.allow).folders].flatMap((each) => ["--include-directories", each]),
            ...permissionArguments(call, settings, { ralphs: policy, users: join(folder, "policies") }),
            ...args,
            ...usersArguments(call, settings),
          ],
          stdin,
          onStdout(line) {
            const event = parseLine(geminiEvent, line);
            if (event?.type === "init") {
              const session = { home: running.stateFolder ?? home, id: event.session_id, overAcp: false };
              monitor.follow(geminiSessions(monitor, session));
            }
            if (event?.type !== "message") monitor.catchUp();
            if (event) onEvent(event);
          },
        });
        const exit = await running.exit;
        return monitor.reply(exit, faultOfExit(exit));
      };
      return withSettingsFile(call, { extension: "toml", content: policyFor(call, grant) }, (policy) =>
        withPrompt(call, (input) => run(policy, input)),
      );
    },
  };
};

/** Gemini CLI keeps its `.gemini` folder in this folder. */
export function geminiHome(env: NodeJS.ProcessEnv): string {
  return env.GEMINI_CLI_HOME || homeOf(env);
}

function payer(login: string | undefined, env: NodeJS.ProcessEnv): string {
  if (login === "oauth-personal") return "the Google account that Gemini CLI is logged in to";
  if (login === "vertex-ai" || (!login && env.GOOGLE_GENAI_USE_VERTEXAI === "true"))
    return "your Google Vertex AI account";
  return env.GEMINI_API_KEY
    ? "the key in GEMINI_API_KEY, not to a subscription"
    : "the key that Gemini CLI is set up with";
}

function sandboxNeeds(folder: string, login: string | undefined, env: NodeJS.ProcessEnv): SandboxNeeds {
  // Google's host for renewing a login is safe to allow, since a renewal leaves the old login valid.
  const hosts =
    login === "oauth-personal"
      ? ["cloudcode-pa.googleapis.com", "oauth2.googleapis.com"]
      : [hostOf(env.GOOGLE_GEMINI_BASE_URL) ?? "generativelanguage.googleapis.com"];
  const seeds = [...FILES, ...FOLDERS].map((name) => join(folder, name));
  const logins = cloudLogins(login ?? (env.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : ""), env);
  return { hosts, folders: [folder], logins, state: { variable: "GEMINI_CLI_HOME", within: ".gemini", seeds } };
}

/**
 * Passes the prompt so that it reaches the model unchanged. On stdin, the CLI replaces `@18` by any file whose name
 * holds "18" and attaches that file, and it would leave the backslash of `\@` in the text. It does not parse an
 * imported session, and sends that session and its input as one message.
 */
function withPrompt<Result>(call: Call, use: (input: Input) => Promise<Result>): Promise<Result> {
  if (!hasCliSyntax(call.prompt)) return use({ args: [], stdin: call.prompt });
  const records = [
    { sessionId: "ralph", projectHash: "ralph" },
    // The import drops a message that looks like a command.
    { id: "prompt", type: "user", content: [{ text: LEAD_IN }, { text: call.prompt }] },
  ];
  const content = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return withSettingsFile(call, { extension: "jsonl", content }, (file) =>
    use({ args: ["--session-file", file], stdin: START }),
  );
}

/**
 * Gemini CLI has no command for its login, but checks the login before it lists extensions. An empty prompt would check
 * more, but would reach the model if a SessionStart hook gave it some text.
 */
async function geminiLogin(ask: RunAgentCommand, chosen: string | undefined, env: NodeJS.ProcessEnv): Promise<Login> {
  const { code } = await ask(["gemini", "--skip-trust", "--list-extensions"], { NO_BROWSER: "true" });
  if (code === EXIT_NO_LOGIN) return { state: "out", detail: advice.logIn };
  if (code !== 0) return unknownLogin("gemini --list-extensions");
  const subscription = chosen === "oauth-personal";
  if (chosen ? chosen === "gemini-api-key" : env.GEMINI_API_KEY)
    return { state: "in", detail: "has a key", subscription };
  return { state: "unknown", detail: "it has a way to log in, and shows the result only in a call", subscription };
}

/** Writes rules for the CLI's policy engine, since `auto_edit` alone allows no shell at all. */
function policyFor({ readOnly, checks }: Call, { commands, tools }: Grant): string {
  const shell = { toolName: "run_shell_command", allowRedirection: true, allowCommandSubstitution: true };
  const allowed = [
    { ...shell, ...(commands && { commandPrefix: commands }) },
    ...tools.map((toolName) => ({ toolName })),
  ];
  const commandPrefix = commandsToAllow(checks);
  const checking = commandPrefix.length > 0 ? [{ toolName: shell.toolName, commandPrefix }] : [];
  // Priorities run from 0 to 999, so any rule of the user's that denies outranks those at 0.
  const rule = readOnly
    ? [
        ...[{ toolName: READ_TOOLS }, ...checking].map((each) => ({ ...each, decision: "allow", priority: 999 })),
        { toolName: "*", decision: "deny", priority: 998 },
      ]
    : allowed.map((each) => ({ ...each, decision: "allow", priority: 0 }));
  return stringify({ rule });
}

/** `--policy` takes the place of the user's own policies, unless they are named too. */
function permissionArguments(
  { readOnly }: Call,
  { permissions }: Settings,
  policies: { ralphs: string; users: string },
): string[] {
  if (readOnly) return ["--approval-mode", "default", "--policy", policies.ralphs];
  const mode = permissions === "full" ? ["yolo"] : ["auto_edit", "--policy", policies.ralphs];
  return ["--approval-mode", ...mode, "--policy", policies.users];
}
