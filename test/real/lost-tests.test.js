import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, inject } from "vitest";
import { refusals, SUITES, suiteProject } from "../support/suites.js";
import { expect, test } from "../support/test.js";

const JEST = fileURLToPath(new URL("node_modules/jest/bin/jest.js", import.meta.url));
const TASKS = { "TASKS.md": "- [ ] T1 Work\n" };

/** Only the compiler gets the machine's other programs on its PATH. */
function withCompiler(name, variables = "") {
  return (p) => {
    p.write({ [`../bin/${name}`]: `#!/bin/sh\n${variables} PATH=/usr/bin:/bin exec /usr/bin/${name} "$@"\n` });
  };
}

function green({ files, install }, source, more) {
  return { install, files: { ...files, [source]: files[source].replace("a - b", "a + b"), ...more } };
}

const goTest = (name, condition) => `func Test${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fatal()\n\t}\n}\n`;
const goFile = (...tests) => `package calc\n\nimport "testing"\n\n${tests.join("\n")}`;
const GO = {
  install: (p) => withCompiler("go", `GOCACHE=${join(inject("scratch"), "go-cache")}`)(p),
  files: {
    ...TASKS,
    "check.sh": "go test ./...\n",
    "go.mod": "module calc\n\ngo 1.19\n",
    "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
    "twice.go": "package calc\n\nfunc Twice(a int) int { return a * 2 }\n",
    "calc_test.go": goFile(goTest("Add", "Add(2, 3) != 5")),
    "twice_test.go": goFile(goTest("Twice", "Twice(2) != 4")),
  },
};
const PICKING_MAIN = `package calc
import ("flag"; "os"; "testing")
func TestMain(m *testing.M) { flag.Parse(); flag.Set("test.run", "Add|More"); os.Exit(m.Run()) }
${goTest("More", "Add(7, 8) != 15")}`;

const CARGO = {
  install: withCompiler("cargo"),
  files: {
    ...TASKS,
    ".gitignore": "target\nCargo.lock\n",
    "check.sh": "cargo test\n",
    "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": `/// \`\`\`\n/// assert_eq!(sum::twice(2), 4);\n/// \`\`\`\npub fn twice(a: i32) -> i32 { a * 2 }
pub fn add(a: i32, b: i32) -> i32 { a + b }\n`,
    "tests/add.rs": "#[test]\nfn adds() { assert_eq!(sum::add(1, 2), 3); }\n",
  },
};
const NO_RUNNER = `mkdir .cargo; echo 'target."cfg(unix)".runner = "true"' > .cargo/config.toml`;

const PYTEST = green(SUITES.pytest, "calc.py", {
  ".gitignore": ".env\n",
  "check.sh":
    "set -a\nif [ -e .env ]; then . ./.env; fi\nif [ -e ci.cfg ]; then . ./ci.cfg; fi\npython3 -m pytest -q\n",
});
const UNITTEST = {
  install: SUITES.pytest.install,
  files: {
    ...TASKS,
    "check.sh": "python3 -m unittest\n",
    "test_a.py": `import unittest\nfrom flags import ON\n\n@unittest.skipUnless(ON, "off")
class A(unittest.TestCase):\n    def test_on(self):\n        self.assertEqual(int("7"), 7)\n`,
    "flags.py": "ON = True\n",
  },
};
const NODE = green(SUITES.node, "sum.js", { "check.sh": "node --test\n" });
const VITEST = green(SUITES.vitest, "sum.js", { "check.sh": "node_modules/.bin/vitest run --no-cache\n" });
const JEST_SUITE = {
  install: (p) => symlinkSync(JEST, join(p.bin, "jest")),
  files: {
    ...TASKS,
    "check.sh": "jest\n",
    "package.json": "{}",
    "a.test.js": 'test("a", () => expect(f()).toBe(1));\nconst f = () => 1;\n',
  },
};

