import { addRemote, DILIGENT, expect, taskList, test, until } from "../tasks/trackers/support.js";
import { eventsOf, expectTidy, laneAgent, promptOf } from "./support.js";

const emit = (event) => `echo '${JSON.stringify(event)}'`;
const DONE = "<promise>TASK_DONE</promise>";
const spend = (id, tokens) =>
  emit({
    type: "assistant",
    message: { id, model: "claude-sonnet-4-5", content: [], usage: { input_tokens: tokens } },
  });

test("the limit on iterations holds over all lanes", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(6) }), "work; claim");
  expect(await p.run("--parallel", "5", "--max-iterations", "3")).toExit(2);
  expect([p.calls(), (await p.status()).tasks.done]).toEqual([3, 3]);
  expectTidy(p);
  expect(await p.ralph("resume", "--max-iterations", "6", "--parallel", "1")).toExit(0);
  expect(eventsOf(p, "iteration-started").map(({ iteration }) => iteration)).toEqual([1, 2, 3, 4, 5, 6]);
});

test("no call starts once the lanes together have reached the cost cap, and finished work still lands", async ({
  project,
}) => {
  const p = laneAgent(project({ "TASKS.md": taskList(9) }), `meet a 3; work; result "${DONE}" 1; meet b 3`, "claude");
  expect(await p.ralph("run", "--parallel", "3", "--max-cost", "3")).toExit(3);
  expect(await p.status()).toMatchObject({ costUsd: 3, iterations: 3, tasks: { done: 3 } });
});

test("calls that reach the cap only together are ended, and their work is kept", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(3) }),
    `if [ $N = 1 ]; then work; ${spend("1", 100_000)}; meet a 3; sleep 1; ${spend("2", 1)}; hang; fi; result "${DONE}" 0.1`,
    "claude",
  );
  expect(await p.ralph("run", "--parallel", "3", "--max-cost", "0.5")).toExit(3);
  await p.allGone();
  expect(await p.ralph("resume", "--max-cost", "5")).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "TASKS.md"]);
});

test("one lane's usage limit holds them all back", async ({ project }) => {
  const limit = `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":4102444800}}'
    ${emit({ type: "result", subtype: "success", is_error: true, api_error_status: 429, result: "You have hit your limit" })}`;
  const p = laneAgent(
    project({ "TASKS.md": taskList(5) }),
    `meet a 2; if [ $TASK = T1 ]; then ${limit}; exit 1; fi; await go; work; result "${DONE}" 1`,
    "claude",
  );
  const run = p.start(["run", "--parallel", "2", "--max-time", "0"]);
  await run.prints("Waiting for the usage limit");
  p.signalAgent("go");
  await until(async () => (await p.status()).state === "waiting", "both lanes to wait");
  expect([p.calls(), (await p.status()).waitingUntil]).toEqual([2, expect.any(Number)]);
  p.agent("work; claim");
  expect(await p.ralph("resume", "--agent-cmd", "agent")).toExit(0);
  expect(await run.done).toExit(0);
});

test("a bad login in one lane ends the run, once the others' work has landed", async ({ project }) => {
  const badLogin = emit({
    type: "result",
    subtype: "success",
    is_error: true,
    api_error_status: 401,
    result: "Invalid API key",
  });
  const p = laneAgent(
    project({ "TASKS.md": taskList(5) }),
    `meet a 2; if [ $TASK = T1 ]; then ${badLogin}; exit; fi; await go; work; result "${DONE}" 1`,
    "claude",
  );
  const run = p.start(["run", "--parallel", "2"]);
  await run.prints("The agent failed");
  p.signalAgent("go");
  expect(await run.done).toExit(6);
  expect([p.calls(), p.subjects()]).toEqual([2, ["start", "T2 Step 2"]]);
  expectTidy(p);
});

test("cancel ends every lane's processes and worktree, and resume puts their work back", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(3) }), `[ $N = 1 ] && { work; escape; meet a 3; hang; }; claim`);
  const run = p.startRun("--parallel", "3");
  await p.agentReaches("hanging");
  expect((await p.ralph("status")).stdout).toMatch(/Lane 3 +iteration \d: T\d/);
  expect(await p.ralph("cancel")).toExit(0);
  expect(await run.done).toExit(130);
  await p.allGone();
  expectTidy(p);
  expect(await p.ralph("resume")).toExit(0);
  expect(promptOf(p, "T2", 2)).toContain("still in the files");
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "TASKS.md"]);
});

test("a pause lets the lanes finish and land, and edits to the list stand", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(5) }), `meet a 2; touch "$OUT/in"; await go; work; claim`);
  const run = p.startRun("--parallel", "2");
  await p.agentReaches("in");
  await p.ralph("pause");
  await p.ralph("tell", "Mind the gap");
  await run.prints("For the next iteration");
  p.signalAgent("go");
  await run.prints("Paused");
  expect([p.calls(), p.subjects().length]).toEqual([2, 3]);
  p.write({ "TASKS.md": p.read("TASKS.md").replace("[ ] T3", "[-] T3") });
  await p.ralph("resume");
  expect(await run.done).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T4.txt", "T5.txt", "TASKS.md"]);
  expect(["T4", "T5"].filter((task) => promptOf(p, task, 1).includes("Mind the gap"))).toHaveLength(1);
  expect(p.dirty()).toBe("");
});

