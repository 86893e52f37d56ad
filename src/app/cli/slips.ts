// What a newcomer may well type, and what the parser alone would answer badly or not at all.

import { existsSync } from "node:fs";
import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { TRACKERS } from "../../services/trackers.ts";

/** Other tools' words. The parser suggests only by spelling, and would take `start` for `status`. */
const OTHER_WORDS = {
  "--version": ["version", "-v"],
  init: ["new", "setup"],
  run: ["start", "loop", "go"],
  tasks: ["list", "ls"],
  "status --watch": ["watch", "monitor"],
  ui: ["dashboard"],
  resume: ["continue"],
  cancel: ["stop", "kill", "abort"],
  rollback: ["undo", "revert"],
};

const FILE_NAME = /^[\w./~@-]{1,200}\.(?:md|txt|jsonc?|ya?ml)$/i;

/** For what stands where the command should. No flag's value is repeated, since it may be a secret. */
export function refuseMissingCommand(ralph: Command, [first = "", ...rest]: string[]): void {
  const meant = Object.entries(OTHER_WORDS).find(([, words]) => words.includes(first));
  if (meant) throw new UsageError(`There is no \`ralph ${first}\`.`, `Did you mean \`ralph ${meant[0]}\`?`);

  const [flag] = first.split("=");
  const takers = ralph.commands.filter(({ options }) => options.some(({ long }) => long === flag));
  const taker = takers.find((command) => rest.includes(command.name())) ?? takers[0];
  if (taker) throw new UsageError(`${flag} goes after a command.`, `For example: ralph ${taker.name()} ${flag}`);

  if (!first.startsWith("-") && (/\s/.test(first) || FILE_NAME.test(first))) {
    throw new UsageError(
      "The first word must be a command.",
      'To work on a prompt: ralph run "PROMPT". On a task list: ralph run --tasks FILE. To plan an idea: ralph plan "IDEA".',
    );
  }
}

/** Refuses text that was not quoted, or that names a command: `ralph run help` would pay an agent to work on that word. */
export function refuseUnmeantText(ralph: Command, noun: "prompt" | "idea", args: string[]): void {
  const command = noun === "idea" ? "plan" : "run";
  if (args.length > 1)
    throw new UsageError(
      `The ${noun} must be one argument, and there are ${args.length}.`,
      `Put it in quotes: ralph ${command} "${noun.toUpperCase()}".`,
    );
  const [text = ""] = args;
  const commands = [ralph, ...ralph.createHelp().visibleCommands(ralph)];
  // An idea may be a file or a folder, such as `tasks`.
  if (!commands.some((each) => each.name() === text) || (noun === "idea" && existsSync(text))) return;
  const meant = text === "help" ? `ralph ${command} --help` : `ralph ${text}`;
  throw new UsageError(
    `"${text}" would be the whole ${noun}.`,
    `Did you mean \`${meant}\`? If not, say it in more words.`,
  );
}

/** The same for a mistyped file name, or a tracker's. The name of a file that exists is refused with the input. */
export function refuseSourceAsPrompt(text: string): void {
  if (TRACKERS.has(text))
    throw new UsageError(`"${text}" would be the whole prompt.`, `Did you mean \`ralph run --tasks ${text}\`?`);
  if (FILE_NAME.test(text) && !existsSync(text)) {
    throw new UsageError(
      `The argument is the prompt itself, and ${text} looks like the name of a file that does not exist.`,
      "Use --prompt-file FILE for a prompt, or --tasks FILE for a task list.",
    );
  }
}
