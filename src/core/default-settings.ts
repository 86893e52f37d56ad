import type { Setting } from "./setting-kinds.ts";
import { HOOKS, SETTINGS } from "./setting-table.ts";
import type { Settings } from "./settings.ts";

export function defaultSettings(agent: string): Settings {
  const fields = Object.values<Setting>(SETTINGS).flatMap((row) => (row.field ? [[row.field, defaultOf(row)]] : []));
  return {
    agent: { name: agent, model: null, command: null },
    ...Object.fromEntries(fields),
    confine: true,
    unconfinedBecause: null,
    measures: [],
    hooks: Object.fromEntries(Object.entries(HOOKS).map(([name, row]) => [name, defaultOf(row)])),
  };
}

function defaultOf(row: Setting): unknown {
  return row.default === undefined ? row.unset : row.store(row.parse(row.default), row.unset);
}
