import { oneLine } from "../core/text.ts";
import { type AgentFactory, labelOf } from "./agent.ts";
import { commandKeys } from "./command.ts";
import { Exchange } from "./exchange.ts";
import { askingEnvironment } from "./opencode/permissions.ts";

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
      const program = {
        argv: ["/bin/sh", "-c", command],
        env: mustAsk && /\bopencode\b/.test(command) ? askingEnvironment(env) : {},
      };
      return exchange.reply(await converse({ exchange, call, settings, program }));
    },
  };
};
