import * as z from "zod";
import type { Activity } from "../../core/events.ts";
import { leadingWords } from "../../system/process/shell-syntax.ts";
import type { CallMonitor } from "../call-monitor.ts";
import type { Fault } from "../failures.ts";
import { count, optional, text } from "../json-lines.ts";
import { splitCached } from "../prices.ts";
import { readResetTime } from "../reset-time.ts";

/** With no network, Codex reconnects for ever. This many tries take it about 45 s. */
const MAX_RECONNECTS = 5;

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

export const codexEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: text }),
  z.object({ type: z.enum(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("error"), message: text }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: text }) }),
  z.object({ type: z.literal("turn.completed"), usage: optional(usage) }),
]);

export function readEvents(monitor: CallMonitor, model: string | null): (event: z.infer<typeof codexEvent>) => void {
  const begun = new Set<string>();
  let errors = 0;

  const onItem = (now: z.infer<typeof item>, completed: boolean): void => {
    errors = 0;
    monitor.resume();
    if (now.type === "agent_message" && completed) monitor.show({ kind: "text", text: now.text });
    const tool = toolOf(now);
    if (!tool) return;
    if (!begun.delete(now.id)) monitor.show(tool);
    if (!completed) begun.add(now.id);
    else monitor.show({ kind: "tool-result", text: now.aggregated_output, failed: /failed|declined/.test(now.status) });
  };

  // An `error` may be followed by a retry that works. Only `turn.failed` is final.
  const onError = (message: string): void => {
    const fault = faultOf(message);
    errors++;
    const isFinal = fault.status === 401 ? errors > 1 : /waiting for network/.test(message) && errors >= MAX_RECONNECTS;
    monitor.show({ kind: "stderr", text: message });
    monitor.fail(fault, isFinal ? 0 : null);
  };

  return (event) => {
    switch (event.type) {
      case "item.started":
      case "item.completed":
        if (event.item.type === "error") monitor.show({ kind: "stderr", text: event.item.message });
        else onItem(event.item, event.type === "item.completed");
        break;
      case "error":
        onError(event.message);
        break;
      case "turn.failed":
        monitor.fail(faultOf(event.error.message));
        break;
      case "turn.completed":
        if (event.usage) monitor.meter.applyTotals([{ model, tokens: event.usage }]);
        monitor.finish();
    }
  };
}

function toolOf({ type, command, changes, tool, query }: z.infer<typeof item>): Activity | null {
  if (type === "command_execution") {
    const [shell = "", option = "", script, extra] = leadingWords(command);
    const detail = (shell.endsWith("sh") && /^-l?c$/.test(option) && !extra && script) || command;
    return { kind: "tool", name: "shell", detail, shell: true };
  }
  const writes = changes.map(({ path }) => path);
  if (type === "file_change") return { kind: "tool", name: "edit", detail: writes.join(", "), writes };
  return /_tool_call$|^web_search$/.test(type) ? { kind: "tool", name: tool || type, detail: query } : null;
}

function faultOf(rawMessage: string): Fault {
  const message = /^Reconnecting.*?\((.*)\)$/s.exec(rawMessage)?.[1] ?? rawMessage;
  const minute = /usage limit/.test(message) ? readResetTime(message, Date.now()) : null;
  return {
    message,
    status: statusIn(message),
    // Codex leaves out the seconds, so the limit may last until that minute is over.
    resetsAt: minute && minute + 60_000,
  };
}

function statusIn(message: string): number | undefined {
  if (message.startsWith("Missing environment variable")) return 401;
  const given = /status:? (\d{3})\b/.exec(message)?.[1];
  if (given) return Number(given);
  return message.includes("invalid_request_error") ? 400 : undefined;
}
