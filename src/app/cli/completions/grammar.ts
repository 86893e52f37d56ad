import type { Command, Option } from "commander";
import { PROGRAMS } from "../../../agents/agents.ts";
import { ALL_OPTIONS } from "../../../engine/settings/options.ts";
import { TRACKER_NAMES } from "../../../services/trackers.ts";
import { TEMPLATES } from "../../init/templates.ts";

/** What Tab offers for a value. */
export interface Offer {
  words: string[];
  files: boolean;
}

export interface Flag {
  long: string;
  short: string | undefined;
  help: string;
  repeats: boolean;
  /** Null for a switch. */
  value: Offer | null;
}

export interface Subcommand {
  name: string;
  help: string;
  flags: Flag[];
  argument: Offer;
}

export interface Grammar {
  flags: Flag[];
  commands: Subcommand[];
}

const FILES: Offer = { words: [], files: true };
const rowOf = (option: Option) => ALL_OPTIONS.find(({ name }) => name === option.name());
const oneOf = (words: string[]): Offer => ({ words, files: false });

/** By the name that the help gives a value, or by `command --flag` where that name says too little. */
const OFFERS: Record<string, Offer> = {
  FILE: FILES,
  PATH: FILES,
  GLOB: FILES,
  idea: FILES,
  SOURCE: { words: [...TRACKER_NAMES, "none"], files: true },
  source: { words: TRACKER_NAMES, files: true },
  AGENT: oneOf(PROGRAMS),
  "init --template": oneOf(Object.keys(TEMPLATES)),
};

/** The commands and flags that the help shows. */
export function grammarOf(ralph: Command): Grammar {
  const shown = ralph.createHelp().visibleCommands(ralph);
  const commands = shown.map((command) => ({
    name: command.name(),
    help: command.description(),
    flags: flagsOf(command),
    argument:
      command.name() === "help"
        ? oneOf(shown.map((each) => each.name()))
        : offerFor(command.registeredArguments[0]?.name() ?? ""),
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

function valuesOf(command: Command, option: Option): Offer {
  const words = rowOf(option)?.words;
  if (words) return oneOf([...words]);
  return OFFERS[`${command.name()} ${option.long}`] ?? offerFor(/<(.*)>/.exec(option.flags)?.[1] ?? "");
}

/** In `T|auto`, what is in lower case stands for itself. */
function offerFor(placeholder: string): Offer {
  const alternatives = placeholder.includes("|") ? placeholder.split("|") : [];
  return OFFERS[placeholder] ?? oneOf(alternatives.filter((word) => word === word.toLowerCase()));
}
