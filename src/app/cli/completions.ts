import type { Command, Option } from "commander";
import { PROGRAMS } from "../../agents/agents.ts";
import { UsageError } from "../../core/errors.ts";
import { ALL_OPTIONS } from "../../engine/settings/options.ts";
import { TRACKER_NAMES } from "../../services/trackers.ts";
import { TEMPLATES } from "../init/templates.ts";
import type { Invocation } from "./program.ts";

const SHELLS = new Map(Object.entries({ bash, zsh, fish }));

/** Tab suggests these words for a value, and also file names if `files` is set. */
interface Suggestions {
  words: string[];
  files: boolean;
  /** The shell asks Ralph for the ids of the tasks, each time. */
  tasks?: true;
}

interface Flag {
  long: string;
  short: string | undefined;
  help: string;
  repeats: boolean;
  /** This is null for a switch, which takes no value. */
  value: Suggestions | null;
}

interface Subcommand {
  name: string;
  help: string;
  flags: Flag[];
  argument: Suggestions;
}

interface Grammar {
  flags: Flag[];
  commands: Subcommand[];
}

const FILES: Suggestions = { words: [], files: true };
const TASKS: Suggestions = { words: [], files: false, tasks: true };
const LIST_TASKS = "ralph task-ids 2> /dev/null";
const rowOf = (option: Option) => ALL_OPTIONS.find(({ name }) => name === option.name());
const oneOf = (words: string[]): Suggestions => ({ words, files: false });

/** The key is the name that the help gives a value, or `command --flag` where that name says too little. */
const SUGGESTIONS: Record<string, Suggestions> = {
  FILE: FILES,
  PATH: FILES,
  GLOB: FILES,
  idea: FILES,
  TASK: TASKS,
  task: TASKS,
  "answer --task": TASKS,
  SOURCE: { words: [...TRACKER_NAMES, "none"], files: true },
  source: { words: TRACKER_NAMES, files: true },
  AGENT: oneOf(PROGRAMS),
  "init --template": oneOf(Object.keys(TEMPLATES)),
};

export default async function completions({ args: [shell = ""] }: Invocation, ralph: Command): Promise<void> {
  const script = SHELLS.get(shell);
  if (!script)
    throw new UsageError(`There are no completions for "${shell}".`, `Give one of ${[...SHELLS.keys()].join(", ")}.`);
  process.stdout.write(script(grammarOf(ralph)));
}

function grammarOf(ralph: Command): Grammar {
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

/** The script needs no bash-completion package, and keeps to what bash 3.2, which macOS has, can do. */
function bash({ flags, commands }: Grammar): string {
  const first = [...commands.map(({ name }) => name), ...flags.map(({ long }) => long)];
  return `_ralph() {
  local word=$2 flag=$3 words= files= match
  # Bash splits --flag=value into three words.
  [[ $flag == = ]] && flag=\${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    words='${first.join(" ")}'
  else
    case "\${COMP_WORDS[1]} $flag $word" in
      ${commands.flatMap(bashCases).join("\n      ")}
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  if [[ $files ]]; then
    compopt -o filenames 2> /dev/null
    while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen -f -- "$word")
  fi
}
complete -F _ralph ralph
`;
}

function bashCases({ name, flags, argument }: Subcommand): string[] {
  return [
    ...flags.flatMap(({ long, value }) => (value ? `'${name} ${long} '*) ${bashReply(value)} ;;` : [])),
    `'${name} '*' -'*) ${bashReply(oneOf(flags.map(({ long }) => long)))} ;;`,
    `'${name} '*) ${bashReply(argument)} ;;`,
  ];
}

function bashReply({ words, files, tasks }: Suggestions): string {
  if (tasks) return `words=$(${LIST_TASKS})`;
  return `words='${words.join(" ")}'${files ? " files=yes" : ""}`;
}

/** The script works both sourced and as a file `_ralph` on `fpath`. */
function zsh({ flags, commands }: Grammar): string {
  return `#compdef ralph
_ralph() {
  if (( CURRENT == 2 )); then
    local -a subcommands=(
      ${commands.map(({ name, help }) => zshQuote(`${name}:${help}`)).join("\n      ")}
    )
    _arguments ${flags.flatMap(zshSpecs).join(" ")} '1:command:{_describe command subcommands}'
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
    ${commands.map(zshBranch).join("\n    ")}
  esac
}
if [[ $funcstack[1] == _ralph ]]; then _ralph "$@"; else compdef _ralph ralph; fi
`;
}

function zshBranch({ name, flags, argument }: Subcommand): string {
  const all = [...flags.flatMap(zshSpecs), zshQuote(`*:argument:${zshAction(argument)}`)];
  return `${name}) _arguments -S ${all.join(" \\\n      ")} ;;`;
}

function zshSpecs({ long, short, help, repeats, value }: Flag): string[] {
  const described = `[${help.replace(/[\\[\]:]/g, "\\$&")}]`;
  const rest = value ? `=${described}:value:${zshAction(value)}` : described;
  return (short ? [short, long] : [long]).map((name) => zshQuote(`${repeats ? "*" : ""}${name}${rest}`));
}

function zshAction({ words, files, tasks }: Suggestions): string {
  if (tasks) return `{compadd -- $(${LIST_TASKS})}`;
  if (words.length === 0 && files) return "_files";
  return files ? `{compadd ${words.join(" ")}; _files}` : `(${words.join(" ")})`;
}

function zshQuote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function fish({ flags, commands }: Grammar): string {
  const first = [...commands.map(({ name, help }) => `-a ${name} -d ${fishQuote(help)}`), ...flags.map(fishFlag)];
  const rules = [...first.map((rule) => `-n __ralph_command_is ${rule}`), ...commands.flatMap(fishRules)];
  return `# With no argument, this succeeds while no command has been typed.
function __ralph_command_is
  set -l words (commandline -opc)
  test "$words[2]" = "$argv[1]"
end
complete -c ralph -f
${rules.map((rule) => `complete -c ralph ${rule}`).join("\n")}
`;
}

function fishRules({ name, flags, argument }: Subcommand): string[] {
  return [...flags.map(fishFlag), fishReply(argument)].map((rule) => `-n '__ralph_command_is ${name}' ${rule}`);
}

function fishFlag({ long, short, help, value }: Flag): string {
  const parts = [`-l ${long.slice(2)}`, short && `-s ${short.slice(1)}`, value && `-r ${fishReply(value)}`];
  return `${parts.filter(Boolean).join(" ")} -d ${fishQuote(help)}`;
}

function fishReply({ words, files, tasks }: Suggestions): string {
  if (tasks) return `-f -a '(${LIST_TASKS})'`;
  return `${files ? "-F" : "-f"} -a ${fishQuote(words.join(" "))}`;
}

function fishQuote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
