// A prompt holds text from issues and from the output of checks, and an agent's CLI must not act on any of it.

export interface Input {
  args: string[];
  stdin: string;
}

const OPENS_WITH_COMMAND = /^\s*[/!$]/;

/** Only the start of a message can be a command, so this keeps what follows it from being one. */
export const LEAD_IN = "Your instructions follow.\n\n";

/** This variable keeps Claude Code from attaching the files that a prompt names after an `@`. */
export const NO_FILE_MENTIONS = { CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1" };

/** Says whether a CLI could take some of the prompt for a command, or for a mention of a file, agent or resource. */
export function hasCliSyntax(prompt: string): boolean {
  return prompt.includes("@") || OPENS_WITH_COMMAND.test(prompt);
}

/** Guards the prompt of a CLI that has no way to turn its commands off. */
export function withoutCommand(prompt: string): string {
  return OPENS_WITH_COMMAND.test(prompt) ? LEAD_IN + prompt : prompt;
}
