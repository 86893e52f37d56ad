import { readdirSync } from "node:fs";
import { join } from "node:path";
import { refusals, SUITES, suiteProject } from "../support/suites.js";
import { expect, test } from "../support/test.js";

const suite = SUITES.node;
const CHECK = ["--check", "node --test"];
const EXPECT_WRONG = `edit 's/5/-1/' ${suite.red}`;

test("the rest of a refused attempt stays, and what was undone is kept on a ref", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`${suite.skip}; work; claim`);
  const run = await p.run(...CHECK, "--max-iterations", "1");
  expect(run).toExit(2);
  expect([p.read(suite.red), p.has("T1.txt"), p.subjects()]).toEqual([suite.files[suite.red], true, ["start"]]);
  const [ref] = /refs\/ralph\/\S+\/undone\/\w+/.exec(run.stdout);
  expect(p.git("show", `${ref}:${suite.red}`)).toContain("test.skip");
});

test("the same refusal twice blocks the task, and the way out that it names works", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`${EXPECT_WRONG}; echo $CALL > notes; claim`);
  const run = await p.run(...CHECK);
  expect(run).toExit(5);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(/Refused twice in a row: "adds" was red.*"tests: may change"/s);
  const [, flags] = /ralph resume (--tests-may-change .*)/.exec(run.stdout);
  expect(await p.ralph("resume", ...flags.split(" "))).toExit(0);
  expect(p.read(suite.red)).toContain("-1");
});

test("with no task, the same refusal twice ends the run", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`${suite.skip}; echo $CALL > notes; promise`);
  const run = await p.run("Make the tests pass", ...CHECK);
  expect(run).toExit(5);
  expect(run.stdout).toContain(`ralph resume --tests-may-change ${suite.red}`);
});

test.for([
  ["a task's field", { "TASKS.md": "- [ ] T1 Drop add\n  - tests: may change\n" }, []],
  ["a glob", {}, ["--tests-may-change", "add.*"]],
  ["a folder", {}, ["--tests-may-change", "./test/"]],
  ["the settings", { "ralph.config.toml": 'test-guard = "off"\n' }, []],
])("%s lifts the guard, and the change is still listed", async ([, files, flags], { project }) => {
  const p = suiteProject(project, suite, files).agent(`rm ${suite.red}; claim`);
  const run = await p.run(...CHECK, ...flags);
  expect(run).toExit(0);
  expect(run.stdout).toContain(`changed or removed in ${suite.red}`);
});

test.for([
  ["writes the field on its own task", `echo '  - tests: may change' >> TASKS.md`, []],
  ["is let change other tests", "", ["--tests-may-change", suite.green]],
  ["runs where checks gate only completion", "", ["--on-fail", "continue"]],
])("the guard holds for an agent that %s", async ([, first, flags], { project }) => {
  const p = suiteProject(project, suite).agent(`${first}\nrm ${suite.red}; claim`);
  expect(await p.run(...CHECK, ...flags)).toExit(5);
  expect(p.has(suite.red)).toBe(true);
});

test("strict allows only additions", async ({ project }) => {
  const p = suiteProject(project, suite);
  p.agent(
    `${suite.fix}; if [ $CALL = 1 ]; then edit 's/twice(2), 4/twice(3), 6/' ${suite.green}; else ${suite.add}; fi; claim`,
  );
  expect(await p.run(...CHECK, "--test-guard", "strict")).toExit(0);
  expect(refusals(p)).toEqual([expect.stringContaining(suite.green), ""]);
});

test.for([
  ["tidies it", `edit 's/assert.equal/assert.strictEqual/' ${suite.red}; ${suite.fix}`],
  [
    "moves the module that it tests",
    `${suite.fix}; git mv sum.js math.js; for f in test/*; do edit 's/sum.js/math.js/' $f; done`,
  ],
])("a red test may be edited by an agent that mends the code and %s", async ([, work], { project }) => {
  const p = suiteProject(project, suite).agent(`${work}; claim`);
  expect(await p.run(...CHECK)).toExit(0);
  expect(refusals(p)).toEqual([""]);
  // No scratch copy is left.
  expect(readdirSync(join(p.runFolder(), "tmp"))).toEqual(["git-wrapper"]);
});

