import { readFileSync } from "node:fs";
import { formOf } from "../../src/app/plan/forms.ts";
import { expect, test } from "../support/test.js";
import { asked, CYCLE, LIST, PLAN, shown, task, withPlanner } from "./support.js";

test("an idea becomes a list that a run completes, and planning is no run", async ({ project }) => {
  const script = '[ "$RALPH_ROLE" = plan ] && append 1 && exit; work; claim';
  const starter = "# Milestones\n\n<!-- - [ ] T1 A sample -->\n\n";
  const p = withPlanner(project({ [LIST]: starter, "AGENTS.md": "Be neat." }), script);
  const idea = "A shed with 'doors', $(touch x) and `paint`\n---";
  const planned = await p.plan(idea);
  expect(planned).toExit(0);
  expect(p.read(LIST)).toBe(starter.replace("<!--", `${asked(idea.replace("\n", "\n> "))}<!--`) + PLAN);
  for (const text of [idea, "`AGENTS.md`", "Nobody can answer", "State your assumptions"])
    expect(p.prompt(1)).toContain(text);
  expect(planned.stdout).not.toContain("Warning");
  expect(shown(planned, "Spent")).toMatch(/^1 call, .*cost unknown/);
  expect(p.git("for-each-ref", "refs/ralph")).toBe("");
  expect((await p.ralph("status")).stderr).toContain("There has been no run");
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Sand", "T2 Paint"]);
  expect(p.prompt(3)).toContain("> > A shed with 'doors'");
  expect(p.prompt(3)).not.toContain("A sample");
});

test.for([
  [["my idea.md"], ["A red shed"]],
  [["specs"], ["A door", "A roof", "`specs/sketch.png` is not quoted"]],
  [[], ["A door", "A roof"]],
  [["A shed", "--template", "form.md"], ["- risk: HIGH OR LOW"]],
])("ralph plan %j reads its files", async ([args, texts], { project }) => {
  const specs = { "specs/door.md": "A door", "specs/a/roof.txt": "A roof", "specs/sketch.png": Buffer.from([255, 0]) };
  const files = { ...specs, "my idea.md": "A red shed", "form.md": "- [ ] ID TITLE\n  - risk: HIGH OR LOW\n" };
  const p = withPlanner(project(files), "draft 1");
  expect(await p.plan(...args)).toExit(0);
  for (const text of texts) expect(p.prompt(1)).toContain(text);
});

test.for([LIST, "prd.json", "work/tasks.yaml"])(
  "the sample for %s parses with all its fields",
  async (file, { project }) => {
    const { sample } = formOf(file);
    const p = withPlanner(project(), "mkdir -p work; draft 1", [sample.replace(/.*depends.*\n/, "")]);
    const planned = await p.plan("A login", "--tasks", file);
    expect(planned).toExit(0);
    expect(p.prompt(1)).toContain(sample);
    expect(planned.stdout).not.toMatch(/No acceptance|line \d/);
    expect(shown(planned, "Next")).toContain(`ralph run --tasks ${file}`);
    expect(await p.tasks(file)).toMatchObject([
      { status: "open", check: "npm test -- login", files: ["src/login/**", "test/login.test.js"] },
    ]);
  },
);

test.for([
  ["a cycle", CYCLE, "dependency cycle: T1 → T2 → T1"],
  ["no tasks", "# Plan\n\nSand, then paint.\n", "has no tasks"],
  ["an unknown dependency", task("T1 Sand", "depends: T9"), 'depends on "T9"'],
  ["an open fence", `\`\`\`\n${PLAN}`, "never closed"],
  ["a repeated id", task("T1 Sand") + task("T1 Paint"), "Two tasks have the id T1"],
])("a draft with %s is sent back with the reason, three times at most", async ([, draft, reason], { project }) => {
  const mending = withPlanner(project(), 'draft "$CALL"', [draft, PLAN]);
  expect(await mending.plan("A shed")).toExit(0);
  expect(mending.prompt(2)).toContain(reason);
  expect(mending.read(LIST)).toBe(asked("A shed") + PLAN);

  const stubborn = withPlanner(project(), "draft 1", [draft]);
  const planned = await stubborn.plan("A shed");
  expect(planned).toExit(1);
  expect(planned.stdout).toMatch(new RegExp(`No plan.*3 attempts.*${reason}`));
  expect([stubborn.calls(), stubborn.dirty()]).toEqual([3, ""]);
  expect(readFileSync(shown(planned, "Draft"), "utf8")).toBe(draft);
});

