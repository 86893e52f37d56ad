import { doctor } from "../doctor/support.js";
import { withPlanner } from "../plan/support.js";
import { usageLimit } from "../run/claude-events.js";
import { expect, taskList, test } from "../support/test.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const PROMPT = { "PROMPT.md": "Go." };
const DONE = "<promise>COMPLETE</promise>";

test("a second Ctrl+C kills at once, with no more asking", async ({ project }) => {
  const p = project(ONE_TASK).agent(
    `trap 'touch "$OUT/asked"' INT; trap 'touch "$OUT/terminated"' TERM; touch "$OUT/hanging"; while :; do sleep 0.05; done`,
    "claude",
  );
  const run = p.start(["run"]);
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  await p.agentReaches("asked");
  const impatient = setInterval(() => run.child.kill("SIGINT"), 60);
  const { stdout } = await run.done.finally(() => clearInterval(impatient));
  expect(stdout).toContain("Cancelled. Stopped by Ctrl+C.");
  expect(() => p.noted("terminated")).toThrow();
});

test("a silent agent times out, its work is judged, and the next prompt says so", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; tick $TASK; [ $CALL = 2 ] || hang");
  expect(await p.run("--idle-timeout", "3s")).toExit(0);
  expect(p.prompt(2)).toContain("went silent and timed out");
  expect((await p.status()).iterations).toBe(2);
});

test("an agent that chatters for ever meets the iteration's timeout", async ({ project }) => {
  const p = project(ONE_TASK).agent("while [ $CALL = 1 ]; do echo busy; sleep 0.1; done; work; claim");
  expect(await p.run("--timeout", "3s", "--idle-timeout", "2s")).toExit(0);
  expect(p.prompt(2)).toContain("The last iteration timed out");
});

test("a check has CI=true and no input, and one that never ends times out", async ({ project }) => {
  const p = project(ONE_TASK).agent("rm watch || touch watch; work; claim");
  const check = '[ "$CI" = true ] && ! read line && { [ ! -e watch ] || "$OUT/sleep" 600; }';
  expect(await p.run("--check", check, "--check-timeout", "2s")).toExit(0);
  expect(p.prompt(2)).toContain("timed out (a check must end by itself");
  await p.allGone();
});

test("a usage limit is waited out twice, uses up no iteration, and its spend counts", async ({ project }) => {
  const p = project(PROMPT).agent(
    `if [ $CALL -lt 3 ]; then\n${usageLimit(3)}\nexit 1; fi; result "${DONE}" 1`,
    "claude",
  );
  const run = await p.ralph("run", "--max-iterations", "1");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Waiting for the usage limit to reset, until .*\d\d:\d\d:\d\d/);
  expect(await p.status()).toMatchObject({ iterations: 1, costUsd: 1.5 });
  const events = p.events();
  const waits = events.filter(({ type }) => type === "wait-started");
  const starts = events.filter(({ type }) => type === "iteration-started").slice(1);
  expect(starts.map(({ at }, index) => at >= waits[index].until)).toEqual([true, true]);
});

test("a plan that a timeout cut short is taken, with a warning", async ({ project }) => {
  const p = withPlanner(project(), "draft 1; hang");
  const planned = await p.plan("A shed", "--timeout", "2s");
  expect(planned).toExit(0);
  expect(planned.stdout).toContain("may be unfinished");
  await p.allGone();
});

test("for doctor, a check that does not end is timed out, and is a problem", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("promise");
  const report = await doctor(p, "--agent-cmd", "agent", "--check", '"$OUT/sleep" 600', "--check-timeout", "0.3s");
  expect(report.lines("problem")).toEqual([expect.stringMatching(/did not end within 0\.3s.*--check-timeout/)]);
  await p.allGone();
});

test("a command that falls silent uses its iteration, since an error above may be a test's", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Step\n" }).agent("echo '500 Internal Server Error' >&2; hang");
  expect(await p.run("--idle-timeout", "2s", "--max-iterations", "1")).toExit(2);
  expect(p.calls()).toBe(1);
});

test.for([
  ["No such flag", 3],
  ["connect ECONNREFUSED", 3],
  ["API Error: 529 Overloaded", 0],
])(
  "when the first call, after a slow check, fails with `%s`, --detach exits %i",
  async ([words, code], { project }) => {
    const p = project({ "TASKS.md": "- [ ] T1 Step\n" }).agent(`echo '${words}' >&2; exit 1`);
    const run = await p.run("--detach", "--check", "sleep 3", "--max-time", "10s");
    expect(run).toExit(code);
    expect(run.stdout).toContain(words);
    await p.ralph("cancel");
    await p.allGone();
  },
);
