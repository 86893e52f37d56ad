import type { Call } from "../agent.ts";
import { hasCliSyntax, type Input, LEAD_IN } from "../prompt-text.ts";
import { withSettingsFile } from "../user-settings.ts";

/** The CLI refuses to start a turn with no input. */
const START = "Follow the instructions above.";

/**
 * Lends the arguments and the input that bring the prompt to the model unchanged. On stdin, the CLI replaces `@18` by
 * the name of any file that holds "18", and attaches that file, and it would leave the backslash of `\@` in the text.
 * It does not parse a session that it imports, and sends that and its input as one message.
 */
export function withPrompt<Result>(call: Call, use: (input: Input) => Promise<Result>): Promise<Result> {
  if (!hasCliSyntax(call.prompt)) return use({ args: [], stdin: call.prompt });
  const records = [
    { sessionId: "ralph", projectHash: "ralph" },
    // The import drops a message that looks like a command.
    { id: "prompt", type: "user", content: [{ text: LEAD_IN }, { text: call.prompt }] },
  ];
  const content = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return withSettingsFile(call, { extension: "jsonl", content }, (file) =>
    use({ args: ["--session-file", file], stdin: START }),
  );
}
