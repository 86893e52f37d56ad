import * as z from "zod";
import type { Call } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { count, fields, optional, text } from "../json-lines.ts";
import { patchedPaths } from "../messages.ts";
import type { Tokens } from "../prices.ts";
import type { Habits } from "./habits.ts";
import { type Tool, WRITE_TOOLS } from "./permissions.ts";

const content = z.object({ text });
const commandList = z.string().or(z.array(z.string()).transform((all) => all.join("\n")));

/** An update gives only the fields that have changed. */
const toolFields = z.object({
  toolCallId: text,
  kind: optional(z.string()),
  title: optional(z.string()),
  status: optional(z.string()),
  rawInput: optional(fields),
  rawOutput: z.unknown().optional(),
  locations: optional(z.array(z.object({ path: text }))),
  content: optional(z.array(z.object({ path: text, content: optional(content) }))),
});

const usage = z.object({
  totalTokens: count,
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
  thoughtTokens: count,
});
/** Qwen Code adds these fields to a chunk. Only a subagent's chunks have a parent. */
const chunkMeta = z.object({ usage: optional(usage), parentToolCallId: text }).catch({ parentToolCallId: "" });

const notification = z.object({
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), messageId: text, content, _meta: chunkMeta }),
    toolFields.extend({ sessionUpdate: z.enum(["tool_call", "tool_call_update"]) }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      used: count,
      cost: optional(z.object({ amount: count, currency: z.literal("USD") })),
    }),
  ]),
});

const promptResponse = z.object({ stopReason: text, usage: optional(usage) });

interface OpenTool extends Tool {
  shown?: boolean;
  asked?: boolean;
}

export class Updates {
  model: string | null = null;
  /** A tool has been refused, and the model has said nothing since. */
  awaitsWord = false;
  readonly #monitor: CallMonitor;
  readonly #habits: Habits;
  readonly #call: Call;
  readonly #tools = new Map<string, OpenTool>();
  #messageId = "";
  #reportedCost = 0;
  #wroteUnasked = false;

  constructor(monitor: CallMonitor, call: Call, habits: Habits) {
    this.#habits = habits;
    this.#monitor = monitor;
    this.#call = call;
  }

  add(params: unknown): void {
    const update = notification.safeParse(params).data?.update;
    if (update?.sessionUpdate === "agent_message_chunk") {
      this.#chunk(update.content.text, update.messageId, update._meta);
    } else if (update?.sessionUpdate === "usage_update") {
      if (this.#habits.requestsIn) return;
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

  /** Says whether a turn ended only because a tool was refused. It says so once for each refusal. */
  stoppedAtRefusal({ stopReason }: { stopReason: string }): boolean {
    const hasStopped = this.awaitsWord && stopReason === "end_turn";
    this.awaitsWord = false;
    return hasStopped && !this.#monitor.hasEnded;
  }

  end(response: unknown): void {
    const { stopReason, usage: used } = promptResponse.safeParse(response).data ?? {};
    const { meter } = this.#monitor;
    if (used && !this.#habits.requestsIn) {
      meter.set({ tokens: 0 });
      meter.applyTotals([{ model: this.#reportedCost ? null : pricedName(this.model), tokens: tokensOf(used) }]);
    }
    if (this.#wroteUnasked) return;
    this.#monitor.catchUp();
    const fault = this.#habits.hiddenFault?.();
    if (fault) this.#monitor.fail(fault);
    else if (stopReason === "end_turn" || stopReason === "refusal") this.#monitor.finish();
    else if (stopReason?.startsWith("max_")) this.#monitor.cutShort();
    else this.#monitor.fail({ message: `its turn ended as ${stopReason || "nothing that ACP knows"}` });
  }

  #chunk(words: string, messageId: string, { usage: used, parentToolCallId }: z.infer<typeof chunkMeta>): void {
    const inSubagent = parentToolCallId !== "";
    if (used && this.#habits.requestsIn === "chunks") {
      this.#monitor.meter.addRequest({ model: pricedName(this.model), tokens: tokensOf(used), inSubagent });
    }
    if (words === "" || inSubagent) return;
    if (this.#habits.notices?.test(words)) {
      this.#call.onActivity({ kind: "stderr", text: words });
      return;
    }
    if (messageId !== this.#messageId) this.#monitor.endMessage();
    this.#messageId = messageId;
    this.#monitor.addChunk(words);
    this.awaitsWord = false;
  }

  #tool(update: z.infer<typeof toolFields>): void {
    const { toolCallId: id, status, content = [], rawOutput = "" } = update;
    const tool = this.#merge(update);
    // The input of a pending tool may not have arrived yet.
    if (!status || status === "pending") return;
    this.#show(tool);
    if (status === "in_progress") return;
    const output = content.flatMap((part) => part.content?.text ?? []).join("\n");
    const raw = typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
    this.#monitor.show({ kind: "tool-result", text: content.length > 0 ? output : raw, failed: status === "failed" });
    this.#tools.delete(id);
    if (this.#call.readOnly && status === "completed" && WRITE_TOOLS.includes(tool.kind) && !tool.asked) {
      this.#wroteUnasked = true;
      const message = `it changed files without asking (${tool.title}), in a call that may only read`;
      this.#monitor.fail({ message, fix: "set the agent to ask before it writes, or choose another" }, 0);
    }
  }

  #merge({ toolCallId, kind, title, rawInput, locations = [], content = [] }: z.infer<typeof toolFields>): OpenTool {
    const tool = this.#tools.get(toolCallId) ?? { kind: "other", title: "", command: null, paths: [] };
    this.#tools.set(toolCallId, tool);
    const { command, commands, path, input } = rawInput ?? {};
    // Cline gives a list of commands, and names a file only in the tool's input. A list in `command` is the words of
    // one command, as Codex gives it, and the title then stands for it.
    const line = (commands === undefined ? z.string().safeParse(command) : commandList.safeParse(commands)).data;
    const named = locations.length > 0 ? [] : [text.parse(path), ...patchedPaths(text.parse(input))];
    tool.title = title ?? tool.title;
    tool.kind = kind ? (this.#habits.kindOf?.(kind, tool.title) ?? kind) : tool.kind;
    tool.command = line ?? tool.command;
    const placed = [...locations, ...content].map((each) => each.path);
    tool.paths = [...new Set([...tool.paths, ...placed, ...named])].filter(Boolean);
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

/** Drops the provider from `provider/model`, or from Qwen Code's `$runtime|provider|model(provider)`. */
function pricedName(model: string | null): string | null {
  return model?.replace(/.*[/|]|\([\w-]+\)$/g, "") ?? null;
}

/** Some agents count cached tokens as input too, and leave thinking out of their total. */
function tokensOf(used: z.infer<typeof usage>): Tokens {
  const { totalTokens, inputTokens, outputTokens, cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite } = used;
  const cachedAreInput = totalTokens < inputTokens + cacheRead + cacheWrite + outputTokens;
  const input = cachedAreInput ? Math.max(0, inputTokens - cacheRead - cacheWrite) : inputTokens;
  return { input, cacheRead, cacheWrite, output: outputTokens + used.thoughtTokens };
}
