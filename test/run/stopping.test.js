import { spawn } from "node:child_process";
import { expect, taskList, test } from "../support/test.js";

const ONE_TASK = { "TASKS.md": taskList(1) };

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
])("after %s nothing that the run started is alive, and other processes are", async ([signal, code], { project }) => {
  const p = project(ONE_TASK).agent("escape; trap '' INT TERM; hang");
  const bystander = spawn("sleep", ["600"], { cwd: p.dir, env: p.env });
  const run = p.startRun();
  await p.agentReaches("hanging");
  expect(p.survivors().length).toBeGreaterThanOrEqual(3);

  run.child.kill(signal);
  expect(await run.done).toExit(code);
  await p.allGone();
  expect(await p.status()).toMatchObject(code ? { outcome: "cancelled" } : { state: "interrupted", outcome: null });
  expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
  bystander.kill();
});

test("cancel stops a run from another terminal, and undoes its unverified tick", async ({ project }) => {
  const p = project(ONE_TASK).agent("[ $CALL = 1 ] && work && tick T1 && escape && hang; claim");
  const run = p.startRun();
  await p.agentReaches("hanging");
  expect((await p.ralph("cancel")).stdout).toContain("Cancelled. Stopped by ralph cancel");
  expect(await run.done).toExit(130);
  await p.allGone();
  expect(p.read("TASKS.md")).toBe(taskList(1));

  expect(await p.ralph("resume")).toExit(0);
  expect(p.prompt(2)).toContain("was interrupted");
  expect(p.tracked()).toContain("T1.txt");
});

test("cancel ends a check, and what the check wrote is still no work", async ({ project }) => {
  const p = project(ONE_TASK).agent("work; tick T1");
  const check = '[ ! -e T1.txt ] || [ -e "$OUT/hanging" ] || { touch output "$OUT/hanging"; "$OUT/sleep" 600; }';
  const run = p.startRun("--check", check);
  await p.agentReaches("hanging");
  await p.ralph("cancel");
  expect(await run.done).toExit(130);
  expect(p.read("TASKS.md")).toBe(taskList(1));
  expect(await p.ralph("resume")).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "TASKS.md"]);
});

test.for(["SIGKILL", "SIGSTOP"])("cancel also ends a run whose runner got %s", async (signal, { project }) => {
  const p = project(ONE_TASK).agent("tick T1; hang");
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill(signal);
  expect(await p.ralph("cancel")).toExit(0);
  await p.allGone();
  expect([(await p.status()).outcome, p.read("TASKS.md")]).toEqual(["cancelled", taskList(1)]);
});

test("a stop does not wait for a git that hangs, and the run can be resumed", async ({ project }) => {
  const p = project({ ...ONE_TASK, ".gitattributes": "T1.txt filter=slow\n" }).agent("work; tick T1");
  p.git("config", "filter.slow.clean", '[ -e "$OUT/hanging" ] || { touch "$OUT/hanging"; "$OUT/sleep" 600; }; cat');
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  expect(await run.done).toExit(130);
  await p.allGone();
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), p.dirty()]).toEqual([2, ""]);
});

test.for(["pre-commit", "post-commit"])("a stop in the %s hook leaves the index right", async (hook, { project }) => {
  const p = project(ONE_TASK).agent("work; claim");
  p.write({
    [`.git/hooks/${hook}`]: '#!/bin/sh\n[ -e "$OUT/mended" ] || { touch "$OUT/hanging"; "$OUT/sleep" 600; }\n',
  });
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  expect(await run.done).toExit(130);
  expect(p.git("diff", "--cached")).toBe("");
  p.signalAgent("mended");
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), p.subjects(), p.dirty()]).toEqual([1, ["start", "T1 Step 1"], ""]);
});

test("Ctrl+Z cannot leave the agent running with no runner to hold its limits", async ({ project }) => {
  const p = project(ONE_TASK).agent('touch "$OUT/working"; await go; work; claim');
  const run = p.startRun();
  await p.agentReaches("working");
  run.child.kill("SIGTSTP");
  p.signalAgent("go");
  expect(await run.done).toMatchObject({ code: 0, stderr: expect.stringContaining("cannot be suspended") });
});

test("Ctrl+C during a delay ends the run, and nothing revives it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const run = p.startRun("--delay", "1h");
  await run.prints("Resting, until");
  expect((await p.status()).state).toBe("waiting");
  run.child.kill("SIGINT");
  expect(await run.done).toExit(130);
  await p.allGone();
  expect(p.calls()).toBe(1);
});

test("a server that the agent or a check leaves running ends with it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(
    `[ $CALL = 2 ] && touch "$OUT/second" && await go; work; escape; "$OUT/sleep" 600 & claim`,
  );
  const run = p.startRun("--check", '"$OUT/sleep" 600 &');
  await p.agentReaches("second");
  expect(p.survivors().filter((row) => row.includes("sleep 600"))).toEqual([]);
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  await p.allGone();
});

test.for([
  ["agent", "work; claim; hang", ["--agent-cmd", "agent"]],
  ["claude", 'work; result "<promise>TASK_DONE</promise>" 0.5; hang', []],
])(
  "an agent that gives its result and never exits is ended, and the result kept: %s",
  async ([name, script, args], { project }) => {
    const p = project(ONE_TASK).agent(script, name);
    const run = await p.ralph("run", ...args);
    expect(run).toExit(0);
    expect(run.stdout).not.toContain("timed out");
    await p.allGone();
  },
);

test("pause waits for the iteration, and resume goes on with new limits and the user's edits", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent('work; touch "$OUT/working"; await go; claim');
  const run = p.startRun("--max-iterations", "9");
  await p.agentReaches("working");
  expect((await p.ralph("pause")).stdout).toContain("will pause after iteration 1");
  p.signalAgent("go");
  await run.prints("Paused");
  expect(await p.status()).toMatchObject({ state: "paused", iterations: 1, tasks: { done: 1 } });

  p.write({ "TASKS.md": `${p.read("TASKS.md").replace("[ ] T2", "[-] T2")}- [ ] T4 Added\n`, mine: "" });
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(0);
  expect(await run.done).toExit(2);
  expect([p.subjects(), p.dirty()]).toEqual([["start", "T1 Step 1", "T3 Step 3"], "?? mine"]);
});

test("a second run in the same folder is refused, and a dead run's lock is not in the way", async ({ project }) => {
  const p = project(ONE_TASK).agent("[ $CALL = 1 ] && tick T1 && hang; work; claim");
  const first = p.startRun();
  await p.agentReaches("hanging");
  const second = await p.run();
  expect(second).toExit(64);
  expect(second.stderr).toContain((await p.status()).runId);

  first.child.kill("SIGKILL");
  await first.done;
  expect(await p.run()).toExit(0);
  expect(p.has("T1.txt")).toBe(true);
});

test("of several runs that start together, one goes", async ({ project }) => {
  const p = project(ONE_TASK).agent("await go; work; claim");
  const runs = [1, 2, 3, 4].map(() => p.startRun().done);
  let refused = 0;
  for (const run of runs) run.then(() => ++refused === 3 && p.signalAgent("go"));
  expect((await Promise.all(runs)).map(({ code }) => code).sort()).toEqual([0, 64, 64, 64]);
  expect(p.calls()).toBe(1);
});
