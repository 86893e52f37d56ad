import { pathToFileURL } from "node:url";
import * as z from "zod";
import type { Call } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { parseLine, text } from "../json-lines.ts";
import { objectIn, withSettingsFile } from "../user-settings.ts";
import { activitiesOf, requestOf, step, tool } from "./events.ts";

/**
 * Before OpenCode loads a plugin, it waits for npm to install its own plugin package. With no network, npm's retries
 * would hold up each call for minutes.
 */
const NO_WAIT_FOR_NPM = { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "15000" };

/**
 * Writes a plugin that prints the subagents' requests and tools, which OpenCode leaves out of its output. It sees only
 * the sessions of its own process. It unsets the `temporary` variables, so that commands do not inherit them.
 */
function pluginSource(temporary: string[]): string {
  return `export default async () => {
  const models = new Map();
  const subagents = new Set();
  return {
    async "chat.message"() {
      for (const name of ${JSON.stringify(temporary)}) delete process.env[name];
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

/** Calls `use` with the `added` variables and those that load the plugin. `env` is Ralph's own environment. */
export function withSubagentPlugin<Result>(
  call: Call,
  { env, added }: { env: NodeJS.ProcessEnv; added: NodeJS.ProcessEnv },
  use: (variables: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  // With this set, OpenCode loads no plugin.
  if (/^(?:1|true)$/i.test(env.OPENCODE_PURE ?? "")) return use(added);
  const temporary = Object.entries(NO_WAIT_FOR_NPM).filter(([name]) => !(name in env || name.toUpperCase() in env));
  const content = pluginSource(temporary.map(([name]) => name));
  return withSettingsFile(call, { extension: "mjs", content }, (file) => {
    const config = objectIn(added.OPENCODE_CONFIG_CONTENT ?? env.OPENCODE_CONFIG_CONTENT);
    const plugin = [config.plugin ?? [], pathToFileURL(file).href].flat();
    return use({
      ...added,
      ...Object.fromEntries(temporary),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }),
    });
  });
}

/** Counts and shows what the plugin prints, and passes over any other line. */
export function readSubagents(monitor: CallMonitor): (line: string) => void {
  // A part is published again when OpenCode prunes its output.
  const shown = new Set<string>();
  return (line) => {
    const event = line.startsWith('{"type":"subagent"') ? parseLine(subagentEvent, line) : null;
    if (!event) return;
    const { model, part } = event;
    if (part.type === "step-finish") {
      const request = requestOf(part, model.replace(/.*\//, "") || null);
      if (request) monitor.meter.addUnreported(request);
    } else if (["completed", "error"].includes(part.state.status) && !shown.has(part.id)) {
      shown.add(part.id);
      monitor.showSubagent(activitiesOf(part));
    }
  };
}