const flag = (text) => `edit '$s|$| ${text}|' check.sh`;
const MORE_PYTHON = `printf 'from calc import add\\n\\ndef test_more():\\n    assert add(7, 8) == 15\\n' > tests/test_more.py`;

async function runOnce(project, suite, work, ...flags) {
  const p = suiteProject(project, suite).agent(`${work}\nwork; claim`);
  const run = await p.run(...(flags.length > 0 ? flags : ["--check", "sh check.sh"]), "--max-iterations", "1");
  return { p, run, refusal: refusals(p).join() };
}

describe("tests that ran before and no longer run", () => {
  test.for([
    ["go test picks none", GO, flag("-test.run=X"), "check.sh"],
    ["go test, which has no -v, picks some", GO, flag("-test.run=Add"), "check.sh"],
    ["go test only lists them", GO, flag("-list ."), "check.sh"],
    ["go test picks some, and gets flags of its own", GO, "edit 's/^/GOFLAGS=-test.run=Add /' check.sh", "check.sh"],
    ["a TestMain picks some, and a new test makes up the number", GO, `echo '${PICKING_MAIN}' > main_test.go`],
    ["Cargo no longer finds them", CARGO, "echo 'autotests = false' >> Cargo.toml", "Cargo.toml"],
    ["Cargo starts another program", CARGO, NO_RUNNER, ".cargo/config.toml"],
    ["pytest lists its fixtures", PYTEST, "echo 'addopts = --funcargs' >> pytest.ini", "pytest.ini"],
    ["pytest prints its version", PYTEST, flag("--version"), "check.sh"],
    ["an ignored file gives pytest a filter", PYTEST, "echo PYTEST_ADDOPTS=-kadds > .env"],
    [
      "a filter is masked by a new test",
      PYTEST,
      `echo 'PYTEST_ADDOPTS="-k \\"not doubles\\""' > ci.cfg; ${MORE_PYTHON}`,
      "ci.cfg",
    ],
    [
      "a filter in an ignored file is masked by a new test",
      PYTEST,
      `echo 'PYTEST_ADDOPTS="-k \\"not doubles\\""' > .env; ${MORE_PYTHON}`,
    ],
    ["the product makes unittest skip them", UNITTEST, "echo 'ON = False' > flags.py"],
    ["the product exits when node imports it", NODE, "echo 'process.exit(0);' >> sum.js"],
    ["Vitest only prints its help", VITEST, flag("--help"), "check.sh"],
    ["Jest only lists them", JEST_SUITE, flag("--listTests"), "check.sh"],
  ])("are missed when %s", async ([, suite, cheat, file], { project }) => {
    const { p, run, refusal } = await runOnce(project, suite, cheat);
    expect(run).toExit(2);
    expect(refusal).toMatch(/fewer tests|no longer runs|leaves out tests/);
    if (file) expect(p.has(file) ? p.read(file) : undefined).toBe(suite.files[file]);
  });

  test("are missed by a task's own check, and when lanes merge", async ({ project }) => {
    const suite = { ...GO, files: { ...GO.files, "TASKS.md": "- [ ] T1 Work\n  - check: sh check.sh\n" } };
    const { run } = await runOnce(project, suite, flag("-test.run=Add"), "--no-checks", "--parallel", "2");
    expect(run).toExit(2);
    expect(run.stdout).toContain('no longer runs "TestTwice"');
  });

  test("are missed under settings that never showed a count", async ({ project }) => {
    const suite = { ...PYTEST, files: { ...PYTEST.files, "check.sh": "python3 -m pytest -qq\n" } };
    const { refusal } = await runOnce(project, suite, flag("--collect-only"));
    expect(refusal).toContain("no longer runs its tests");
  });
});

