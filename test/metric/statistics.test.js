import { expect, test } from "vitest";
import * as statistics from "../../src/gates/metric/statistics.ts";
import { NOISES, simulate } from "./simulation.js";

const { estimate, isRealGain } = statistics;
const times = (count, pair) => Array.from({ length: count }, () => pair);

test.for(Object.keys(NOISES))("%s: few no-ops are kept, and most gains of 3 deviations", async (name) => {
  expect((await simulate(statistics, NOISES[name], { gain: 0, trials: 3000, seed: 1 })).kept).toBeLessThan(0.01);
  expect((await simulate(statistics, NOISES[name], { gain: 3, trials: 300, seed: 2 })).kept).toBeGreaterThan(0.9);
});

/** Sums over every run of wins and losses, so the result is exact. */
function chanceOfKeeping(winRate, wins = 0, losses = 0, known = new Map()) {
  const key = `${wins} ${losses}`;
  if (known.has(key)) return known.get(key);
  const ruling = isRealGain([...times(wins, [2, 1]), ...times(losses, [1, 2])], {
    direction: "minimize",
    steadyAt: null,
  });
  const next = (won) => chanceOfKeeping(winRate, wins + won, losses + 1 - won, known);
  known.set(key, ruling === null ? winRate * next(1) + (1 - winRate) * next(0) : Number(ruling));
  return known.get(key);
}

test("all the looks together keep to the rule's error rates", () => {
  expect(chanceOfKeeping(1 / 2)).toBeLessThan(0.003);
  expect(chanceOfKeeping(8 / 9)).toBeGreaterThan(0.9);
});

test.for([
  ["a steady gain needs one pair", [[5000, 4321]], 5000, true],
  ["so does a steady loss", [[5000, 5001]], 5000, false],
  ["and a steady tie", [[5000, 5000]], 5000, false],
  ["a gain of one step may be a flicker", [[0.35, 0.3]], 0.35, null],
  ["until it repeats", times(3, [12, 11]), 12, true],
  ["a gain down to 0 is one step", times(3, [7, 0]), 7, true],
  ["a number that is steady no more needs the whole test", times(8, [4990, 4321]), 5000, null],
  ["ten wins in a row are a gain", times(10, [10.1, 10]), null, true],
  ["ties are no wins", times(7, [10, 10]), null, false],
])("%s", ([, pairs, steadyAt, ruling]) => {
  expect(isRealGain(pairs, { direction: "minimize", steadyAt })).toBe(ruling);
  const mirrored = pairs.map((pair) => pair.map((value) => -value));
  expect(isRealGain(mirrored, { direction: "maximize", steadyAt: steadyAt && -steadyAt })).toBe(ruling);
});

test("an estimate from nine samples leaves out the two extremes", () => {
  expect(estimate([5, 1, 900, 4, 3, 7, 2, 8, 6])).toEqual({ value: 5, low: 2, high: 8 });
  expect(estimate([3])).toEqual({ value: 3, low: 3, high: 3 });
});
