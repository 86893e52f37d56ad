import { join } from "node:path";
import * as z from "zod";
import type { Reply } from "../core/events.ts";
import type { Needs } from "../system/process/program.ts";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import { type AgentFactory, labelOf } from "./agent.ts";
import { GOOGLE_KEYS } from "./environment.ts";
import { Exchange } from "./exchange.ts";
import { faultOfExit, geminiEvent, readEvents } from "./gemini/events.ts";
import { geminiLogin, LOG_IN } from "./gemini/login.ts";
import { permissionArguments, policyFor } from "./gemini/permissions.ts";
import { withPrompt } from "./gemini/prompt.ts";
import { parseLine } from "./json-lines.ts";
import { grantInForce, readAllow, standardGrant } from "./permissions.ts";
import type { Input } from "./prompt-text.ts";
import { homeOf, hostOf, readSettings, withSettingsFile } from "./user-settings.ts";

const remedies = { product: "Gemini CLI", logIn: LOG_IN };
const STATE = [
  "settings.json",
  "oauth_creds.json",
  "google_accounts.json",
  ".env",
  "GEMINI.md",
  "extensions",
  "skills",
];
const chosenLogin = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });

/** Google's Gemini CLI, headless. */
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
    keys: ["GEMINI_*", ...GOOGLE_KEYS],
    needs: sandboxNeeds(folder, login, env),
    login: (ask) => geminiLogin(ask, login, env),

    async call(call) {
      const exchange = await Exchange.open({ call, settings, env, remedies });
      if (subscription) exchange.meter.set({ subscription });
      const { geminiSessions } = await import("./gemini/sessions.ts");
      const grant = standardGrant(settings, call);
      const onEvent = readEvents(exchange, grantInForce(settings, call));
      const run = async (policy: string, { args, stdin }: Input): Promise<Reply> => {
        const running = exchange.start({
          argv: [
            ...["gemini", "--output-format", "stream-json", "--skip-trust", ...(model ? ["--model", model] : [])],
            ...[call.readable, ...readAllow(settings.allow).folders].flatMap((each) => ["--include-directories", each]),
            ...permissionArguments(call, settings, { ralphs: policy, users: join(folder, "policies") }),
            ...args,
          ],
          stdin,
          onStdout(line) {
            const event = parseLine(geminiEvent, line);
            if (event?.type === "init") {
              const session = { home: running.stateFolder ?? home, id: event.session_id, overAcp: false };
              exchange.follow(geminiSessions(exchange, session));
            }
            if (event?.type !== "message") exchange.catchUp();
            if (event) onEvent(event);
          },
        });
        const exit = await running.exit;
        return exchange.reply(exit, faultOfExit(exit));
      };
      return withSettingsFile(call, { extension: "toml", content: policyFor(call, grant) }, (policy) =>
        withPrompt(call, (input) => run(policy, input)),
      );
    },
  };
};

/** The folder that holds `.gemini`. */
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

function sandboxNeeds(folder: string, login: string | undefined, env: NodeJS.ProcessEnv): Needs {
  // Google's renewal of a login leaves the old one good.
  const hosts =
    login === "oauth-personal"
      ? ["cloudcode-pa.googleapis.com", "oauth2.googleapis.com"]
      : [hostOf(env.GOOGLE_GEMINI_BASE_URL) ?? "generativelanguage.googleapis.com"];
  const seeds = STATE.map((name) => join(folder, name));
  const logins = cloudLogins(login ?? (env.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : ""), env);
  return { hosts, folders: [folder], logins, state: { variable: "GEMINI_CLI_HOME", within: ".gemini", seeds } };
}
