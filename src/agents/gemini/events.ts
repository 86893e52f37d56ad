import * as z from "zod";
import type { Exit } from "../../system/process/program.ts";
import type { CallMonitor } from "../call-monitor.ts";
import type { Fault } from "../failures.ts";
import { count, fields, text } from "../json-lines.ts";
import { type ToolUse, toolUse } from "../messages.ts";
import { type Grant, missingRules } from "../permissions.ts";
import { splitCached, type Tokens } from "../prices.ts";
import { readResetTime, readWait } from "../reset-time.ts";

export const EXIT_NO_LOGIN = 41;
const EXIT_BAD_SETUP = [42, 44, 52, 55];

const error = z.object({ type: text, message: text }).catch({ type: "", message: "" });
const totals = z.object({ total_tokens: count, input_tokens: count, cached: count });

export const geminiEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), session_id: text }),
  z.object({ type: z.literal("message"), role: text, content: text }),
  z.object({ type: z.literal("tool_use"), tool_id: text, tool_name: text, parameters: fields }),
  z.object({ type: z.literal("tool_result"), tool_id: text, status: text, output: text, error }),
  z.object({ type: z.literal("error"), severity: text, message: text }),
  z.object({
    type: z.literal("result"),
    status: text,
    error,
    stats: z.object({ models: z.record(z.string(), totals) }).catch({ models: {} }),
  }),
]);

/** The CLI's count of output leaves out thinking, which is billed as output and is in its total. */
export function tokensOf(total: number, input: number, cacheRead: number): Tokens {
  return splitCached({ input, cacheRead, cacheWrite: 0, output: Math.max(0, total - input) });
}

export function readEvents(monitor: CallMonitor, grant: Grant | null): (event: z.infer<typeof geminiEvent>) => void {
  const tools = new Map<string, ToolUse>();
  let lastError = "";
  return (event) => {
    switch (event.type) {
      case "message":
        if (event.role === "assistant") monitor.addChunk(event.content);
        break;
      case "tool_use": {
        const tool = toolUse(event.tool_name, event.parameters);
        tools.set(event.tool_id, tool);
        monitor.show(tool);
        break;
      }
      case "tool_result": {
        const tool = tools.get(event.tool_id);
        tools.delete(event.tool_id);
        monitor.show({
          kind: "tool-result",
          text: event.output || event.error.message,
          failed: event.status === "error",
        });
        if (grant && tool && event.error.type === "policy_violation") monitor.deny(rulesFor(tool, grant));
        break;
      }
      case "error":
        if (event.severity === "error") lastError = event.message;
        monitor.show({ kind: "stderr", text: event.message });
        break;
      case "result":
        monitor.meter.applyTotals(
          Object.entries(event.stats.models).map(([model, used]) => ({
            model,
            tokens: tokensOf(used.total_tokens, used.input_tokens, used.cached),
          })),
        );
        if (event.status === "success") monitor.finish();
        else if (event.error.type === "FatalTurnLimitedError") monitor.cutShort();
        else monitor.fail(faultOf(event.error.message || lastError || "it reported an error, and no cause"));
    }
  };
}

function rulesFor({ name, detail, shell, writes }: ToolUse, grant: Grant): string[] {
  if (shell) return missingRules(detail, grant);
  return writes || grant.tools.includes(name) ? [] : [`tool:${name}`];
}

/** The API's daily quotas start again at midnight, Pacific time. */
function faultOf(message: string): Fault {
  const daily = /daily quota/.test(message) && readWait(message) === null;
  return { message, resetsAt: daily ? readResetTime("resets 12am (America/Los_Angeles)", Date.now()) : null };
}

/** After a failed request, the exit code is the HTTP status modulo 256. */
export function faultOfExit({ code }: Exit): Partial<Fault> {
  if (code === EXIT_NO_LOGIN) return { status: 401 };
  if (code !== null && EXIT_BAD_SETUP.includes(code)) return { fix: "correct what it names" };
  return code !== null && code >= 400 - 256 ? { status: code + 256 } : {};
}
