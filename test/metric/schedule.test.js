import { expect, test } from "vitest";
import { areFiguresDue } from "../../src/core/objective-schedule.ts";

test.for([
  ["with no time limit", { maxTimeMs: 0, lanes: 1 }, false, false],
  ["with time for many ideas", { maxTimeMs: 150, lanes: 1 }, false, false],
  ["with time for two", { maxTimeMs: 120, lanes: 1 }, false, true],
  ["with lanes, whose ideas each took longer", { maxTimeMs: 150, lanes: 2 }, false, true],
  ["that has been measured afresh", { maxTimeMs: 120, lanes: 1 }, true, false],
])("fresh figures after a gain %s", ([, settings, isFresh, isDue]) => {
  const state = { settings, activeMs: 100, lastEventAt: 0, optimization: { isFresh, ideas: Array(10) } };
  expect(areFiguresDue(state, 0)).toBe(isDue);
});
