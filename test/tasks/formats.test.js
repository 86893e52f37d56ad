import { readFileSync } from "node:fs";
import { expect, test } from "../support/test.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/tasks/${name}`, import.meta.url), "utf8");
const PRD = fixture("prd.json");
const PASSED = PRD.replace(/(?<!1\.50, )"passes": false/g, '"passes": true');
const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n").trimEnd()}`;

test("prd.json is found, run by priority and dependencies, and only its flags change", async ({ project }) => {
  const p = project({ "prd.json": windows(PRD) }).agent("work; claim");
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "US-002 Read the gauge", "US-003 Plan the week", "US-001 Draw the beds"]);
  expect(p.prompt(2)).toContain("- acceptanceCriteria:\n  - Rain counts\n  - Tests pass\n");
  expect(p.prompt(2)).toContain("- notes: Mind the frost.");
  expect(p.read("prd.json")).toBe(windows(PASSED));
  expect(p.dirty()).toBe("");
});

test("a blocked story stays blocked for a new run, and `resume` gives it new attempts", async ({ project }) => {
  const p = project({ "prd.json": PRD }).agent("if [ $CALL = 1 ]; then echo BLOCKED; else work; claim; fi");
  expect(await p.run("--check", "true")).toExit(5);
  const { userStories } = JSON.parse(p.git("show", "HEAD:prd.json"));
  expect(userStories[2]).toMatchObject({ id: "US-002", passes: false, ralphStatus: "blocked" });
  expect((await p.ralph("tasks")).stdout).toContain("[!] US-002");
  expect(await p.ralph("resume")).toExit(0);
  expect(p.read("prd.json")).toBe(PASSED);
});

test.for([
  ["sets every flag", `edit '/metadata/!s/"passes": false/"passes": true/' prd.json`],
  ["deletes stories", "edit '/Draw the beds/d; /Read the gauge/d' prd.json"],
  ["spoils the file", "echo '}' >> prd.json"],
  ["empties the list", `echo '{"userStories": []}' > prd.json`],
])("an agent that %s and breaks a check leaves prd.json as it was", async ([, script], { project }) => {
  const p = project({ "prd.json": PRD }).agent(`touch broken; ${script}; claim`);
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  expect(p.read("prd.json")).toBe(PRD);
});

test("an agent may rewrite prd.json in its own layout, and add a story", async ({ project }) => {
  const p = project({ "prd.json": PRD }).agent(`work; node -e '
    const prd = require("./prd.json");
    prd.userStories.find(({ id }) => id === process.env.RALPH_TASK_ID).passes = true;
    if (prd.userStories.length === 4) prd.userStories.push({ id: "US-004", title: "Weed" });
    fs.writeFileSync("prd.json", JSON.stringify(prd, null, "\\t"));'`);
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.calls()).toBe(4);
  expect(JSON.parse(p.read("prd.json")).userStories).toEqual([
    ...JSON.parse(PASSED).userStories,
    { id: "US-004", title: "Weed", passes: true },
  ]);
});

test("a YAML task's check and gate hold, though the agent removes them", async ({ project }) => {
  const list = "- title: Build\n  check: test -e built\n- title: Deploy\n  gate: human\n- Tidy up\n";
  const p = project({ "todo.yml": list }).agent(
    "edit '/check:/d; /gate:/d' todo.yml; work; [ $CALL = 2 ] && touch built; claim",
  );
  expect(await p.run("--tasks", "todo.yml", "--check", "true")).toExit(5);
  expect(p.calls()).toBe(3);
  expect(p.read("todo.yml")).toBe("- title: Build\n  completed: true\n- title: Deploy\n- Tidy up (done)\n");
});

test("in spec-kit, a blocked foundation holds back the stories, and ticks are [X]", async ({ project }) => {
  const file = "specs/001-garden/tasks.md";
  const p = project({ [file]: fixture("spec-kit.md") }).agent(
    "if [ $CALL = 2 ]; then echo BLOCKED; else work; claim; fi",
  );
  expect(await p.run("--tasks", file, "--check", "true")).toExit(5);
  expect(p.calls()).toBe(3);
  expect(await p.ralph("resume")).toExit(0);
  expect(p.subjects().at(-2)).toBe("T004 Plan the week in src/week.js");
  expect(p.prompt(5)).toContain("T004 [P] [US1] Plan the week");
  expect(p.read(file)).toBe(fixture("spec-kit.md").replaceAll("[ ]", "[X]"));
});

test("a ralphex plan takes an iteration for each section", async ({ project }) => {
  const plan =
    "## Validation Commands\n- `true`\n### Task 1: Dig\n- [ ] a\n- [ ] b\n### Iteration 2a: Sow\n- [ ] c\n- [ ] d\n";
  const p = project({ "plan.md": plan }).agent("work; claim");
  expect(await p.run("--tasks", "plan.md", "--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "1 Dig", "2a Sow"]);
  expect(p.read("plan.md")).toBe(plan.replaceAll("[ ]", "[x]"));
});

test.for([
  ["prd.json", PRD.replace('"priority": 1,', '"priority": 1'), "prd.json, line 10: a comma is missing."],
  ["prd.json", PRD.replace('["US-002"]', '["US-9"]'), 'prd.json, line 5: US-003 depends on "US-9"'],
  ["prd.json", '{"userStories": []}', "prd.json is empty."],
  ["tasks.yaml", "tasks:\n  - title: Fix: the gate\n", "tasks.yaml, line 2: this is not YAML"],
])("a broken %s is refused and left as it is", async ([file, text, message], { project }) => {
  const p = project({ [file]: text }).agent("claim");
  const run = await p.run("--tasks", file);
  expect(run).toExit(64);
  expect(run.stderr).toContain(message);
  expect(p.read(file)).toBe(text);
  expect(p.calls()).toBe(0);
});
