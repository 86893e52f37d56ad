// A stated bound becomes an ordinary measure, which is the user's own measure of coverage if there is one.
import { type Bound, type CoverageMetric, type Measure, measureKey } from "../../core/measures.ts";
import { needsProof } from "../../core/proof.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { isUnfinished, type Task } from "../../core/tasks.ts";
import { mentionsCoverage } from "./stated-bounds.ts";

const ADJECTIVES: Record<CoverageMetric, string> = {
  lines: "line",
  statements: "statement",
  branches: "branch",
  functions: "function",
};
const MOST_TASKS_NAMED = 5;

/** Returns the measure with its name and its bound. The command and the sources depend on the files that it measures. */
export function blankMeasure({ metric, percent, above }: Bound): Measure {
  const name = metric ? `${ADJECTIVES[metric]} coverage` : "coverage";
  const reading = { kind: "coverage", metric: metric ?? "lines", sources: {} } as const;
  return { name, command: "", report: null, reading, atLeast: percent, atMost: null, ...(above && { above }) };
}

/** A measure with a bound of 1 or less gives a fraction, which a percentage cannot be held against. */
export function usersMeasureOf({ metric }: Bound, measures: Measure[]): Measure | undefined {
  const kindOf = (text = ""): string | undefined => /branch|function/i.exec(text)?.[0].toLowerCase();
  return measures.find(
    ({ name, atLeast }) => (atLeast ?? 0) > 1 && mentionsCoverage(name) && kindOf(name) === kindOf(metric),
  );
}

/** Returns the bounds that Ralph has to measure, which leaves out those that a measure of the user's holds already. */
export function boundsToMeasure(settings: Settings, bounds: Bound[] = []): Bound[] {
  const isHeld = (bound: Bound): boolean => (usersMeasureOf(bound, settings.measures)?.atLeast ?? 0) >= bound.percent;
  return needsProof({ settings }) ? bounds.filter((bound) => !isHeld(bound)) : [];
}

interface Work {
  input: Input;
  settings: Settings;
  tasks: readonly Task[];
}

/** Lists the bounds of the work that is still to do. The task is null for those of the prompt and the goal. */
export function openBounds({ input, settings, tasks }: Work): { bound: Bound; task: Task | null }[] {
  return [null, ...tasks.filter(isUnfinished)].flatMap((task) =>
    boundsToMeasure(settings, (task ?? input).bounds).map((bound) => ({ bound, task })),
  );
}

/** Returns a line of the banner for each bound. */
export function nameBounds(work: Work): string[] {
  const names = openBounds(work).map(
    ({ bound, task }) => `${measureKey(blankMeasure(bound))} (${task ? `for ${task.id}` : "for the run to complete"})`,
  );
  const more = names.length - MOST_TASKS_NAMED;
  return more > 1 ? [...names.slice(0, MOST_TASKS_NAMED), `and ${more} more stated bounds`] : names;
}
