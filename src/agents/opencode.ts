import { type AgentFactory, labelOf } from "./agent.ts";
import { Exchange } from "./exchange.ts";
import { OpenCodeStream } from "./opencode/events.ts";
import { opencodeKeys } from "./opencode/keys.ts";
import { LOG_IN, opencodeLogin } from "./opencode/login.ts";
import { permissionsFor } from "./opencode/permissions.ts";
import { isSubscribed, readConfig, sandboxNeeds } from "./opencode/settings.ts";
import { readSubagents, withSubagentPlugin } from "./opencode/subagents.ts";
import { grantInForce } from "./permissions.ts";

const remedies = { product: "OpenCode", logIn: LOG_IN };

/** OpenCode, headless. A model is `PROVIDER/MODEL`. */
export const opencode: AgentFactory = (settings, env) => {
  const config = readConfig(env);
  const { model: named } = settings.agent;
  const [, provider = "", model = null] = /^([^/]+)\/(?:.*\/)?(.+)$/.exec(named ?? config.model) ?? [];
  const subscription = isSubscribed(provider, env);
  const payer = provider
    ? `your ${provider} ${subscription ? "subscription" : "account"}`
    : "the provider that OpenCode picks";
  return {
    info: { label: labelOf("opencode", named), billing: `calls are billed to ${payer}`, reportsCost: true },
    reportsTokens: true,
    loadsRules: ["AGENTS.md"],
    smallModel: config.smallModel || null,
    keys: opencodeKeys(config, named),
    needs: sandboxNeeds(config, provider, env),
    login: (ask) => opencodeLogin(ask, provider, config, env),

    async call(call) {
      const exchange = await Exchange.open({ call, settings, env, remedies });
      const permissions = permissionsFor({ call, settings, env });
      const stream = new OpenCodeStream(exchange, { model, subscription, grant: grantInForce(settings, call) });
      const onSubagent = readSubagents(exchange);
      return withSubagentPlugin(call, { env, added: permissions.env }, async (variables) => {
        const running = exchange.start({
          argv: [
            // With a title it makes no request for one, which it would leave out of its cost.
            ...["opencode", "run", "--format", "json", "--title", "Ralph", "--print-logs", "--log-level", "ERROR"],
            ...(named ? ["--model", named] : []),
            ...permissions.args,
          ],
          env: variables,
          stdin: call.prompt,
          onStdout(line) {
            onSubagent(line);
            stream.add(line);
          },
          onStderr: (line) => stream.addLog(line),
        });
        const exit = await running.exit;
        if (exit.code === 0 && !exit.stopped) stream.close();
        return exchange.reply(exit);
      });
    },
  };
};
