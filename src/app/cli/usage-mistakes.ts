// These checks catch what a newcomer may well type, where the parser alone would answer badly or not at all.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { TRACKERS } from "../../services/trackers.ts";

/** Other tools have these names for commands. The parser suggests only by spelling, and takes `start` for `status`. */
const SYNONYMS = {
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

/** Refuses a first word that is not a command. It never repeats a flag's value, which may be a secret. */
export function refuseMissingCommand(ralph: Command, [first = "", ...rest]: string[]): void {
  const meant = Object.entries(SYNONYMS).find(([, words]) => words.includes(first));
  if (meant) throw new UsageError(`There is no \`ralph ${first}\`.`, `Did you mean \`ralph ${meant[0]}\`?`);

  const [flag] = first.split("=");
  const commands = ralph.commands.filter(({ options }) => options.some(({ long }) => long === flag));
  const namedIn = (words: string[]): Command | undefined => commands.find((command) => words.includes(command.name()));
  const owner = namedIn(rest) ?? namedIn(["run"]) ?? commands[0];
  if (owner) throw new UsageError(`${flag} goes after a command.`, `For example: ralph ${owner.name()} ${flag}`);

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

/** Refuses a prompt that is a tracker's name or a mistyped file name. `findInput` refuses a file that exists. */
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
