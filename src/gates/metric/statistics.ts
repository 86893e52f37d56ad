// The rule that tells a gain from noise is a sequential sign test on pairs of samples. Each pair is measured in a random
// order, so a change that does nothing wins it at most half of the time, whatever the noise's tails or its drift.
import { binomialDistribution, median, probit, sampleStandardDeviation, sum } from "simple-statistics";
import type { Estimate } from "../../core/objective.ts";

/** A pair has one fresh sample of the best state, and one of the candidate. */
export type Pair = [best: number, candidate: number];

export interface Comparison {
  direction: "minimize" | "maximize";
  /** The best state has given this figure every time so far. It is null for a noisy number. */
  steadyAt: number | null;
}

/** Nine samples are the fewest whose 95% interval for the median leaves out the highest and the lowest. */
export const SAMPLES = 9;
const MOST_PAIRS = 30;
/** Each look tests at this level. All the looks together then keep under 0.3% of the changes that do nothing. */
const LEVEL_OF_A_LOOK = 0.001;
/** By Chebyshev's inequality, a gain of three standard deviations wins this share of pairs whatever the noise's shape. */
const WIN_RATE = 8 / 9;
/** A candidate is dropped once so few wins would be this unlikely at `WIN_RATE`. */
const FUTILITY = 0.01;
const PAIRS_FOR_ONE_STEP = 3;

/** Returns whether the pairs show a real gain, or null if another pair is needed. */
export function isRealGain(pairs: readonly Pair[], { direction, steadyAt }: Comparison): boolean | null {
  const [first] = pairs;
  if (!first) return null;
  const wins = pairs.filter(([best, candidate]) => (direction === "minimize" ? candidate < best : candidate > best));
  if (isSteady(pairs, steadyAt)) {
    if (wins.length === 0) return false;
    return !mayBeOneStep(first) || pairs.length >= PAIRS_FOR_ONE_STEP ? true : null;
  }
  // A tie says nothing of which side is better. It counts as half a win, so that many ties end the comparison.
  const ties = pairs.filter(([best, candidate]) => best === candidate).length;
  const untied = pairs.length - ties;
  if (chanceOfAtMost(untied - wins.length, untied, 0.5) <= LEVEL_OF_A_LOOK) return true;
  return chanceOfAtMost(wins.length + Math.floor(ties / 2), pairs.length, WIN_RATE) <= FUTILITY ||
    pairs.length >= MOST_PAIRS
    ? false
    : null;
}

/** Measures pairs until the answer is clear. `random` gives a number from 0 to 1. */
export async function compare(
  measure: (side: "best" | "candidate") => Promise<number>,
  comparison: Comparison,
  random = Math.random,
): Promise<{ isGain: boolean; pairs: Pair[] }> {
  const pairs: Pair[] = [];
  for (;;) {
    const isGain = isRealGain(pairs, comparison);
    if (isGain !== null) return { isGain, pairs };
    const early = random() < 0.5 ? await measure("candidate") : null;
    pairs.push([await measure("best"), early ?? (await measure("candidate"))]);
  }
}

function isSteady(pairs: readonly Pair[], steadyAt: number | null): boolean {
  return pairs.every(([best, candidate]) => best === steadyAt && candidate === pairs[0]?.[1]);
}

/** A rounded number can look steady and then flicker to its neighbour, as from 12 to 11, or from 0.35 to 0.3. */
function mayBeOneStep([best, candidate]: Pair): boolean {
  const steps = best / (best - candidate);
  return Math.abs(steps - Math.round(steps)) < 1e-6;
}

function chanceOfAtMost(successes: number, trials: number, rate: number): number {
  return sum(binomialDistribution(trials, rate)?.slice(0, successes + 1) ?? [1]);
}

/** The interval lies between two of the samples, and so assumes nothing about their distribution. */
export function estimate(samples: number[]): Estimate {
  const sorted = samples.toSorted((a, b) => a - b);
  const value = median(sorted);
  const outside = Math.max(
    0,
    sorted.findLastIndex((_, at) => chanceOfAtMost(at, sorted.length, 0.5) <= 0.025),
  );
  return { value, low: sorted[outside] ?? value, high: sorted.at(-1 - outside) ?? value };
}

/** Returns the gain that wins pairs at `WIN_RATE` if the noise is normal, which the rule keeps over 9 times in 10. */
export function smallestGain(samples: number[]): number {
  return new Set(samples).size < 2 ? 0 : Math.SQRT2 * probit(WIN_RATE) * sampleStandardDeviation(samples);
}