test("the user hears of missing criteria, of each check, and of a lifted guard", async ({ project }) => {
  const draft = `- [ ] T1 Accept the terms\n${task("[x] T2 Paint", "tests: may change", "check: `make \x1b[8mpaint`")}`;
  const p = withPlanner(project(), "draft 1", [draft]);
  const { stdout } = await p.plan("A shed");
  expect(stdout).toContain("Warning: No acceptance criteria: T1 Accept the terms.");
  expect(stdout).toContain("lifts the test guard for T2");
  expect(stdout).toMatch(/check: make paint\n.*the check of 1 task/s);
  expect(await p.marks()).toEqual(["T1 Accept the terms open", "T2 Paint open"]);
});

test("with no terminal, a question is not waited for", async ({ project }) => {
  const p = withPlanner(project(), '[ "$CALL" = 2 ] && draft 1; echo "<question>Which colour?</question>"');
  const planned = await p.plan("A shed");
  expect(planned).toExit(0);
  expect(p.prompt(2)).toContain(`${LIST} was not written`);
  expect(planned.stdout).toContain("Nobody answered the planner's question: Which colour?");
});

test("a planner that is blocked needs a person, and one that echoes its prompt is not blocked", async ({ project }) => {
  const p = withPlanner(project(), 'cat "$PROMPT"; [ "$CALL" = 1 ] || printf "No wood.\\n<promise>BLOCKED</promise>"');
  const planned = await p.plan("A shed");
  expect(planned).toExit(5);
  expect([p.calls(), planned.stdout.includes("cannot go on: No wood.")]).toEqual([2, true]);
});

test.for([
  [[], "There is no idea"],
  [[" "], "The idea is empty"],
  [["a", "shed"], "must be one argument"],
  [["idea.md"], "idea.md does not exist"],
  [["--replan"], `no plan in ${LIST} to revise`],
  [["x", "--template", "form.md"], "form.md does not exist"],
  [["x", "--tasks", "github"], "add --to github"],
  [["x", "--to", "jira"], '--to cannot be "jira"'],
  [["x", "--label", "shed"], "--label goes only with --to github"],
  [["x", "--max-cost", "1"], "reports no cost"],
  [["x", "--allow-host", "example.com"], "does nothing without --sandbox"],
  [["x", "--tasks", "broken.json"], "broken.json, line 1"],
])("ralph plan %j is refused before any call", async ([args, cause], { project }) => {
  const p = withPlanner(project({ "broken.json": '{"tasks": [' }), "draft 1");
  const planned = await p.plan(...args);
  expect(planned).toExit(64);
  expect(planned.stderr).toContain(cause);
  expect([p.calls(), p.dirty()]).toEqual([0, ""]);
});

test("a sandbox in the settings that cannot start is refused", async ({ project }) => {
  const p = withPlanner(project({ "ralph.config.toml": "sandbox = true\n" }), "draft 1");
  const planned = await p.plan("A shed");
  expect(planned).toExit(64);
  expect([p.calls(), planned.stderr.includes("sandbox")]).toEqual([0, true]);
});

test("a list that would lie under a file is refused before any call", async ({ project }) => {
  const p = withPlanner(project({ README: "A shed" }), "draft 1");
  const planned = await p.plan("A shed", "--tasks", "README/new/x.md");
  expect(planned).toExit(64);
  expect([planned.stderr, p.calls()]).toEqual([expect.stringContaining("README is not a folder"), 0]);
});

test("linked specifications are quoted, also beside a link that loops", async ({ project }) => {
  const p = withPlanner(
    project({ "specs/door.md": "A door", "roof.md": "A roof", "more/wall.md": "A wall" }),
    "draft 1",
  );
  p.sh("ln -s ../roof.md ../more specs/; ln -s . specs/loop");
  expect(await p.plan()).toExit(0);
  for (const text of ["A door", "A roof", "A wall"]) expect(p.prompt(1)).toContain(text);
});
