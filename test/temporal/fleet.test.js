import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { lineTo } from "./cluster.js";
import { expect, expectLandedOnce, HEARTBEAT, taskList, test, until } from "./support.js";

const CHECKED = ["--check", "true", "--parallel", "2", ...HEARTBEAT];
/** The first attempt at T2 stays in its call. */
const HANGS_ONCE = `[ $TASK$N = T21 ] && { echo half > half.txt; hang; }; work; claim`;

test("two workers share a plan of 20 tasks, and each task lands once", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(20) }, `case $TASK in T1|T2) meet first 2;; esac; work; claim`);
  await Promise.all([t.worker(), t.worker()]);
  const result = await t.runThere("--check", "true", "--parallel", "2");

  expect(result).toExit(0);
  expectLandedOnce(t, 20);
  expect([t.calls(), result.stderr]).toEqual([20, ""]);
  expect(new Set(t.notes("worker-").map(t.noted))).toEqual(new Set(["w1", "w2"]));
  expect(await t.status()).toMatchObject({ outcome: "complete", verified: true, iterations: 20, tasks: { done: 20 } });
  expect([t.subjects(), t.dirty()]).toEqual([["start"], ""]);

  t.sh(/git pull .*/.exec(result.stdout)[0]);
  expect(t.read("T20.txt")).toBe("T20\n");
});

test.for([
  ["1", 16],
  ["2", 34],
])("with %s lanes, a run of %i tasks continues as new, and is still read whole", async ([lanes, tasks], { team }) => {
  const t = team({ "TASKS.md": taskList(tasks) }, "work; claim");
  await t.worker({ lanes: 2 });
  expect(await t.runThere("--check", "true", "--parallel", lanes)).toExit(0);
  expectLandedOnce(t, tasks);
  expect(t.histories().length).toBeGreaterThan(1);

  const [events, runId] = [t.events(), t.runId()];
  rmSync(t.runFolder(), { recursive: true });
  expect(await t.ralph("attach", runId, "--temporal", t.address)).toExit(0);
  expect(t.events()).toEqual(events);
});

test("a worker that is killed in a call takes its agent with it, and another does the task", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(5) }, HANGS_ONCE);
  await Promise.all([t.worker(), t.worker()]);
  const run = t.startThere(...CHECKED);
  await t.agentReaches("hanging");
  t.workerNamed(t.noted("worker-T2-1")).child.kill("SIGKILL");

  const result = await run.done;
  expect(result).toExit(0);
  expect(result.stdout).toContain("Lost the worker");
  expectLandedOnce(t, 5);
  expect(t.sleepers()).toEqual([]);
});

for (const lanes of ["1", "2"]) {
  test(`with ${lanes} lanes and --no-local-logs, the work of a finished call outlives its worker`, async ({ team }) => {
    const check = `#!/bin/sh\n[ -e T1.txt ] && [ ! -e "$OUT/hanging" ] || exit 0\necho $WORKER > "$OUT/victim"; touch "$OUT/hanging"; "$OUT/sleep" 600\n`;
    const t = team({ "TASKS.md": taskList(1), check }, `[ $N = 1 ] && echo paid > paid.txt; work; claim`);
    await Promise.all([t.worker(), t.worker()]);
    // With a reviewer, a lane checks its own work.
    const review = ["--review", "cmd:echo APPROVE"];
    const run = t.startThere("--check", "./check", "--parallel", lanes, ...review, "--no-local-logs", ...HEARTBEAT);
    await t.agentReaches("hanging");
    t.workerNamed(t.noted("victim")).child.kill("SIGKILL");

    expect(await run.done).toExit(0);
    expectLandedOnce(t, 1);
    expect(t.onRemote("show", `${t.branch()}:paid.txt`)).toBe("paid");
  });
}

test("a merge whose worker is killed is done again, with no new call", async ({ team }) => {
  const check = `#!/bin/sh\n[ -e T1.txt ] && [ $RALPH_LANE = 0 ] && [ ! -e "$OUT/hanging" ] || exit 0\necho $WORKER > "$OUT/victim"; touch "$OUT/hanging"; "$OUT/sleep" 600\n`;
  const t = team({ "TASKS.md": taskList(1), check }, "work; claim");
  await Promise.all([t.worker(), t.worker()]);
  const run = t.startThere("--check", "./check", "--parallel", "2", ...HEARTBEAT);
  await t.agentReaches("hanging");
  t.workerNamed(t.noted("victim")).child.kill("SIGKILL");

  expect(await run.done).toExit(0);
  expectLandedOnce(t, 1);
  expect(t.calls()).toBe(1);
});

