import * as z from "zod";
import { count, flag, optional, text } from "../json-lines.ts";
import { blocks, messageUsage } from "../messages.ts";

const assistant = z.object({
  type: z.literal("assistant"),
  /** The CLI sets this on the message that it makes up for a failed request. */
  error: text,
  /** Only a subagent's messages have a parent. */
  parent_tool_use_id: text,
  message: z.object({
    id: text,
    model: text,
    content: blocks,
    usage: messageUsage,
  }),
});

const denial = z.object({
  tool_name: text,
  tool_use_id: text,
  tool_input: z.object({ command: text, file_path: text }).catch({ command: "", file_path: "" }),
});

const result = z.object({
  type: z.literal("result"),
  subtype: text,
  is_error: flag,
  result: text,
  errors: z.array(text).catch([]),
  terminal_reason: text,
  api_error_status: count,
  total_cost_usd: optional(z.number().nonnegative()),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
        costBasis: text,
      }),
    )
    .catch({}),
  permission_denials: z.array(denial).catch([]),
});

export const claudeEvent = z.discriminatedUnion("type", [
  assistant,
  result,
  z.object({ type: z.literal("user"), message: z.object({ content: blocks }) }),
  z.object({
    type: z.literal("system"),
    subtype: text,
    apiKeySource: text,
    error: text,
    message: text,
    tool_use_id: text,
    decision_reason_type: text,
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: text, resetsAt: count, isUsingOverage: flag }),
  }),
]);

export type SystemEvent = Extract<z.infer<typeof claudeEvent>, { type: "system" }>;
export type AssistantEvent = z.infer<typeof assistant>;
export type Denial = z.infer<typeof denial>;
export type ResultEvent = z.infer<typeof result>;
