import { pathToFileURL } from "node:url";
import * as z from "zod";
import type { Call } from "../agent.ts";
import type { Exchange } from "../exchange.ts";
import { fields, parseLine, text } from "../json-lines.ts";
import { parseJsonc, withSettingsFile } from "../user-settings.ts";
import { activitiesOf, requestOf, step, tool } from "./events.ts";

/**
 * Before OpenCode loads a plugin, it waits for npm to install its own plugin package. With no network, npm's retries
 * would hold up each call for minutes.
 */
const NO_WAIT_FOR_NPM = { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "15000" };

/**
 * The source of a plugin that prints the subagents' requests and tools, which OpenCode leaves out of its output. It
 * hears only the sessions of its own process. The variables in `lent` were set for
 * OpenCode's start alone, and the agent's commands must not inherit them.
 */
function pluginSource(lent: string[]): string {
  return `export default async () => {
  const models = new Map();
  const subagents = new Set();
  return {
    async "chat.message"() {
      for (const name of ${JSON.stringify(lent)}) delete process.env[name];
    },
    event({ event: { type, properties: { info, part } = {} } }) {
      if (type.startsWith("session.") && info?.parentID) subagents.add(info.id);
      if (type === "message.updated" && info.modelID) models.set(info.sessionID, info.modelID);
      if (type !== "message.part.updated" || !subagents.has(part.sessionID)) return;
      if (part.type === "tool" && part.state.status === "running") return;
      process.stdout.write(JSON.stringify({ type: "subagent", model: models.get(part.sessionID), part }) + "\\n");
    },
  };
};
`;
}

const subagentEvent = z.object({
  type: z.literal("subagent"),
  model: text,
  part: z.discriminatedUnion("type", [
    step.extend({ type: z.literal("step-finish") }),
    tool.extend({ type: z.literal("tool"), id: text }),
  ]),
});

/** Lends a call the plugin. `use` gets the `added` variables, with those that load it. `env` is the runner's own. */
export function withSubagentPlugin<Result>(
  call: Call,
  { env, added }: { env: NodeJS.ProcessEnv; added: NodeJS.ProcessEnv },
  use: (variables: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  // With this set, OpenCode loads no plugin.
  if (/^(?:1|true)$/i.test(env.OPENCODE_PURE ?? "")) return use(added);
  const lent = Object.entries(NO_WAIT_FOR_NPM).filter(([name]) => !(name in env || name.toUpperCase() in env));
  const content = pluginSource(lent.map(([name]) => name));
  return withSettingsFile(call, { extension: "mjs", content }, (file) => {
    const config = fields.parse(parseJsonc(added.OPENCODE_CONFIG_CONTENT ?? env.OPENCODE_CONFIG_CONTENT ?? ""));
    const plugin = [config.plugin ?? [], pathToFileURL(file).href].flat();
    return use({
      ...added,
      ...Object.fromEntries(lent),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }),
    });
  });
}

/** Counts and shows what the plugin prints, and passes over any other line. */
export function readSubagents(exchange: Exchange): (line: string) => void {
  // A part is published again when OpenCode prunes its output.
  const shown = new Set<string>();
  return (line) => {
    const event = line.startsWith('{"type":"subagent"') ? parseLine(subagentEvent, line) : null;
    if (!event) return;
    const { model, part } = event;
    if (part.type === "step-finish") {
      const request = requestOf(part, model.replace(/.*\//, "") || null);
      if (request) exchange.meter.addUnreported(request);
    } else if (["completed", "error"].includes(part.state.status) && !shown.has(part.id)) {
      shown.add(part.id);
      exchange.showSubagent(activitiesOf(part));
    }
  };
}
