import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import type { CallMonitor } from "../call-monitor.ts";
import { count, fields, parseLine, text } from "../json-lines.ts";
import { toolUse } from "../messages.ts";
import type { SessionLayout } from "../session-files.ts";
import { tokensOf } from "./events.ts";

const ENDED = ["success", "error", "cancelled"];

const response = z.object({ output: text, error: text });
const result = z.array(z.object({ functionResponse: z.object({ response }).optional() })).catch([]);

/** The CLI writes a message of the model's again each time that one of its tools changes state. */
const message = z.object({
  id: text,
  model: text,
  tokens: z.object({ total: count, input: count, cached: count }),
  toolCalls: z.array(z.object({ id: text, name: text, args: fields, status: text, result })).catch([]),
});

interface Session {
  home: string;
  id: string;
  /** Over ACP, the agent reports the main session's tokens alone. Headless, its totals cover the subagents too. */
  overAcp: boolean;
}

/** Counts the requests of a session and of its subagents, and shows the subagents' tools. */
export function geminiSessions(monitor: CallMonitor, { home, id, overAcp }: Session): SessionLayout {
  const { meter } = monitor;
  const counted = new Set<string>();
  const shown = new Set<string>();
  return {
    id,
    findMain: () => globSync(`.gemini/tmp/*/chats/*-${id.slice(0, 8)}.jsonl`, { cwd: home, absolute: true })[0],
    findSubagents: (main) => globSync("**/*.jsonl", { cwd: join(dirname(main), id), absolute: true }),
    onLine(line, _, inSubagent) {
      const entry = parseLine(message, line);
      if (!entry) return;
      if (!counted.has(entry.id)) {
        counted.add(entry.id);
        const { total, input, cached } = entry.tokens;
        const request = { model: entry.model, tokens: tokensOf(total, input, cached), inSubagent };
        if (!overAcp) meter.addRequest(request);
        else if (inSubagent) meter.addUnreported(request);
      }
      for (const tool of inSubagent ? entry.toolCalls : []) {
        const key = `${entry.id} ${tool.id}`;
        if (!ENDED.includes(tool.status) || shown.has(key)) continue;
        shown.add(key);
        const answer = tool.result[0]?.functionResponse?.response;
        monitor.showSubagent([
          toolUse(tool.name, tool.args),
          { kind: "tool-result", text: answer?.output || answer?.error || "", failed: tool.status !== "success" },
        ]);
      }
    },
  };
}
