import type { Command, Option } from "commander";
import { PROGRAMS } from "../../../agents/agents.ts";
import { ALL_OPTIONS } from "../../../engine/settings/options.ts";
import { TRACKER_NAMES } from "../../../services/trackers.ts";
import { TEMPLATES } from "../../init/templates.ts";

/** What Tab suggests for a value. */
export interface Suggestions {
  words: string[];
  files: boolean;
}

export interface Flag {
  long: string;
  short: string | undefined;
  help: string;
  repeats: boolean;
  /** This is null for a switch, which takes no value. */
  value: Suggestions | null;
}

export interface Subcommand {
  name: string;
  help: string;
  flags: Flag[];
  argument: Suggestions;
}

export interface Grammar {
  flags: Flag[];
  commands: Subcommand[];
}

const FILES: Suggestions = { words: [], files: true };
const rowOf = (option: Option) => ALL_OPTIONS.find(({ name }) => name === option.name());
const oneOf = (words: string[]): Suggestions => ({ words, files: false });

/** The key is the name that the help gives a value, or `command --flag` where that name says too little. */
const SUGGESTIONS: Record<string, Suggestions> = {
  FILE: FILES,
  PATH: FILES,
  GLOB: FILES,
  idea: FILES,
  SOURCE: { words: [...TRACKER_NAMES, "none"], files: true },
  source: { words: TRACKER_NAMES, files: true },
  AGENT: oneOf(PROGRAMS),
  "init --template": oneOf(Object.keys(TEMPLATES)),
};

/** Returns the commands and flags that the help shows. */
export function grammarOf(ralph: Command): Grammar {
  const shown = ralph.createHelp().visibleCommands(ralph);
  const commands = shown.map((command) => ({
    name: command.name(),
    help: command.description(),
    flags: flagsOf(command),
    argument:
      command.name() === "help"
        ? oneOf(shown.map((each) => each.name()))
        : suggestionsFor(command.registeredArguments[0]?.name() ?? ""),
  }));
  return { flags: flagsOf(ralph), commands };
}

function flagsOf(command: Command): Flag[] {
  const options = command.createHelp().visibleOptions(command);
  return options.map((option) => ({
    long: `--${option.name()}`,
    short: option.short,
    help: option.description,
    repeats: rowOf(option)?.repeats ?? false,
    value: option.required ? valuesOf(command, option) : null,
  }));
}

function valuesOf(command: Command, option: Option): Suggestions {
  const words = rowOf(option)?.words;
  if (words) return oneOf([...words]);
  return SUGGESTIONS[`${command.name()} ${option.long}`] ?? suggestionsFor(/<(.*)>/.exec(option.flags)?.[1] ?? "");
}

/** In a placeholder such as `T|auto`, the words in lower case are literal values. */
function suggestionsFor(placeholder: string): Suggestions {
  const alternatives = placeholder.includes("|") ? placeholder.split("|") : [];
  return SUGGESTIONS[placeholder] ?? oneOf(alternatives.filter((word) => word === word.toLowerCase()));
}
