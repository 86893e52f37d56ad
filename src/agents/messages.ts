// Messages in the form of Anthropic's API, as Claude Code and Amp print them.
import * as z from "zod";
import type { Activity } from "../core/events.ts";
import { count, fields, text } from "./json-lines.ts";
import { toolUse } from "./tools.ts";

const block = z.object({
  type: text,
  name: text,
  text,
  input: fields,
  content: z.union([z.string(), z.array(z.object({ text }))]).catch(""),
  is_error: z.boolean().catch(false),
});

export const blocks = z.array(block).catch([]);

export const messageUsage = z
  .object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) => ({
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  }))
  .optional()
  .catch(undefined);

/** A user's text is the prompt, and is left out. */
export function activitiesOf(role: "user" | "assistant", message: z.infer<typeof blocks>): Activity[] {
  return message.flatMap(({ type, text, name, input, content, is_error }): Activity[] => {
    if (type === "text" && role === "assistant") return [{ kind: "text", text }];
    if (type === "tool_use") return [toolUse(name, input)];
    if (type !== "tool_result") return [];
    const output = typeof content === "string" ? content : content.map((part) => part.text).join("\n");
    return [{ kind: "tool-result", text: output, failed: is_error }];
  });
}
