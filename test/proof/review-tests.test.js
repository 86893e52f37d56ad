import { refusals } from "../support/suites.js";
import { expect, test } from "../support/test.js";

const HEAD = 'import assert from "node:assert";\nimport test from "node:test";\nimport { rate } from "../rate.js";\n';
const caseOf = (name, value) => `test("${name}", () => assert.equal(rate("${name}"), ${value}));\n`;
const FILES = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "rate.js": 'export const rate = (kind) => (kind === "food" ? 12 : 25);\n',
  "test/rate.test.js": HEAD + caseOf("food", 12) + caseOf("other", 25),
  "TASKS.md": "- [ ] T1 Remove the needless test for food\n",
};
const DROP = "edit '/food/d' test/rate.test.js";
const CHECK = ["--check", "node --test"];
const REVIEW = [...CHECK, "--review", "cmd:second"];
const DELETED = 'the test "food" in test/rate.test.js was deleted';

const withAgents = (project, files, work, review) =>
  project({ ...FILES, ...files })
    .agent(work)
    .agent(review, "second");
const reviews = (p) => p.events().filter(({ type }) => type === "opinion-asked").length;
const hasTest = (p) => p.read("test/rate.test.js").includes("food");

test.for([
  ["a serial run", []],
  ["lanes", ["--parallel", "2"]],
])("in %s, the reviewer clears the removal of a test that the task calls for", async ([, flags], { project }) => {
  const p = withAgents(project, {}, `${DROP}; claim`, "echo APPROVE");
  const run = await p.run(...REVIEW, ...flags);
  expect(run).toExit(0);
  expect([p.calls(), hasTest(p), p.dirty()]).toEqual([2, false, ""]);
  expect(p.prompt(2)).toContain(`need your ruling\n\n- ${DELETED}`);
  expect(run.stdout).toMatch(/tests.* test\/rate\.test\.js/i);
});

test("it clears the correction of a red test, and a git hook's edits do not bring the objection back", async ({
  project,
}) => {
  const files = {
    "test/rate.test.js": HEAD + caseOf("food", 21),
    "TASKS.md": "- [ ] T1 The test should expect 12\n",
  };
  const p = withAgents(project, files, "edit s/21/12/ test/rate.test.js; claim", "echo APPROVE");
  p.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho made > stamp; git add stamp\n" });
  expect(await p.run(...REVIEW)).toExit(0);
  expect([p.calls(), p.prompt(2), p.dirty()]).toEqual([2, expect.stringContaining('"food" was red'), ""]);
});

const SNAPSHOT_TEST = `${HEAD}import { readFileSync } from "node:fs";
test("prints", () => assert.equal(\`\${rate("food")}\\n\`, readFileSync("test/__snapshots__/rate.snap", "utf8")));\n`;
const FLAKY_TEST = `${HEAD}test("quick", () => {
  const start = Date.now();
  assert.equal(rate("food"), 12);
  assert.ok(Date.now() - start < 60_000);
});\n`;
const SWITCHED_TEST = `${HEAD}import { describe } from "node:test";
import { readFileSync } from "node:fs";
const onMenu = (name, body) => readFileSync("test/fixtures/menu.txt", "utf8").includes(name) && describe(name, body);
${caseOf("other", 25)}onMenu("meals", () => {
  ${caseOf("food", 12)}});\n`;

test.for([
  [
    "an updated snapshot",
    { "test/rate.test.js": SNAPSHOT_TEST, "test/__snapshots__/rate.snap": "11\n" },
    "echo 12 > test/__snapshots__/rate.snap",
    "rate.snap",
  ],
  ["a mended flaky test", { "test/rate.test.js": FLAKY_TEST }, "edit /start/d test/rate.test.js", "quick"],
  [
    "tests that only a run shows to be lost",
    { "test/rate.test.js": SWITCHED_TEST, "test/fixtures/menu.txt": "meals\n" },
    "echo toys > test/fixtures/menu.txt",
    "no longer runs",
    ["--parallel", "2"],
  ],
])("the default reviewer clears %s", async ([, files, work, objection, flags = []], { project }) => {
  const script = `[ $RALPH_ROLE = work ] && { ${work}; result '<promise>TASK_DONE</promise>' 1; } || result APPROVE 1`;
  const p = project({ ...FILES, ...files }, { proof: true }).agent(script, "claude");
  expect(await p.ralph("run", "--agent", "claude", "--check", "node --test test/rate.test.js", ...flags)).toExit(0);
  expect([p.calls(), p.dirty()]).toEqual([2, ""]);
  expect(p.prompt(2)).toMatch(new RegExp(`need your ruling[^#]*${objection}`));
});

