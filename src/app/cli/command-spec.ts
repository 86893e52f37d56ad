import type { Command } from "commander";
import type { Option } from "../../engine/settings/options.ts";
import type { Invocation } from "./program.ts";

/** An action resolves to its exit code, or to nothing for 0. */
type Action = (invocation: Invocation, ralph: Command) => Promise<number | undefined> | Promise<void>;

/** Maps each example to what it does. That text is empty if the example explains itself. */
export type Examples = Record<string, string>;

export interface CommandSpec {
  /** The usage gives the command's name and its arguments, as in `logs [run]`. */
  usage: string;
  help: string;
  load(): Promise<{ default: Action }>;
  /** Maps each flag that is not a setting to its help. */
  flags?: Record<string, string>;
  /** Chooses the settings that the command takes as flags. */
  settings?(option: Option): boolean;
  /** If the argument is free text for an agent, error messages call it by this word. */
  freeText?: "prompt" | "idea";
  examples?: Examples;
  /** The command is for Ralph's own use, and the help does not list it. */
  hidden?: true;
}

export const command = (
  usage: string,
  help: string,
  load: CommandSpec["load"],
  rest?: Partial<CommandSpec>,
): CommandSpec => ({
  usage,
  help,
  load,
  ...rest,
});
