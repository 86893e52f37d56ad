import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";
import { withLibraries } from "../checks/support.js";
import { findings, writing } from "../proof/by-test.js";
import { DONE, withNamedAgent } from "../sandbox/support.js";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

const JEST = fileURLToPath(new URL("node_modules/jest/bin/jest.js", import.meta.url));

/** Only the compiler gets the machine's other programs on its PATH. */
function withCompiler(name, variables = "") {
  return (p) =>
    p.write({ [`../bin/${name}`]: `#!/bin/sh\n${variables} PATH=/usr/bin:/bin exec /usr/bin/${name} "$@"\n` });
}

const withPython = (p) => symlinkSync("/usr/bin/python3", join(p.bin, "python3"));

// Each project starts with a `size` that returns its argument, and a test of that. `files` takes more code and tests.
const PYTHON_CODE = { size: "n", fixed: "abs(n)", half: "\n\ndef half(n):\n    return n // 2\n" };
const pythonModule = (size, more) => `def size(n):\n    return ${size}\n${more}`;
const PYTEST = {
  ...PYTHON_CODE,
  check: "python3 -m pytest -q",
  install(p) {
    p.sh(`/usr/bin/python3 -m venv --without-pip --system-site-packages .venv
      for site in .venv/lib/python*/site-packages; do echo "$PWD/src" > "$site/app.pth"; done`);
    p.write({ "../bin/python3": `#!/bin/sh\nexec "${p.dir}/.venv/bin/python" "$@"\n` });
  },
  test: (name, call, value) =>
    `\n\ndef test_${name}():\n    ${value ? `assert calc.${call} == ${value}` : `calc.${call}`}\n`,
  files: (size, more, tests) => ({
    "src/calc.py": pythonModule(size, more),
    "tests/test_calc.py": `import calc\n${tests}`,
  }),
};
const UNITTEST = {
  ...PYTHON_CODE,
  check: "python3 -m unittest",
  install: withPython,
  test: (name, call, value) =>
    `\n    def test_${name}(self):\n        ${value ? `self.assertEqual(calc.${call}, ${value})` : `calc.${call}`}\n`,
  files: (size, more, tests) => ({
    "calc.py": pythonModule(size, more),
    "test_calc.py": `import unittest\nimport calc\n\n\nclass Calc(unittest.TestCase):${tests}`,
  }),
};
const GO = {
  check: "go test ./...",
  install: (p) => withCompiler("go", `GOCACHE=${join(inject("scratch"), "go-cache")}`)(p),
  size: "return n",
  fixed: "if n < 0 {\n\t\treturn -n\n\t}\n\treturn n",
  half: "\nfunc half(n int) int {\n\treturn n / 2\n}\n",
  test: (name, call, value) =>
    `\nfunc Test_${name}(t *testing.T) {\n\t${value ? `if ${call} != ${value} {\n\t\tt.Fatal()\n\t}` : call}\n}\n`,
  files: (size, more, tests) => ({
    "go.mod": "module calc\n\ngo 1.19\n",
    "calc.go": `package calc\n\nfunc size(n int) int {\n\t${size}\n}\n${more}`,
    "calc_test.go": `package calc\n\nimport "testing"\n${tests}`,
  }),
};
const CARGO = {
  check: "cargo test",
  install: withCompiler("cargo"),
  size: "n",
  fixed: "n.abs()",
  half: "\npub fn half(n: i32) -> i32 {\n    n / 2\n}\n",
  test: (name, call, value) =>
    `\n    #[test]\n    fn ${name}() {\n        ${value ? `assert_eq!(${call}, ${value})` : call};\n    }\n`,
  files: (size, more, tests) => ({
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": `pub fn size(n: i32) -> i32 {\n    ${size}\n}\n${more}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`,
  }),
};
const JAVASCRIPT = {
  size: "n",
  fixed: "Math.abs(n)",
  half: "exports.half = (n) => n / 2;\n",
  test: (name, call, value) =>
    `test("${name}", () => { ${value ? `expect(calc.${call}).toBe(${value})` : `calc.${call}`}; });\n`,
  files: (size, more, tests) => ({
    "package.json": "{}",
    "calc.js": `exports.size = (n) => ${size};\n${more}`,
    "calc.test.js": `const calc = require("./calc.js");\n${tests}`,
  }),
};
const RUNNERS = {
  pytest: PYTEST,
  unittest: UNITTEST,
  go: GO,
  cargo: CARGO,
  jest: { ...JAVASCRIPT, check: "jest", install: (p) => symlinkSync(JEST, join(p.bin, "jest")) },
  vitest: { ...JAVASCRIPT, check: "npx vitest run --globals", install: withLibraries },
};

