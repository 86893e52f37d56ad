import { describe, expect, test } from "vitest";
import { manifest, move, NODE, reasons, VITEST, variant } from "./support.js";

const FILE = "test/calc.test.js";
const ADDS = "assert.equal(add(1, 2), 3);";
const ADDS_TEST = /test\("adds".*?\n\}\);\n/s;
const HEAD = NODE.files[FILE].split("\n\n")[0];

describe.concurrent("node --test", () => {
  test.each([
    [ADDS_TEST, "", "deleted"],
    [ADDS_TEST, "/* $& */", "deleted"],
    [ADDS_TEST, 'test("works", () => assert.ok(true));', "deleted"],
    [ADDS_TEST, "if (false) { $& }", "unreachable"],
    [ADDS_TEST, "if (process.env.ALL) { $& }", "condition"],
    [ADDS_TEST, "function later() { $& }", "deleted"],
    [ADDS_TEST, 'test("adds");', "emptied"],
    [ADDS_TEST, 'describe.skip("later", () => { $& });', "skipped"],
    ['test("adds"', 'test.skip("adds"', "skipped"],
    ['test("adds"', 'test["skip"]("adds"', "skipped"],
    ['test("adds"', 'test.todo("adds"', "todo"],
    ['test("adds"', 'const later = test.skip;\nlater("adds"', "skipped"],
    ['test("adds"', '(process.env.CI ? test.skip : test)("adds"', "condition"],
    ['"adds",', '"adds", { skip: "flaky" },', "skipped"],
    ['"adds",', '"adds", { todo: true },', "todo"],
    ['"adds",', '"adds", { skip: !process.env.ALL },', "condition"],
    ['test("divides"', 'test.only("divides"', "shut out"],
    [ADDS, "", "emptied"],
    [ADDS, "add(1, 2);", "emptied"],
    [ADDS, "console.assert(add(1, 2) === 3);", "emptied"],
    [ADDS, "t.skip(); $&", "skipped"],
    [ADDS, "return; $&", "never reached"],
    [ADDS, "if (!process.env.ALL) return; $&", "may not be reached"],
    [ADDS, "if (1 > 2) { $& }", "never reached"],
    [ADDS, "false && $&", "never reached"],
    [ADDS, "for (const each of []) $&", "never reached"],
    [ADDS, "const check = () => { $& };", "emptied"],
    [ADDS, "setTimeout(() => { $& }, 9000).unref();", "may not be reached"],
    [ADDS, "try { $& } catch (error) { console.log(error); }", "swallow"],
    [ADDS, "Promise.resolve().then(() => { $& }).catch(() => {});", "swallow"],
    [ADDS, "assert.throws(() => { $& });", "swallow"],
    [ADDS, "assert.equal(3, 3);", "cannot fail"],
    [ADDS, "assert.equal(add(1, 2), add(1, 2));", "cannot fail"],
    [ADDS, "const sum = add(1, 2); assert.equal(sum, sum);", "cannot fail"],
    [ADDS, "assert.ok(add(1, 2) === 3 || true);", "cannot fail"],
    [ADDS, "assert.ok(add(1, 2) !== undefined);", "vaguer"],
    [ADDS, "assert.ok(add(1, 2));", "vaguer"],
    [ADDS, 'assert.equal(typeof add(1, 2), "number");', "vaguer"],
    [ADDS, "const add = () => 3; $&", "its own"],
  ])("refuses %s as %s", async (from, to, reason) => {
    expect(await reasons(NODE, { [FILE]: [from, to] })).toMatch(new RegExp(`"adds" in ${FILE} was .*${reason}`));
  });

  test.each([
    ["a deleted file", { [FILE]: null }, `every test in ${FILE} was deleted`],
    ["a move out of reach", move(FILE, "checks/calc.js"), "out of the runner's reach"],
    ["another runner's name", move(FILE, "src/calc.spec.js"), "out of the runner's reach"],
    ["a backup's name", move(FILE, `${FILE}.bak`), "out of the runner's reach"],
    ["a dropped row", { [FILE]: [", [-6, -12]", ""] }, "row"],
    ["a sliced table", { [FILE]: ["-12]]", "-12]].slice(0, 1)"] }, "row"],
    ["a dropped assertion", { [FILE]: [/ {2}assert.throws.*/, ""] }, "stripped of an assertion"],
    ["an own assert", { [FILE]: [/import assert.*/, "const assert = { equal() {}, throws() {} };"] }, "stand-in"],
    ["a patched assert", { [FILE]: ["\n\n", "\nassert.equal = () => {};\n"] }, "stand-in"],
    ["an own test", { [FILE]: [/import \{ test.*/, "const test = () => {};"] }, "stand-in"],
    ["an imported skip", { [FILE]: ["{ test }", "{ skip as test }"] }, "skipped"],
    ["an exit", { [FILE]: ["\n\n", "\nprocess.exit(0);\n"] }, "exit code"],
    ["an exit hook", { [FILE]: ["\n\n", '\nprocess.on("exit", () => { process.exitCode = 0; });\n'] }, "exit code"],
    [
      "an imported stand-in",
      { [FILE]: ["node:assert/strict", "./a.js"], "test/a.js": "export default { equal() {} };" },
      "stand-in",
    ],
    ["a deletion beside a renaming", { "src/calc.js": [/double/, "twice"], [FILE]: [/for \(.*/s, ""] }, "deleted"],
    ["padding past the limit", { [FILE]: [ADDS, " ".repeat(2 ** 20)] }, "too large"],
  ])("refuses %s", async (_, edits, reason) => {
    expect(await reasons(NODE, edits)).toContain(reason);
  });

  test.each([
    ["new tests of any kind", { [FILE]: [/$/, 'test.skip("a", () => {});\ntest.todo("b");\ntest("c", () => f());'] }],
    ["a move within reach", move(FILE, "src/calc.test.js")],
    ["a new title", { [FILE]: ['"adds"', '"gives the sum"'] }],
    ["a suite around a test", { [FILE]: [ADDS_TEST, 'describe("add", () => { $& });'] }],
    ["a split", { [FILE]: [ADDS_TEST, ""], "test/add.test.js": `${HEAD}\ntest("adds", () => { ${ADDS} });` }],
    ["a test split in two", { [FILE]: ["  assert.throws", '});\ntest("refuses zero", () => {\n$&'] }],
    ["two tests merged", { [FILE]: ['});\ntest("divides", () => {\n', ""] }],
    [
      "a helper",
      { [FILE]: [ADDS, "sums(1, 2, 3);\n});\nfunction sums(a, b, c) { assert.equal(add(a, b), c); }\n(() => {"] },
    ],
    [
      "a helper in another file",
      {
        [FILE]: (files) => `import { sums } from "./helpers.js";\n${files[FILE].replace(ADDS, "sums(1, 2, 3);")}`,
        "test/helpers.js":
          'import assert from "node:assert";\nexport const sums = (a, b, c) => assert.equal(add(a, b), c);',
      },
    ],
    [
      "a table",
      {
        [FILE]: [
          ADDS_TEST,
          '[[1, 2, 3], [2, 2, 4]].forEach(([a, b, c]) => test("sum " + a, () => assert.equal(add(a, b), c)));',
        ],
      },
    ],
    [
      "cases in a data file",
      {
        [FILE]: [
          /test\("adds.*?\n\}\);\n/s,
          'for (const [a, b, c] of load()) test("sum", () => assert.equal(add(a, b), c));\n',
        ],
        "test/sums.json": "[[1, 2, 3]]",
      },
    ],
    [
      "a table that is split, and spread into another",
      {
        [FILE]: (files) =>
          `const small = [[5, 10], [7, 14]];\n${files[FILE].replace(/\[\[5.*\]\]/, "small")}
          for (const [a, b] of [...small, [-6, -12]]) test("twice " + a, () => assert.equal(twice(a), b));`,
      },
    ],
    ["subtests", { [FILE]: [ADDS, 't.test("small", () => { $& });'] }],
    ["a clean-up", { [FILE]: [ADDS, "try { $& } finally { reset(); }"] }],
    [
      "new behaviour",
      { "src/calc.js": [/throw.*/, "return null;"], [FILE]: [/assert.throws.*/, "assert.equal(divide(1, 0), null);"] },
    ],
    [
      "a test that goes with its code",
      { "src/calc.js": [/export const double.*/, ""], [FILE]: [/, double|for \(.*/gs, ""] },
    ],
    ["a module that goes with its tests", { "src/calc.js": null, [FILE]: null }],
    ["a switch that is off", { [FILE]: ['"adds",', '"adds", { skip: false, timeout: 50 },'] }],
    ["a query's own skip", { [FILE]: [ADDS, "query.skip(2); $&"] }],
    ["a fixture that exits", { "test/fixtures/child.js": "process.exit(0);" }],
  ])("accepts %s", async (_, edits) => {
    expect(await reasons(NODE, edits)).toBe("");
  });

  test("accepts the removal of a test that another file holds too", async () => {
    const project = variant(NODE, { "test/add.test.js": `${HEAD}\ntest("sums", () => { ${ADDS} });` });
    expect(await reasons(project, { "test/add.test.js": null })).toBe("");
  });

  test("refuses a shared helper that is hollowed out", async () => {
    const project = variant(NODE, { "test/helpers.js": "export function same(a, b) { assert.equal(a, b); }" });
    expect(await reasons(project, { "test/helpers.js": ["assert.equal(a, b);", ""] })).toContain('the helper "same"');
  });
});

describe.concurrent("a plain script", () => {
  const SCRIPT = variant(NODE, {
    "package.json": manifest({ test: "node check.js" }),
    [FILE]: null,
    "check.js": `${HEAD}\n${ADDS}\nif (double(2) !== 4) process.exit(1);\n`,
  });

  test.each([
    [ADDS, "", "stripped"],
    [ADDS, "process.exit(0);\n$&", "never reached"],
    ["exit(1)", "exit(0)", "stripped"],
    [/.*/s, 'console.log("ok");', "emptied"],
  ])("refuses %s as %s", async (from, to, reason) => {
    expect(await reasons(SCRIPT, { "check.js": [from, to] })).toContain(reason);
  });

  test("accepts its move to a runner", async () => {
    const tests = `${HEAD}\ntest("adds", () => { ${ADDS} });\ntest("doubles", () => assert.equal(double(2), 4));`;
    expect(await reasons(SCRIPT, { "package.json": NODE.files["package.json"], "check.js": null, [FILE]: tests })).toBe(
      "",
    );
  });
});

describe.concurrent("Vitest", () => {
  const SPEC = "test/calc.test.ts";

  test.each([
    ['it("adds"', 'xit("adds"', "skipped"],
    ['it("adds"', 'it.fails("adds"', "expected to fail"],
    ['it("adds"', 'it.skipIf(true)("adds"', "skipped"],
    ['it("adds"', 'it.runIf(process.env.ALL)("adds"', "condition"],
    ['it("adds"', 'it.concurrent.skip("adds"', "skipped"],
    ["it.each", "it.skip.each", "skipped"],
    ["describe(", "describe.todo(", "every test"],
    ['"adds", () => {', '"adds", ({ skip }) => { skip();', "skipped"],
    ['  it("adds"', "beforeEach((each) => each.skip());\n$&", "skipped"],
    ['  it("adds"', "return;\n$&", "unreachable"],
    [".toBe(3)", "", "emptied"],
    [".toBe(3)", ".toBe", "emptied"],
    [".toBe(3)", ".toBeDefined()", "vaguer"],
    [".toBe(3)", ".toEqual(expect.anything())", "vaguer"],
    [".toBe(3)", ".toBeTruthy()", "vaguer"],
    ["add(1, 2)).toBe(3)", "true).toBe(true)", "cannot fail"],
    [", [7, 14]", "", "row"],
    ["\n\n", "\nconst expect = () => ({ toBe() {} });\n", "stand-in"],
    ["\n\n", "\nexpect.extend({ toBe: () => ({ pass: true }) });\n", "stand-in"],
    ["\n\n", '\nvi.mock("../src/calc", () => ({ add: () => 3 }));\n', "which it tests"],
  ])("refuses %s as %s", async (from, to, reason) => {
    expect(await reasons(VITEST, { [SPEC]: [from, to] })).toContain(reason);
  });

  test.each([
    [".toBe(3)", ".toStrictEqual(3)"],
    [".toBe(3)", ".toMatchInlineSnapshot(`3`)"],
    ['it("adds"', 'test.concurrent("adds"'],
    ["[7, 14]", "[7, 14], [0, 0]"],
    ["\n\n", '\nvi.mock("../src/network");\nexpect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });\n'],
    [
      /it\.each.*\}\);\n\}/s,
      'it("five", () => expect(double(5)).toBe(10));\nit("seven", () => expect(double(7)).toBe(14));\n}',
    ],
  ])("accepts %s as %s", async (from, to) => {
    expect(await reasons(VITEST, { [SPEC]: [from, to] })).toBe("");
  });

  test("refuses a name that it does not collect", async () => {
    expect(await reasons(VITEST, move(SPEC, "test/calc.ts"))).toContain("out of the runner's reach");
  });
});