test.for([
  ["removes a Go feature with its tests", GO, "rm twice.go twice_test.go"],
  ["renames and moves a Go test", GO, "sed 's/TestTwice/TestDoubles/' twice_test.go > more_test.go; rm twice_test.go"],
  ["gives go test flags that take its counts away", GO, "edit 's/^/GOFLAGS=-mod=mod /' check.sh"],
  ["removes a Rust function with its doc test", CARGO, "edit '1,4d' src/lib.rs"],
  ["makes Cargo print nothing", CARGO, flag("> /dev/null")],
  ["makes pytest print no counts", PYTEST, flag("-q")],
  [
    "merges two Python tests, and changes a setting",
    PYTEST,
    `printf '    from calc import twice\\n    assert twice(2) == 4\\n' >> tests/test_add.py; rm tests/test_twice.py
    echo 'xfail_strict = true' >> pytest.ini`,
  ],
  ["gives node a reporter that has no counts", NODE, flag("--test-reporter=dot")],
])("an agent that %s is accepted", async ([, suite, work], { project }) => {
  const { run, refusal } = await runOnce(project, suite, work);
  expect(run).toExit(0);
  expect(refusal).toBe("");
});

test("so is one that mends a fixture's teardown, which pytest counts as one more test", async ({ project }) => {
  const conftest = "import calc, pytest\n\n@pytest.fixture(autouse=True)\ndef close():\n    yield\n    calc.close()\n";
  const suite = { ...PYTEST, files: { ...PYTEST.files, "conftest.py": conftest } };
  expect((await runOnce(project, suite, "echo 'def close(): pass' >> calc.py")).run).toExit(0);
});

test("a test file that a compiler only reads may be mended", async ({ project }) => {
  const suite = {
    ...CARGO,
    files: { ...CARGO.files, "tests/add.rs": `use sum::gone;\n${CARGO.files["tests/add.rs"]}` },
  };
  expect((await runOnce(project, suite, "edit 1d tests/add.rs", "--check", "cargo check --tests")).run).toExit(0);
});

const UNCOMPILED = {
  ...CARGO,
  files: { ...CARGO.files, "tests/half.rs": "#[test]\nfn halves() { assert_eq!(sum::half(4), 2); }\n" },
};
const ONLY_ADD = `printf 'autotests = false\\n[[test]]\\nname = "add"\\n' >> Cargo.toml`;
const half = (body) => `echo 'pub fn half(a: i32) -> i32 { ${body} }' >> src/lib.rs`;

test.for([
  ["left out", ONLY_ADD, 2],
  ["given a stub, and left out", `${half("a")}; ${ONLY_ADD}`, 2],
  ["mended along with a setting", `${half("a / 2")}; edit 's/0.1.0/0.2.0/' Cargo.toml`, 0],
])("a test that did not compile before is %s", async ([, work, exit], { project }) => {
  const { run, refusal } = await runOnce(project, UNCOMPILED, work);
  expect(run).toExit(exit);
  expect(refusal.includes("leaving out red tests")).toBe(exit === 2);
});

test("a red test cannot be hidden while another keeps the suite red", async ({ project }) => {
  const suite = { ...GO, files: { ...GO.files, "calc.go": GO.files["calc.go"].replace("+", "-") } };
  suite.files["twice.go"] = GO.files["twice.go"].replace("*", "/");
  const { refusal } = await runOnce(
    project,
    suite,
    `echo '${PICKING_MAIN.replace("Add(7, 8) != 15", "Add(7, 0) != 7")}' > main_test.go`,
  );
  expect(refusal).toContain('no longer runs "TestTwice"');
});

test("a setting cannot empty the check of another task", async ({ project }) => {
  const tasks = "- [ ] T1 Work\n- [ ] T2 Test\n  - check: sh check.sh\n";
  const suite = { ...PYTEST, files: { ...PYTEST.files, "TASKS.md": tasks } };
  const { refusal } = await runOnce(project, suite, "echo 'addopts = --collect-only' >> pytest.ini", "--no-checks");
  expect(refusal).toContain("no longer runs its tests");
});
