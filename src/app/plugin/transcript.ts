import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { parseLine, text } from "../../agents/json-lines.ts";
import { activitiesOf, blocks, messageUsage } from "../../agents/messages.ts";
import { Meter, type Request } from "../../agents/meter.ts";
import { allTokens, loadPricer } from "../../agents/prices.ts";
import type { Activity } from "../../core/events.ts";
import type { Usage } from "../../core/spend.ts";
import { readWholeLines } from "../../store/read.ts";

/** Maps each of a session's transcripts to the number of bytes that have been read. */
export type Offsets = Record<string, number>;

/** A part records what Claude did and used between two offsets of the conversation. */
export interface TranscriptPart {
  activities: Activity[];
  usage: Usage;
  /** These models answered the requests. */
  models: string[];
  /** The user typed these messages while Claude worked. */
  queued: string[];
  /** Claude last acted, or was interrupted, at this time. */
  lastAt: number | null;
  /** This is true if the last request ended Claude's turn. */
  endsTurn: boolean;
  end: Offsets;
}

const FINAL_MESSAGE_WAIT_MS = 2000;
const POLL_MS = 50;

const entry = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assistant"),
    timestamp: text,
    message: z.object({ id: text, model: text, stop_reason: text, content: blocks, usage: messageUsage }),
  }),
  z.object({ type: z.literal("user"), timestamp: text, message: z.object({ content: blocks }) }),
  z.object({ type: z.literal("api-request-route"), credential: text }),
  z.object({ type: z.literal("queue-operation"), operation: z.literal("enqueue"), content: text }),
]);

/** Returns the sizes of the session's own transcript and then of its subagents' transcripts. */
export function transcriptEnds(path: string): Offsets {
  const others = path ? globSync("subagents/**/*.jsonl", { cwd: path.replace(/\.jsonl$/, ""), absolute: true }) : [];
  return Object.fromEntries(
    [path, ...others].map((file) => [file, statSync(file, { throwIfNoEntry: false })?.size ?? 0]),
  );
}

/** A transcript has tokens and no dollars, so the cost is an estimate. With no request in it, the cost is unknown. */
export async function readTranscript(path: string, from: Offsets): Promise<TranscriptPart> {
  const meter = new Meter(await loadPricer(), () => {});
  // Each block of a message is an entry, with the usage of the whole so far.
  const requests = new Map<string, Request>();
  const activities: Activity[] = [];
  const queued: string[] = [];
  const end = { ...from };
  let endsTurn = false;
  let lastAt = 0;
  for (const [file, size] of Object.entries(transcriptEnds(path))) {
    if (size <= (from[file] ?? 0)) continue;
    const page = readWholeLines(file, from[file] ?? 0);
    end[file] = page.end;
    for (const event of page.lines.flatMap((line) => parseLine(entry, line) ?? [])) {
      if (event.type === "api-request-route") meter.set({ subscription: event.credential === "login" });
      else if (event.type === "queue-operation") queued.push(event.content);
      else activities.push(...activitiesOf(event.type, event.message.content));
      if ("timestamp" in event) lastAt = Math.max(lastAt, Date.parse(event.timestamp) || 0);
      if (event.type !== "assistant") continue;
      const { id, model, usage: tokens, stop_reason } = event.message;
      if (tokens && allTokens(tokens) > 0) requests.set(id, { model, tokens, inSubagent: file !== path });
      if (file === path) endsTurn = stop_reason !== "" && stop_reason !== "tool_use";
    }
  }
  for (const request of requests.values()) meter.addRequest(request);
  const models = [...new Set([...requests.values()].flatMap(({ model }) => model ?? []))];
  return { activities, usage: meter.usage, models, queued, lastAt: lastAt || null, endsTurn, end };
}

/** Claude Code may call the hook before it has written the final message. A message that comes too late counts next time. */
export async function readFinishedTurn(path: string, from: Offsets): Promise<TranscriptPart> {
  const giveUpAt = performance.now() + FINAL_MESSAGE_WAIT_MS;
  for (;;) {
    const part = await readTranscript(path, from);
    if (part.endsTurn || performance.now() > giveUpAt) return part;
    await sleep(POLL_MS);
  }
}
