import { expect, expectLandedOnce, taskList, test, until } from "./support.js";

const DONE = "<promise>TASK_DONE</promise>";
/** A resumed task may go to the other worker, which has the unaccepted work only if that was pushed. */
const SHARE_WORK = "--no-local-logs";
const spend = (id, tokens) => {
  const message = { id, model: "claude-sonnet-4-5", content: [], usage: { input_tokens: tokens } };
  return `echo '${JSON.stringify({ type: "assistant", message })}'`;
};
const withClaude = (t, ...args) => t.ralph("run", "--temporal", t.address, "--agent", "claude", ...args);

test("no worker starts a call once the fleet has spent the cap", async ({ team }) => {
  const script = `meet a 2; work; result "${DONE}" 1; meet b 2`;
  const t = team({ "TASKS.md": taskList(9) }, script, { name: "claude" });
  await Promise.all([t.worker(), t.worker()]);

  expect(await withClaude(t, "--parallel", "2", "--max-cost", "2")).toExit(3);
  expect(await t.status()).toMatchObject({ costUsd: 2, iterations: 2, tasks: { done: 2 } });
  expect(new Set(t.notes("worker-").map(t.noted))).toEqual(new Set(["w1", "w2"]));
});

test("calls on two workers that reach the cap only together are ended, and their work is kept", async ({ team }) => {
  // Each reports $0.30, and then a trifle for as long as it lives.
  const trickle = `while sleep 0.3; do TURN=$((TURN + 1)); ${spend("turn-'$TURN'", 1)}; done`;
  const script = `if [ $N = 1 ]; then work; ${spend("1", 100_000)}; meet a 2; ${trickle}; fi; result "${DONE}" 0.1`;
  const t = team({ "TASKS.md": taskList(2) }, script, { name: "claude" });
  await Promise.all([t.worker(), t.worker()]);

  expect(await withClaude(t, "--parallel", "2", "--max-cost", "0.5", SHARE_WORK)).toExit(3);
  expect((await t.status()).costUsd).toBeCloseTo(0.6, 2);
  expect(t.agentsAlive()).toEqual([]);
  expect(await t.ralph("resume", "--max-cost", "5")).toExit(0);
  expectLandedOnce(t, 2);
});

const STOPS = {
  "`ralph cancel`": async (t) => expect(await t.ralph("cancel")).toExit(0),
  "Ctrl+C": (_, run) => run.child.kill("SIGINT"),
  "a cancellation in Temporal": (t) => t.temporal("workflow", "cancel", "-w", `ralph-${t.runId()}`),
};

test.for(Object.keys(STOPS))("%s ends the agents on both workers, and keeps their work", async (stop, { team }) => {
  const script = `if [ $N = 1 ]; then trap '' TERM INT HUP; work; meet a 2; hang; fi; claim`;
  const t = team({ "TASKS.md": taskList(2) }, script);
  await Promise.all([t.worker(), t.worker()]);
  const run = t.startThere("--parallel", "2", SHARE_WORK);
  await until(() => t.sleepers().length === 2, "both agents to hang");
  await STOPS[stop](t, run);

  expect(await run.done).toExit(130);
  expect(t.agentsAlive()).toEqual([]);
  expect(await t.ralph("resume")).toExit(0);
  expectLandedOnce(t, 2);
});

test("a workflow that is terminated loses its agents, and can be resumed", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "[ $TASK$N = T21 ] && hang; work; claim");
  await t.worker();
  const run = t.startThere();
  await t.agentReaches("hanging");
  t.temporal("workflow", "terminate", "-w", `ralph-${t.runId()}`, "--reason", "the night shift");

  expect(await run.done).toExit(130);
  await until(() => t.agentsAlive().length === 0, "the agent to end");
  expect(await t.ralph("resume")).toExit(0);
  expectLandedOnce(t, 2);
});

test("the limit on time ends a call", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "hang");
  await t.worker();
  expect(await t.runThere("--max-time", "5s")).toExit(3);
  expect(t.agentsAlive()).toEqual([]);
});

test("a run whose workers have all gone says so, and can still be cancelled", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "hang");
  const worker = await t.worker();
  expect(await t.runThere("--detach", "--heartbeat", "5s")).toExit(0);
  await t.agentReaches("hanging");
  worker.child.kill("SIGKILL");

  await until(async () => (await t.ralph("status")).stderr.includes("No worker serves"), "status to name the cause");
  expect(await t.ralph("cancel")).toExit(0);
  expect(await t.status()).toMatchObject({ outcome: "cancelled" });
});
