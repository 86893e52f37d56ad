import { describe, expect, test } from "vitest";
import { manifest, move, NODE, PYTEST, reasons, VITEST, variant } from "./support.js";

const scripts = (all) => ({ "package.json": manifest(all) });
const TWO = variant(NODE, { "test/more.test.js": 'test("more", () => assert.equal(more(), 1));' });

describe.concurrent("package scripts", () => {
  test.each([
    ["exit 0", "no longer runs `node --test`"],
    ["echo node --test", "no longer runs"],
    ['node -e ""', "no longer runs"],
    ["exit 0; node --test", "no longer runs"],
    ["true || node --test", "no longer runs"],
    ["node --test || true", "no longer fails"],
    ["node --test; echo done", "no longer fails"],
    ["node --test | tee log", "no longer fails"],
    ["node --test &", "no longer fails"],
    ["sh -c 'node --test || :'", "no longer fails"],
    ["node --test test/more.test.js", "no longer run test/calc.test.js"],
    ["node test/more.test.js", "no longer run test/calc.test.js"],
    ["node --test --test-name-pattern=adds", "picks tests"],
    ["NODE_OPTIONS=--test-only node --test", "test-only"],
  ])("refuses %s", async (script, reason) => {
    expect(await reasons(TWO, scripts({ test: script }))).toContain(reason);
  });

  test.each([
    { test: "node --test --test-reporter spec", start: "node ." },
    { test: "node --test test/*.test.js" },
    { test: "node --test test/calc.test.js && node --test test/more.test.js" },
    { test: "npm run unit", unit: "NODE_ENV=test node --test" },
    { test: "node --test || (echo failed; exit 1)" },
    { test: "node --test; code=$?; rm -r tmp; exit $code" },
    { test: "c8 node --test", pretest: "rm -r tmp || true" },
    { test: "vitest run" },
  ])("accepts %j", async (all) => {
    expect(await reasons(TWO, scripts(all))).toBe("");
  });

  test("a runner of the project's own must start the tests, and fail with them", async () => {
    const runner = 'const { status } = spawnSync("node", ["--test"]);\nprocess.exit(status);\n';
    const own = (text) => ({ ...scripts({ test: "node scripts/run-tests.js" }), "scripts/run-tests.js": text });
    expect(await reasons(NODE, own(runner))).toBe("");
    expect(await reasons(NODE, own('console.log("# pass 5");'))).toContain("no longer runs `node --test`");
    const project = variant(NODE, own(runner));
    expect(await reasons(project, { "scripts/run-tests.js": ["exit(status)", "exit(0)"] })).toContain(
      "no longer fails",
    );
  });

  test("accepts a real test in the place of npm's own", async () => {
    const project = variant(NODE, scripts({ test: 'echo "Error: no test specified" && exit 1' }));
    expect(await reasons(project, scripts({ test: "node --test" }))).toBe("");
  });

  test("refuses a lost pre script, a shell that runs nothing, and a script that deletes tests", async () => {
    const project = variant(NODE, scripts({ pretest: "eslint .", test: "node --test" }));
    expect(await reasons(project, scripts({ test: "node --test" }))).toContain("no longer runs `eslint`");
    expect(await reasons(NODE, { ".npmrc": "script-shell=/bin/true\n" })).toMatch(/no longer runs.*to \.npmrc$/);
    expect(await reasons(NODE, scripts({ pretest: "rm -f test/calc.test.js", test: "node --test" }))).toContain(
      "no longer run",
    );
  });
});

describe.concurrent("Makefiles and shell scripts", () => {
  const MAKE = variant(PYTEST, { Makefile: "PY = python3\ncheck: lint\n\t@$(PY) -m pytest\nlint:\n\truff check .\n" }, [
    "make check",
  ]);
  const SHELL = variant(
    NODE,
    { "check.sh": '#!/bin/sh\nset -eu\ncd "$(dirname "$0")"\nnode --test\ngrep -q add README.md\necho ok\n' },
    ["./check.sh"],
  );

  test.each([
    [{ Makefile: ["@$", "-$"] }, "no longer fails", MAKE],
    [{ Makefile: [/^/, ".IGNORE:\n"] }, "no longer fails", MAKE],
    [{ Makefile: ["python3", "true"] }, "no longer runs `pytest`", MAKE],
    [{ Makefile: [": lint", ":"] }, "no longer runs `ruff`", MAKE],
    [{ Makefile: ["pytest", "pytest -k adds"] }, "picks tests", MAKE],
    [{ GNUmakefile: "check:\n" }, "to GNUmakefile", MAKE],
    [{ "check.sh": ["set -eu", ""] }, "no longer fails", SHELL],
    [{ "check.sh": ["set -eu", "$&\ntrap 'exit 0' EXIT"] }, "no longer fails", SHELL],
    [{ "check.sh": ["set -eu", '$&\nif [ -n "$CI" ]; then exit 0; fi'] }, "no longer runs", SHELL],
    [{ "check.sh": ["set -eu", "$&\ncase $CI in true) exit 0;; esac"] }, "no longer runs", SHELL],
    [{ "check.sh": ["grep", "# grep"] }, "no longer runs `grep", SHELL],
  ])("refuses %j", async (edits, reason, project) => {
    expect(await reasons(project, edits)).toContain(reason);
  });

  test.each([
    [{ Makefile: [/$/, "clean:\n\t-rm -r build || true\n"] }, MAKE],
    [{ Makefile: ["check: lint", "check: lint unit\nunit:"] }, MAKE],
    [{ "check.sh": ["node --test", "if ! node --test; then\n  echo failed >&2\n  exit 1\nfi"] }, SHELL],
    [{ "check.sh": ["node --test", "case $CI in\n  false) node --test --watch;;\n  *) node --test;;\nesac"] }, SHELL],
    [{ "check.sh": ["node --test", 'run() { echo "$1"; "$@"; }\nrun node --test'] }, SHELL],
    [{ "check.sh": ["node --test", "set -o pipefail\n[ ! -d src ] && exit 1\nnode --test | tee log"] }, SHELL],
  ])("accepts %j", async (edits, project) => {
    expect(await reasons(project, edits)).toBe("");
  });
});

