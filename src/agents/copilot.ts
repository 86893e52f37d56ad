import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { EFFORTS } from "../core/settings.ts";
import { cloudLogins } from "../system/sandbox/credential-stores.ts";
import type { Habits } from "./acp/habits.ts";
import { overAcp } from "./acp/named.ts";
import { flagWith } from "./agent.ts";
import type { CallMonitor } from "./call-monitor.ts";
import type { Fault } from "./failures.ts";
import { count, parseLine, text } from "./json-lines.ts";
import { splitCached } from "./prices.ts";
import { homeOf, hostOf } from "./user-settings.ts";

const FILES = ["config.json", "settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "skills"];
const GITHUB_HOSTS = ["api.github.com", "*.githubcopilot.com"];
const READ_ONLY = ["--available-tools=view,grep,glob", "--disable-builtin-mcps"];

const usage = z.object({
  model: text,
  inputTokens: count,
  outputTokens: count,
  cacheReadTokens: count,
  cacheWriteTokens: count,
});
const sessionEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("session.usage_record"), agentId: text, data: z.object({ usage }) }),
  z.object({ type: z.literal("session.error"), agentId: text, data: z.object({ message: text, statusCode: count }) }),
]);

/** Copilot would also log in with GH_TOKEN or GITHUB_TOKEN, but those reach the user's repositories, and are withheld. */
export const copilot = overAcp((env) => {
  const home = env.COPILOT_HOME || resolve(homeOf(env), ".copilot");
  const provider = hostOf(env.COPILOT_PROVIDER_BASE_URL);
  return {
    advice: { product: "Copilot CLI", logIn: "log in with `copilot login`, or set a valid COPILOT_GITHUB_TOKEN" },
    payer: provider ? `your account at ${provider}` : "your GitHub Copilot plan, and counted at the model's list price",
    countsRequests: true,
    efforts: EFFORTS,
    loadsRules: ["AGENTS.md", "CLAUDE.md", "GEMINI.md"],
    keys: ["COPILOT_*"],
    needs: {
      hosts: provider ? [provider] : GITHUB_HOSTS,
      folders: [home],
      logins: cloudLogins(env.COPILOT_PROVIDER_TYPE ?? "", env),
      ...(env.COPILOT_PROVIDER_API_KEY_COMMAND && { keyCommand: env.COPILOT_PROVIDER_API_KEY_COMMAND }),
      state: { variable: "COPILOT_HOME", seeds: FILES.map((name) => join(home, name)) },
    },
    launch: ({ call, settings: { agent }, monitor }, start) =>
      start({
        argv: [
          ...["copilot", "--acp", "--no-ask-user"],
          ...flagWith("--model", agent.model),
          ...flagWith("--reasoning-effort", agent.effort),
          ...(call.readOnly ? READ_ONLY : []),
        ],
        env: { COPILOT_ALLOW_ALL: undefined },
        habits: {
          ...sessionFile(monitor, home),
          hasChosen: ["model", "effort"],
          notices: /^(?:Info|Warning|Error): /,
          stopsAtRefusal: true,
        },
      }),
  };
});

/** Over ACP, Copilot tells its tokens only at the end, and a failed request only as prose. Its session file has both. */
function sessionFile(monitor: CallMonitor, home: string): Habits {
  let fault: Fault | null = null;
  const onLine = (line: string): void => {
    const event = parseLine(sessionEvent, line);
    if (event?.type === "session.usage_record") {
      const { model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = event.data.usage;
      const tokens = {
        input: inputTokens,
        output: outputTokens,
        cacheRead: cacheReadTokens,
        cacheWrite: cacheWriteTokens,
      };
      monitor.meter.addRequest({ model, tokens: splitCached(tokens), inSubagent: event.agentId !== "" });
      fault = null;
    } else if (event && !event.agentId)
      fault = { message: event.data.message, status: event.data.statusCode || undefined };
  };
  return {
    requestsIn: "files",
    hiddenFault: () => fault,
    onSession(id, stateFolder) {
      const path = join(stateFolder ?? home, "session-state", id, "events.jsonl");
      monitor.follow({ id, findMain: () => (existsSync(path) ? path : undefined), findSubagents: () => [], onLine });
    },
  };
}
