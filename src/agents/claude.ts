import { Tail } from "../process/lines.ts";
import { type AgentFactory, EXIT_GRACE_MS } from "./agent.ts";
import { sandboxNeeds } from "./claude/needs.ts";
import { grantedRules, permissionArguments, READ_ONLY } from "./claude/permissions.ts";
import { ClaudeStream } from "./claude/stream.ts";
import { loadPricer } from "./prices.ts";

/** An event can hold a whole file or an image. */
const MAX_EVENT_LENGTH = 8 * 1024 * 1024;
const CLOUDS = { BEDROCK: "Amazon Bedrock", VERTEX: "Google Vertex AI", FOUNDRY: "Microsoft Foundry" };

/** Claude Code, headless. */
export const claude: AgentFactory = (settings, env) => {
  const { model } = settings.agent;
  return {
    info: { label: model ? `claude (${model})` : "claude", billing: billing(env), reportsCost: true },
    loadsRules: ["CLAUDE.md"],
    smallModel: "haiku",
    needs: sandboxNeeds(env),

    async call(call) {
      const stream = new ClaudeStream(call, await loadPricer());
      const errors = new Tail(1000);
      const granted = call.readOnly ? [] : grantedRules(settings, call);
      const running = call.start({
        argv: [
          ...["claude", "-p", "--output-format", "stream-json", "--verbose"],
          ...(model ? ["--model", model] : []),
          ...(call.budgetUsd === null ? [] : ["--max-budget-usd", String(Math.ceil(call.budgetUsd * 1e6) / 1e6)]),
          ...["--add-dir", call.readable],
          ...(call.readOnly ? READ_ONLY : permissionArguments(settings, granted)),
        ],
        // A background command would keep the CLI alive after its result, and be ended with the iteration anyway.
        env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" },
        stdin: call.prompt,
        maxLineLength: MAX_EVENT_LENGTH,
        interruptible: true,
        onLine(text, source) {
          if (source === "stderr") {
            errors.add(text);
            call.onActivity({ kind: "stderr", text });
            return;
          }
          const wasOver = stream.isOver;
          stream.add(text);
          if (stream.isOver !== wasOver) running.dismissIn(stream.isOver ? EXIT_GRACE_MS : null);
        },
      });
      return stream.reply(await running.exit, errors.text(), granted);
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
