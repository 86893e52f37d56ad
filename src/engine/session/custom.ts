import type { Agent } from "../../agents/agent.ts";
import type { AgentChoice, TrackerChoice } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { Tracker } from "../../tasks/trackers/tracker.ts";

/** The parts of a run that are code in the program that started it. The journal has only their names. */
export interface Custom {
  /** Null for a choice that names another agent. */
  agent?(choice: AgentChoice, state: State): Agent | null;
  tracker?: { choice: TrackerChoice; open(patience: RetryPolicy): Tracker };
}
