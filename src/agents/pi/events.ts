import { fileURLToPath } from "node:url";
import * as z from "zod";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { decidePermission, type Tool } from "../acp/permissions.ts";
import type { CallContext } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { leadingStatus } from "../failures.ts";
import { count, fields, flag, optional, parseLine, text } from "../json-lines.ts";
import { toolUse } from "../messages.ts";
import { allTokens } from "../prices.ts";
import { expandHome } from "../user-settings.ts";

export const READ_TOOLS = ["read", "grep", "find", "ls"];
const QUESTION = "May the agent use this tool?";
const DIALOGS = ["confirm", "select", "input", "editor"];

/** Pi blocks a tool whose handler throws, so a tool never runs without an answer. */
export const ASKING_EXTENSION = `export default (pi) =>
  pi.on("tool_call", async ({ toolName: name, input: { command, path } }, { ui }) => {
    if (await ui.confirm(${JSON.stringify(QUESTION)}, JSON.stringify({ name, command, path }))) return;
    return { block: true, reason: "This run's permissions do not allow that. Go on without it." };
  });
`;

const content = z.array(z.object({ type: text, text })).catch([]);
const usage = optional(
  z.object({
    input: count,
    output: count,
    cacheRead: count,
    cacheWrite: count,
    cost: optional(z.object({ total: count })),
  }),
);
const message = z.object({
  role: z.literal("assistant"),
  model: text,
  content,
  usage,
  stopReason: text,
  errorMessage: text,
});
const question = z.object({ name: text, command: text, path: text });

const piEvent = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["agent_start", "auto_retry_start", "compaction_start", "agent_end", "agent_settled"]) }),
  z.object({ type: z.literal("response"), success: flag, error: text }),
  z.object({ type: z.literal("message_end"), message }),
  z.object({ type: z.literal("compaction_end"), result: optional(z.object({ usage })) }),
  z.object({ type: z.literal("tool_execution_start"), toolName: text, args: fields }),
  z.object({ type: z.literal("tool_execution_end"), result: optional(z.object({ content })), isError: flag }),
  z.object({ type: z.literal("extension_ui_request"), id: text, method: text, title: text, message: text }),
]);

interface Connection extends CallContext {
  monitor: CallMonitor;
  send(message: object): void;
  /** Closes stdin, which has pi exit. */
  close(): void;
}

export function readEvents(connection: Connection): (line: string) => void {
  const { monitor, send, close } = connection;
  let last: z.infer<typeof message> | undefined;
  const addUsage = (used: z.infer<typeof usage>): void => {
    if (!used || allTokens(used) === 0) return;
    const { cost, ...tokens } = used;
    // Pi reports a cost of 0 for a model whose price it does not know.
    monitor.meter.addRequest({ model: last?.model ?? null, tokens, ...(cost?.total && { costUsd: cost.total }) });
  };
  const end = (): void => {
    const said = last?.errorMessage || `its turn ended as ${last?.stopReason || "nothing that it named"}`;
    if (last?.stopReason === "stop") monitor.finish();
    else if (last?.stopReason === "length") monitor.cutShort();
    else monitor.fail({ message: said, status: leadingStatus(said) });
  };

  return (line) => {
    const event = parseLine(piEvent, line);
    switch (event?.type) {
      case "response":
        if (event.success) break;
        monitor.fail({ message: event.error });
        close();
        break;
      case "message_end":
        last = event.message;
        addUsage(last.usage);
        if (textOf(last.content).trim() !== "") monitor.show({ kind: "text", text: textOf(last.content) });
        break;
      case "tool_execution_start":
        monitor.show(toolUse(event.toolName, event.args));
        break;
      case "tool_execution_end":
        monitor.show({ kind: "tool-result", text: textOf(event.result?.content), failed: event.isError });
        break;
      case "extension_ui_request":
        // Nobody is there to answer the dialogs of other extensions.
        if (DIALOGS.includes(event.method)) {
          const answer =
            event.title === QUESTION ? { confirmed: allows(event.message, connection) } : { cancelled: true };
          send({ type: "extension_ui_response", id: event.id, ...answer });
        }
        break;
      case "agent_start":
      case "auto_retry_start":
      case "compaction_start":
        monitor.resume();
        break;
      case "compaction_end":
        addUsage(event.result?.usage);
        if (last?.stopReason === "stop") end();
        break;
      // A retry or a compaction may still follow, but older versions have no later event.
      case "agent_end":
        if (last?.stopReason !== "length") end();
        break;
      case "agent_settled":
        end();
        close();
    }
  };
}

function textOf(blocks: z.infer<typeof content> = []): string {
  return blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

function allows(asked: string, { call, settings, env, monitor }: Connection): boolean {
  const tool = parseLine(question, asked);
  if (!tool) return false;
  const { allowed, missing } = decidePermission(toolOf(tool, env), call, settings);
  monitor.deny(missing);
  return allowed;
}

/** Pi expands `~` and takes a `file://` URL for its path, and some versions drop an `@` before a path. */
function toolOf({ name, command, path }: z.infer<typeof question>, env: NodeJS.ProcessEnv): Tool {
  const kind = READ_TOOLS.includes(name) ? "read" : name === "bash" ? "execute" : name === "write" ? "edit" : name;
  const plain = path.replace(/^@/, "");
  return { kind, title: name, command, paths: [ignoringErrors(() => fileURLToPath(plain)) ?? expandHome(plain, env)] };
}
