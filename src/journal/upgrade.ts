import { defaultSettings } from "../core/default-settings.ts";
import type { JournalEvent } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";

/** Fills in what an earlier format lacked. A resumed journal mixes formats, so every event passes through here. */
export function upgrade(event: JournalEvent): JournalEvent {
  switch (event.type) {
    case "run-started":
      return { ...event, input: { ...NEW_INPUT, ...event.input }, settings: withDefaults(event.settings) };
    case "run-resumed":
      return { ...event, settings: withDefaults(event.settings) };
    case "agent-finished":
      return { ...event, wrote: event.wrote ?? [] };
    case "iteration-assessed":
      return { ...event, evidence: { ...NEW_EVIDENCE, ...event.evidence } };
    default:
      return event;
  }
}

/** The same for a state that an earlier Ralph folded, as a Temporal history begins with one. */
export function upgradeState(state: State): State {
  return { ...state, settings: withDefaults(state.settings) };
}

const NEW_INPUT = { goal: null, tracker: null, parallel: false, branch: null, temporal: null };
const NEW_EVIDENCE = { objections: [], remarks: { changedTests: [], placeholders: [] }, review: null };

/** A run that was stored before agents were confined by default stays as it was. */
function withDefaults(settings: Settings): Settings {
  return { ...defaultSettings(settings.agent.name), ...settings, confine: settings.confine ?? false };
}
