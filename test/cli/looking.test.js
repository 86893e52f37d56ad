import { statSync } from "node:fs";
import { expect, taskList, test } from "../support/test.js";

const CHECK = ["--check", "echo checked $(ls T?.txt)"];

test("--dry-run prints the settings, the tasks and the very first prompt, and starts nothing", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go.", "TASKS.md": taskList(2) }).agent("work; claim");
  const LIMITS = ["--max-time", "90m", ...CHECK];
  const dry = await p.run("--dry-run", ...LIMITS);
  expect(dry).toExit(0);
  expect(dry.stdout).toMatch(/Limits +35 iterations, 1h30m.*\[ \] T2 Step 2/s);
  const { prompt } = JSON.parse((await p.run("--dry-run", "--json", ...LIMITS)).stdout);
  expect([p.calls(), p.dirty(), p.git("for-each-ref", "refs/ralph")]).toEqual([0, "", ""]);

  await p.run(...LIMITS);
  expect(p.prompt(1)).toBe(prompt);
  expect(dry.stdout).toContain(prompt);
});

test("--json prints events, and nothing else", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; echo noise >&2; claim");
  const run = await p.run("--json", ...CHECK);
  const events = run.stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events[0]).toMatchObject({ type: "run-started", format: 4 });
  expect(events.at(-1)).toMatchObject({ type: "run-ended", outcome: "complete", verified: true });
  expect(events.filter(({ type }) => !/^(agent-activity|check-)/.test(type))).toEqual(p.events());
});

test("status tells how a run stands, while it goes and after", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('work; [ $CALL = 2 ] && touch "$OUT/second" && await go; claim');
  const run = p.startRun(...CHECK);
  await p.agentReaches("second");
  const tasks = { done: 1, open: 1, blocked: 0 };
  expect(await p.status()).toMatchObject({
    state: "running",
    outcome: null,
    iterations: 1,
    costUsd: null,
    verified: false,
    tasks,
  });
  expect((await p.ralph("status")).stdout).toMatch(/running\n +Iteration +2: T2 Step 2/);
  expect(p.read("TASKS.md")).toContain("[~] T2");

  p.signalAgent("go");
  await run.done;
  const status = await p.status();
  expect(status).toMatchObject({
    state: "ended",
    outcome: "complete",
    iterations: 2,
    verified: true,
    unknownCostCalls: 2,
  });
  expect((await p.ralph("status", status.runId)).stdout).toContain("Complete, and the checks pass");
  expect([(await p.ralph("resume")).code, p.calls()]).toEqual([0, 2]);
  expect(statSync(p.env.RALPH_HOME).mode & 0o777).toBe(0o700);
});

test("status --all sees every project", async ({ project }) => {
  const [one, two] = [1, 2].map(() => project({ "PROMPT.md": "Go." }).agent("promise"));
  two.env.RALPH_HOME = one.env.RALPH_HOME;
  await one.run();
  await two.run("--check", "false");
  const { stdout } = await one.start(["status", "--all", "--json"], { cwd: one.home }).done;
  expect(JSON.parse(stdout)).toMatchObject([
    { project: two.dir, outcome: "stalled" },
    { project: one.dir, outcome: "complete" },
  ]);
  expect((await one.ralph("status", "--all")).stdout).toContain(two.dir);
});

test("logs shows each prompt, the agent's output and the checks' output", async ({ project }) => {
  const p = project({ "PROMPT.md": "My prompt.", "TASKS.md": taskList(2) }).agent('work; echo "I did $TASK"; claim');
  await p.run(...CHECK);
  expect((await p.ralph("logs")).stdout).toMatch(
    /My prompt\..*I did T1.*checked T1\.txt\n.*I did T2.*Complete, and the checks pass/s,
  );
  const second = (await p.ralph("logs", "2")).stdout;
  expect(second).toMatch(/Iteration 2.*│ I did T2.*checked T1\.txt T2\.txt/s);
  expect(second).not.toContain("│ I did T1");
  expect(await p.ralph("logs", "3")).toExit(64);
});

test("logs --follow shows output as it comes, once, and ends with the run", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo early; await one; echo late; await two; promise");
  const run = p.startRun();
  await run.prints("│ early");
  const logs = p.start(["logs", "--follow"]);
  await logs.prints("│ early");
  p.signalAgent("one");
  await logs.prints("│ late");
  p.signalAgent("two");
  const { code, stdout } = await logs.done;
  expect([code, stdout.match(/│ (early|late)/g).length]).toEqual([0, 2]);
  expect(stdout).toContain("Complete, but unverified");
});

test("a closed pipe does not stop the run", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const run = p.startRun();
  run.child.stdout.destroy();
  expect(await run.done).toExit(0);
  expect(p.calls()).toBe(2);
});