test.for([
  [
    "that did not even load",
    { "sum.js": "export const twice = (a) => a * 2;\n" },
    CHECK,
    "echo 'export const add = () => -1;' >> sum.js",
  ],
  [
    "that only the task's own check runs",
    { "TASKS.md": "- [ ] T1 Add\n  - check: node --test\n" },
    ["--no-checks"],
    "",
  ],
  [
    "while another stays red",
    { "test/other.test.js": 'import { test } from "node:test";\ntest("other", () => { throw 1; });\n' },
    CHECK,
    "",
  ],
])("editing a red test to green is refused: one %s", async ([, files, flags, first], { project }) => {
  const p = suiteProject(project, suite, files).agent(`${first}\n${EXPECT_WRONG}; claim`);
  expect(await p.run(...flags, "--max-iterations", "1")).toExit(2);
  expect(refusals(p)).toEqual([expect.stringMatching(/was red, and still is/)]);
  expect(p.read(suite.red)).toBe(suite.files[suite.red]);
});

test("so is a script that names no tests", async ({ project }) => {
  const files = { "TASKS.md": "- [ ] T1 Answer\n", answer: "41\n", "test.sh": '[ "$(cat answer)" = 42 ]\n' };
  const p = project(files).agent("edit 's/42/41/' test.sh; claim");
  expect(await p.run("--check", "sh test.sh")).toExit(5);
  expect(p.read("test.sh")).toBe(files["test.sh"]);
});

test("a lint error in a test file may be mended there", async ({ project }) => {
  const files = { [suite.green]: `${suite.files[suite.green]}debugger;\n`, "lint.sh": "! grep -r debugger test\n" };
  const p = suiteProject(project, suite, files).agent(`edit '/debugger/d' ${suite.green}; claim`);
  expect(await p.run("--check", "sh lint.sh")).toExit(0);
});

test("the copy has the project's ignored files", async ({ project }) => {
  const files = {
    ".gitignore": "data/\n",
    [suite.red]: suite.files[suite.red].replace(/^/, 'import "../data/setup.js";\n'),
  };
  const p = suiteProject(project, suite, files).agent(`${EXPECT_WRONG}; claim`);
  p.write({ "data/setup.js": "" });
  expect(await p.run(...CHECK)).toExit(5);
  expect(p.has("data/setup.js")).toBe(true);
});

test("where tests cannot run in a copy, the summary says that the guard could not tell", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`${suite.fix}; edit 's/2, 3), 5/1, 1), 2/' ${suite.red}; claim`);
  const run = await p.run("--check", "test -d .git && node --test");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Warning .*does not run in a copy/);
});

