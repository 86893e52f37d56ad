import { defaultSettings } from "../core/default-settings.ts";
import type { JournalEvent } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { withGateResults } from "../core/standard-gates.ts";
import type { State } from "../core/state.ts";

/** Gives a stored run the settings that have been added since it was stored. */
export function upgrade(event: JournalEvent): JournalEvent {
  const hasSettings = event.type === "run-started" || event.type === "run-resumed";
  return hasSettings ? { ...event, settings: withDefaults(event.settings) } : event;
}

/** Upgrades a state that an earlier Ralph folded. A history on Temporal begins with one. */
export function upgradeState(state: State): State {
  return {
    ...withGateResults(state),
    settings: withDefaults(state.settings),
    baseTree: state.baseTree ?? state.origin?.tree ?? null,
    lanes: Object.fromEntries(Object.entries(state.lanes).map(([number, lane]) => [number, withGateResults(lane)])),
  };
}

/** A run that was stored before agents were confined by default stays as it was. */
function withDefaults(settings: Settings): Settings {
  return { ...defaultSettings(settings.agent.name), ...settings, confine: settings.confine ?? false };
}
