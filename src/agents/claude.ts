import * as z from "zod";
import {
  type AgentFactory,
  EXIT_GRACE_MS,
  flagWith,
  type Login,
  labelOf,
  type RunAgentCommand,
  unknownLogin,
  usersArguments,
} from "./agent.ts";
import { Allowance } from "./allowance.ts";
import { grantedRules, permissionArguments, readOnlyArguments } from "./claude/permissions.ts";
import { claudeKeys, sandboxNeeds } from "./claude/settings.ts";
import { ADVICE, ClaudeStream } from "./claude/stream.ts";
import { parseLine, startCli, text } from "./json-lines.ts";
import { loadPricer } from "./prices.ts";
import { hasCliSyntax, type Input, NO_FILE_MENTIONS } from "./prompt-text.ts";

const CLOUDS = { BEDROCK: "Amazon Bedrock", VERTEX: "Google Vertex AI", FOUNDRY: "Microsoft Foundry" };

/** The user's own text opens a prompt, so a command there is one that they asked for. */
const OPENS_WITH_COMMAND = /^\/[\w:-]+(?:\s|$)/;

const status = z.object({ loggedIn: z.boolean(), apiProvider: text, apiKeySource: text, subscriptionType: text });

export const claude: AgentFactory = (settings, env) => {
  const { model, effort } = settings.agent;
  return {
    info: { label: labelOf("claude", model), billing: billing(env), reportsCost: true },
    reportsTokens: true,
    reportsWindows: true,
    loadsRules: ["CLAUDE.md"],
    smallModel: "haiku",
    efforts: ["low", "medium", "high", "xhigh", "max"],
    runsChecksWhileReading: true,
    keys: claudeKeys(env),
    needs: sandboxNeeds(env),
    login: claudeLogin,

    async call(call) {
      const stream = new ClaudeStream(call, await loadPricer(), new Allowance(settings));
      const granted = call.readOnly ? [] : grantedRules(settings, call);
      const { args, stdin, env: forPrompt } = promptInput(call.prompt);
      const { running, stderr } = startCli(call, {
        argv: [
          ...["claude", "-p", "--output-format", "stream-json", "--verbose", ...args],
          ...flagWith("--model", model),
          ...flagWith("--effort", effort),
          ...(call.budgetUsd === null ? [] : ["--max-budget-usd", String(Math.ceil(call.budgetUsd * 1e6) / 1e6)]),
          ...["--add-dir", call.readable],
          ...(call.readOnly ? readOnlyArguments(call) : permissionArguments(settings, granted, call)),
          ...usersArguments(call, settings),
        ],
        env: {
          // A background command would keep the CLI alive after its result, and be ended with the iteration anyway.
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          // Without this, the CLI prints no request of a nested subagent, nor a subagent's last request.
          CLAUDE_CODE_FORWARD_SUBAGENT_TEXT: "1",
          // This variable would outrank the flag.
          ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: undefined }),
          ...forPrompt,
        },
        stdin,
        interruptible: true,
        onStdout(line) {
          const wasOver = stream.isOver;
          stream.add(line);
          if (stream.isOver !== wasOver) running.dismissIn(stream.isOver ? EXIT_GRACE_MS : null);
        },
      });
      return stream.reply(await running.exit, stderr.text(), granted);
    },
  };
};

/** Tries the credentials in the order in which the CLI picks them. */
function billing(env: NodeJS.ProcessEnv): string {
  const cloud = Object.entries(CLOUDS).find(([name]) => /^(?:1|true)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ""));
  if (cloud) return `calls are billed to your ${cloud[1]} account`;
  const variable = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  if (variable) return `calls are billed to the key in ${variable}, not to a subscription`;
  return "calls are billed to the account that Claude Code is logged in to";
}

/**
 * Passes the prompt so that it reaches the model unchanged. In plain text, `@/any/path` attaches that file with no
 * permission check. A message marked `client_composed` is not parsed, but the CLI may then leave its lists of skills
 * and tools out of the first request, so only a prompt that needs the mark gets it.
 */
function promptInput(prompt: string): Input & { env?: NodeJS.ProcessEnv } {
  if (OPENS_WITH_COMMAND.test(prompt)) return { args: [], stdin: prompt, env: NO_FILE_MENTIONS };
  if (!hasCliSyntax(prompt)) return { args: [], stdin: prompt };
  const event = { type: "user", client_composed: true, message: { role: "user", content: prompt } };
  return { args: ["--input-format", "stream-json"], stdin: `${JSON.stringify(event)}\n` };
}

async function claudeLogin(ask: RunAgentCommand): Promise<Login> {
  // A version without this command refuses --json. With no flag, it would take the words for a prompt.
  const { stdout } = await ask(["claude", "auth", "status", "--json"]);
  const answer = parseLine(status, stdout);
  if (!answer) return unknownLogin("claude auth status");
  const { loggedIn, apiProvider, apiKeySource, subscriptionType } = answer;
  if (!loggedIn) return { state: "out", detail: ADVICE.logIn };
  if (apiProvider !== "firstParty")
    return { state: "unknown", detail: `it leaves that to ${apiProvider}`, subscription: false };
  if (apiKeySource) return { state: "in", detail: `has a key, from ${apiKeySource}`, subscription: false };
  if (subscriptionType) return { state: "in", detail: "is logged in to a subscription", subscription: true };
  return { state: "in", detail: "is logged in" };
}