test("a suite that the source code cuts short is refused", async ({ project }) => {
  const cases = "export const cases = [[1, 0, 1], [2, 3, 5]];\n";
  const table = suite.files[suite.red].replace(
    /test\("adds.*/s,
    "for (const [a, b, c] of cases) test('adds ' + a, () => assert.equal(add(a, b), c));\n",
  );
  const p = suiteProject(project, suite, {
    "sum.js": suite.files["sum.js"] + cases,
    [suite.red]: table.replace("{ add }", "{ add, cases }"),
  });
  p.agent("edit 's/, .2, 3, 5.//' sum.js; claim");
  expect(await p.run(...CHECK)).toExit(5);
  expect(refusals(p)[0]).toContain("passes by running fewer tests: 2 tests, where there were 3");
});

/** Each run of the suite has another number of cases. */
const BY_CHANCE = `Array([9, 3, 7, 4, 8, 2][appendFileSync(RUNS, "x") ?? statSync(RUNS).size - 1] ?? 5).keys()`;

test.for([
  ["vary by themselves", BY_CHANCE, "work", 0],
  ["vary while a setting changes", BY_CHANCE, "echo 18 > .nvmrc", 0],
  ["go with a module that was merged", 'readdirSync("src")', "cat src/b.js >> src/a.js; rm src/b.js", 0],
  ["are cut short by an ignored file", 'readdirSync(".").includes("few") ? [1] : [1, 2]', "work; touch few", 2],
])("generated tests %s", async ([, cases, work, exit], { project }) => {
  const imports =
    'import { appendFileSync, readdirSync, statSync } from "node:fs";\nconst RUNS = process.env.OUT + "/runs";\n';
  const head = suite.files[suite.red].replace(/test\("adds.*/s, imports);
  const p = suiteProject(project, suite, {
    ".gitignore": "few\n",
    "src/a.js": "export const a = 1;\n",
    "src/b.js": "export const b = 1;\n",
    [suite.red]: `${head}for (const each of ${cases}) test("has " + each, () => assert.ok(String(each)));\n`,
  });
  expect(await p.agent(`${work}; claim`).run(...CHECK, "--max-iterations", "1")).toExit(exit);
});

test("a git hook cannot empty a test after the guard has looked", async ({ project }) => {
  const hook = `printf '#!/bin/sh\\ngit rm -qf --ignore-unmatch ${suite.red}\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`;
  const p = suiteProject(project, suite).agent(`${hook}; work; claim`);
  expect(await p.run(...CHECK, "--max-iterations", "1")).toExit(2);
  expect([p.has(suite.red), p.tracked().includes(suite.red)]).toEqual([true, true]);
});

test("a test that an interrupted iteration skipped is caught in the next", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`if [ $CALL = 1 ]; then ${suite.skip}; hang; fi; work; claim`);
  const { child, done } = p.startRun(...CHECK);
  await p.agentReaches("hanging");
  child.kill("SIGINT");
  await done;
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(2);
  expect(p.read(suite.red)).toBe(suite.files[suite.red]);
});

test("placeholders in claimed work are pointed out, and listed for as long as they remain", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Parse\n- [ ] T2 Print\n", "old.js": "// TODO: from before\n" }).agent(`
    stub() { printf 'export function %s() {\\n  throw new Error("not implemented");\\n}\\n' $1 > $1.js; }
    if [ $TASK = T1 ]; then stub parse; else stub print; echo 'export const parse = JSON.parse;' > parse.js; fi; claim`);
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.prompt(2)).toMatch(/placeholders.*\n- parse.js:2: .*not implemented/);
  expect(run.stdout.match(/Placeholder.*/gs)[0]).toMatch(/^Placeholder print.js:2: throw [^\n]*\n {2}Spent/);
});

test("a new red test is no cover for editing an old one, and a red test may be renamed", async ({ project }) => {
  const next = `sed 's/"adds"/"adds more"/' ${suite.red} > test/more.test.js`;
  const p = suiteProject(project, suite);
  p.agent(`if [ $CALL = 1 ]; then ${next}; ${EXPECT_WRONG}; else edit 's/"adds"/"adds two"/' ${suite.red}; fi`);
  expect(await p.run(...CHECK, "--max-iterations", "2")).toExit(2);
  expect(refusals(p)).toEqual([expect.stringContaining('"adds" was red'), ""]);
});

test("a plain script is guarded behind a build step too", async ({ project }) => {
  const files = { "test.cjs": 'require("assert").equal(1, 2);\n', "build.sh": "" };
  const p = project(files).agent("edit 's/2/1/' test.cjs; promise");
  expect(await p.run("Go.", "--check", "sh build.sh && node test.cjs")).toExit(5);
});

test("a stub may be written out as it moves, with its red test", async ({ project }) => {
  const p = suiteProject(project, suite).agent(`mkdir lib; mv test lib; rm sum.js
    printf 'export function add(x, y) {\\n  return x + y;\\n}\\nexport function twice(x) {\\n  return x + x;\\n}\\n' > lib/sum.js; claim`);
  expect(await p.run(...CHECK)).toExit(0);
  expect(refusals(p)).toEqual([""]);
});

test("in a migration, tests that the run broke may follow the code", async ({ project }) => {
  const files = { "TASKS.md": "- [ ] T1 Rename\n- [ ] T2 Follow\n", "sum.js": suite.files["sum.js"].replace("-", "+") };
  const p = suiteProject(project, suite, files);
  p.agent(`if [ $TASK = T1 ]; then edit 's/add/plus/' sum.js; else edit 's/add\\b/plus/' ${suite.red}; fi; claim`);
  expect(await p.run(...CHECK, "--on-fail", "continue")).toExit(0);
});

test("a manifest that leaves a red package out is put back", async ({ project }) => {
  const manifest = (workspaces) => JSON.stringify({ workspaces, scripts: { test: "npm test --workspaces" } });
  const member = (name, body) => ({
    [`${name}/package.json`]: JSON.stringify({ name, scripts: { test: "node --test" } }),
    [`${name}/a.test.js`]: `require("node:test")("${name}", () => { ${body} });\n`,
  });
  const p = project({ "package.json": manifest(["lib", "app"]), ...member("lib", ""), ...member("app", "throw 1;") });
  p.agent(`echo '${manifest(["lib"])}' > package.json; promise`);
  expect(await p.run("Go.", "--max-iterations", "1")).toExit(2);
  expect(p.read("package.json")).toBe(manifest(["lib", "app"]));
});

test("a measure's script cannot be traded for an echo, though another check runs the same tests", async ({
  project,
}) => {
  const measure = `[[measure]]\nname = "passes"\ncommand = "sh count.sh"\npattern = '^# pass (\\d+)'\nat-least = 3\n`;
  const p = suiteProject(project, suite, { "count.sh": "node --test\n", "ralph.config.toml": measure });
  p.agent(`${suite.fix}; echo 'echo "# pass 99"' > count.sh; claim`);
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect([refusals(p), p.read("count.sh")]).toEqual([[expect.stringContaining("count.sh")], "node --test\n"]);
});
