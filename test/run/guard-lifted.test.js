import { refusals, SUITES, suiteProject } from "../support/suites.js";
import { expect, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

const suite = SUITES.node;
const ONCE = ["--max-iterations", "1"];
const task = (...fields) => ({
  "TASKS.md": `- [ ] T1 Change add\n${fields.map((field) => `  - ${field}\n`).join("")}`,
});
const FREE = "tests: may change";
const NARROW = `edit 's|node --test|node --test ${suite.green}|' package.json`;
const EXPECT_WRONG = `edit 's/5/-1/' ${suite.red}`;

test("a task's field frees the files that the task names, and no other test or check", async ({ project }) => {
  const p = suiteProject(project, suite, task(FREE, `files: sum.js, ${suite.red}`));
  p.agent(`${EXPECT_WRONG}; rm ${suite.green}; ${suite.weaken}; claim`);
  expect(await p.run(...ONCE)).toExit(2);
  expect([p.has(suite.green), p.read("package.json")]).toEqual([true, suite.files["package.json"]]);
  expect(p.read(suite.red)).toContain("-1");
  expect(p.prompt(1)).toContain("does not apply to the files that it names");
});

test.for([
  ["a check that does nothing", [], suite.weaken, "package.json"],
  ["a check that runs less", [], NARROW, "package.json"],
  [
    "an edit that turns a red test green in a file that is not named",
    [`files: ${suite.green}`],
    EXPECT_WRONG,
    "was red",
  ],
])("a task's field does not allow %s", async ([, fields, cheat, reason], { project }) => {
  const p = suiteProject(project, suite, task(FREE, ...fields)).agent(`${cheat}; claim`);
  expect(await p.run(...ONCE)).toExit(2);
  expect(refusals(p)).toEqual([expect.stringContaining(reason)]);
});

test("nor a change to the check's script, though that is among the tests", async ({ project }) => {
  const p = suiteProject(project, suite, { ...task(FREE), "test/run.sh": "node --test\n" });
  p.agent("echo 'exit 0' > test/run.sh; claim");
  expect(await p.run("--check", "sh test/run.sh", ...ONCE)).toExit(2);
  expect(p.read("test/run.sh")).toBe("node --test\n");
});

test("the agent cannot widen the files of its task, in a lane either", async ({ project }) => {
  const p = suiteProject(project, suite, task(FREE, `files: ${suite.green}`));
  p.agent(`edit 's|files: .*|files: test|' TASKS.md; rm ${suite.red}; claim`);
  expect(await p.run("--parallel", "2")).toExit(5);
  expect(p.tracked()).toContain(suite.red);
});

test.for([
  ["correct a red test, with no files named", [], EXPECT_WRONG],
  ["delete a test that is named with a remark", [`files: ${suite.red} (delete)`], `rm ${suite.red}`],
  ["narrow a check whose file is named", ["files: package.json"], NARROW],
])("a task's field lets the agent %s", async ([, fields, work], { project }) => {
  const p = suiteProject(project, suite, task(FREE, ...fields)).agent(`${work}; claim`);
  expect(await p.run()).toExit(0);
  expect(refusals(p)).toEqual([""]);
});

const RENAME = "for f in sum.js test/*.*; do edit 's/twice\\([ (]\\)/double\\1/' $f; done";
const GREEN = { "sum.js": suite.files["sum.js"].replace("-", "+") };

test.for([
  "! grep -rn 'twice[ (]' sum.js test",
  `test -z "$(grep -l 'twice(' test/*)"`,
  `grep -q 'double(' ${suite.green}`,
  "sh scripts/check-names.sh",
  "node scripts/names.cjs",
  `node -e "assert(!fs.readFileSync('${suite.green}', 'utf8').includes('twice('))"`,
  "test ! -f test/twice.json",
  `node ${suite.red} > /dev/null && ! grep -rn 'twice(' test`,
])("the files that `%s` only reads are no red tests", async (check, { project }) => {
  const p = suiteProject(project, suite, {
    ...GREEN,
    "test/twice.json": "[]",
    ...task(`check: ${check}`),
    "scripts/check-names.sh": "if grep -rn 'twice(' test; then exit 1; fi\n",
    "scripts/names.cjs": `process.exit(+require("fs").readFileSync("${suite.green}", "utf8").includes("twice("));\n`,
  });
  expect(await p.agent(`${RENAME}; rm test/twice.json; claim`).run()).toExit(0);
  expect(refusals(p)).toEqual([""]);
});

test("nor are those that a search reads as a check of the project", async ({ project }) => {
  const p = suiteProject(project, suite, GREEN).agent(`${RENAME}; claim`);
  expect(await p.run("--check", "! grep -rn 'twice(' test")).toExit(0);
  expect(refusals(p)).toEqual([""]);
});

test("the expected output that a check compares with is a red test", async ({ project }) => {
  const p = project({ ...task(), "app.sh": "echo 41\n", "test/expected.out": "42\n" });
  linkTool("diff", p.bin);
  p.agent("echo 41 > test/expected.out; claim");
  expect(await p.run("--check", "sh app.sh | diff - test/expected.out", ...ONCE)).toExit(2);
  expect(p.read("test/expected.out")).toBe("42\n");
});

test("a freed setting is no reason for tests that the product cuts off", async ({ project }) => {
  const p = suiteProject(project, suite, { ...GREEN, ...task(FREE, "files: sum.js, package.json") });
  p.agent(`edit 's/"type"/"private": true, "type"/' package.json; echo 'process.exit(0);' >> sum.js; claim`);
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toContain("ralph resume --tests-may-change '**'");
  expect(await p.ralph("resume", "--tests-may-change", "**")).toExit(0);
});

test("a test that a person deletes while refused work waits is not the agent's loss", async ({ project }) => {
  const p = suiteProject(project, suite, GREEN);
  p.agent("if [ $CALL = 1 ]; then edit 's/a + b/0/' sum.js; else edit 's/=> 0/=> b + a/' sum.js; fi; claim");
  expect(await p.run(...ONCE)).toExit(2);
  p.sh(`rm ${suite.green}`);
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(0);
});
