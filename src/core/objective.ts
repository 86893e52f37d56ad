// With `--minimize` or `--maximize`, each iteration tries one idea, and a measurement decides whether it is kept.
import { type CheckResult, failing, resultOf } from "./checks.ts";
import type { Measure } from "./measures.ts";
import type { State } from "./state.ts";

/** This is the id of the gate that measures. */
export const METRIC = "metric";

export interface Objective {
  direction: "minimize" | "maximize";
  /** The measure may have no bound. */
  measure: Measure;
  /** The measure's command names these files. Their paths start at the top of the work tree. */
  files: string[];
}

/** An estimate is the median of some samples, with a 95% confidence interval if there are at least six. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** A score has fresh figures for the files `before` some work, and `after` it. */
export interface Score {
  /** The work is this iteration's idea, or all that the run has kept if this is null. */
  iteration: number | null;
  before: Estimate;
  after: Estimate;
  /** An idea's samples show a real gain, or do not. */
  isGain?: boolean;
  /** A smaller gain is likely to be missed. It is 0 for a steady number. */
  smallestGain: number;
  /** The figure counts what these failing checks find, as with type errors, so an idea need not make them pass. */
  countedChecks?: string[] | undefined;
}

export interface Idea {
  iteration: number;
  /** An idea is `dropped` for want of a gain, `failed` for any other reason, and `undone` by a person. */
  result: "kept" | "dropped" | "failed" | "undone";
  /** The figure is null if the idea was not measured. */
  value: number | null;
  /** Only the latest ideas keep these words, which say what was tried and what came of it. */
  words?: { idea: string; result: string };
}

export interface Optimization extends Pick<Score, "smallestGain" | "countedChecks"> {
  first: Estimate;
  firstTree: string;
  best: Estimate;
  /** `best` is the figure of the files with this fingerprint. */
  workPrint: string;
  /** `first` and `best` were measured together, and not in the comparison that chose the best. */
  isFresh: boolean;
  ideas: Idea[];
  /** This many ideas in a row have brought no gain. */
  misses: number;
  /** The latest idea's score waits here until the idea lands. */
  latest?: Score;
}

/** Returns the commands of the failing checks, but for those that the figure counts and that no idea has mended yet. */
export function blockingChecks({ optimization, accepted }: State, checks: CheckResult[]): string[] {
  return failing(checks)
    .map(({ command }) => command)
    .filter((each) => !optimization?.countedChecks?.includes(each) || resultOf(accepted?.checks ?? [], each)?.passed);
}

/** Returns the figures, unless a person has changed the accepted files since they were measured. */
export function currentFigures({ optimization, accepted }: State): Optimization | undefined {
  return optimization?.workPrint === accepted?.files.workPrint ? optimization : undefined;
}

/** Gains are counted from the files that the first kept idea started from. */
export function firstTreeOf({ optimization }: State, accepted: string): string {
  return optimization?.ideas.some(({ result }) => result === "kept") ? optimization.firstTree : accepted;
}

export function hasGained(state: State): boolean {
  const [{ objective }, figures] = [state.input, currentFigures(state)];
  if (!objective || !figures?.ideas.some(({ result }) => result === "kept")) return false;
  const change = figures.best.value - figures.first.value;
  return objective.direction === "minimize" ? change < 0 : change > 0;
}

/** Rounds to some digits, but never into the whole part of the number. */
export function formatNumber(value: number, digits = 5): string {
  return String(Math.abs(value) >= 10 ** (digits - 1) ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function describeEstimate({ value, low, high }: Estimate): string {
  return low === high ? String(value) : `${formatNumber(value)} (${formatNumber(low)} to ${formatNumber(high)})`;
}

export function describeChange(before: Estimate, after: Estimate): string {
  const percent = Number(((100 * (after.value - before.value)) / Math.abs(before.value)).toPrecision(3));
  const share = Number.isFinite(percent) && percent !== 0 ? `, ${percent > 0 ? "+" : ""}${percent}%` : "";
  return `from ${describeEstimate(before)} to ${describeEstimate(after)}${share}`;
}

/** Says where the figure began and where it stands, as a clause. */
export function describeOptimization({ first, best, ideas, isFresh, smallestGain }: Optimization): string {
  const kept = ideas.filter(({ result }) => result === "kept").length;
  const how = [isFresh ? "measured afresh" : "as last measured", smallestGain > 0 ? "with 95% intervals" : "steady"];
  return `${describeChange(first, best)} (${how.join(", ")}); ${kept} of ${ideas.length} ideas kept`;
}
