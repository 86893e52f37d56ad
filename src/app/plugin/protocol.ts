// This file defines what Claude Code sends to a hook, and what a hook can answer.

import * as z from "zod";
import { text } from "../../agents/json-lines.ts";
import { UsageError } from "../../core/errors.ts";
import { inert } from "../../core/text.ts";
import { type Line, textOf } from "../../ui/text/terminal.ts";

/** Claude Code puts a longer text in a file, and passes on only its start. */
export const MOST_CHARACTERS = 10_000;

const schema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().regex(/^[\w-]+$/),
  /** This id stays the same for a whole turn, which covers every iteration and anything typed meanwhile. */
  prompt_id: text,
  transcript_path: text,
  cwd: z.string(),
  prompt: text,
  command_name: text,
  command_args: text,
  /** This is set only in a subagent. */
  agent_id: text,
  tool_name: text,
  tool_input: z.object({ file_path: text }).catch({ file_path: "" }),
  last_assistant_message: text,
  background_tasks: z.array(z.object({ type: text, status: text })).catch([]),
  error: text,
});

export type HookEvent = z.infer<typeof schema>;
export type Answer = Record<string, unknown>;

export function parseHookEvent(json: unknown): HookEvent {
  const { data } = schema.safeParse(json);
  if (data) return data;
  throw new UsageError("That is no event of Claude Code's.", "Only the ralph-loop plugin runs `ralph hook`.");
}

/** The `lines` of an answer are shown to the user. The model never sees them. */
export const answers = {
  nothing: (): Answer => ({}),
  say: (lines: Line[]): Answer => ({ systemMessage: plain(lines) }),
  /** Gives Claude a prompt. After a Stop, that keeps it working. */
  prompt: ({ hook_event_name }: HookEvent, prompt: string, lines: Line[]): Answer => ({
    systemMessage: plain(lines),
    hookSpecificOutput: { hookEventName: hook_event_name, additionalContext: prompt },
  }),
  /** Answers a command, which then goes no further. */
  reply: (lines: Line[]): Answer => ({ decision: "block", reason: plain(lines) }),
  allowTool: (): Answer => ({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } }),
  /** Denies a tool call, and ends Claude's turn. */
  halt: (lines: Line[]): Answer => ({
    continue: false,
    stopReason: plain(lines),
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: "The Ralph loop has ended.",
    },
  }),
};

/** A long text loses its beginning, because its end has the verdict and what to type next. */
function plain(lines: Line[]): string {
  const whole = inert(lines.map(textOf).join("\n")).replace(/^\n+/, "");
  const text = whole.replace(/^ {2}Next .*/gm, (next) => next.replace("ralph resume", "/ralph-resume"));
  return text.length <= MOST_CHARACTERS ? text : `…${text.slice(1 - MOST_CHARACTERS)}`;
}
