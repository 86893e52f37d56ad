import { Session } from "../plugin/support.js";
import { expect, taskList, test } from "../support/test.js";
import { expectEnding, provers } from "./person.js";

const CHECK = ["--check", "true"];
const PROOF = { proof: true };
const unprovable = (project, count, script = "work; claim") =>
  project({ "TASKS.md": taskList(count) }, PROOF).agent(script);

test("each approval shrinks an unproven ending, and the last one verifies the run", async ({ project }) => {
  const p = unprovable(project, 3);
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.ralph("resume")).toExit(7);
  expect(await p.ralph("approve")).toMatchObject({ code: 64, stderr: expect.stringContaining("3 tasks wait") });
  expect(await p.ralph("approve", "T1", "T9")).toExit(64);
  const asAgent = { RALPH_ROLE: "work", RALPH_RUN_ID: p.events()[0].runId };
  expect(await p.start(["approve", "T1"], { env: asAgent }).done).toExit(64);
  expect(await provers(p)).toEqual({ T1: "", T2: "", T3: "" });

  expect((await p.ralph("approve", "t1", "T3")).stdout).toMatch(/1 task has no proof: T2\..*ralph approve T2$/ms);
  await expectEnding(p, "unproven");
  expect((await p.ralph("approve")).stdout).toContain("Complete and verified");
  await expectEnding(p, "complete");
  expect(await provers(p)).toEqual({ T1: "person", T2: "person", T3: "person" });
  expect(await p.ralph("resume")).toExit(0);
  expect(p.calls()).toBe(3);
});

test("a bare approval proves the prompt", async ({ project }) => {
  const p = project({}, { proof: true }).agent("echo 1 > notes.txt; promise");
  expect(await p.run("Take notes", ...CHECK)).toExit(7);
  expect(await p.ralph("resume")).toExit(7);
  expect(await p.ralph("approve")).toExit(0);
  await expectEnding(p, "complete");
  expect([(await p.ralph("resume")).code, p.calls()]).toEqual([0, 1]);
});

test("a task can be approved while the run goes on", async ({ project }) => {
  const p = unprovable(project, 2, '[ $TASK = T2 ] && touch "$OUT/second" && await go; work; claim');
  const run = p.startRun(...CHECK);
  await p.agentReaches("second");
  expect(await p.ralph("approve")).toExit(64);
  expect(await p.ralph("approve", "T1")).toExit(0);
  p.signalAgent("go");
  expect(await run.done).toExit(7);
  expect(await provers(p)).toEqual({ T1: "person", T2: "" });
});

test("approving held work proves it, and releasing a gate does not", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - gate: human\n` }, { proof: true }).agent("work; claim");
  expect(await p.run(...CHECK, "--approve", "first")).toExit(5);
  expect(await p.ralph("approve", "T1", "T2")).toExit(0);
  expect(await p.ralph("resume")).toExit(7);
  expect(await provers(p)).toEqual({ T1: "person", T2: "" });
});

test("the Claude Code session that did the work cannot approve it", async ({ project }) => {
  const p = unprovable(project, 1);
  const session = new Session(p);
  await session.type("/ralph-loop --check true --no-review");
  p.write({ "notes.txt": "1\n" });
  await session.stop("<promise>TASK_DONE</promise>");
  await expectEnding(p, "unproven");
  expect(await p.start(["approve", "T1"], { env: session.env }).done).toExit(64);
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "complete");
});

test("a blocked task outranks an unproven one", async ({ project }) => {
  const p = unprovable(project, 2, "[ $TASK = T1 ] && work && claim || echo '<promise>BLOCKED</promise>'");
  expect(await p.run(...CHECK)).toExit(5);
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "blocked");
});

test("a rollback gives each task the proofs that it had then, and so does its undoing", async ({ project }) => {
  const p = unprovable(project, 2);
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.ralph("approve", "T1")).toExit(0);
  expect(await p.ralph("rollback", "1")).toExit(0);
  expect(await provers(p)).toEqual({ T1: "" });
  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect(await p.ralph("resume")).toExit(7);
  expect([await provers(p), p.calls()]).toEqual([{ T1: "person", T2: "" }, 2]);
});

test("an approval does not survive a reopening", async ({ project }) => {
  const p = unprovable(project, 1, "echo $CALL > notes.txt; claim");
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.ralph("approve")).toExit(0);
  p.write({ "TASKS.md": taskList(1) });
  expect(await p.ralph("resume")).toExit(7);
});

test("a new run with nothing open takes over the unproven tasks", async ({ project }) => {
  const p = unprovable(project, 2);
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.ralph("approve", "T1")).toExit(0);
  expect(await p.run(...CHECK)).toMatchObject({ code: 7, stdout: expect.stringContaining("ralph approve T2") });
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.ralph("approve", "T2")).toExit(0);
  await expectEnding(p, "complete");
  expect([(await p.run(...CHECK)).code, p.calls()]).toEqual([0, 2]);
});

test("neither new tasks nor other runs in between make unproven work verified", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - check: test -e T2.txt\n`, "OTHER.md": "- [x] X1 Rest\n" }, PROOF);
  expect(await p.agent("work; claim").run(...CHECK, "--max-iterations", "1")).toExit(2);
  expect(await p.run(...CHECK, "--tasks", "OTHER.md")).toExit(0);
  expect(await p.run(...CHECK)).toMatchObject({ code: 7, stdout: expect.stringContaining("ralph approve T1") });
  expect(await provers(p)).toEqual({ T1: "", T2: "test" });
  expect(await p.ralph("approve")).toExit(0);
  expect([(await p.run(...CHECK)).code, p.calls()]).toEqual([0, 2]);
});

test("with --proof off, such a run goes by the checks", async ({ project }) => {
  const p = unprovable(project, 1);
  expect(await p.run(...CHECK)).toExit(7);
  expect(await p.run(...CHECK, "--proof", "off")).toExit(0);
});

test.for([
  [2, 7],
  [3, 4],
])("%i claims in a row with no change and no proof end with exit %i", async ([count, code], { project }) => {
  expect(await unprovable(project, count, "claim").run(...CHECK)).toExit(code);
});

test("what a plan asks of all its work is not called the prompt", async ({ project }) => {
  const plan = "- [ ] T1 Cut\n  - check: test -e T1.txt\n\n## Success criteria\n\n- [ ] The roof is tight\n";
  const run = await project({ "PLAN.md": plan }, PROOF).agent("work; claim").run();
  expect(run).toMatchObject({ code: 7, stdout: expect.stringMatching(/Unproven +The work as a whole/) });
});
