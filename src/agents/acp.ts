import type { Reply } from "../core/events.ts";
import { EFFORTS } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import type { Habits } from "./acp/habits.ts";
import { type AgentFactory, labelOf, UNKNOWN_PROGRAM } from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { commandKeys } from "./command.ts";
import { geminiHome } from "./gemini.ts";
import { readSubagents, withSubagentPlugin } from "./opencode/events.ts";
import { askingEnvironment, OPENCODE } from "./opencode/settings.ts";
import { NO_FILE_MENTIONS } from "./prompt-text.ts";

const advice = { product: "the agent", logIn: "log in with the agent's own command, or set a valid key for it" };

/** Runs any shell command that speaks the Agent Client Protocol on its stdin and stdout. */
export const acp: AgentFactory = (settings, env) => {
  const command = settings.agent.command ?? "";
  return {
    info: {
      label: labelOf(`acp:${oneLine(command, 100)}`, settings.agent.model),
      billing: "calls are billed to the account that the agent is set up with; not every ACP agent reports a cost",
      reportsCost: true,
    },
    reportsTokens: true,
    efforts: EFFORTS,
    keys: commandKeys(command, env),
    ...UNKNOWN_PROGRAM,

    async call(call) {
      const { runConversation } = await import("./acp/client.ts");
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      const mustAsk = call.readOnly || settings.permissions === "standard";
      const run = async (added: NodeJS.ProcessEnv, habits: Habits): Promise<Reply> => {
        const program = { argv: ["/bin/sh", "-c", command], env: { ...added, ...NO_FILE_MENTIONS } };
        return monitor.reply(await runConversation({ monitor, call, settings, program, habits }));
      };
      // ACP does not report subagents, so for a CLI that Ralph knows they are followed in that CLI's own way.
      if (/\bopencode\b/.test(command)) {
        const added = mustAsk ? askingEnvironment(env) : {};
        return withSubagentPlugin(call, { edition: OPENCODE, env, added }, (all) =>
          run(all, { onLine: readSubagents(monitor) }),
        );
      }
      if (!/\bgemini\b/.test(command)) return run({}, {});
      const { geminiSessions } = await import("./gemini/sessions.ts");
      const onSession = (id: string): void =>
        monitor.follow(geminiSessions(monitor, { home: geminiHome(env), id, overAcp: true }));
      return run({}, { onSession });
    },
  };
};
