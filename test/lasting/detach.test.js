import { readFileSync } from "node:fs";
import { expect, taskList, test, until } from "../support/test.js";
import { inTerminal } from "../support/tmux.js";

const TWO_TASKS = { "TASKS.md": taskList(2) };
/** The first call finishes at once, which shows that the run has started. */
const THEN_HANG = "[ $CALL = 2 ] && hang; work; claim";

test("a detached run can be cancelled, and resumed in the background", async ({ project }) => {
  const p = project(TWO_TASKS).agent(`echo "[$RALPH_DETACHED$NODE_CHANNEL_FD]" > $OUT/inherited; ${THEN_HANG}`);
  const started = await p.run("--detach");
  expect(started).toExit(0);
  const { runId, state } = await p.status();
  expect(state).toBe("running");
  expect(started.stdout).toMatch(new RegExp(`Ralph, run ${runId}.*Run ${runId} goes on in the background`, "s"));
  expect(await p.run("--detach")).toMatchObject({ code: 64, stderr: expect.stringContaining(`${runId} is live`) });

  await p.agentReaches("hanging");
  expect(await p.ralph("cancel")).toExit(0);
  await p.allGone();
  expect([(await p.status()).outcome, p.noted("inherited")]).toEqual(["cancelled", "[]"]);

  const resumed = await p.ralph("resume", "--detach", "--json");
  expect(JSON.parse(resumed.stdout)).toEqual({ type: "detached", runId, at: expect.any(Number) });
  await until(() => p.events().at(-1).outcome === "complete", "the run to end");
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "TASKS.md"]);
});

test.for([
  [["--tasks", "missing.md"], 64, "missing.md"],
  [["--worktree", "--setup", "echo No such package; false"], 5, "No such package"],
])("with %j, --detach fails in the foreground", async ([flags, code, cause], { project }) => {
  const p = project(TWO_TASKS).agent("work; claim");
  const run = await p.run("--detach", ...flags);
  expect(run).toExit(code);
  expect(run.stdout + run.stderr).toContain(cause);
  expect([p.calls(), run.stdout.includes("in the background")]).toEqual([0, false]);
});

test("a run with no terminal among its streams, as under nohup, ignores SIGHUP", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("touch $OUT/working; await go; work; claim");
  const run = p.startRun();
  await p.agentReaches("working");
  run.child.kill("SIGHUP");
  p.signalAgent("go");
  expect(await run.done).toExit(0);
});

test("a run in a terminal still stops when that closes", async ({ project, onTestFinished }) => {
  const p = project(TWO_TASKS).agent("escape; trap '' INT TERM; hang");
  const terminal = inTerminal(p, ["run", "--plain", "--agent-cmd", "agent"], { finished: onTestFinished });
  await p.agentReaches("hanging");
  terminal.tmux("new-session", "-d", "cat", ";", "kill-session", "-t", "0");
  await until(() => readFileSync(p.journalFile(), "utf8").includes("the terminal closing"), "the run to stop");
  await until(() => p.survivors().every((row) => row.includes("tmux")), "the run's processes to end");
  expect(p.events().at(-1).outcome).toBe("cancelled");
});
