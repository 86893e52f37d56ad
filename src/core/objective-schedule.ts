// These functions say what a run with an objective does between ideas, and how it ends.
import { deadline } from "./call-policy.ts";
import { failing } from "./checks.ts";
import type { Ending, Job } from "./events.ts";
import { finishGates, type GateSpec, specOf } from "./gates.ts";
import { code } from "./markdown.ts";
import { isWithinBounds, measureKey } from "./measures.ts";
import {
  blockingChecks,
  currentFigures,
  describeOptimization,
  hasGained,
  METRIC,
  type Objective,
} from "./objective.ts";
import { acceptedOf, hasPendingWork, hasUnrunChecks, required, runTime, type State } from "./state.ts";
import { count, sentence, some } from "./text.ts";
import { isInDoubt } from "./verified.ts";

const LAST_IDEAS = 3;

/** Returns whether the run would try another idea, its limits aside. */
export function wantsIdea(state: State): boolean {
  const { maxAttempts } = state.settings;
  const figures = currentFigures(state);
  if (!figures || hasUnrunChecks(state) || blockingChecks(state, acceptedOf(state).checks).length > 0) return false;
  if (maxAttempts > 0 && figures.misses >= maxAttempts) return false;
  return !reachesBound(state) || finishGates(state).some(({ result }) => result?.holds && !result.passed);
}

/** `--max-time` stops a run at once, so each gain is measured afresh when the time left would fit only a few more ideas. */
export function areFiguresDue(state: State, now: number): boolean {
  const { optimization, settings } = state;
  if (!optimization || optimization.isFresh) return false;
  const msPerIdea = (runTime(state, now) * settings.lanes) / optimization.ideas.length;
  return deadline(state, now) - now < LAST_IDEAS * msPerIdea;
}

/** `limit` is the ending of a limit that has been reached. Every ending waits for fresh figures, if there is time. */
export function nextForObjective(state: State, limit: Ending | null, now: number): Job | Ending | GateSpec {
  const figures = currentFigures(state);
  const red = blockingChecks(state, acceptedOf(state).checks).map(code);
  if (figures && red.length > 0) {
    const reason = `An idea is kept only if the checks pass, and ${some(red)} fails without any idea.`;
    return { outcome: "checks-failed", reason, next: "mend that, then ralph resume; or ralph resume --check COMMAND" };
  }
  // An idea that a stop has left in the files must be judged, even if the search is over.
  const goesOn = wantsIdea(state) || (figures && hasPendingWork(state));
  if (goesOn && !limit && !areFiguresDue(state, now)) return { kind: "prompt" };
  if (!figures?.isFresh)
    return limit && now >= deadline(state, now) ? limit : required(specOf(state, METRIC), "metric gate");
  const ending = limit && goesOn ? limit : endOfSearch(state);
  if ("phase" in ending) return ending;
  return { ...ending, reason: `${ending.reason} The figure went ${describeOptimization(figures)}.` };
}

/** Only a bound on the side that the run moves towards is one to reach. */
function reachesBound(state: State): boolean {
  const { direction, measure } = objectiveOf(state);
  const target = direction === "minimize" ? measure.atMost : measure.atLeast;
  return target !== null && holdsBounds(state);
}

function holdsBounds(state: State): boolean {
  return isWithinBounds(objectiveOf(state).measure, required(state.optimization, "figures").best.value);
}

export function objectiveOf({ input }: Pick<State, "input">): Objective {
  return required(input.objective, "objective");
}

function endOfSearch(state: State): Ending | GateSpec {
  const bound = measureKey(objectiveOf(state).measure);
  const stalled = (reason: string, next: string): Ending => ({ outcome: "stalled", reason, next });
  const isReached = reachesBound(state);
  const why = isReached
    ? `The bound is reached: ${bound}.`
    : `${count(required(state.optimization, "figures").misses, "idea")} in a row brought no gain.`;
  const goOn = isReached
    ? "tighten the bound or remove it; then ralph run"
    : 'ralph tell "what to try"; then ralph resume';
  if (isReached && !hasGained(state)) return stalled(`${why} No idea was needed for that.`, goOn);
  if (!hasGained(state) || !holdsBounds(state))
    return stalled(holdsBounds(state) ? why : `${why} The bound is not reached: ${bound}.`, goOn);
  const red = failing(acceptedOf(state).checks).map(({ command }) => code(command));
  if (red.length > 0)
    return { outcome: "checks-failed", reason: `${why} The gains are kept, but ${some(red)} still fails.`, next: goOn };

  const unmet = finishGates(state).find(({ result }) => !(result?.holds && result.passed));
  if (unmet?.result?.holds)
    return { outcome: "checks-failed", reason: `${why} But ${sentence(unmet.result.reason)}`, next: "ralph logs" };
  if (unmet) return unmet.spec;
  const next = "ralph diff, to review the work";
  return state.settings.proof === "on" && isInDoubt(state)
    ? {
        outcome: "unproven",
        reason: `${why} The checks cannot vouch for all of it.`,
        next: `${next}; then ralph approve`,
      }
    : { outcome: "complete", reason: why, next };
}
