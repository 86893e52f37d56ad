import { EFFORTS } from "../core/settings.ts";
import {
  type AgentFactory,
  flagWith,
  type Login,
  labelOf,
  type RunAgentCommand,
  unknownLogin,
  usersArguments,
} from "./agent.ts";
import { CallMonitor } from "./call-monitor.ts";
import { OpenCodeStream, readSubagents, withSubagentPlugin } from "./opencode/events.ts";
import {
  type Config,
  isSubscribed,
  opencodeKeys,
  permissionsFor,
  readConfig,
  sandboxNeeds,
} from "./opencode/settings.ts";
import { grantInForce } from "./permissions.ts";

const advice = {
  product: "OpenCode",
  logIn: "log in with `opencode auth login`, or set a valid key for the provider",
};

/** OpenCode names a model as `PROVIDER/MODEL`. */
export const opencode: AgentFactory = (settings, env) => {
  const config = readConfig(env);
  const { model: named, effort } = settings.agent;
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
    efforts: EFFORTS,
    runsChecksWhileReading: true,
    keys: opencodeKeys(config, named),
    needs: sandboxNeeds(config, provider, env),
    login: (ask) => opencodeLogin(ask, provider, config, env),

    async call(call) {
      const monitor = await CallMonitor.open({ call, settings, env, advice });
      const permissions = permissionsFor({ call, settings, env });
      const stream = new OpenCodeStream(monitor, { model, subscription, grant: grantInForce(settings, call) });
      const onSubagent = readSubagents(monitor);
      return withSubagentPlugin(call, { env, added: permissions.env }, async (variables) => {
        const running = monitor.start({
          argv: [
            // Without a title, OpenCode would request one from the model, and leave that request out of its cost.
            ...["opencode", "run", "--format", "json", "--title", "Ralph", "--print-logs", "--log-level", "ERROR"],
            ...flagWith("--model", named),
            ...flagWith("--variant", effort),
            ...permissions.args,
            ...usersArguments(call, settings),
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
        return monitor.reply(exit);
      });
    },
  };
};

/** OpenCode lists a provider's models once it has a login, a key in the environment, or an entry in the settings. */
async function opencodeLogin(
  ask: RunAgentCommand,
  name: string,
  config: Config,
  env: NodeJS.ProcessEnv,
): Promise<Login> {
  if (!name) return { state: "unknown", detail: "no model is named, so it picks a provider itself" };
  if (isSubscribed(name, env)) return { state: "in", detail: `is logged in to ${name}`, subscription: true };
  if (config.providers[name])
    return { state: "unknown", detail: `its settings describe ${name}, with or without a key` };
  const { code, stderr } = await ask(["opencode", "models", name]);
  if (stderr.includes("Provider not found")) return { state: "out", detail: `${advice.logIn} ${name}` };
  return code === 0
    ? { state: "in", detail: `has ${name} set up`, subscription: false }
    : unknownLogin("opencode models");
}
