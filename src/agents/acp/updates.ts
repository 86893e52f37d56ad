import * as z from "zod";
import type { Call } from "../agent.ts";
import type { Exchange } from "../exchange.ts";
import { count, fields, text } from "../json-lines.ts";
import type { Tokens } from "../prices.ts";
import { type Tool, WRITING } from "./permissions.ts";

const given = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const content = z.object({ text });

/** An update gives only the fields that have changed. */
const toolFields = z.object({
  toolCallId: text,
  kind: given(z.string()),
  title: given(z.string()),
  status: given(z.string()),
  rawInput: given(fields),
  locations: given(z.array(z.object({ path: text }))),
  content: given(z.array(z.object({ path: text, content: given(content) }))),
});

/** The parts of `session/update` that Ralph reads. */
const notification = z.object({
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), messageId: text, content }),
    toolFields.extend({ sessionUpdate: z.enum(["tool_call", "tool_call_update"]) }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      used: count,
      cost: given(z.object({ amount: count, currency: z.literal("USD") })),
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
const promptResponse = z.object({ stopReason: text, usage: given(usage) });

interface OpenTool extends Tool {
  shown: boolean;
}

/** Tells an exchange what a session's updates mean. */
export class Updates {
  readonly #exchange: Exchange;
  readonly #readOnly: boolean;
  readonly #tools = new Map<string, OpenTool>();
  readonly #asked = new Set<string>();
  #messageId = "";
  #reportedCost = 0;
  #wroteUnasked = false;

  constructor(exchange: Exchange, { readOnly }: Call) {
    this.#exchange = exchange;
    this.#readOnly = readOnly;
  }

  add(params: unknown): void {
    const update = notification.safeParse(params).data?.update;
    if (update?.sessionUpdate === "agent_message_chunk") {
      if (update.messageId !== this.#messageId) this.#exchange.endMessage();
      this.#messageId = update.messageId;
      this.#exchange.addPiece(update.content.text);
    } else if (update?.sessionUpdate === "usage_update") {
      const { meter } = this.#exchange;
      this.#reportedCost = update.cost?.amount || this.#reportedCost;
      // Until the turn ends, the context is all that is known of its tokens.
      const contextTokens = Math.max(meter.usage.contextTokens, update.used);
      meter.set({
        contextTokens,
        tokens: Math.max(meter.usage.tokens, contextTokens),
        costUsd: this.#reportedCost || null,
      });
    } else if (update) this.#tool(update);
  }

  /** All that is known of a tool that the agent asks to use. */
  askedAbout(toolCall: unknown): Tool {
    const update = toolFields.parse(toolCall);
    this.#asked.add(update.toolCallId);
    return this.#show(this.#merge(update));
  }

  end(response: unknown, model: string | null): void {
    const { stopReason, usage: used } = promptResponse.safeParse(response).data ?? {};
    const { meter } = this.#exchange;
    if (used) {
      meter.set({ tokens: 0 });
      meter.settle([
        { model: this.#reportedCost ? null : (model?.replace(/.*\//, "") ?? null), tokens: tokensOf(used) },
      ]);
    }
    if (this.#wroteUnasked) return;
    if (stopReason === "end_turn" || stopReason === "refusal") this.#exchange.finish();
    else if (stopReason?.startsWith("max_")) this.#exchange.cutShort();
    else this.#exchange.fail({ message: `its turn ended as ${stopReason || "nothing that ACP knows"}` });
  }

  #tool(update: z.infer<typeof toolFields>): void {
    const { toolCallId: id, status, content = [] } = update;
    const tool = this.#merge(update);
    // While it is pending, its input may still be on the way.
    if (!status || status === "pending") return;
    this.#show(tool);
    if (status === "in_progress") return;
    const output = content.flatMap((part) => part.content?.text ?? []).join("\n");
    this.#exchange.show({ kind: "tool-result", text: output, failed: status === "failed" });
    this.#tools.delete(id);
    const asked = this.#asked.delete(id);
    if (this.#readOnly && status === "completed" && WRITING.includes(tool.kind) && !asked) {
      this.#wroteUnasked = true;
      const message = `it changed files without asking (${tool.title}), in a call that may only read`;
      this.#exchange.fail({ message, fix: "set the agent to ask before it writes, or choose another" }, 0);
    }
  }

  #merge({ toolCallId, kind, title, rawInput, locations = [], content = [] }: z.infer<typeof toolFields>): OpenTool {
    const tool = this.#tools.get(toolCallId) ?? { kind: "other", title: "", command: null, paths: [], shown: false };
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
    this.#exchange.show({
      kind: "tool",
      name: kind,
      ...(kind === "execute" ? { detail: command ?? title, shell: true } : { detail: paths.join(", ") || title }),
      ...(WRITING.includes(kind) && { writes: paths }),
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
