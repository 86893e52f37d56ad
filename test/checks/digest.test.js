import { Digest } from "../../src/checks/digest.ts";
import { expect, test } from "../support/test.js";
import { REPORTS } from "./reports.js";

function digest(...parts) {
  const result = new Digest();
  for (const line of parts.flat().join("\n").split("\n")) result.add(line);
  return result.result();
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
/** Different words each time, so that no two lines are alike. */
const word = (number) => [...String(number)].map((digit) => "abcdefghij"[digit]).join("");
const noise = times(2000, (at) => `warn: error while fetching ${word(at)}, trying again`);

test.for(REPORTS)("$runner: the names of the tests", ({ pass, passing = "handles an error", failure, failed }) => {
  expect(digest(pass(passing), failure).tests).toEqual({ passed: [passing], failed });
});

test.for(REPORTS)("$runner: a failure buried among passes and logged errors", (report) => {
  const passes = times(2000, (at) => report.pass(`${report.passing ?? "handles an error"}${at}`));
  const { excerpt } = digest(noise, passes, report.failure, passes, noise, "the last line");
  for (const text of [...report.telling, "the last line"]) expect(excerpt).toContain(text);
  expect(excerpt.length).toBeLessThan(4000);
});

test("the real node --test: a failure buried among passes and logged errors", ({ project }) => {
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
  const { excerpt, tests } = digest(p.sh("node --test --test-reporter=tap price.test.mjs 2>&1 || true"));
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
])("a compiler's complaint stands out: %s", (line) => {
  expect(digest(noise, line, noise).excerpt).toContain(line);
});

test("a long list of failed names does not crowd out the first cause", () => {
  const names = times(500, (at) => `test tests::${word(at)} ... FAILED`);
  const { excerpt, tests } = digest(names, "thread 'tests::a' panicked at src/db.rs:3:1:", "no such table", names);
  expect(excerpt).toContain("no such table");
  expect(tests.failed).toHaveLength(500);
});

test("a repeated warning does not crowd out another tool's failure", () => {
  const retries = times(2000, (at) => `error: attempt ${at} timed out`);
  expect(digest(retries, "fatal: the schema is out of date", retries).excerpt).toContain("the schema is out of date");
});

test("output that names no trouble gives its end, and a cut is marked", () => {
  expect(digest("one", "two").excerpt).toBe("one\ntwo");
  expect(digest(times(100, String)).excerpt).toBe(`…\n${times(100, String).slice(-12).join("\n")}`);
});

test("colours, control characters and the excess of a long line are left out", () => {
  expect(digest("\x1b[31mred\x1b[0m\x07\r", "x".repeat(5000)).excerpt).toBe(`red\n${"x".repeat(299)}…`);
});

test("a linter's count is not a test", () => {
  expect(digest("✖ 3 problems (3 errors, 0 warnings)").tests).toEqual({ passed: [], failed: [] });
});
