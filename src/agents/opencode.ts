import { EFFORTS, type Settings } from "../core/settings.ts";
import {
  type Agent,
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
  type Edition,
  isSubscribed,
  KILO,
  OPENCODE,
  opencodeKeys,
  permissionsFor,
  readConfig,
  sandboxNeeds,
} from "./opencode/settings.ts";
import { grantInForce } from "./permissions.ts";

export const opencode: AgentFactory = (settings, env) => create(OPENCODE, settings, env);
export const kilo: AgentFactory = (settings, env) => create(KILO, settings, env);

/** OpenCode names a model as `PROVIDER/MODEL`. */
function create(edition: Edition, settings: Settings, env: NodeJS.ProcessEnv): Agent {
  const { name, advice } = edition;
  const config = readConfig(edition, env);
  const { model: named, effort } = settings.agent;
  const [, provider = "", model = null] = /^([^/]+)\/(?:.*\/)?(.+)$/.exec(named ?? config.model) ?? [];
  const subscription = isSubscribed(edition, provider, env);
  const payer = provider
    ? `your ${provider} ${subscription ? "subscription" : "account"}`
    : `the provider that ${advice.product} picks`;
  return {
    info: { label: labelOf(name, named), billing: `calls are billed to ${payer}`, reportsCost: true },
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
      const permissions = permissionsFor(edition, { call, settings, env });
      const stream = new OpenCodeStream(monitor, { model, subscription, grant: grantInForce(settings, call) });
      const onSubagent = readSubagents(monitor);
      return withSubagentPlugin(
        call,
        { edition, env, added: { ...edition.env, ...permissions.env } },
        async (variables) => {
          const running = monitor.start({
            argv: [
              // Without a title, OpenCode would request one from the model, and leave that request out of its cost.
              ...[name, "run", "--format", "json", "--title", "Ralph", "--print-logs", "--log-level", "ERROR"],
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
        },
      );
    },
  };
}

/** OpenCode lists a provider's models once it has a login, a key in the environment, or an entry in the settings. */
async function opencodeLogin(
  ask: RunAgentCommand,
  name: string,
  config: Config,
  env: NodeJS.ProcessEnv,
): Promise<Login> {
  const { edition } = config;
  if (!name) return { state: "unknown", detail: "no model is named, so it picks a provider itself" };
  if (isSubscribed(edition, name, env)) return { state: "in", detail: `is logged in to ${name}`, subscription: true };
  if (config.providers[name])
    return { state: "unknown", detail: `its settings describe ${name}, with or without a key` };
  const { code, stderr } = await ask([edition.name, "models", name]);
  if (stderr.includes("Provider not found")) return { state: "out", detail: `${edition.advice.logIn} ${name}` };
  return code === 0
    ? { state: "in", detail: `has ${name} set up`, subscription: false }
    : unknownLogin(`${edition.name} models`);
}
