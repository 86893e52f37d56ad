import { hasCliSyntax, type Input } from "../prompt-text.ts";

/** The user's own text opens a prompt, so a command there is one that they asked for. */
const OPENS_WITH_COMMAND = /^\/[\w:-]+(?:\s|$)/;

/** This keeps Claude Code from attaching the files that a prompt names after an `@`, where it must parse the prompt. */
export const NO_FILE_MENTIONS = { CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1" };

/**
 * The arguments, the input and the variables that bring the prompt to the model unchanged. As plain text, `@/any/path`
 * attaches that file with no permission check. A message that is marked `client_composed` is not parsed, but the CLI may
 * then leave its listings of skills and tools out of the first request, so only a prompt that needs it is sent in that way.
 */
export function promptInput(prompt: string): Input & { env?: NodeJS.ProcessEnv } {
  if (OPENS_WITH_COMMAND.test(prompt)) return { args: [], stdin: prompt, env: NO_FILE_MENTIONS };
  if (!hasCliSyntax(prompt)) return { args: [], stdin: prompt };
  const event = { type: "user", client_composed: true, message: { role: "user", content: prompt } };
  return { args: ["--input-format", "stream-json"], stdin: `${JSON.stringify(event)}\n` };
}
