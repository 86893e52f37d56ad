import { Command, CommanderError, Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { withoutAddresses } from "../../core/notify-targets.ts";
import { inert } from "../../core/text.ts";
import { ALL_OPTIONS, type Option as Setting } from "../../engine/settings/options.ts";
import type { CommandSpec, Examples } from "./command-spec.ts";
import { COMMANDS } from "./commands.ts";
import { EXIT_USAGE, exitWith } from "./exit.ts";
import { ignoreHangupUnderNohup } from "./hangup.ts";
import { refuseMissingCommand, refuseUnmeantText } from "./usage-mistakes.ts";

/** `flags` holds only the flags that were typed, by their names without the dashes. */
export interface Invocation {
  args: string[];
  flags: Record<string, unknown>;
}

const FIRST_STEPS: Examples = {
  "ralph demo": "new here? a whole run, with no key and no network",
  "ralph init": "set this project up",
  'ralph plan "Add API keys"': "have an agent write the tasks",
  "ralph run": "work through them",
  "ralph help run": "a command's flags and examples",
};

/** The help and the reference list the groups of settings in this order, which puts the most used first. */
export const GROUPS: Setting["group"][] = [
  "Input",
  "Limits",
  "Agent",
  "Checks",
  "Proof",
  "Guard",
  "Sandbox",
  "Lanes",
  "Git",
  "Issues",
  "People",
  "Hooks",
  "Temporal",
];
const SETTINGS = ALL_OPTIONS.toSorted((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));

/** The help of a command explains each of these values that its flags take. */
const VALUE_NOTES = {
  AGENT:
    "AGENT is NAME, NAME:MODEL, cmd:COMMAND or acp:COMMAND.\nNAME is claude, codex, gemini, opencode, amp, copilot, qwen, cline, kilo, droid or pi.\nAn effort may follow NAME or MODEL, as in claude:opus@high.",
  T: "T is a time, such as 90s, 10m or 1h30m. 0 lifts a limit.\nralph.config.toml takes the same names.",
};

export function runCommandLine(): Promise<void> {
  ignoreHangupUnderNohup();
  return exitWith(async () => {
    let exitCode = 0;
    try {
      const ralph = program((code) => {
        exitCode = code;
      });
      refuseMissingCommand(ralph, process.argv.slice(2));
      await ralph.parseAsync();
      return exitCode;
    } catch (error) {
      if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
      throw error;
    }
  });
}

export function program(setExitCode: (code: number) => void): Command {
  const ralph = new Command("ralph")
    .description("Runs a coding agent in a loop until the work is done, checked and committed.")
    .version(manifest.version)
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError("See `ralph --help`.")
    .configureOutput({ outputError: (text, write) => write(inert(withoutAddresses(text))) })
    .addHelpText("after", describeExamples(FIRST_STEPS));
  for (const [heading, specs] of Object.entries(COMMANDS)) {
    ralph.commandsGroup(`${heading}:`);
    for (const spec of specs) {
      const command = addCommand(ralph, spec);
      command.action(async () => {
        const invocation = invocationOf(command);
        // The title replaces the arguments, which the agent could read in the process list.
        if (ALL_OPTIONS.some((row) => (row.secret || row.hiddenFromAgent) && row.name in invocation.flags))
          process.title = `ralph ${command.name()}`;
        if (spec.freeText) refuseUnmeantText(ralph, spec.freeText, invocation.args);
        setExitCode((await (await spec.load()).default(invocation, ralph)) ?? 0);
      });
    }
  }
  return ralph.helpCommand("help [command]", "show a command's flags and examples");
}

function addCommand(ralph: Command, spec: CommandSpec): Command {
  const { usage, help, flags = {}, settings = () => false, freeText, examples, hidden } = spec;
  const command = ralph
    .command(usage, { hidden })
    .description(help)
    .allowExcessArguments(freeText !== undefined);
  for (const [flag, text] of Object.entries(flags)) command.option(flag, text);
  const rows = SETTINGS.filter(settings);
  for (const { name, group, value, repeats, help } of rows) {
    const option = new Option(value ? `--${name} <${value}>` : `--${name}`, repeats ? `${help}; repeats` : help);
    if (repeats) option.argParser((next, earlier: string[] = []) => [...earlier, next]);
    command.addOption(option.helpGroup(`${group}:`));
  }
  const notes = Object.entries(VALUE_NOTES).filter(([value]) => rows.some((row) => row.value === value));
  return command
    .addHelpText("after", notes.map(([, note]) => `\n${note}`).join(""))
    .addHelpText("after", examples ? describeExamples(examples) : "")
    .showHelpAfterError(`See \`ralph ${command.name()} --help\`.`);
}

function describeExamples(examples: Examples): string {
  const entries = Object.entries(examples);
  const width = Math.max(...entries.map(([line, effect]) => (effect ? line.length : 0)));
  const lines = entries.map(([line, effect]) => (effect ? `${line.padEnd(width)}  # ${effect}` : line));
  return ["\nExamples:", ...lines].join("\n  ");
}

export function invocationOf(command: Command): Invocation {
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === "cli");
  // A flag and its negation share one value, which the last of them sets.
  const flags = given.map((option) => {
    const value = command.getOptionValue(option.attributeName());
    if (option.negate) return [option.name(), value === false];
    return [option.name(), option.required && value === false ? undefined : value];
  });
  return { args: command.args, flags: Object.fromEntries(flags) };
}