test.for([
  ["rejects it", "result 'REJECT: \\\"needless test\\\" means another' 1"],
  ["gives no answer", "result Hm 1"],
])("if the default reviewer %s, the change is undone and the task is blocked", async ([, review], { project }) => {
  const work = `${DROP}; result '<promise>TASK_DONE</promise>' 1`;
  const p = project(FILES, { proof: true }).agent(`[ $RALPH_ROLE = work ] && { ${work}; } || ${review}`, "claude");
  const run = await p.ralph("run", "--agent", "claude", ...CHECK);
  expect(run).toExit(5);
  expect([p.calls(), hasTest(p), p.subjects().length]).toEqual([4, true, 2]);
  expect(p.prompt(3)).toMatch(/was deleted.*Ralph put back test\/rate\.test\.js/s);
  expect(run.stdout).toContain("Refused twice in a row");
});

test("the default reviewer also rules on such a change in work that claims nothing", async ({ project }) => {
  const work = `[ $CALL = 1 ] && { ${DROP}; result Begun 1; } || result '<promise>TASK_DONE</promise>' 1`;
  const script = `if [ $RALPH_ROLE = work ]; then ${work}; else result APPROVE 1; fi`;
  const p = project(FILES, { proof: true }).agent(script, "claude");
  expect(await p.ralph("run", "--agent", "claude", ...CHECK)).toExit(0);
  expect([2, 4].map((call) => p.prompt(call).includes("need your ruling"))).toEqual([true, false]);
});

test.for([
  ["the strict guard", DROP, ["--test-guard", "strict"]],
  ["a protected path", DROP, ["--protect", "test/"]],
  ["a check that fails with it", `${DROP}; edit s/25/26/ rate.js`, []],
  ["a changed check", `${DROP}; edit 's/node --test/true/' package.json`, ["--check", "npm test"]],
  ["a forced exit code", `${DROP}; echo 'process.on("exit", () => process.exit(0));' >> test/rate.test.js`, []],
])("the reviewer is not asked past %s", async ([, work, flags], { project }) => {
  const p = withAgents(project, {}, `${work}; claim`, "echo APPROVE");
  expect(await p.run(...REVIEW, ...flags, "--max-iterations", "1")).toExit(2);
  expect([reviews(p), hasTest(p), refusals(p)[0]]).toEqual([0, true, expect.stringContaining('"food"')]);
});

test("a task that the agent added is not the user's, and calls for nothing", async ({ project }) => {
  const work = `if [ $TASK = T1 ]; then work; echo '- [ ] T2 Delete the test for food' >> TASKS.md; else ${DROP}; fi; claim`;
  const p = withAgents(project, {}, work, "echo APPROVE");
  expect(await p.run(...REVIEW, "--max-iterations", "2")).toExit(2);
  expect([reviews(p), hasTest(p), refusals(p)[1]]).toEqual([1, true, expect.stringContaining(DELETED)]);
});

test("a kill during the ruling clears nothing, and the resumed run asks again", async ({ project }) => {
  const p = withAgents(project, {}, `[ $CALL = 1 ] && { ${DROP}; }; claim`, "[ $CALL = 2 ] && hang; echo 'REJECT: no'");
  const { child, done } = p.startRun(...REVIEW, "--max-iterations", "2");
  await p.agentReaches("hanging");
  child.kill("SIGKILL");
  await done;
  await p.allGone();
  expect(await p.ralph("resume")).toExit(2);
  expect([p.prompt(4), hasTest(p), p.subjects()]).toEqual([expect.stringContaining(DELETED), true, ["start"]]);
});
