import * as z from "zod";
import type { Activity } from "../../core/events.ts";
import { leadingWords } from "../../system/process/shell-syntax.ts";
import type { Exchange } from "../exchange.ts";
import type { Fault } from "../failures.ts";
import { count, text } from "../json-lines.ts";
import { splitCached } from "../prices.ts";
import { readResetTime } from "../reset-time.ts";

/** With no network, Codex reconnects for ever. This many tries take it about 45 s. */
const MOST_RECONNECTS = 5;

export const usage = z
  .object({ input_tokens: count, cached_input_tokens: count, cache_write_input_tokens: count, output_tokens: count })
  .transform((used) =>
    splitCached({
      input: used.input_tokens,
      cacheRead: used.cached_input_tokens,
      cacheWrite: used.cache_write_input_tokens,
      output: used.output_tokens,
    }),
  );

const item = z.object({
  id: text,
  type: text,
  status: text,
  text,
  message: text,
  command: text,
  aggregated_output: text,
  changes: z.array(z.object({ path: text })).catch([]),
  tool: text,
  query: text,
});

/** The parts of `exec --json` that Ralph reads. */
export const codexEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: text }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("error"), message: text }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: text }) }),
  z.object({ type: z.literal("turn.completed"), usage: usage.optional().catch(undefined) }),
]);

export function readEvents(exchange: Exchange, model: string | null): (event: z.infer<typeof codexEvent>) => void {
  const begun = new Set<string>();
  let errors = 0;

  const onItem = (now: z.infer<typeof item>, completed: boolean): void => {
    errors = 0;
    exchange.goOn();
    if (now.type === "agent_message" && completed) exchange.show({ kind: "text", text: now.text });
    const tool = toolOf(now);
    if (!tool) return;
    if (!begun.delete(now.id)) exchange.show(tool);
    if (!completed) begun.add(now.id);
    else
      exchange.show({ kind: "tool-result", text: now.aggregated_output, failed: /failed|declined/.test(now.status) });
  };

  // An `error` may be followed by a retry that works. Only `turn.failed` is final.
  const onError = (message: string): void => {
    const fault = faultOf(message);
    errors++;
    const hopeless =
      fault.status === 401 ? errors > 1 : /waiting for network/.test(message) && errors >= MOST_RECONNECTS;
    exchange.show({ kind: "stderr", text: message });
    exchange.fail(fault, hopeless ? 0 : null);
  };

  return (event) => {
    switch (event.type) {
      case "item.started":
      case "item.completed":
        if (event.item.type === "error") exchange.show({ kind: "stderr", text: event.item.message });
        else onItem(event.item, event.type === "item.completed");
        break;
      case "error":
        onError(event.message);
        break;
      case "turn.failed":
        exchange.fail(faultOf(event.error.message));
        break;
      case "turn.completed":
        if (event.usage) exchange.meter.settle([{ model, tokens: event.usage }]);
        exchange.finish();
    }
  };
}

function toolOf({ type, command, changes, tool, query }: z.infer<typeof item>): Activity | null {
  if (type === "command_execution") {
    const [shell = "", flag = "", script, extra] = leadingWords(command);
    const detail = (shell.endsWith("sh") && /^-l?c$/.test(flag) && !extra && script) || command;
    return { kind: "tool", name: "shell", detail, shell: true };
  }
  const writes = changes.map(({ path }) => path);
  if (type === "file_change") return { kind: "tool", name: "edit", detail: writes.join(", "), writes };
  return /_tool_call$|^web_search$/.test(type) ? { kind: "tool", name: tool || type, detail: query } : null;
}

function faultOf(said: string): Fault {
  const message = /^Reconnecting.*?\((.*)\)$/s.exec(said)?.[1] ?? said;
  const minute = /usage limit/.test(message) ? readResetTime(message, Date.now()) : null;
  return {
    message,
    status: statusIn(message),
    // It leaves out the seconds, so the limit may hold until that minute is over.
    resetsAt: minute && minute + 60_000,
  };
}

function statusIn(message: string): number | undefined {
  if (message.startsWith("Missing environment variable")) return 401;
  const given = /status:? (\d{3})\b/.exec(message)?.[1];
  if (given) return Number(given);
  return message.includes("invalid_request_error") ? 400 : undefined;
}
