import type { Reply } from "../core/events.ts";
import { oneLine } from "../core/text.ts";
import type { Subagents } from "./acp/client.ts";
import { type AgentFactory, labelOf } from "./agent.ts";
import { NO_FILE_MENTIONS } from "./claude/prompt.ts";
import { commandKeys } from "./command.ts";
import { Exchange } from "./exchange.ts";
import { geminiHome } from "./gemini.ts";
import { askingEnvironment } from "./opencode/permissions.ts";
import { readSubagents, withSubagentPlugin } from "./opencode/subagents.ts";

const remedies = { product: "the agent", logIn: "log in with the agent's own command, or set a valid key for it" };

/** Any shell command that speaks the Agent Client Protocol on its stdin and stdout. */
export const acp: AgentFactory = (settings, env) => {
  const command = settings.agent.command ?? "";
  return {
    info: {
      label: labelOf(`acp:${oneLine(command, 100)}`, settings.agent.model),
      billing: "calls are billed to the account that the agent is set up with; not every ACP agent reports a cost",
      reportsCost: true,
    },
    reportsTokens: true,
    loadsRules: [],
    smallModel: null,
    keys: commandKeys(command, env),
    needs: { hosts: [], folders: [], logins: [] },

    async call(call) {
      const { converse } = await import("./acp/client.ts");
      const exchange = await Exchange.open({ call, settings, env, remedies });
      const mustAsk = call.readOnly || settings.permissions === "standard";
      const run = async (added: NodeJS.ProcessEnv, subagents: Subagents): Promise<Reply> => {
        const program = { argv: ["/bin/sh", "-c", command], env: { ...added, ...NO_FILE_MENTIONS } };
        return exchange.reply(await converse({ exchange, call, settings, program, subagents }));
      };
      // ACP tells nothing of subagents, so those of the CLIs that Ralph knows are followed as they are without it.
      if (/\bopencode\b/.test(command)) {
        const added = mustAsk ? askingEnvironment(env) : {};
        return withSubagentPlugin(call, { env, added }, (all) => run(all, { onLine: readSubagents(exchange) }));
      }
      if (!/\bgemini\b/.test(command)) return run({}, {});
      const { geminiSessions } = await import("./gemini/sessions.ts");
      const onSession = (id: string): void =>
        exchange.follow(geminiSessions(exchange, { home: geminiHome(env), id, overAcp: true }));
      return run({}, { onSession });
    },
  };
};
