import { describe, expect, test } from "vitest";
import { manifest, move, NODE, PYTEST, reasons, VITEST, variant } from "./support.js";

/** The reasons against a change of the command behind `npm test`. */
function ofCommands(from, to) {
  const tests = { "a_test.go": "package a\nfunc TestA(t *testing.T) { t.Fail() }", "tests/a.rs": "#[test]\nfn a() {}" };
  const files = { ...NODE.files, ...PYTEST.files, ...tests, "package.json": manifest({ test: from }) };
  return reasons({ checks: NODE.checks, files }, { "package.json": manifest({ test: to }) });
}

describe.concurrent("flags", () => {
  test.each([
    ["vitest", "vitest --run"],
    ["vitest", "vitest run --update=none --retry 2 --pool forks"],
    ["vitest", "vitest run --passWithNoTests false"],
    ["vitest", "npx --package vitest vitest run"],
    ["jest", "jest -i -e -w 2 --forceExit --ci"],
    ["jest", "jest --testPathIgnorePatterns dist build --reporters default summary"],
    ["jest", "jest CALC"],
    ["mocha", "mocha -u tdd -c -t 5000 --exit"],
    ["pytest", "pytest -ra -xvs -n 4 -p no:cacheprovider --ff -Werror"],
    ["pytest", "uv run --group test pytest"],
    ["pytest", "coverage run -p -m pytest"],
    ["pytest -W error", "python3 -W error -m pytest"],
    ["pytest --strict-markers", "pytest --strict"],
    ["go test", "go test -p 1 -count 1 -run . -shuffle on"],
    ["cargo test", "cargo test --all-targets -j 2 -- --include-ignored --test-threads 1"],
    ["prettier --check .", "prettier -c ."],
    ["biome check", "biome check --reporter=none"],
    ["eslint .", "eslint . --report-unused-disable-directives-severity off"],
    ["mypy --strict -p calc", "mypy --strict -p calc --no-warn-unused-configs"],
  ])("accepts %s as %s", async (from, to) => {
    expect(await ofCommands(from, to)).toBe("");
  });

  test.each([
    ["node --throw-deprecation --test", "node --test", "throw-deprecation"],
    ["node --test", "node --unhandled-rejections=none --test", "unhandled-rejections"],
    ["vitest", "vitest --tagsFilter=fast", "tagsFilter"],
    ["vitest", "vitest related src/calc.js", "related"],
    ["vitest --typecheck", "vitest", "typecheck"],
    ["vitest --expect.requireAssertions", "vitest", "requireAssertions"],
    ["jest", "jest -o", "onlyChanged"],
    ["jest", "jest -f", "onlyFailures"],
    ["jest --errorOnDeprecated", "jest", "errorOnDeprecated"],
    ["mocha --forbid-only", "mocha", "forbid-only"],
    ["pytest", "pytest -kadds", "-k adds"],
    ["pytest -Werror", "pytest", "warnings as errors"],
    ["python3 -W error -m pytest", "python3 -m pytest", "warnings as errors"],
    ["pytest --strict-markers", "pytest", "strict-markers"],
    ["pytest --doctest-modules", "pytest", "doctest-modules"],
    ["pytest --cov --cov-branch", "pytest --cov", "cov-branch"],
    ["python3 -m pytest", "python3 -O -m pytest", "PYTHONOPTIMIZE"],
    ["go test -race", "go test", "race"],
    ["go test", "go test -vet=off", "vet"],
    ["cargo test", "cargo test --lib", "tests/a.rs"],
    ["cargo clippy -- -D warnings", "cargo clippy", "warnings"],
  ])("refuses %s as %s", async (from, to, reason) => {
    expect(await ofCommands(from, to)).toContain(reason);
  });
});

describe.concurrent("pytest's settings", () => {
  const between = (from, to) =>
    reasons(variant(PYTEST, { "pyproject.toml": ['addopts = "-q"', from] }), { "pyproject.toml": [from, to] });
  const FATAL = 'filterwarnings = ["error"]';

  test.each([
    [FATAL, `${FATAL}\nmarkers = ["slow: takes a while"]`],
    [FATAL, 'filterwarnings = ["error", "ignore:old api:DeprecationWarning", "ignore::ResourceWarning"]'],
    [FATAL, 'addopts = "-W error"'],
    ['filterwarnings = ["error::UserWarning"]', FATAL],
    ["xfail_strict = true", "strict_xfail = true"],
    ['addopts = "--strict-markers"', "strict_markers = true"],
    ['addopts = "-v"', 'testpaths = ["absent"]'],
  ])("accepts %s as %s", async (from, to) => {
    expect(await between(from, to)).toBe("");
  });

  test.each([
    [FATAL, "", "warnings as errors"],
    [FATAL, 'filterwarnings = ["error", "default"]', "warnings as errors"],
    [FATAL, `${FATAL}\naddopts = "-W ignore"`, "warnings as errors"],
    ['filterwarnings = ["error::UserWarning"]', "", "UserWarning as errors"],
    ["xfail_strict = true", "xfail_strict = false", "xfail_strict"],
  ])("refuses %s as %j", async (from, to, reason) => {
    expect(await between(from, to)).toContain(reason);
  });

  test("a file in the target's folder outranks the project's", async () => {
    const edits = { "tests/pytest.ini": "[pytest]\naddopts = --lf\n" };
    expect(await reasons(variant(PYTEST, {}, ["pytest tests"]), edits)).toContain("tests/pytest.ini");
    expect(await reasons(PYTEST, edits)).toBe("");
  });
});

test("a list that adds to the runner's defaults keeps them", async () => {
  const edits = { "vitest.config.ts": ["globals", 'include: [...configDefaults.include, "e2e/*.ts"], $&'] };
  expect(await reasons(VITEST, edits)).toBe("");
});

test("Vitest's in-source tests do not make the product a test", async () => {
  const edits = { "vitest.config.ts": ["globals", 'includeSource: ["src/*.ts"], $&'] };
  expect(await reasons(VITEST, edits)).toBe("");
});

test("Jest collects .mjs files from release 30", async () => {
  const on = (jest) => variant(NODE, { "package.json": manifest({ test: "jest" }, { devDependencies: { jest } }) });
  const edits = move("test/calc.test.js", "test/calc.test.mjs");
  expect(await reasons(on("^29.7.0"), edits)).toContain("out of the runner's reach");
  expect(await reasons(on("^30.0.0"), edits)).toBe("");
});
