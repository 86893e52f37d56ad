import { expect, taskList, test, until } from "../tasks/trackers/support.js";

const PROMPT = { "PROMPT.md": "Look at the build.\n" };
const eventsOf = (p, type) => p.events().filter((event) => event.type === type);

test("quiet ticks are no stall and no reason to escalate, and the promise ends them", async ({ project }) => {
  const p = project(PROMPT).agent("if [ $CALL = 4 ]; then promise; else echo 'All is well.'; fi");
  const run = await p.run("--every", "300ms", "--escalate", "cmd:false");
  expect(run).toExit(0);
  expect(p.calls()).toBe(4);
  expect(run.stdout).toContain("A quiet tick.");
  expect(p.prompt(3)).toContain("This prompt is repeated every 0.3s.");
  expect(p.prompt(3)).not.toContain("nothing new");
  const starts = eventsOf(p, "iteration-started").map(({ at }) => at);
  for (const [index, at] of starts.slice(1).entries()) expect(at).toBeGreaterThanOrEqual(starts[index] + 300);
});

test("refused work that is left as it is still stalls, and a limit still ends quiet ticks", async ({ project }) => {
  const broken = project(PROMPT).agent("touch broken");
  expect(await broken.run("--every", "10ms", "--check", "test ! -e broken")).toExit(4);
  const quiet = project(PROMPT).agent("true");
  expect(await quiet.run("--every", "10ms", "--max-iterations", "3")).toExit(2);
  expect(quiet.calls()).toBe(3);
});

test.for([
  ["Ctrl+C", (run) => run.child.kill("SIGINT"), 130],
  ["ralph cancel", (_, p) => p.ralph("cancel"), 130],
  ["SIGTERM", (run) => run.child.kill("SIGTERM"), 143],
])("after %s in a wait, nothing is left that could call an agent", async ([, stop, code], { project }) => {
  const p = project(PROMPT).agent("true");
  const run = p.startRun("--every", "1h");
  await run.prints("Waiting for the next tick");
  const due = eventsOf(p, "iteration-started")[0].at + 3_600_000;
  expect(await p.status()).toMatchObject({ state: "waiting", waitingUntil: due });
  expect((await p.ralph("status")).stdout).toMatch(/Next tick +[\d :-]+\n/);
  await stop(run, p);
  expect(await run.done).toExit(code);
  await p.allGone();
  expect([p.calls(), p.events().at(-1).outcome]).toEqual([1, "cancelled"]);
});

test("a resumed run keeps the time of its tick, unless it is given another pace", async ({ project }) => {
  const p = project(PROMPT).agent("[ $CALL = 1 ] && echo '<wait>45m</wait>' || promise");
  for (const start of [() => p.startRun("--every", "auto"), () => p.start(["resume"])]) {
    const run = start();
    await run.prints("Waiting for the next tick");
    run.child.kill("SIGKILL");
    await run.done;
  }
  const due = eventsOf(p, "iteration-landed")[0].at + 45 * 60_000;
  expect(eventsOf(p, "wait-started").map((wait) => wait.until)).toEqual([due, due]);
  expect(p.prompt(1)).toContain("`<wait>15m</wait>`");
  expect(await p.ralph("resume", "--every", "0")).toExit(0);
});

test("with a task file the timer paces the tasks, and the last one ends the run with no wait", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const run = p.startRun("--every", "1h");
  await run.prints("Waiting for the next tick");
  expect(p.calls()).toBe(1);
  expect(await p.ralph("resume", "--every", "10ms")).toExit(0);
  expect(await run.done).toExit(0);
  expect(
    await project({ "TASKS.md": taskList(1) })
      .agent("work; claim")
      .run("--every", "1h"),
  ).toExit(0);
});

test.for([
  [["--every", "10m"], "--max-iterations ends it after 35 ticks, in about 5h40m"],
  [["--every", "1h"], "--max-time ends it within 12h"],
  [["--every", "auto"], "the agent chooses each wait, from 1m to 1h"],
  [["--every", "10"], "Give a time such as 90s, 10m or 1h30m, or auto."],
])("%j says: %s", async ([flags, text], { project }) => {
  const { stdout, stderr } = await project(PROMPT).run("--dry-run", ...flags);
  expect(stdout + stderr).toContain(text);
});

test.for(["GitHub", "Linear"])("on %s, no agent is called until there is an issue", async (name, { tracked }) => {
  const { server, sandpit: p, start, worked } = await tracked(name);
  const run = start("--every", "50ms", "--check", "test -e mended", "--max-iterations", "3");
  const looksTwiceMore = async () => {
    const before = eventsOf(p, "wait-ended").length;
    await until(() => eventsOf(p, "wait-ended").length >= before + 2, "two more looks");
  };
  await run.prints("Waiting for new issues");
  await looksTwiceMore();
  expect(p.calls()).toBe(0);

  p.agent('echo "$TASK" >> "$OUT/tasks"; [ $CALL = 2 ] && echo BLOCKED && exit; touch mended; work; claim');
  server.add({ title: "Sand" });
  server.add({ title: "Paint" });
  await until(() => p.calls() === 2, "both issues");
  await looksTwiceMore();
  expect([p.calls(), server.stages()]).toEqual([2, ["closed", "open"]]);

  server.add({ title: "Wax" });
  expect(await run.done).toExit(2);
  expect(worked()).toEqual([1, 2, 3]);
});

test("with a tracker, issues that are there do not wait for a tick, and the promise ends it", async ({ tracked }) => {
  const { sandpit, run } = await tracked("GitHub", ["Sand", "Paint"]);
  sandpit.agent("work; [ $CALL = 1 ] && claim || promise");
  expect(await run("--every", "1h")).toExit(0);
  expect(sandpit.calls()).toBe(2);
  expect(await run("--every", "auto")).toExit(64);
  expect(await run("--every", "1h", "--goal", "It shines")).toExit(64);
});
