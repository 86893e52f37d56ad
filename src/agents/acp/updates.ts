import * as z from "zod";
import type { Call } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { count, fields, optional, text } from "../json-lines.ts";
import type { Tokens } from "../prices.ts";
import { type Tool, WRITE_TOOLS } from "./permissions.ts";

const content = z.object({ text });

/** An update gives only the fields that have changed. */
const toolFields = z.object({
  toolCallId: text,
  kind: optional(z.string()),
  title: optional(z.string()),
  status: optional(z.string()),
  rawInput: optional(fields),
  locations: optional(z.array(z.object({ path: text }))),
  content: optional(z.array(z.object({ path: text, content: optional(content) }))),
});

const notification = z.object({
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), messageId: text, content }),
    toolFields.extend({ sessionUpdate: z.enum(["tool_call", "tool_call_update"]) }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      used: count,
      cost: optional(z.object({ amount: count, currency: z.literal("USD") })),
    }),
  ]),
});

const usage = z.object({
  totalTokens: count,
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
  thoughtTokens: count,
});
const promptResponse = z.object({ stopReason: text, usage: optional(usage) });

interface OpenTool extends Tool {
  shown?: boolean;
  asked?: boolean;
}

export class Updates {
  readonly #monitor: CallMonitor;
  readonly #readOnly: boolean;
  readonly #tools = new Map<string, OpenTool>();
  #messageId = "";
  #reportedCost = 0;
  #wroteUnasked = false;

  constructor(monitor: CallMonitor, { readOnly }: Call) {
    this.#monitor = monitor;
    this.#readOnly = readOnly;
  }

  add(params: unknown): void {
    const update = notification.safeParse(params).data?.update;
    if (update?.sessionUpdate === "agent_message_chunk") {
      if (update.messageId !== this.#messageId) this.#monitor.endMessage();
      this.#messageId = update.messageId;
      this.#monitor.addChunk(update.content.text);
    } else if (update?.sessionUpdate === "usage_update") {
      const { meter } = this.#monitor;
      this.#reportedCost = update.cost?.amount || this.#reportedCost;
      // Until the turn ends, the size of the context is the only count of tokens.
      const contextTokens = Math.max(meter.usage.contextTokens, update.used);
      meter.set({
        contextTokens,
        tokens: Math.max(meter.usage.tokens, contextTokens),
        costUsd: this.#reportedCost || null,
      });
    } else if (update) this.#tool(update);
  }

  askedAbout(toolCall: unknown): Tool {
    const tool = this.#merge(toolFields.parse(toolCall));
    tool.asked = true;
    return this.#show(tool);
  }

  end(response: unknown, model: string | null): void {
    const { stopReason, usage: used } = promptResponse.safeParse(response).data ?? {};
    const { meter } = this.#monitor;
    if (used) {
      meter.set({ tokens: 0 });
      meter.applyTotals([
        { model: this.#reportedCost ? null : (model?.replace(/.*\//, "") ?? null), tokens: tokensOf(used) },
      ]);
    }
    if (this.#wroteUnasked) return;
    if (stopReason === "end_turn" || stopReason === "refusal") this.#monitor.finish();
    else if (stopReason?.startsWith("max_")) this.#monitor.cutShort();
    else this.#monitor.fail({ message: `its turn ended as ${stopReason || "nothing that ACP knows"}` });
  }

  #tool(update: z.infer<typeof toolFields>): void {
    const { toolCallId: id, status, content = [] } = update;
    const tool = this.#merge(update);
    // The input of a pending tool may not have arrived yet.
    if (!status || status === "pending") return;
    this.#show(tool);
    if (status === "in_progress") return;
    const output = content.flatMap((part) => part.content?.text ?? []).join("\n");
    this.#monitor.show({ kind: "tool-result", text: output, failed: status === "failed" });
    this.#tools.delete(id);
    if (this.#readOnly && status === "completed" && WRITE_TOOLS.includes(tool.kind) && !tool.asked) {
      this.#wroteUnasked = true;
      const message = `it changed files without asking (${tool.title}), in a call that may only read`;
      this.#monitor.fail({ message, fix: "set the agent to ask before it writes, or choose another" }, 0);
    }
  }

  #merge({ toolCallId, kind, title, rawInput, locations = [], content = [] }: z.infer<typeof toolFields>): OpenTool {
    const tool = this.#tools.get(toolCallId) ?? { kind: "other", title: "", command: null, paths: [] };
    this.#tools.set(toolCallId, tool);
    const { command } = rawInput ?? {};
    tool.kind = kind ?? tool.kind;
    tool.title = title ?? tool.title;
    tool.command = typeof command === "string" ? command : tool.command;
    tool.paths = [...new Set([...tool.paths, ...[...locations, ...content].flatMap(({ path }) => path || [])])];
    return tool;
  }

  #show(tool: OpenTool): Tool {
    const { kind, title, command, paths, shown } = tool;
    if (shown) return tool;
    tool.shown = true;
    this.#monitor.show({
      kind: "tool",
      name: kind,
      ...(kind === "execute" ? { detail: command ?? title, shell: true } : { detail: paths.join(", ") || title }),
      ...(WRITE_TOOLS.includes(kind) && { writes: paths }),
    });
    return tool;
  }
}

/** Some agents count cached tokens as input too, and leave thinking out of their total. */
function tokensOf(used: z.infer<typeof usage>): Tokens {
  const { totalTokens, inputTokens, outputTokens, cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite } = used;
  const cachedAreInput = totalTokens < inputTokens + cacheRead + cacheWrite + outputTokens;
  const input = cachedAreInput ? Math.max(0, inputTokens - cacheRead - cacheWrite) : inputTokens;
  return { input, cacheRead, cacheWrite, output: outputTokens + used.thoughtTokens };
}
