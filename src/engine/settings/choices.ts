import { UsageError } from "../../core/errors.ts";
import type { Measure } from "../../core/measures.ts";
import { withoutAddresses } from "../../core/notify-targets.ts";
import { InvalidValue, type Setting } from "../../core/setting-kinds.ts";
import { HOOKS } from "../../core/setting-table.ts";
import { parseAgent } from "../../core/setting-values.ts";
import type { AgentChoice, HookName, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { ALL_OPTIONS, type OPTIONS, type Option, type OptionName } from "./options.ts";

/** Choices are the settings from the flags, the library's options or the file. Only the file can hold measures. */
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

/** Returns the settings of a new run. If `--check` overrides the file's `no-checks`, that no longer turns proof off. */
export function settingsFrom(defaults: Settings, file: Choices, flags: Choices): Settings {
  const settings = [file, flags].reduce(applyChoices, defaults);
  return flags.check ? { ...settings, proof: flags.proof ?? file.proof ?? defaults.proof } : settings;
}

/** Returns `base` with the choices applied. Each row fills its own field; only fields that several share are named here. */
export function applyChoices(base: Settings, choices: Choices): Settings {
  const store = (row: Setting, chosen: unknown, earlier: unknown): unknown =>
    chosen === undefined ? earlier : row.store(chosen, earlier);
  const fields = ALL_OPTIONS.flatMap((row) =>
    row.field ? [[row.field, store(row, choices[row.name], base[row.field as keyof Settings])]] : [],
  );
  const hooks = (Object.keys(HOOKS) as HookName[]).map((name) => [
    name,
    store(HOOKS[name], choices[name], base.hooks[name]),
  ]);
  const sandbox = choices["no-sandbox"] ? false : choices.sandbox;
  return {
    ...base,
    ...Object.fromEntries(fields),
    agent: chooseAgent(base.agent, choices),
    hooks: Object.fromEntries(hooks),
    measures: choices.measure ?? base.measures,
    ...(sandbox !== undefined && { sandbox, confine: sandbox }),
    ...((choices["pr-per-task"] || choices["from-pr"]) && { pullRequest: true }),
    ...(choices["no-review"] && !choices.review && { review: null }),
    ...(choices.review === "none" && { noReview: true }),
    ...(choices["no-checks"] && { checks: [], measures: [], proof: choices.proof ?? "off" }),
    ...(choices["no-checks"] && !choices["final-check"] && { finalChecks: [] }),
  };
}

/** The model, the effort and the arguments stay with an agent until another one is named. */
function chooseAgent(base: AgentChoice, choices: Choices): AgentChoice {
  if (choices["agent-cmd"]) return { name: "cmd", model: null, command: choices["agent-cmd"] };
  const named = choices.agent ? parseAgent(choices.agent) : base;
  const kept = named.name === base.name ? base : named;
  const effort = choices.effort ?? named.effort ?? kept.effort;
  const args = choices["agent-arg"] ?? kept.args ?? [];
  return {
    name: named.name,
    model: choices.model ?? named.model ?? kept.model,
    command: named.command,
    ...(effort && effort !== "default" && { effort }),
    ...(args.length > 0 && args.join() !== "none" && { args }),
  };
}
