import { symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";
import { check, documentedMeasure, withLibraries } from "../checks/support.js";
import { expect, taskList, test } from "../support/test.js";

const JEST = fileURLToPath(new URL("node_modules/jest/bin/jest.js", import.meta.url));

function withRunners(p) {
  symlinkSync(JEST, join(p.bin, "jest"));
  symlinkSync("/usr/bin/python3", join(p.bin, "python3"));
  return withLibraries(p);
}

/** Compilers need the machine's own PATH, so `ralph run` is never started with this. */
function withCompilers(p) {
  p.env.PATH += `:${process.env.PATH}`;
  p.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(userInfo().homedir, ".rustup");
  p.env.GOCACHE = join(inject("scratch"), "go-cache");
  return p;
}

const javascript = (imports, extension) => ({
  "package.json": "{}",
  [`a.test.${extension}`]: `${imports}
    describe("price", () => {
      test("adds # 1", () => {});
      describe("deep", () => { test("rounds up", () => { throw new Error("7 is not " + 8); }); });
      test.skip("later", () => {});
      test.todo("planned");
    });`,
  [`b.test.${extension}`]: extension === "js" ? 'require("./absent.js");' : 'import "./absent.js";',
  [`c.test.${extension}`]: `${imports} test("top", () => {});`,
});
const JS = { counts: { passed: 2, failed: 1, skipped: 2 }, telling: "7 is not 8" };
const inFiles = (extension) => ({
  ...JS,
  passed: [`a.test.${extension} > price > adds # 1`, `c.test.${extension} > top`],
  failed: [`a.test.${extension} > price > deep > rounds up`],
  unloaded: [`b.test.${extension}`],
});

const NODE = {
  ...inFiles("mjs"),
  files: { ...javascript('import { describe, test } from "node:test";', "mjs"), "empty.test.mjs": "" },
  passed: ["price > adds # 1", "top"],
  failed: ["price > deep > rounds up"],
};
const VITEST = { ...inFiles("mjs"), files: javascript('import { describe, test } from "vitest";', "mjs") };
const JEST_SUITE = { ...inFiles("js"), files: javascript("", "js") };
const PYTEST = {
  files: {
    "test_a.py": `import pytest
class TestPrice:
    @pytest.mark.parametrize("case", ["7 - 8", "ok"])
    def test_rounds(self, case): assert case == "ok"
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_planned(): assert False
`,
    "test_b.py": "import absent",
  },
  counts: { passed: 1, failed: 1, skipped: 2 },
  passed: ["test_a.py::TestPrice::test_rounds[ok]"],
  failed: ["test_a.py::TestPrice::test_rounds[7 - 8]"],
  unloaded: ["test_b.py"],
  telling: "assert '7 - 8' == 'ok'",
};
const goTests = (name, body) => `package ${name}\nimport "testing"\n${body}\n`;
const GO = {
  compiled: true,
  files: {
    "go.mod": "module shop\ngo 1.19\n",
    "a/a_test.go": goTests(
      "a",
      `func TestAdds(t *testing.T) {}
      func TestRound(t *testing.T) { t.Run("up", func(t *testing.T) { t.Error("got 7, want 8") }) }
      func TestLater(t *testing.T) { t.Skip() }`,
    ),
    "b/b_test.go": goTests("b", "func TestAdds(t *testing.T) { absent() }"),
    "c/c_test.go": goTests("c", "func TestAdds(t *testing.T) {}"),
  },
  counts: { passed: 2, failed: 2, skipped: 1 },
  passed: ["shop/a > TestAdds", "shop/c > TestAdds"],
  failed: ["shop/a > TestRound/up"],
  unloaded: ["b/b_test.go"],
  telling: "got 7, want 8",
};
const CARGO = {
  compiled: true,
  files: {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": `/// \`\`\`\n/// assert!(true);\n/// \`\`\`\npub fn price() {}
      #[test] #[should_panic] fn refuses() { panic!() }
      #[test] #[ignore] fn later() {}`,
    "tests/it.rs": '#[test] fn rounds() { assert!(7 > 8, "7 is not 8") }',
  },
  counts: { passed: 2, failed: 1, skipped: 1 },
  passed: ["src/lib.rs - price", "src/lib.rs > refuses"],
  failed: ["tests/it.rs > rounds"],
  telling: "7 is not 8",
};
const UNNAMED = { passed: [] };
const PYTEST_COMMAND = "python3 -m pytest --continue-on-collection-errors";

test.for([
  ["node --test --test-reporter=tap", NODE],
  ["node --test --test-reporter=spec", NODE],
  ["node --test --test-reporter=junit", NODE],
  ["npx vitest run", VITEST, UNNAMED],
  ["npx vitest run --reporter=verbose", VITEST],
  ["npx vitest run --reporter=default --reporter=junit --outputFile=out/tests.xml", VITEST],
  [`echo 'export default { test: { name: "unit" } }' > vitest.config.mjs; npx vitest run --reporter=verbose`, VITEST],
  ["jest", JEST_SUITE, UNNAMED],
  ["jest --verbose --colors", JEST_SUITE],
  [PYTEST_COMMAND, PYTEST, UNNAMED],
  [`${PYTEST_COMMAND} -q`, PYTEST, UNNAMED],
  [`${PYTEST_COMMAND} -v -rA --color=yes`, PYTEST],
  [
    `${PYTEST_COMMAND} --junitxml=tests.xml`,
    PYTEST,
    { passed: ["test_a.TestPrice > test_rounds[ok]"], failed: ["test_a.TestPrice > test_rounds[7 - 8]"] },
  ],
  ["go test ./...", GO, { ...UNNAMED, counts: undefined }],
  ["go test ./... -v", GO],
  ["go test ./... -json", GO],
  ["cargo test --no-fail-fast", CARGO],
  ["cargo test --no-fail-fast -q", CARGO, { ...UNNAMED, failed: ["rounds"] }],
  [
    "echo '#[test] fn x() { absent() }' > tests/bad.rs; cargo test",
    CARGO,
    { ...UNNAMED, failed: [], unloaded: ["tests/bad.rs"], counts: undefined, telling: "cannot find function" },
  ],
])("%s gives the same names and counts in any folder", async ([command, suite, differences], { project }) => {
  const { files, compiled, counts, passed, failed, unloaded, telling } = { ...suite, ...differences };
  const run = () => check((compiled ? withCompilers : withRunners)(project(files, { git: false })), command);
  const [result, elsewhere] = [await run(), await run()];
  expect(result.excerpt).toContain(telling);
  expect({ ...result.tests, ran: undefined, counts: result.counts }).toEqual({ passed, failed, unloaded, counts });
  expect(elsewhere.tests).toEqual(result.tests);
});

test("a pass has counts, summed over the runners of one command", async ({ project }) => {
  const p = project({ ...PYTEST.files, ...NODE.files, "d.test.js": 'test("one", () => {});' }, { git: false });
  const command = "node --test c.test.mjs && jest d.test.js && python3 -m pytest test_a.py -k 'ok or later'";
  expect(await check(withRunners(p), command)).toMatchObject({
    passed: true,
    counts: { passed: 3, failed: 0, skipped: 1 },
  });
});

test.for(["node --test", "npx vitest run --passWithNoTests", "jest --passWithNoTests", "python3 -m pytest"])(
  "%s counts nothing where there are no tests",
  async (command, { project }) => {
    const { counts } = await check(withRunners(project({ "package.json": "{}" }, { git: false })), command);
    expect(counts).toEqual({ passed: 0, failed: 0, skipped: 0 });
  },
);

/** Each test passes when a file of its name exists. */
const needs = (head) => (names) =>
  `${head}\n${names.map((name) => `test("${name}", () => { accessSync("${name}"); });`).join("\n")}\n`;
const VITEST_NEEDS = needs('import { test } from "vitest"; import { accessSync } from "node:fs";');
const JEST_NEEDS = needs('const { accessSync } = require("node:fs");');
const PYTEST_NEEDS = (names) => names.map((name) => `def test_${name}(): open("${name}").close()\n`).join("");

test.for([
  ["npx vitest run", "a.test.mjs", VITEST_NEEDS, "a.test.mjs > old"],
  ["jest", "a.test.js", JEST_NEEDS, "a.test.js > old"],
  ["python3 -m pytest", "test_a.py", PYTEST_NEEDS, "test_a.py::test_old"],
])("in a red suite, %s refuses a broken test and accepts a new red one", async (row, { project }) => {
  const [command, file, source, broken] = row;
  const p = project({
    "TASKS.md": taskList(2),
    "package.json": "{}",
    [file]: source(["old", "first"]),
    grown: source(["old", "first", "second"]),
    "other.test.js": 'globalThis.test?.("other", () => {});',
    "vitest.config.mjs": 'export default { test: { include: ["*.test.mjs"] } };',
    old: "",
  });
  // The first attempt mends one test, breaks one and adds a red one, which leaves as many passing as before.
  withRunners(p).agent(
    `case $CALL in 1) mv old first; cp grown ${file};; 2) touch old;; 3) touch second;; esac; claim`,
  );
  const run = await p.run("--check", command);
  expect(run).toExit(0);
  expect(run.stdout.match(/Refused: .*/g)).toEqual([
    `Refused: tests that passed before now fail in \`${command}\`: ${broken}.`,
  ]);
  expect(p.calls()).toBe(3);
});

test.for([
  ["npx vitest run --bail=1", "a.test.mjs", VITEST_NEEDS],
  ["python3 -m pytest -x", "test_a.py", PYTEST_NEEDS],
])("%s stops early, and a red test that it comes to reach is not a broken one", async (row, { project }) => {
  const [command, file, source] = row;
  const p = project({ "TASKS.md": taskList(2), "package.json": "{}", [file]: source(["old", "T1", "T2"]), old: "" });
  const run = await withRunners(p).agent("touch $TASK; claim").run("--check", command);
  expect(run).toExit(0);
  expect(run.stdout).not.toContain("Refused");
});

/** Twenty lines, each of which one test can cover. */
const NUMBERS = Array.from({ length: 20 }, (_, at) => at);

test.for([
  {
    name: "coverage",
    file: "shop.test.mjs",
    code: { "shop.mjs": NUMBERS.map((at) => `export function f${at}() {\n  return ${at};\n}\n`).join("") },
    covering: (lines) => `import { expect, test } from "vitest"; import * as shop from "./shop.mjs";
      for (let at = 0; at < ${lines}; at++) test("f" + at, () => expect(shop["f" + at]()).toBe(at));`,
  },
  {
    name: "Python coverage",
    file: "test_shop.py",
    // Importing it covers the ten lines that define the functions.
    code: {
      "shop.py": NUMBERS.slice(0, 10)
        .map((at) => `def f${at}():\n    return ${at}\n`)
        .join(""),
    },
    covering: (lines) =>
      `import shop\ndef test_all():\n    for at in range(${lines - 10}): assert getattr(shop, f"f{at}")() == at\n`,
  },
])("a run that must reach 80% $name goes on at 60%, is told so, and completes at 85%", async (row, { project }) => {
  const { name, file, code, covering } = row;
  const p = project({
    ...code,
    "PROMPT.md": "Raise the coverage.",
    "package.json": "{}",
    "ralph.config.toml": documentedMeasure(name),
    [file]: covering(11),
    "step-1": covering(12),
    "step-2": covering(17),
  });
  const run = await withRunners(p).agent(`cp step-$CALL ${file}; promise`).run();
  expect(run).toExit(0);
  expect(p.calls()).toBe(2);
  expect(p.prompt(2)).toContain(`${name} is 60, and must be at least 80.`);
  expect(run.stdout).toContain(`${name} is 85, and must be at least 80.`);
  expect((await p.status()).verified).toBe(true);
  expect(p.tracked().filter((path) => path.includes("coverage"))).toEqual([]);
});
