import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import type { Activity } from "../../core/events.ts";
import type { UsageWindow } from "../../core/usage-windows.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { count, fields, flag, optional, parseLine, text } from "../json-lines.ts";
import { growingFile, type SessionLayout } from "../session-files.ts";
import { usage } from "./events.ts";

/** In a file's first line, a subagent at any depth has the main thread's id as its `session_id`. */
const header = z.object({ payload: z.object({ session_id: text }) });

const item = z.object({
  type: text,
  status: text,
  command: z.array(text).catch([]),
  aggregated_output: text,
  changes: fields,
});

const usageWindow = z.object({ used_percent: count, resets_at: count });
const rateLimits = z.object({
  primary: usageWindow,
  secondary: optional(usageWindow),
  credits: optional(z.object({ has_credits: flag, unlimited: flag })),
});

const entry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("token_usage_record"), payload: z.object({ thread_id: text, model: text, usage }) }),
  z.object({
    type: z.literal("event_msg"),
    payload: z.object({
      type: text,
      thread_id: text,
      item: optional(item),
      // Only a ChatGPT plan has a window of use.
      rate_limits: optional(rateLimits),
    }),
  }),
]);

/** Counts the requests of a thread and of its subagents, and shows the subagents' commands and edits. */
export function codexSessions(monitor: CallMonitor, home: string, threadId: string): SessionLayout {
  const { meter } = monitor;
  const inHome = { cwd: home, absolute: true };
  /** Other lanes and the user write to the same folders, so a file's header decides whether it is this call's. */
  const isOurs = new Map<string, boolean>();
  const belongs = (path: string): boolean => {
    if (!isOurs.has(path)) {
      const [first] = growingFile(path)();
      if (first !== undefined) isOurs.set(path, parseLine(header, first)?.payload.session_id === threadId);
    }
    return isOurs.get(path) ?? false;
  };

  return {
    id: threadId,
    findMain: () => globSync(`sessions/*/*/*/*-${threadId}.jsonl`, inHome)[0],
    // There is a folder for each day, and a call can pass midnight.
    findSubagents: (main) =>
      globSync("sessions/*/*/*", { ...inHome, onlyDirectories: true })
        .filter((day) => day >= dirname(main))
        .flatMap((day) => globSync("*.jsonl", { cwd: day, absolute: true }))
        .filter((path) => path !== main && belongs(path)),
    onLine(line, path, inSubagent) {
      const event = parseLine(entry, line);
      // A subagent's file starts with a copy of its parent's history.
      if (!event || !(event.payload.thread_id === "" || path.endsWith(`${event.payload.thread_id}.jsonl`))) return;
      if (event.type === "token_usage_record") {
        const request = { model: event.payload.model, tokens: event.payload.usage };
        if (inSubagent) meter.addUnreported(request);
        else meter.addRequest(request);
      } else if (event.payload.rate_limits) {
        if (!meter.usage.subscription) meter.set({ subscription: true });
        if (!inSubagent) monitor.reportWindows(windowsOf(event.payload.rate_limits));
      } else if (inSubagent && event.payload.type === "item_completed" && event.payload.item) {
        monitor.showSubagent(activitiesOf(event.payload.item));
      }
    },
  };
}

/** Once a window is used up, an account that has bought credits goes on at their expense. */
function windowsOf({ primary, secondary, credits }: z.infer<typeof rateLimits>): UsageWindow[] {
  const isPaid = credits?.has_credits && !credits.unlimited;
  return [primary, secondary ?? []].flat().map(({ used_percent, resets_at }) => ({
    usedPercent: used_percent,
    resetsAt: resets_at * 1000,
    ...(isPaid && used_percent >= 100 && { isOverage: true }),
  }));
}

function activitiesOf({ type, status, command, aggregated_output, changes }: z.infer<typeof item>): Activity[] {
  const result: Activity = { kind: "tool-result", text: aggregated_output, failed: /failed|declined/.test(status) };
  const writes = Object.keys(changes);
  if (type === "FileChange") return [{ kind: "tool", name: "edit", detail: writes.join(", "), writes }, result];
  if (type !== "CommandExecution") return [];
  return [{ kind: "tool", name: "shell", detail: command.at(-1) ?? "", shell: true }, result];
}