function start(project, runner) {
  const first = runner.test("keeps", "size(3)", 3);
  const ignored = ".venv\n__pycache__\n.pytest_cache\nnode_modules\ntarget\nCargo.lock\n";
  const files = { "TASKS.md": taskList(1), ".gitignore": ignored, ...runner.files(runner.size, "", first) };
  const p = project(files, { proof: true });
  runner.install(p);
  return { p, first };
}

test.for(Object.keys(RUNNERS))(
  "with %s, a fix is proven, and a new function once its test asserts",
  async (name, { project }) => {
    const runner = RUNNERS[name];
    const { p, first } = start(project, runner);
    p.write({ "TASKS.md": taskList(2) });
    const tests = first + runner.test("flips", "size(-7)", 7);
    writing(p, [
      runner.files(runner.fixed, "", tests),
      runner.files(runner.fixed, runner.half, tests + runner.test("halves", "half(8)")),
      runner.files(runner.fixed, runner.half, tests + runner.test("halves", "half(8)", 4)),
    ]);
    const run = await p.run("--check", runner.check);
    expect(findings(p)).toEqual([
      expect.stringMatching(/^T1 proves: .*flips.* failed on the old source$/),
      expect.stringMatching(/^T2 lacks: .*halves.* still passes when half returns a wrong value$/),
      expect.stringMatching(/^T2 proves: .*halves.* fails when half returns a wrong value$/),
    ]);
    expect(run).toExit(0);
    // No build of old or spoiled code is left where the project's own check would use it.
    p.sh(`${runner.check} 2>&1`);
    expect(existsSync(join(p.runFolder(), "tmp", "cargo"))).toBe(false);
  },
);

test.for(Object.keys(RUNNERS))(
  "with %s, a test of a missing function proves its own task and the one that writes the function",
  async (name, { project }) => {
    const runner = RUNNERS[name];
    const { p, first } = start(project, runner);
    p.write({ "TASKS.md": taskList(2) });
    const tests = first + runner.test("halves", "half(8)", 4);
    writing(p, [runner.files(runner.size, "", tests), runner.files(runner.size, runner.half, tests)]);
    expect(await p.run("--check", runner.check)).toExit(0);
    expect([(await p.status()).proofs.map(({ by }) => by), p.calls()]).toEqual([[["test"], ["test"]], 2]);
  },
);

test("a Rust integration test is reached, though an older unit test fails on the spoiled code", async ({ project }) => {
  const { p, first } = start(project, CARGO);
  const integration = "#[test]\nfn halves() {\n    assert_eq!(calc::half(8), 4);\n}\n";
  writing(p, [{ ...CARGO.files(CARGO.fixed, CARGO.half, first), "tests/half.rs": integration }]);
  expect(await p.run("--check", CARGO.check)).toExit(0);
});

test("pytest is started as the check starts it, without the linter", async ({ project }) => {
  const { p, first } = start(project, PYTEST);
  p.write({ "../bin/ruff": '#!/bin/sh\nprintf x >> "$OUT/linted"\n' });
  writing(p, [PYTEST.files(PYTEST.size, PYTEST.half, first + PYTEST.test("halves", "half(8)", 4))]);
  expect(await p.run("--check", `ruff check . && ${PYTEST.check} -x tests`)).toExit(0);
  expect(p.noted("linted")).toBe("xx");
});

test.for([[[]], [["--sandbox"]]])("a confined run proves its task: %j", async ([flags], { project }) => {
  const { p, first } = start(project, UNITTEST);
  writing(p, [UNITTEST.files(UNITTEST.fixed, "", first + UNITTEST.test("flips", "size(-7)", 7))]);
  p.sh('cp -R "$OUT/work-1" .git/work');
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
  withNamedAgent(p, `cp -R .git/work/. .; ${DONE}`);
  expect(await p.ralph("run", "--no-review", "--check", UNITTEST.check, ...flags)).toExit(0);
  expect(findings(p)).toEqual([expect.stringMatching(/^T1 proves: .*flips/)]);
});
