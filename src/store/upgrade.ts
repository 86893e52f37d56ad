import { defaultSettings } from "../core/default-settings.ts";
import type { JournalEvent } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import { TEST_GUARD_ADVICE } from "../core/objections.ts";
import type { Settings } from "../core/settings.ts";
import { withGateResults } from "../core/standard-gates.ts";
import type { State } from "../core/state.ts";

/** Gives a stored run the settings and fields that have been added since it was stored. */
export function upgrade(event: JournalEvent): JournalEvent {
  if (event.type === "iteration-assessed") return { ...event, evidence: withAdvice(event.evidence) };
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

/** A run that was stored before agents were confined, or tasks proven, by default stays as it was. */
function withDefaults(settings: Settings): Settings {
  const { confine = false, proof = "off" } = settings;
  return { ...defaultSettings(settings.agent.name), ...settings, confine, proof };
}

/** Release 0.1.0 stored the test guard's objections without their advice. */
function withAdvice(evidence: Evidence): Evidence {
  const objections = evidence.objections.map((objection) =>
    ["test", "check", "red-test"].includes(objection.cause) ? { advice: TEST_GUARD_ADVICE, ...objection } : objection,
  );
  return { ...evidence, objections };
}
