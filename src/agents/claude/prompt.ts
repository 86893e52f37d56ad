import { hasCliSyntax, type Input } from "../prompt-text.ts";

/**
 * The arguments and the input that bring the prompt to the model unchanged. As plain text, `@/any/path` attaches that
 * file with no permission check. A message that is marked `client_composed` is not parsed, but the CLI may then leave
 * its listings of skills and tools out of the first request, so only a prompt that needs it is sent in that way.
 */
export function promptInput(prompt: string): Input {
  if (!hasCliSyntax(prompt)) return { args: [], stdin: prompt };
  const event = { type: "user", client_composed: true, message: { role: "user", content: prompt } };
  return { args: ["--input-format", "stream-json"], stdin: `${JSON.stringify(event)}\n` };
}
