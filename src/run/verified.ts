import { failing } from "../core/checks.ts";
import { failedHiddenCheck, hasUnrunChecks, type State } from "../core/state.ts";

/** On the accepted files, whatever unaccepted work lies on top of them. */
export function passesChecks(state: State): boolean {
  return !hasUnrunChecks(state) && failing(state.accepted?.checks ?? []).length === 0;
}

/** False for a run that has none. */
export function passesHiddenChecks(state: State): boolean {
  return state.hidden?.holds === true && !failedHiddenCheck(state);
}
