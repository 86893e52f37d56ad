import { expect, test } from "../support/test.js";
import { CHECK, HEAD, nodeProject, provers, testOf, writes } from "./person.js";

const TASKS = "- [ ] T1 Add a failing test of half\n- [ ] T2 Write half\n";
const IN_ORDER = `${TASKS}  - depends: T1\n`;
const RED = writes("test/half.test.js", testOf("halves", "half.js", "half(8)", 4));
const HALF = writes("half.js", "export const half = (a) => a / 2;\n");
const WRONG = { "half.js": "export const half = (a) => a;\n" };

const agent = (first, second) => `if [ "$TASK" = T1 ]; then ${first}\nelse ${second}\nfi; claim`;

test.for([
  ["that cannot load", {}, []],
  ["that fails its assertion", WRONG, []],
  ["in a lane", {}, ["--parallel", "2"]],
  ["under --on-fail stop", WRONG, ["--on-fail", "stop"]],
])("a test %s proves the task that added it, and the one that passes it", async ([, more, flags], { project }) => {
  const p = nodeProject(project, IN_ORDER, more).agent(agent(RED, HALF));
  expect(await p.run(...CHECK, ...flags)).toExit(0);
  expect([await provers(p), p.calls()]).toEqual([{ T1: "test", T2: "test" }, 2]);
  expect(p.subjects()).toEqual(["start", "T1 Add a failing test of half", "T2 Write half"]);
});

test("a lane that has not seen the test is proven by it at the merge", async ({ project }) => {
  const landed = 'until git log --format=%s "ralph/run-$RALPH_RUN_ID" | grep -q "^T1 "; do sleep 0.05; done';
  const p = nodeProject(project, TASKS).agent(agent(RED, `${landed}; ${HALF}echo '<no-test>T1 has it</no-test>'`));
  expect(await p.run(...CHECK, "--parallel", "2")).toExit(0);
  expect(await provers(p)).toEqual({ T1: "test", T2: "test" });
});

test("a run cannot finish while the test fails", async ({ project }) => {
  const p = nodeProject(project, IN_ORDER).agent(agent(RED, "echo $CALL > notes.txt"));
  expect(await p.run(...CHECK, "--max-attempts", "1")).toExit(1);
  expect(await provers(p)).toEqual({ T1: "", T2: "" });
});

test("--on-fail stop lets the test stay red only while another task is open", async ({ project }) => {
  const p = nodeProject(project, `${IN_ORDER}- [ ] T3 Take notes\n`).agent(agent(RED, "work"));
  const run = await p.run(...CHECK, "--on-fail", "stop");
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining("--on-fail is stop") });
  expect(p.calls()).toBe(3);
});

test("rejecting the work that passes the test takes both proofs back", async ({ project }) => {
  const p = nodeProject(project, IN_ORDER).agent(agent(RED, HALF));
  expect(await p.run(...CHECK, "--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "2", "--approve", "each")).toExit(5);
  expect(await p.ralph("reject", "Not so")).toExit(0);
  expect(await p.ralph("resume")).toExit(2);
  expect(await provers(p)).toEqual({ T1: "" });
});

test("a test that asserts nothing proves nothing by loading", async ({ project }) => {
  const hollow = `${HEAD}import { half } from "../half.js";\n\ntest("halves", () => {\n  half(8);\n});\n`;
  const p = nodeProject(project, IN_ORDER).agent(agent(writes("test/half.test.js", hollow), HALF));
  expect(await p.run(...CHECK)).toExit(7);
  expect(await provers(p)).toMatchObject({ T1: "" });
});

test.for([
  ["no later task is open", "- [ ] T1 Add a failing test of half\n", RED],
  ["the code changes too", TASKS, `${RED}echo 'export const one = 1;' >> sum.js`],
])("a failing test is refused if %s", async ([, tasks, script], { project }) => {
  const p = nodeProject(project, tasks).agent(`${script}\nclaim`);
  const run = await p.run(...CHECK, "--max-iterations", "1");
  expect(run).toMatchObject({ code: 2, stdout: expect.stringContaining("passed before and now fails") });
  expect(p.subjects()).toEqual(["start"]);
});
