import fc from "fast-check";
import { expect, test } from "vitest";
import { inspect } from "../../src/gates/guard/inspect.ts";
import { findPlaceholders } from "../../src/gates/guard/placeholders.ts";
import { edited, git, manifest, NODE, PYTEST, reasons, trees, VITEST, variant } from "./support.js";

const ALL = {
  checks: ["npm test", "pytest --cov", "make", "./check.sh", "go test ./...", "cargo test", "mocha", "tsc"],
  files: { ...PYTEST.files, ...VITEST.files },
};
const PATHS = `package.json .npmrc pyproject.toml setup.cfg Cargo.toml tsconfig.json .mocharc.yml Makefile check.sh
  vitest.config.ts test/calc.test.ts tests/test_calc.py tests/conftest.py a_test.go tests/a.rs test/ATest.java
  src/calc.ts calc.py test/données/a.test.js`.split(/\s+/);
const many = (text, times = 3000) => text.repeat(times);
const ODD = {
  "a broken link": { symlink: "../absent" },
  "a submodule": { commit: "1".repeat(40) },
  "an empty file": "",
  "binary data": many("\0\x01\x1b\ufffd\x7f", 200),
  "unfinished code": 'test("a", () => { def test_a(: [tool. "',
  "deep brackets": `// TODO\ntest("a", () => ${many("[({")}`,
  "a long chain": `test("a", () => expect(a)${many(".b()")});`,
  "an unclosed quote": `echo "${many("$(a)", 60)}`,
  "a variable that doubles": `A=a\n${many("A=$A$A\n", 60)}all:\n\t$(A)\n`,
  "a variable that holds itself": `A=${many("$(A)", 60)}\nall:\n\t$(A)\n`,
  "data that holds itself": "a: &a\n  b: *a\n  c: *a\n  d: *a\n",
  "values of the wrong type": '{ "scripts": { "test": [1, null] }, "extends": "./tsconfig.json", "__proto__": 1 }',
};

async function examine(earlier, files) {
  const [before, after] = await trees(earlier, files);
  const request = { before, after, folder: "", checks: ALL.checks, strict: true, mayChange: () => false };
  return { ...(await inspect(git, request)), stubs: await findPlaceholders(git, { before, after, known: [] }) };
}

test.each(Object.keys(ODD))("%s in every file is refused, and can be mended", async (name) => {
  const odd = Object.fromEntries(PATHS.map((path) => [path, ODD[name]]));
  const { objections } = await examine(ALL.files, odd);
  expect(objections.flatMap(({ paths }) => paths)).toContain("test/calc.test.ts");
  expect((await examine(odd, ALL.files)).stubs).toEqual([]);
});

test.each(Object.keys(ODD))("%s in the product draws no objection", async (name) => {
  const { objections } = await examine(ALL.files, { ...ALL.files, "src/a b.ts": ODD[name], "lib/é": ODD[name] });
  expect(objections).toEqual([]);
});

test("settings mean the same with a BOM and CRLF", async () => {
  const saved = (path) => ({ [path]: (files) => `\ufeff${files[path].replaceAll("\n", "\r\n")}` });
  const project = variant(PYTEST, { "pyproject.toml": ["-q", "--strict-markers"] });
  expect(await reasons(project, saved("pyproject.toml"))).toBe("");
  expect(await reasons(NODE, saved("package.json"))).toBe("");
});

test("a project in a folder with an odd name is guarded", async () => {
  const folder = "my [é] (app)";
  const inside = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
  const project = { ...PYTEST, files: inside(PYTEST.files) };
  expect(await reasons(project, inside({ "pyproject.toml": ["-q", "--ignore tests"] }), { folder })).toContain(
    "no longer run",
  );
  expect(await reasons(project, inside({ "tests/test_calc.py": ["test_adds", "test_sums"] }), { folder })).toBe("");
});

test("any command can be followed", async () => {
  const words =
    `node python3 -m pytest vitest jest npm run test sh -c make env coverage c8 --test -o --config -k = ( ) ' " [ * !
    && || ; cd .. / if for { } $@ \\ --ignore --ignore-glob +( --testRegex #`.split(/\s+/);
  const command = fc.array(fc.constantFrom(...words), { maxLength: 8 }).map((some) => some.join(" "));
  const property = fc.asyncProperty(command, command, async (from, to) => {
    const earlier = edited(ALL.files, { "package.json": manifest({ test: from }) });
    const { objections } = await examine(earlier, edited(earlier, { "package.json": manifest({ test: to }) }));
    for (const { paths } of objections) expect(paths).toEqual(["package.json"]);
  });
  await fc.assert(property, { seed: 4, numRuns: 25 });
});
