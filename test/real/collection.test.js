import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { planOf } from "../../src/gates/guard/checks/plan.ts";
import { Suite } from "../../src/gates/guard/tests/suite.ts";
import { openTrees } from "../../src/gates/guard/tree.ts";
import { git, trees } from "../guard/support.js";

const BIN = fileURLToPath(new URL("../../node_modules/.bin", import.meta.url));

/** Each file, made by `code`, prints its path when it runs. The guard must name the same files as the real runner. */
async function compare(command, paths, code, others = {}) {
  const tests = paths.split(/\s+/).map((path, at) => [path, code(`ran:${path}:`, at)]);
  const files = { ...Object.fromEntries(tests), ...others };
  const cwd = mkdtempSync(join(inject("scratch"), "collection-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: `${BIN}:${dirname(process.execPath)}:/usr/bin:/bin`, HOME: inject("scratch"), CI: "true" };
  const { stdout } = await promisify(execFile)("sh", ["-c", command], { cwd, env });
  const { after } = await openTrees(git, ...(await trees({}, files)));
  const suite = await Suite.open(await planOf(after, "", [command]));
  const ran = tests.map(([path]) => path).filter((path) => stdout.includes(`ran:${path}:`));
  expect(ran).not.toEqual([]);
  expect(tests.map(([path]) => path).filter((path) => suite.runs(path))).toEqual(ran);
}

const SCRIPTS = `test.js test-a.js test_a.js a_test.cjs a-test.js a.test.mjs a.spec.js atest.js test/a.js test/deep/b.js
  tests/a.js src/__tests__/a.js src/Big.test.js src/old/b.test.js`;

test("node --test", () => compare("node --test", SCRIPTS, (mark) => `console.log("${mark}");`));

test.each([
  ["vitest run --globals", ""],
  ["vitest run --globals big", ""],
  ["vitest run --globals --dir src --exclude 'old/**'", ""],
  ["vitest run --globals", 'export default { test: { include: ["test/**", "*.spec.js"], exclude: ["**/deep/**"] } };'],
])("%s %s", (command, config) => {
  const code = (mark) => `test("a", () => console.log("${mark}"));`;
  return compare(command, SCRIPTS, code, config && { "vitest.config.mjs": config });
});

test.each([
  ["", {}],
  ["tests", { "tests/pytest.ini": "[pytest]\npython_files = check_*.py\n" }],
  ["build tests/check_c.py", {}],
  ["--ignore-glob='*/deep' --ignore b_test.py", {}],
  ["", { "tox.ini": "[pytest]\ntestpaths = absent\nnorecursedirs = tests/deep .*\n" }],
  ["", { "setup.cfg": "[tool:pytest]\ntestpaths = tests\npython_files = deep/*.py\n" }],
  ["", { "conftest.py": 'collect_ignore_glob = ["*_d.py"]\n' }],
])("pytest %s %j", (args, others) => {
  const paths = "test_a.py b_test.py tests.py tests/check_c.py tests/deep/test_d.py build/test_e.py .old/test_f.py";
  return compare(`python3 -m pytest -s ${args}`, paths, (mark) => `def test_a():\n    print("${mark}")\n`, others);
});

test("go test", () => {
  const paths = "a_test.go test_a.go _b_test.go c_plan9_test.go windows_test.go testdata/d_test.go _old/e_test.go";
  const code = (mark, at) => `package a\nimport "testing"\nfunc TestA${at}(t *testing.T) { t.Log("${mark}") }\n`;
  return compare("go test -v -vet=off ./...", paths, code, { "go.mod": "module a\n" });
});

test.each(["", "--lib", "--test it"])("cargo test %s", (args) => {
  const paths = "src/lib.rs tests/a.rs tests/it/b.rs tests/old/c.rs other/d.rs";
  const others = { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "tests/it/main.rs": "mod b;" };
  return compare(
    `cargo test --offline ${args} -- --nocapture`,
    paths,
    (mark) => `#[test]\nfn a() { println!("${mark}"); }`,
    others,
  );
});
