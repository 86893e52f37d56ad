import fc from "fast-check";
import { OutputParser } from "../../src/gates/checks/output-parser.ts";
import { expect, test } from "../support/test.js";
import { REPORTS } from "./reports.js";

function digest(...parts) {
  const result = new OutputParser(process.cwd());
  for (const line of parts.flat().join("\n").split("\n")) result.add(line);
  return result.result();
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
/** Different words each time, so that no two lines are alike. */
const word = (number) => [...String(number)].map((digit) => "abcdefghij"[digit]).join("");
const noise = times(2000, (at) => `warn: error while fetching ${word(at)}, trying again`);

test.for(REPORTS)("$runner: the names of the tests", async (report) => {
  const { pass, passing = "handles an error", passed = passing, failure, failed } = report;
  expect((await digest(pass(passing), failure)).tests).toMatchObject({ passed: [passed], failed });
});

test.for(REPORTS)("$runner: a failure buried among passes and logged errors", async (report) => {
  const passes = times(2000, (at) => report.pass(`${report.passing ?? "handles an error"}${at}`));
  const { excerpt } = await digest(noise, passes, report.failure, passes, noise, "the last line");
  for (const text of [...report.telling, "the last line"]) expect(excerpt).toContain(text);
  expect(excerpt.length).toBeLessThan(4000);
});

test("the real node --test: a failure buried among passes and logged errors", async ({ project }) => {
  const p = project({
    "price.test.mjs": `import assert from "node:assert/strict";
      import { test } from "node:test";
      const passes = (from) => {
        for (let at = from; at < from + 200; at++) test("handles error " + at, () => console.log("error: try", at));
      };
      passes(0);
      test("rounds up", () => assert.deepEqual({ name: "tea", cents: 7 }, { name: "tea", cents: 8 }));
      test("later", { skip: true }, () => {});
      test("planned", { todo: true }, () => assert.fail());
      passes(200);`,
  });
  const { excerpt, tests } = await digest(p.sh("node --test --test-reporter=tap price.test.mjs 2>&1 || true"));
  expect(tests.failed).toEqual(["rounds up"]);
  expect(tests.passed).toHaveLength(400);
  for (const text of ["rounds up", "cents: 7", "cents: 8", "price.test.mjs:7", "# fail 1"]) {
    expect(excerpt).toContain(text);
  }
  expect(excerpt).not.toContain("node:internal");
});

test.for([
  "src/price.ts(9,3): error TS2322: Type 'string' is not assignable to type 'number'.",
  "error[E0308]: mismatched types",
  "./price.go:9:3: undefined: round",
  "price.c:9:3: error: expected ';'",
  "# Error: Cannot find module './price.js'",
])("a compiler's complaint stands out: %s", async (line) => {
  expect((await digest(noise, line, noise)).excerpt).toContain(line);
});

test("a long list of failed names does not crowd out the first cause", async () => {
  const names = times(500, (at) => `test tests::${word(at)} ... FAILED`);
  const { excerpt, tests } = await digest(
    names,
    "thread 'tests::a' panicked at src/db.rs:3:1:",
    "no such table",
    names,
  );
  expect(excerpt).toContain("no such table");
  expect(tests.failed).toHaveLength(500);
});

test("a repeated warning does not crowd out another tool's failure", async () => {
  const retries = times(2000, (at) => `error: attempt ${at} timed out`);
  expect((await digest(retries, "fatal: the schema is out of date", retries)).excerpt).toContain(
    "the schema is out of date",
  );
});

test("output that names no trouble gives its end, and a cut is marked", async () => {
  expect((await digest("one", "two")).excerpt).toBe("one\ntwo");
  expect((await digest(times(100, String))).excerpt).toBe(`…\n${times(100, String).slice(-12).join("\n")}`);
});

test("colours, control characters and the excess of a long line are left out", async () => {
  expect((await digest("\x1b[31mred\x1b[0m\x07\r", "x".repeat(5000))).excerpt).toBe(`red\n${"x".repeat(299)}…`);
});

test("a linter's count is not a test", async () => {
  expect((await digest("✖ 3 problems (3 errors, 0 warnings)")).tests).toEqual({ passed: [], failed: [] });
});

test.for([
  ["✓ built in 1.20s", "a bundler"],
  ["3 files in 0.12s", "a formatter"],
  ["--- FAIL: TestRound (0.00s)\nFAIL\tshop\t0.005s", "Go without -v"],
])("%j gives no counts, being from %s", async ([output]) => {
  const { counts, tests } = await digest(output);
  expect(counts).toBeUndefined();
  expect(tests.passed).toEqual([]);
});

const SUMMARIES = [
  ({ passed, failed, skipped }) => `# pass ${passed}\n# fail ${failed}\n# cancelled 0\n# skipped 0\n# todo ${skipped}`,
  ({ passed, failed, skipped }) => `      Tests  ${failed} failed | ${passed} passed | ${skipped} skipped (9)`,
  ({ passed, failed, skipped }) => `Tests:       ${failed} failed, ${skipped} todo, ${passed} passed, 9 total`,
  ({ passed, failed, skipped }) =>
    `== ${failed} failed, ${passed} passed, ${skipped} xfailed, 2 warnings in 61.2s (0:01:01) ==`,
  ({ passed, failed, skipped }) =>
    `test result: ok. ${passed} passed; ${failed} failed; ${skipped} ignored; 7 filtered out`,
];

test("counts add up over any runners in one command", async () => {
  const amount = fc.nat(5000);
  const run = fc.record({ summary: fc.constantFrom(...SUMMARIES), passed: amount, failed: amount, skipped: amount });
  const addsUp = async (runs) => {
    const sum = (key) => runs.reduce((total, each) => total + each[key], 0);
    const { counts } = await digest(runs.map((each) => each.summary(each)));
    expect(counts).toEqual({ passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") });
  };
  await fc.assert(fc.asyncProperty(fc.array(run, { minLength: 1 }), addsUp), { seed: 1 });
});

test("past the limit on names, tests are still counted", async () => {
  const { tests, counts } = await digest(times(21_000, (at) => `=== RUN   Test${at}\n--- PASS: Test${at} (0.00s)`));
  expect(tests.passed).toHaveLength(20_000);
  expect(counts.passed).toBe(21_000);
});

test("packages that print at the same time under go test -json keep their own tests", async () => {
  const event = (Package, Output) => JSON.stringify({ Time: "", Action: "output", Package, Output: `${Output}\n` });
  const { tests } = await digest(
    event("a", "--- FAIL: TestOne (0.00s)"),
    event("b", "--- PASS: TestOne (0.00s)"),
    event("b", "ok  \tb\t0.1s"),
    event("a", "FAIL\ta\t0.1s"),
  );
  expect(tests).toEqual({ passed: ["b > TestOne"], failed: ["a > TestOne"] });
});
