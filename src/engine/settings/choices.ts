import { UsageError } from "../../core/errors.ts";
import type { Measure } from "../../core/measures.ts";
import { withoutAddresses } from "../../core/notify-targets.ts";
import { InvalidValue } from "../../core/setting-kinds.ts";
import { oneLine } from "../../core/text.ts";
import { ALL_OPTIONS, type OPTIONS, type Option, type OptionName } from "./options.ts";

/** The settings that one source gives: the flags, the library's options, or the file, which alone can hold measures. */
export type Choices = { [Name in OptionName]?: ReturnType<(typeof OPTIONS)[Name]["parse"]> } & { measure?: Measure[] };

/** Checks the values that are settings, and ignores the others. `nameOf` gives a setting's name in a message. */
export function parseChoices(values: Record<string, unknown>, nameOf = (name: string) => `--${name}`): Choices {
  const given = ALL_OPTIONS.filter(({ name }) => values[name] !== undefined);
  const choices = Object.fromEntries(given.map((row) => [row.name, parseValue(row, values[row.name], nameOf)]));
  const isOn = (name: string): boolean => [choices[name]].flat().some(Boolean);
  for (const { name, conflicts } of given) {
    if (conflicts && isOn(name) && isOn(conflicts))
      throw new UsageError(`${nameOf(name)} and ${nameOf(conflicts)} cannot go together.`, "Leave one of them out.");
  }
  return choices;
}

function parseValue({ name, parse, secret }: Option, value: unknown, nameOf: (name: string) => string): unknown {
  try {
    return parse(value);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    const shown = secret
      ? "what was given, which is not shown as it may be a secret"
      : oneLine(withoutAddresses(JSON.stringify(value)), 60);
    throw new UsageError(`${nameOf(name)} cannot be ${shown}.`, `Give ${error.message}.`);
  }
}