test("diff and logs show one lane's iteration, and rollback goes back to when it landed", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2) }),
    `meet a 2; echo "On $TASK"; [ $TASK = T1 ] && landed T2; work; claim`,
  );
  await p.run("--parallel", "2");
  const numberOf = (task) => `${eventsOf(p, "iteration-started").find(({ job }) => job.task === task).iteration}`;
  expect((await p.ralph("diff", numberOf("T1"), "--stat")).stdout.match(/T\d.txt/g)).toEqual(["T1.txt"]);
  expect((await p.ralph("diff", "--stat")).stdout.match(/T\d.txt/g)).toEqual(["T1.txt", "T2.txt"]);
  for (const task of ["T1", "T2"])
    expect((await p.ralph("logs", numberOf(task))).stdout.match(/│ On T\d/g)).toEqual([`│ On ${task}`]);
  expect((await p.ralph("logs")).stdout.match(/\[\d\] +│ On T\d/g)).toHaveLength(2);

  expect(await p.ralph("rollback", numberOf("T2"))).toExit(0);
  expect([p.tracked(), p.dirty()]).toEqual([["T2.txt", "TASKS.md"], ""]);
  expect(p.read("TASKS.md")).toBe(taskList(2).replace("[ ] T2", "[x] T2"));
  expectTidy(p);
  expect(await p.ralph("resume")).toExit(0);
  expect([p.tracked(), p.dirty(), p.calls()]).toEqual([["T1.txt", "T2.txt", "TASKS.md"], "", 3]);
});

test("a question parks one task, and its answer is taken while another lane is still at work", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2) }),
    `[ $TASK$N = T11 ] && echo "<question>Which?</question>" && exit; [ $TASK = T2 ] && landed T1; work; claim`,
  );
  const run = p.startRun("--parallel", "2");
  await run.prints("parked until you reply");
  await p.ralph("answer", "That one");
  expect(await run.done).toExit(0);
  expect(promptOf(p, "T1", 2)).toContain("That one");
});

test("held work reaches the user's branch only once it is approved", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), `meet a 2; echo $N > $TASK.txt; claim`);
  expect(await p.run("--parallel", "2", "--approve", "first")).toExit(5);
  const { needs, queued } = await p.status();
  expect([needs.length, queued.length, p.subjects()]).toEqual([1, 1, ["start"]]);
  await p.ralph("reject", "No");
  expect(await p.ralph("resume")).toExit(5);
  await p.ralph("approve");
  expect(await p.ralph("resume")).toExit(0);
  expect(promptOf(p, needs[0].task, 2)).toContain("rejected earlier work");
  expect([p.read(`${needs[0].task}.txt`), p.read(`${queued[0]}.txt`), p.dirty()]).toEqual(["2\n", "1\n", ""]);
  expectTidy(p);
});

test("hooks run in each lane", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), "meet a 2; work; claim");
  const hook = (name) => [`--${name}`, `echo "${name} $RALPH_LANE" >> "$OUT/hooks"`];
  expect(await p.run("--parallel", "2", ...hook("before-iteration"), ...hook("after-iteration"))).toExit(0);
  expect(p.noted("hooks").split("\n").sort()).toEqual(
    ["after", "before"].flatMap((when) => [1, 2].map((lane) => `${when}-iteration ${lane}`)),
  );
});

test.for(["GitHub", "Linear"])("lanes work through %s, with a reviewer and a push", async (name, { tracked }) => {
  const {
    server,
    sandpit: p,
    run,
    commentCounts,
  } = await tracked(name, ["Sand", "Paint", "Wax", { title: "Sell", after: [3] }]);
  const remote = addRemote(p);
  laneAgent(p, `meet a 3; await go; ${DILIGENT}`).agent(`echo APPROVE`, "reviewer");
  const ran = run("--parallel", "3", "--review", "cmd:reviewer", "--push", "--check", "true");
  await until(() => server.stages().filter((stage) => stage === "started").length === 3, "three issues in progress");
  p.signalAgent("go");
  expect(await ran).toExit(0);
  expect([server.stages(), commentCounts()]).toEqual([Array(4).fill("closed"), [1, 1, 1, 1]]);
  expect(eventsOf(p, "opinion-given")).toHaveLength(4);
  expect(remote("rev-parse", "main")).toBe(p.git("rev-parse", "HEAD"));
  for (const { comments } of server.issues)
    expect(p.git("rev-list", "HEAD")).toContain(/commit (\w+)/.exec(comments[0])[1]);
});
