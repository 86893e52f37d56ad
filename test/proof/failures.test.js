import { expect, test } from "vitest";
import { failsBeforeTests, failsForMissingCode, testsBehind } from "../../src/gates/proof/failures.ts";
import { testsIn } from "../../src/gates/proof/source/tests.ts";
import { change, js } from "./source-support.js";

const runWith = (excerpt, passed = []) => ({ passed: false, tests: { passed, failed: [] }, excerpt });

test.each([
  ["TypeError: m.half is not a function", true],
  ["TypeError: replace is not a function", true],
  ["TypeError: key.replace is not a function", false],
  ["TypeError: cart.find is not a function", true],
  ["AttributeError: 'Cart' object has no attribute 'clear'", true],
  ["AttributeError: 'int' object has no attribute 'strip'", false],
])("whether %j shows that code is missing: %s", (excerpt, isMissing) => {
  expect(failsForMissingCode(runWith(excerpt), ["Cart.find"])).toBe(isMissing);
});

test("a runner that dies after some tests has not failed before them", () => {
  const now = { counts: { passed: 2, failed: 0, skipped: 0 } };
  const runs = [runWith("Error: no build"), runWith("TypeError: no key", ["is equal"])];
  expect(runs.map((run) => failsBeforeTests(run, now))).toEqual([true, false]);
});

test("the message of an assertion stands for its test", async () => {
  const { after } = await change({}, js("", 't.equal(f(1), 2, "goes up")', 't.equal(f(2), 1, "goes down")'));
  const tests = await testsIn(after, ["a.test.ts"]);
  expect(testsBehind("goes down", tests, []).map(({ title }) => title)).toEqual(["t1"]);
});
