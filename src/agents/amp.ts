// Built from Amp's documentation and the types of its SDK: the CLI cannot run without Amp's service.

import { join } from "node:path";
import * as z from "zod";
import { expand } from "../system/sandbox/policy.ts";
import { type AgentFactory, labelOf } from "./agent.ts";
import { permissionSettings, rejectedFor } from "./amp/permissions.ts";
import { Exchange } from "./exchange.ts";
import { fields, parseLine, text } from "./json-lines.ts";
import { keyIn } from "./login.ts";
import { activitiesOf, blocks, messageUsage } from "./messages.ts";
import { type Grant, grantInForce, standardGrant } from "./permissions.ts";
import { hostOf, readSettings, withSettingsFile, xdgFolder } from "./user-settings.ts";

const remedies = { product: "Amp", logIn: "log in with `amp login`, or set a valid AMP_API_KEY" };

/** The parts of `--stream-json` that Ralph reads. */
const ampEvent = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["user", "assistant"]),
    parent_tool_use_id: text,
    message: z.object({ content: blocks, usage: messageUsage }),
  }),
  z.object({ type: z.literal("result"), subtype: text, is_error: z.boolean().catch(false), error: text }),
]);

/** Amp, in execute mode. It picks its own models, so what stands for one is a mode. */
export const amp: AgentFactory = (settings, env) => {
  const { model: mode } = settings.agent;
  const payer = env.AMP_API_KEY ? "the key in AMP_API_KEY" : "the account that Amp is logged in to";
  const seeds = [join(xdgFolder("DATA", env), "amp", "secrets.json")];
  return {
    info: {
      label: labelOf("amp", mode),
      billing: `calls are billed to ${payer}; Amp reports no cost`,
      reportsCost: false,
    },
    reportsTokens: true,
    loadsRules: ["AGENTS.md"],
    smallModel: null,
    keys: ["AMP_*"],
    needs: {
      hosts: [hostOf(env.AMP_URL) ?? "ampcode.com", "*.ampcode.com"],
      folders: expand(["~/.local/share/amp", "~/.amp"], env),
      logins: [],
      state: { variable: "XDG_DATA_HOME", within: "amp", seeds },
    },
    ...(env.AMP_API_KEY && { login: async () => keyIn("AMP_API_KEY") }),

    async call(call) {
      const exchange = await Exchange.open({ call, settings, env, remedies });
      const grant = standardGrant(settings, call);
      const own = usersSettings(env);
      const content = JSON.stringify({ ...own, ...permissionSettings(call, settings, grant, own) });
      return withSettingsFile(call, { extension: "json", content }, async (file) => {
        const running = exchange.start({
          argv: ["amp", "--execute", "--stream-json", "--settings-file", file, ...(mode ? ["--mode", mode] : [])],
          stdin: call.prompt,
          onStdout: readEvents(exchange, grantInForce(settings, call)),
        });
        return exchange.reply(await running.exit);
      });
    },
  };
};

function readEvents(exchange: Exchange, grant: Grant | null): (line: string) => void {
  let wanted: string[] = [];
  return (line) => {
    // With no login it asks for a code, even in execute mode, and takes the prompt for one.
    if (line.startsWith("No API key found")) exchange.fail({ message: "it found no API key", status: 401 }, 0);
    const event = parseLine(ampEvent, line);
    if (!event) return;
    if (event.type === "result") {
      if (event.subtype === "error_max_turns") exchange.cutShort();
      else if (event.is_error) exchange.fail({ message: event.error || event.subtype });
      else exchange.finish();
      return;
    }
    const { content, usage } = event.message;
    const inSubagent = event.parent_tool_use_id !== "";
    if (usage) exchange.meter.addRequest({ model: null, tokens: usage, inSubagent });
    for (const activity of activitiesOf(event.type, content)) {
      if (activity.kind !== "text" || !inSubagent) exchange.show(activity);
      if (activity.kind === "tool") wanted = grant && activity.shell ? rejectedFor(activity.detail, grant) : [];
      if (activity.kind === "tool-result" && activity.failed) exchange.deny(wanted);
    }
  };
}

/** `--settings-file` takes the place of this one. */
function usersSettings(env: NodeJS.ProcessEnv): Record<string, unknown> {
  const usual = ["settings.json", "settings.jsonc"].map((name) => join(xdgFolder("CONFIG", env), "amp", name));
  const paths = env.AMP_SETTINGS_FILE ? [env.AMP_SETTINGS_FILE] : usual;
  return paths.map((path) => readSettings(path, fields)).find(Boolean) ?? {};
}
