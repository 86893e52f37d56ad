import { doctor } from "../doctor/support.js";
import { LIST, task, withPlanner } from "../plan/support.js";
import { expect, test } from "../support/test.js";

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const NODE = {
  "package.json": '{"scripts": {"test": "node --test"}}',
  "one.js": "exports.one = () => 1;\n",
  "one.test.js": 'require("node:test")("one", () => require("./one.js").one());\n',
};

test("doctor tells the tasks' checks that fail from those that pass or cannot run, in a copy", async ({ project }) => {
  const checks = [
    "node --test two.test.js",
    "touch made; false",
    "node --test one.test.js",
    "node --tset one.test.js",
    "npm run tset",
    "npm run bundle",
  ];
  const tasks = checks.map((check, at) => task(`T${at + 1} Work on the bundle`, `check: ${check}`)).join("");
  const gated = task("T7 Deploy", "gate: human", 'check: touch "$OUT/deployed"');
  const p = project({ ...NODE, "TASKS.md": tasks + gated + task("T8 Keep coverage above 50%") }).agent("");
  const report = await doctor(p, "--agent-cmd", "agent");

  expect(report).toExit(0);
  expect(report.lines("proof")).toEqual(
    matching(
      /^note: .*no reviewer.*--review AGENT/,
      /^ok: .*fail now, as they should: T1, T2, T6\./,
      /^advice: The check of T3.*passes already/,
      /^advice: The check of T4.*cannot run: .*bad option: --tset/,
      /^advice: The check of T5.*no script tset/,
      /^ok: For T8, coverage is 100%, and must be above 50%/,
    ),
  );
  expect([p.dirty(), p.sh('ls "$OUT"')]).toEqual(["", "calls\nsleep"]);
});

test("doctor names the reviewer, and says why a bound cannot be measured", async ({ project }) => {
  const p = project({ "package.json": '{"scripts": {"test": "mocha"}}', "test/a.js": "" }).agent("");
  const report = await doctor(p, "--agent-cmd", "agent", "--review", "cmd:agent", "Get coverage to 80%");
  expect(report.lines("proof")).toEqual(
    matching(/^ok: .*the reviewer/, /^advice: .*cannot get it from mocha.*measure/),
  );
});

const checked = (check) => task("T1 Sand", `check: ${check}`);

test.for([
  ["mends it", checked("test -f sand"), "test -f sand", false],
  ["does not", checked("true && true"), "true && true", true],
  ["spoils the plan", "No tasks.\n", "true", true],
])("a planner is told once of a check that passes already, and %s", async ([, second, check, warns], { project }) => {
  const p = withPlanner(project(), "draft $CALL", [checked("true"), second]);
  const result = await p.plan("Sand the shed");

  expect(result).toExit(0);
  expect(p.calls()).toBe(2);
  expect(p.prompt(2)).toContain("The check of T1, `true`, passes already");
  expect(p.read(LIST)).toBe(`> The user's request:\n> Sand the shed\n\n${checked(check)}`);
  expect(/Warning: The check of T1.*passes already/.test(result.stdout)).toBe(warns);
});

test("a plan that drops the idea's bound gets a warning", async ({ project }) => {
  const p = withPlanner(project(), "draft 1");
  expect((await p.plan("A shed, with coverage > 80%")).stdout).toContain("asks for 80% coverage, and no task does");
});