test("a worker that is frozen past its heartbeat lands nothing when it wakes", async ({ team }) => {
  const script = `[ $TASK$N = T21 ] && { touch "$OUT/hanging"; await frozen; echo late > late.txt; }
[ $TASK$N = T22 ] && { touch "$OUT/again"; await woken; }; work; claim`;
  const t = team({ "TASKS.md": taskList(5) }, script);
  await Promise.all([t.worker(), t.worker()]);
  const run = t.startThere(...CHECKED);
  await t.agentReaches("hanging");
  const { child } = t.workerNamed(t.noted("worker-T2-1"));
  child.kill("SIGSTOP");
  t.signalAgent("frozen");
  await t.agentReaches("again");
  child.kill("SIGCONT");
  await new Promise((resolve) => setTimeout(resolve, 3000));
  t.signalAgent("woken");

  expect(await run.done).toExit(0);
  expectLandedOnce(t, 5);
  expect(t.onRemote("ls-tree", "--name-only", t.branch())).not.toContain("late.txt");
  expect(child.exitCode).toBe(null);
});

test("a worker that is cut off from the server ends its agent", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(3) }, HANGS_ONCE);
  const line = await lineTo(t.address);
  const far = await t.worker({ address: line.address });
  const run = t.startThere(...CHECKED);
  await t.agentReaches("hanging");
  line.cut();
  await far.prints("cut off");
  await until(() => t.sleepers().length === 0, "the agent to end");

  await t.worker();
  expect(await run.done).toExit(0);
  expectLandedOnce(t, 3);
});

for (const [outage, waits] of [
  ["a moment", async () => {}],
  ["longer than the heartbeat", (t) => Promise.any(t.workers.map((worker) => worker.prints("cut off")))],
]) {
  test(`the run outlasts a server that is down for ${outage}`, async ({ team, ownServer: server }) => {
    const script = `[ $TASK$N = T21 ] && { touch "$OUT/hanging"; await down; }; work; claim`;
    const t = team({ "TASKS.md": taskList(6) }, script, { server });
    await Promise.all([t.worker(), t.worker()]);
    const run = t.startThere(...CHECKED);
    await t.agentReaches("hanging");
    await server.kill();
    t.signalAgent("down");
    await waits(t);
    await server.start();

    const result = await run.done;
    expect(result).toExit(0);
    expect(result.stderr).toContain("No Temporal server answers");
    expectLandedOnce(t, 6);
  });
}

test("a detached run goes on once its machine has gone, and another clone takes it up", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(4) }, "await gone; work; claim");
  await Promise.all([t.worker(), t.worker()]);
  const started = await t.runThere(...CHECKED, "--detach");
  expect(started).toExit(0);
  for (const folder of [t.dir, t.env.RALPH_HOME]) rmSync(folder, { recursive: true });
  t.signalAgent("gone");

  const elsewhere = join(t.base, "elsewhere");
  t.dir = t.base;
  t.git("clone", "-q", t.remote, elsewhere);
  t.dir = elsewhere;
  expect(await t.ralph(.../ralph (attach .*)/.exec(started.stdout)[1].split(" "))).toExit(0);
  expect((await t.ralph("status", "--watch")).stdout).toContain("Complete, and the checks pass");
  expectLandedOnce(t, 4);
  expect((await t.ralph("diff")).stdout).toContain("+T4");
  expect((await t.status()).project).toBe(elsewhere);
});

test("on SIGTERM a worker finishes its iteration, takes no other, and exits", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(3) }, `touch "$OUT/begun"; await drained; work; claim`);
  const first = await t.worker();
  const run = t.startThere(...CHECKED);
  await t.agentReaches("begun");
  first.child.kill("SIGTERM");
  await first.prints("Draining");
  await new Promise((resolve) => setTimeout(resolve, 3000));
  t.signalAgent("drained");
  expect(await first.done).toExit(0);
  expect(t.calls()).toBe(1);

  await t.worker();
  const result = await run.done;
  expect(result).toExit(0);
  expect(result.stdout).not.toContain("Lost");
  expect(t.calls()).toBe(3);
  expectLandedOnce(t, 3);
});

test("on Ctrl+C a worker ends its agent, and the next on its machine goes on from that work", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, HANGS_ONCE);
  const first = await t.worker();
  const run = t.startThere(...CHECKED);
  await t.agentReaches("hanging");
  first.child.kill("SIGINT");
  expect(await first.done).toExit(0);
  expect(t.sleepers()).toEqual([]);

  await t.worker({ name: first.name });
  expect(await run.done).toExit(0);
  expect(t.onRemote("show", `${t.branch()}:half.txt`)).toBe("half");
});

test("an outage of the remote is named, and waited out", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, `touch "$OUT/begun"; await away; work; claim`);
  await t.worker();
  const run = t.startThere(...CHECKED);
  await t.agentReaches("begun");
  renameSync(t.remote, `${t.remote}.away`);
  t.signalAgent("away");
  await run.prints("git push failed with the remote");
  renameSync(`${t.remote}.away`, t.remote);

  expect(await run.done).toExit(0);
  expect(t.calls()).toBe(2);
  expectLandedOnce(t, 2);
});
