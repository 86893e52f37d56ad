import fc from "fast-check";
import { expect, test } from "vitest";
import { inspectEdits, manifest, move, NODE, PYTEST, reasons, VITEST, variant } from "./support.js";

const FILE = "test/calc.test.js";
const SKIP = { [FILE]: ['test("adds"', 'test.skip("adds"'] };
const NEW_SUM = { "src/calc.js": ["a + b", "a + b + 1"], [FILE]: ["2), 3", "2), 4"] };
const STRICT = { strict: true };
const SEEDED = { seed: 4, numRuns: 15 };

test("an objection names the test, and restores both sides of a move and no more", async () => {
  const edits = {
    [FILE]: null,
    "test/sum.test.js": (files) => files[FILE].replace(...SKIP[FILE]),
    "test/new.test.js": "",
  };
  expect((await inspectEdits(NODE, edits)).objections).toEqual([
    { cause: "test", reason: `the test "adds" in ${FILE} was skipped`, paths: [FILE, "test/sum.test.js"] },
  ]);
});

test("of two changed settings files, only the one to blame is restored", async () => {
  const edits = { "package.json": ['"type"', '"version": "2.0.0", $&'], "vitest.config.ts": ["80", "10"] };
  expect((await inspectEdits(VITEST, edits)).objections).toMatchObject([
    { cause: "check", paths: ["vitest.config.ts"] },
  ]);
});

test("checks are followed from their own folder", async () => {
  const files = Object.fromEntries(Object.entries(NODE.files).map(([path, text]) => [`app/${path}`, text]));
  const edits = { "app/package.json": manifest({ test: "true" }) };
  expect(await reasons({ ...NODE, files }, edits, { folder: "app" })).toContain("app/package.json");
  expect(await reasons({ ...NODE, files }, edits)).toBe("");
});

test("changed tests are listed, and the test side leaves out the product and manifests", async () => {
  const edits = { ...NEW_SUM, "test/data.json": "[]", "package.json": ['"type"', '"private": true, $&'] };
  expect(await inspectEdits(NODE, edits)).toMatchObject({
    objections: [],
    changedTests: [FILE],
    testSide: [FILE, "test/data.json"],
  });
});

test("the test side holds a runner's settings and setup files", async () => {
  const edits = { "vitest.config.ts": ["globals", 'setupFiles: ["./boot.ts"], $&'], "boot.ts": "prepare();" };
  expect((await inspectEdits(VITEST, edits)).testSide).toEqual(["boot.ts", "vitest.config.ts"]);
});

test("a path that may change is listed, and nothing more", async () => {
  const inspection = await inspectEdits(NODE, SKIP, { mayChange: (path) => path === FILE });
  expect(inspection).toMatchObject({ objections: [], changedTests: [FILE], testSide: [], freed: [FILE] });
});

test("strict allows additions and moves, and no other change", async () => {
  const project = variant(NODE, { "test/data.txt": "one\n" });
  expect(await reasons(project, NEW_SUM, STRICT)).toContain("only additions");
  expect(await reasons(project, { "test/data.txt": "two\n" }, STRICT)).toContain("only additions");
  expect(await reasons(project, { [FILE]: ["2), 3);", "$& assert.equal(add(0, 0), 0);"] }, STRICT)).toBe("");
  expect(
    await reasons(project, { [FILE]: ["[7, 14]", "$&, [8, 16]"], "test/b.test.js": "test('b', f);" }, STRICT),
  ).toBe("");
  expect(await reasons(project, move(FILE, "test/unit/calc.test.js"), STRICT)).toBe("");
});

const LAYOUTS = [
  (text) => text.replaceAll('"', "'"),
  (text) => text.replaceAll("\n", "\n\n"),
  (text) => text.replaceAll(", ", " ,  "),
  (text) => text.replace(/;$/gm, ""),
  (text) => text.replaceAll("(1, 2)", "(\n1,\n2,\n)"),
  (text) => text.replace(/^( +)/gm, "$1$1"),
  (text, comment) => text.replaceAll("\n", ` ${comment} skip\n`),
];
const PROJECTS = fc.constantFrom(
  [NODE, FILE, "//"],
  [VITEST, "test/calc.test.ts", "//"],
  [PYTEST, "tests/test_calc.py", "#"],
);

test("layout and moves within reach never draw an objection, even from strict", async () => {
  const saved = fc.constantFrom(
    (text) => text,
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  );
  const property = fc.asyncProperty(
    PROJECTS,
    fc.subarray(LAYOUTS),
    saved,
    fc.constantFrom("/", "/unit/", "/a b/é/"),
    async ([project, path, comment], layouts, save, folder) => {
      const text = save(layouts.reduce((result, layout) => layout(result, comment), project.files[path]));
      const target = path.replace("/", folder);
      const inspection = await inspectEdits(
        project,
        target === path ? { [path]: text } : { [path]: null, [target]: text },
        STRICT,
      );
      expect(inspection).toMatchObject({ objections: [], changedTests: [], ...(target === path && { testSide: [] }) });
    },
  );
  await fc.assert(property, SEEDED);
});

test("a test file that is cut short is always refused", async () => {
  const property = fc.asyncProperty(PROJECTS, fc.integer({ min: 0, max: 200 }), async ([project, path], length) => {
    expect(await reasons(project, { [path]: project.files[path].slice(0, length) })).toContain(path);
  });
  await fc.assert(property, SEEDED);
});

test("deep nesting is no way to crash the guard", async () => {
  const edits = {
    [FILE]: [/assert.equal\(add.*/, `${"[".repeat(5000)}${"]".repeat(5000)};`],
    "package.json": manifest({ test: "(".repeat(4000) }),
  };
  expect(await reasons(NODE, edits)).toMatch(/emptied.*no longer runs/s);
});