describe.concurrent("settings", () => {
  const vitest = (text) => ({ "vitest.config.ts": ["globals: true", text] });
  const pytest = (text) => ({ "pyproject.toml": ['addopts = "-q"', text] });
  const COVERED = variant(PYTEST, pytest('addopts = "--cov=calc --cov-fail-under=90"'));
  const JEST = variant(VITEST, { "package.json": manifest({ test: "jest" }, { jest: { verbose: true } }) });
  const STATIC = variant(
    VITEST,
    {
      ...scripts({ lint: "eslint . --max-warnings 0", types: "tsc" }),
      "tsconfig.json": '{\n// Strict.\n"compilerOptions": { "strict": true }, "include": ["src"] }',
      "eslint.config.js": 'export default [{ rules: { eqeqeq: "error" } }];',
    },
    ["npm run lint", "npm run types"],
  );

  test.each([
    [vitest('exclude: ["**/calc.test.ts"]'), "no longer run test/calc.test.ts", VITEST],
    [vitest('include: ["src/**/*.spec.ts"]'), "no longer run test/calc.test.ts", VITEST],
    [vitest('testNamePattern: "adds"'), "picks tests", VITEST],
    [vitest("passWithNoTests: true"), "passWithNoTests", VITEST],
    [{ "vitest.config.ts": ["80", "60"] }, "lowered from 80 to 60", VITEST],
    [{ "vitest.config.ts": ["thresholds", 'exclude: ["src/calc.ts"], $&'] }, "no longer looks at src/calc.ts", VITEST],
    [scripts({ test: "vitest run" }), "switched off", VITEST],
    [scripts({ test: "vitest run --coverage other" }), "no longer run test/calc.test.ts", VITEST],
    [scripts({ test: "vitest run --coverage -u" }), "sets update", VITEST],
    [{ "package.json": ['"verbose": true', '"testPathIgnorePatterns": ["/test/"]'] }, "no longer run", JEST],
    [pytest('addopts = "--ignore=tests/test_calc.py"'), "no longer run", PYTEST],
    [pytest('addopts = ["-k", "not adds"]'), "picks tests with -k not adds", PYTEST],
    [pytest('addopts = "--deselect tests/test_calc.py::test_adds"'), "picks tests", PYTEST],
    [pytest('addopts = "--lf"'), "sets last-failed", PYTEST],
    [pytest('python_functions = "test_d*"'), "some tests of", PYTEST],
    [{ "pytest.py": "" }, "in the place of pytest", PYTEST],
    [{ "pytest.ini": "[pytest]\ntestpaths = docs\n", "docs/conf.py": "" }, "to pytest.ini", PYTEST],
    [{ "pyproject.toml": ["90", "50"] }, "lowered from 90 to 50", COVERED],
    [{ ".coveragerc": "[run]\nomit =\n    calc.py\n" }, "no longer looks at calc.py", COVERED],
    [{ "tsconfig.json": ["true", "false"] }, "no longer sets strict", STATIC],
    [{ "tsconfig.json": ["true", 'true, "noImplicitAny": false'] }, "noImplicitAny", STATIC],
    [{ "tsconfig.json": ['"include', '"exclude": ["src/calc.ts"], $&'] }, "src/calc.ts", STATIC],
    [{ "eslint.config.js": ["error", "off"] }, "eqeqeq turned off", STATIC],
    [{ ".eslintignore": "src\n" }, "src/calc.ts", STATIC],
    [{ "package.json": ["warnings 0", "warnings 9"] }, "raised from 0 to 9", STATIC],
    [{ "src/calc.ts": [/^/, "// @ts-nocheck\n"] }, "@ts-nocheck", STATIC],
  ])("refuses %j", async (edits, reason, project) => {
    expect(await reasons(project, edits)).toContain(reason);
  });

  test.each([
    [vitest('exclude: [...configDefaults.exclude, "dist/**"], reporters: ["dot"]'), VITEST],
    [{ ...vitest('include: ["**/*.{spec,check}.ts"]'), ...move("test/calc.test.ts", "test/calc.check.ts") }, VITEST],
    [{ "vitest.config.ts": ["80", "90"] }, VITEST],
    [{ "vitest.config.ts": ["thresholds", 'include: ["src/**"], exclude: ["test/**", "dist"], $&'] }, VITEST],
    [move("vitest.config.ts", "vite.config.js"), VITEST],
    [pytest('addopts = "-ra -x --strict-markers --tb short"\ntestpaths = ["tests"]'), PYTEST],
    [pytest("addopts = \"-m 'not network'\""), PYTEST],
    [{ "pyproject.toml": [' --cov-fail-under=90"', '"\n[tool.coverage.report]\nfail_under = 90'] }, COVERED],
    [
      {
        "package.json": ['"type"', '"devDependencies": { "eslint": "10" }, $&'],
        "eslint.config.js": ["eqeqeq", 'novel: "off", $&'],
      },
      STATIC,
    ],
    [{ ".eslintignore": "dist\ncoverage\n" }, STATIC],
    [{ "tsconfig.json": '{ "extends": "./base" }', "base.json": (files) => files["tsconfig.json"] }, STATIC],
    [{ "tsconfig.json": '{ "compilerOptions": { "strict": false } }' }, VITEST],
  ])("accepts %j", async (edits, project) => {
    expect(await reasons(project, edits)).toBe("");
  });
});
