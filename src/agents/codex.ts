import { type AgentFactory, labelOf } from "./agent.ts";
import { codexEvent, readEvents } from "./codex/events.ts";
import { codexLogin, LOG_IN } from "./codex/login.ts";
import { NO_SANDBOX, permissionsFor } from "./codex/permissions.ts";
import { withoutSkillMentions } from "./codex/prompt.ts";
import { codexHome, readConfig, sandboxNeeds } from "./codex/settings.ts";
import { Exchange } from "./exchange.ts";
import { parseLine } from "./json-lines.ts";

const remedies = { product: "Codex", logIn: LOG_IN };

/** OpenAI's Codex CLI, headless. */
export const codex: AgentFactory = (settings, env) => {
  const { model } = settings.agent;
  const config = readConfig(env);
  const key = config.provider ? config.provider.env_key : env.CODEX_API_KEY && "CODEX_API_KEY";
  const payer = key ? `the key in ${key}, not to a subscription` : "the account or provider that Codex is set up with";
  return {
    info: { label: labelOf("codex", model), billing: `calls are billed to ${payer}`, reportsCost: true },
    reportsTokens: true,
    loadsRules: ["AGENTS.md"],
    // Another provider has models of its own.
    smallModel: config.provider ? null : "gpt-6-luna",
    keys: ["CODEX_*", "OPENAI_*", ...config.providerKeys],
    needs: sandboxNeeds(config, env),
    login: (ask) => codexLogin(ask, config, env),

    async call(call) {
      const exchange = await Exchange.open({ call, settings, env, remedies });
      const { codexSessions } = await import("./codex/sessions.ts");
      const onEvent = readEvents(exchange, model ?? config.model);
      const permissions = await permissionsFor({ call, settings, env }, config);
      const command = [
        "codex",
        "exec",
        "--json",
        ...(model ? ["--model", model] : []),
        ...withoutSkillMentions(call.prompt),
      ];
      const running = exchange.start({
        argv: [...command, ...permissions.args, "-"],
        ownSandbox: { without: call.readOnly ? null : [...command, NO_SANDBOX, "-"] },
        env: permissions.env,
        stdin: call.prompt,
        onStdout(line) {
          const event = parseLine(codexEvent, line);
          if (event?.type === "thread.started") {
            exchange.follow(codexSessions(exchange, running.stateFolder ?? codexHome(env), event.thread_id));
          }
          exchange.catchUp();
          if (event) onEvent(event);
        },
        onStderr(line) {
          // A turn that cannot start, as with a prompt that is too long, has no event.
          if (line.startsWith("Error: turn/start")) exchange.fail({ message: line });
        },
      });
      return exchange.reply(await running.exit);
    },
  };
};
