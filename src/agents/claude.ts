import { type AgentFactory, EXIT_GRACE_MS, labelOf } from "./agent.ts";
import { claudeKeys } from "./claude/keys.ts";
import { claudeLogin } from "./claude/login.ts";
import { sandboxNeeds } from "./claude/needs.ts";
import { grantedRules, permissionArguments, READ_ONLY } from "./claude/permissions.ts";
import { promptInput } from "./claude/prompt.ts";
import { ClaudeStream } from "./claude/stream.ts";
import { startCli } from "./json-lines.ts";
import { loadPricer } from "./prices.ts";

const CLOUDS = { BEDROCK: "Amazon Bedrock", VERTEX: "Google Vertex AI", FOUNDRY: "Microsoft Foundry" };

/** Claude Code, headless. */
export const claude: AgentFactory = (settings, env) => {
  const { model } = settings.agent;
  return {
    info: { label: labelOf("claude", model), billing: billing(env), reportsCost: true },
    reportsTokens: true,
    loadsRules: ["CLAUDE.md"],
    smallModel: "haiku",
    keys: claudeKeys(env),
    needs: sandboxNeeds(env),
    login: claudeLogin,

    async call(call) {
      const stream = new ClaudeStream(call, await loadPricer());
      const granted = call.readOnly ? [] : grantedRules(settings, call);
      const { args, stdin, env: forPrompt } = promptInput(call.prompt);
      const { running, stderr } = startCli(call, {
        argv: [
          ...["claude", "-p", "--output-format", "stream-json", "--verbose", ...args],
          ...(model ? ["--model", model] : []),
          ...(call.budgetUsd === null ? [] : ["--max-budget-usd", String(Math.ceil(call.budgetUsd * 1e6) / 1e6)]),
          ...["--add-dir", call.readable],
          ...(call.readOnly ? READ_ONLY : permissionArguments(settings, granted)),
        ],
        env: {
          // A background command would keep the CLI alive after its result, and be ended with the iteration anyway.
          CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
          // Otherwise it prints no request of a nested subagent, nor a subagent's last.
          CLAUDE_CODE_FORWARD_SUBAGENT_TEXT: "1",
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

/** In the order that the CLI picks its credentials. */
function billing(env: NodeJS.ProcessEnv): string {
  const cloud = Object.entries(CLOUDS).find(([name]) => /^(?:1|true)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ""));
  if (cloud) return `calls are billed to your ${cloud[1]} account`;
  const variable = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  if (variable) return `calls are billed to the key in ${variable}, not to a subscription`;
  return "calls are billed to the account that Claude Code is logged in to";
}
