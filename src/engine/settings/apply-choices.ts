import type { Setting } from "../../core/setting-kinds.ts";
import { HOOKS } from "../../core/setting-table.ts";
import { parseAgent } from "../../core/setting-values.ts";
import type { AgentChoice, HookName, Settings } from "../../core/settings.ts";
import type { Choices } from "./choices.ts";
import { ALL_OPTIONS } from "./options.ts";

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
    ...(choices["no-checks"] && { checks: [], measures: [] }),
  };
}

function chooseAgent(base: AgentChoice, choices: Choices): AgentChoice {
  if (choices["agent-cmd"]) return { name: "cmd", model: null, command: choices["agent-cmd"] };
  const named = choices.agent ? parseAgent(choices.agent) : base;
  return { ...named, model: choices.model ?? named.model ?? (named.name === base.name ? base.model : null) };
}
