// A row declares a setting, and takes one of the kinds of value below. `ralph --help` and `ralph status` load every
// row, so the values are checked by plain functions and no library.

import { union } from "./lists.ts";
import { DURATION, parseDuration } from "./text.ts";

/** A row starts by spreading a kind of value, and may override any part of it. */
export interface Kind<Given, Chosen = Given, Stored = Chosen, Unset = null> {
  /** The help calls the value by this name, such as `FILE`. A switch has none. */
  value?: string;
  /** The flag may be given more than once. */
  repeats?: boolean;
  /** Shell completions suggest these words. */
  words?: readonly string[];
  /** The settings file's JSON Schema starts from this one, and a script adds the numbers that `parse` takes. */
  schema: object;
  /** Checks a value of any type, or throws `InvalidValue`. `Given` is the type that the library publishes. */
  parse(given: Given): Chosen;
  /** Returns what `Settings` holds once the value has been chosen over an earlier one. */
  store(chosen: Chosen, earlier: Stored): Stored;
  /** `Settings` holds this value if the row has no default and nothing is chosen. */
  unset: Unset;
}

/** A row's key is the setting's flag, its key in `ralph.config.toml` and, in camel case, its library option. */
export interface Setting extends Kind<unknown, unknown, unknown, unknown> {
  help: string;
  /** `Settings` holds the value in this field, whose name journals store. A row without one is read from `Choices`. */
  field?: string;
  /** The default is written as a user would type it, because the help shows it. */
  default?: string;
  /** The setting says what the work is, so `resume` cannot change it. */
  fixed?: true;
  /** The flag is refused unless one of these settings is on. */
  needs?: { oneOf: readonly string[]; fix: string };
  /** The named setting cannot be given together with this one. */
  conflicts?: string;
  /** The value may hold a credential, so error messages and the process list do not show it. */
  secret?: true;
  /** The agent must not learn the value, so the settings file cannot hold it and the process list does not show it. */
  hiddenFromAgent?: true;
}

/** The message says what is wanted, and completes the sentence "Give …". */
export class InvalidValue extends Error {}

/** A time is a duration such as `90s`, `10m` or `1h30m`, or 0 for none. */
export type Time = string | 0;

/** No command line can hold a NUL. */
export const NOT_BLANK = /^[^\0]*[^\s\0][^\0]*$/;
export const TIME_WANTED = "a time such as 90s, 10m or 1h30m";

/** Puts rows under a heading of the help, and adds each one's default to its help. */
export function group<const Group extends string, const Rows extends Record<string, Setting>>(
  name: Group,
  rows: Rows,
): { [Flag in keyof Rows]: Rows[Flag] & { group: Group } } {
  const entries = Object.entries(rows).map(([flag, row]) => {
    const help = row.default === undefined ? row.help : `${row.help} (default: ${row.default})`;
    return [flag, { ...row, help, group: name }];
  });
  return Object.fromEntries(entries);
}

function expect(isValid: boolean, wanted: string): void {
  if (!isValid) throw new InvalidValue(wanted);
}

function plain<Value>(schema: object, isValid: (given: Value) => boolean, wanted: string): Kind<Value> {
  const parse = (given: Value): Value => {
    expect(isValid(given), wanted);
    return given;
  };
  return { schema, parse, store: (chosen) => chosen, unset: null };
}

export const toggle: Kind<boolean, boolean, boolean, boolean> = {
  ...plain<boolean>({ type: "boolean" }, (given) => typeof given === "boolean", "true or false"),
  unset: false,
};

export function text(value: string, wanted: string, pattern = NOT_BLANK): Kind<string> {
  const matches = (given: unknown): boolean => typeof given === "string" && pattern.test(given);
  return { ...plain<string>({ type: "string", pattern: pattern.source }, matches, wanted), value };
}

export function choice<const Word extends string>(words: readonly Word[], value = words.join("|")): Kind<Word> {
  const wanted = `one of ${words.join(", ")}`;
  return { ...plain<Word>({ type: "string", enum: words }, (given) => words.includes(given), wanted), value, words };
}

/** Makes a kind whose value is text on the command line, and may be a number in the settings file or the library. */
export function numeric<Given extends string | number = number, Chosen = number>(
  kind: Kind<string>,
  convert: (text: string) => Chosen,
): Kind<Given, Chosen> {
  const asText = (given: Given): string =>
    typeof given === "string" || typeof given === "number" ? String(given).trim() : given;
  return { ...kind, parse: (given) => convert(kind.parse(asText(given))), store: (chosen) => chosen };
}

/** Makes a kind that takes a list, or one item alone. What is chosen adds to what the file or the run so far has. */
export function list(item: Kind<string>): Kind<string | readonly string[], string[], string[], string[]> {
  return {
    ...item,
    repeats: true,
    schema: { anyOf: [item.schema, { type: "array", items: item.schema }] },
    parse: (given) => [given].flat().map(item.parse),
    store: (chosen, earlier) => union(earlier, chosen),
    unset: [],
  };
}

/** Adds a condition that a pattern cannot state. */
export function refine<Given, Chosen, Stored, Unset>(
  kind: Kind<Given, Chosen, Stored, Unset>,
  isValid: (chosen: Chosen) => boolean,
  wanted: string,
): Kind<Given, Chosen, Stored, Unset> {
  const parse = (given: Given): Chosen => {
    const chosen = kind.parse(given);
    expect(isValid(chosen), wanted);
    return chosen;
  };
  return { ...kind, parse };
}

/** The value `none` takes back what the settings file or the run so far has. */
export function orNone<Word extends string>(kind: Kind<Word>): Kind<Word, Word, Exclude<Word, "none"> | null> {
  return { ...kind, store: (chosen) => (chosen === "none" ? null : (chosen as Exclude<Word, "none">)) };
}

export const limit = { ...numeric(text("N", "a whole number, or 0 for no limit", /^\d{1,15}$/), Number), unset: 0 };
export const time = { ...numeric<Time>(text("T", TIME_WANTED, DURATION), parseDuration), unset: 0 };
export const command = text("CMD", "a shell command");
export const globs = list(text("GLOB", "a path or a glob, such as tests/**"));
