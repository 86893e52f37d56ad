import { routeOf, startDashboard } from "../views/support.js";
import { expect, expectLandedOnce, taskList, test, until } from "./support.js";

test("status, logs, diff, report and ui show a detached run", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, `echo "thinking of $TASK"; [ $TASK = T2 ] && await go; work; claim`);
  await t.worker();
  expect(await t.runThere("--check", "echo check-$((6 * 7))", "--detach", "--no-local-logs")).toExit(0);
  await t.agentReaches("worker-T2-1");

  expect(await t.status()).toMatchObject({ state: "running", tasks: { done: 1 } });
  const { stdout: logs } = await t.ralph("logs");
  for (const text of ["Step 1", "thinking of T1", "check-42"]) expect(logs).toContain(text);
  expect((await t.ralph("diff", "1")).stdout).toContain("+T1");
  expect((await t.ralph("report", "--format", "md", "--out", "-")).stdout).toContain("Step 2");
  expect((await t.runThere()).stderr).toContain("is live on Temporal");

  const [ui, route] = [await startDashboard(t), routeOf(t.runFolder())];
  const following = t.start(["logs", "--follow"]);
  expect((await ui.ask(route, { body: { kind: "pause" } })).status).toBe(200);
  await until(() => t.temporal("workflow", "show", "-w", `ralph-${t.runId()}`).includes("Signaled"), "the signal");
  t.signalAgent("go");
  await following.prints("thinking of T2");
  await until(async () => (await t.status()).tasks.done === 2, "the second task");
  expect(JSON.stringify(await ui.read(route, "report"))).toContain("T2.txt");
});

test("pause, tell and resume reach the run", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(3) }, "[ $TASK = T1 ] && await go; work; claim");
  await t.worker();
  const run = t.startThere();
  await t.agentReaches("worker-T1-1");
  expect(await t.ralph("pause")).toExit(0);
  t.signalAgent("go");
  await t.reaches("paused");
  expect(t.calls()).toBe(1);

  expect(await t.ralph("tell", "Use $(tabs).")).toExit(0);
  expect(await t.ralph("resume")).toExit(0);
  expect(await run.done).toExit(0);
  expect(["T2", "T3"].map((id) => t.noted(`prompt-${id}-1`).includes("Use $(tabs)."))).toEqual([true, false]);
  expectLandedOnce(t, 3);
});

test("a question waits for its answer, and held work for its approval", async ({ team }) => {
  const script = `if [ $TASK$N = T11 ]; then echo '<question>Which port?</question>'; else work; claim; fi`;
  const t = team({ "TASKS.md": taskList(1) }, script);
  await t.worker();
  expect(await t.runThere("--wait-for-human", "--approve", "each", "--detach")).toExit(0);
  await t.reaches("waiting");
  expect((await t.ralph("status")).stdout).toContain("Which port?");
  expect(await t.ralph("answer", "8443")).toExit(0);

  const held = (attempt) =>
    until(async () => t.calls() === attempt && (await t.status()).state === "waiting", `attempt ${attempt} to be held`);
  await held(2);
  expect(t.noted("prompt-T1-2")).toContain("8443");
  expect(t.onRemote("ls-tree", "--name-only", t.branch())).not.toContain("T1.txt");
  expect(await t.ralph("reject", "Name it better")).toExit(0);
  await held(3);
  expect(t.noted("prompt-T1-3")).toContain("Name it better");
  expect(await t.ralph("approve")).toExit(0);
  await t.reaches("ended");
  expect(await t.status()).toMatchObject({ outcome: "complete" });
  expect(t.onRemote("show", `${t.branch()}:T1.txt`)).toBe("T1");
});

test("an answer to a run that has ended is kept for resume", async ({ team }) => {
  const t = team(
    { "TASKS.md": taskList(1) },
    `[ $N = 1 ] && { echo '<question>Which port?</question>'; exit; }; work; claim`,
  );
  await t.worker();
  expect(await t.runThere()).toExit(5);
  expect(await t.ralph("answer", "8443")).toExit(0);
  expect(await t.ralph("resume")).toExit(0);
  expect(t.noted("prompt-T1-2")).toContain("8443");
});

test.for(["1", "2"])("with %s lanes, what a person pushes to the run's branch is taken in", async (lanes, { team }) => {
  const tasks = `${taskList(2)}  - depends: T1\n`;
  const t = team({ "TASKS.md": tasks }, "[ $TASK = T2 ] && await pushed; work; claim");
  await t.worker({ lanes: 2 });
  const run = t.startThere("--parallel", lanes, "--check", "true");
  await t.agentReaches("worker-T2-1");
  await until(
    () => t.onRemote("log", "--all", "--format=%D %s", "--branches").includes(`${t.branch()} T1`),
    "T1 to land",
  );
  t.sh(`git fetch -q && git switch -q ${t.branch()} && echo mine > mine.txt && echo '- [ ] T3 Step 3' >> TASKS.md`);
  t.sh("git add -A && git commit -qm Mine && git push -q");
  t.signalAgent("pushed");

  expect(await run.done).toExit(0);
  expectLandedOnce(t, 3);
  expect(t.onRemote("show", `${t.branch()}:mine.txt`)).toBe("mine");
});

test("set-up and hooks run on the worker", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "work; claim");
  await t.worker();
  const hooks = ["setup", "before-iteration", "after-iteration", "after-run"];
  const result = await t.runThere(...hooks.flatMap((hook) => [`--${hook}`, `echo ${hook} $WORKER >> "$OUT/hooks"`]));

  expect(result).toExit(0);
  expect(t.noted("hooks").split("\n")).toEqual(hooks.map((hook) => `${hook} w1`));
});

test("the after-iteration hook runs in a lane whose work is already queued", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "work; claim");
  await t.worker({ lanes: 2 });
  const hook = `ls T*.txt > /dev/null && cat >> "$OUT/hooks"`;
  expect(await t.runThere("--parallel", "2", "--after-iteration", hook)).toExit(0);

  const events = t
    .noted("hooks")
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.map(({ result, closed }) => `${result} ${closed}`).sort()).toEqual(["accepted T1", "accepted T2"]);
});

test("rollback is refused, and says what to do", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "work; claim");
  await t.worker();
  await t.runThere();
  expect(await t.ralph("rollback", "0")).toMatchObject({ code: 64, stderr: expect.stringContaining("Temporal") });
});
