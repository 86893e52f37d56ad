// Reads the agents' tool calls, and messages in the form of Anthropic's API, as Claude Code and Amp print them.
import * as z from "zod";
import type { Activity } from "../core/events.ts";
import { count, fields, flag, text } from "./json-lines.ts";

const block = z.object({
  type: text,
  name: text,
  text,
  input: fields,
  content: z.union([z.string(), z.array(z.object({ text }))]).catch(""),
  is_error: flag,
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

export type ToolUse = Extract<Activity, { kind: "tool" }>;

// Claude Code, Gemini CLI, OpenCode, Amp and pi give these names to their tools and to the tools' inputs.
const SHELL = /^(?:bash|(?:run_)?shell_command)$/i;
const EDITOR =
  /^(?:write|(?:multi|notebook)?edit|replace|(?:write|create|edit|delete)_file|undo_edit|(?:apply_)?patch)$/i;
const PATHS = ["file_path", "filePath", "notebook_path", "path"];
const DETAILS = ["command", "cmd", "pattern", ...PATHS, "dir_path", "url", "query", "description"];
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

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

export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(PATCHED)].map(([, path = ""]) => path);
}

export function toolUse(name: string, input: Record<string, unknown>): ToolUse {
  const first = (keys: string[]): string | undefined =>
    keys.map((key) => input[key]).find((value) => typeof value === "string");
  const patched = patchedPaths(first(["patchText"]) ?? "");
  const writes = EDITOR.test(name) ? [first(PATHS), ...patched].filter((path) => path !== undefined) : [];
  return {
    kind: "tool",
    name,
    detail: first(DETAILS) ?? writes.join(", "),
    ...(SHELL.test(name) && { shell: true }),
    ...(writes.length > 0 && { writes }),
  };
}
