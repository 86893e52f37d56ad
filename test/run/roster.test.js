import { expect, taskList, test } from "../support/test.js";

const DONE = 'work; result "<promise>TASK_DONE</promise>" 1';
/** Reports a usage limit that resets so many seconds from now. */
const limit = (seconds) => `node -e 'console.log(JSON.stringify({ type: "result", is_error: true, total_cost_usd: 0,
  result: "Claude AI usage limit reached|" + Math.ceil(Date.now() / 1000 + ${seconds}) }))'`;
const modelOf = (p, call) => p.args(call).find((_, at, args) => args[at - 1] === "--model") ?? "default";
const models = (p) => Array.from({ length: p.calls() }, (_, at) => modelOf(p, at + 1));
const waits = (p) => p.events().filter(({ type }) => type === "wait-started");

test("the fallback takes over at a limit, with no wait, and hands back at the reset", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) });
  p.agent(`case $CALL in 1) ${limit(8)};; 2) await reset; ${DONE};; *) ${DONE};; esac`, "claude");
  const { done, prints } = p.start(["run", "--agent", "claude:opus", "--fallback", "claude:sonnet"]);
  await prints("with claude:sonnet");
  const { resetsAt } = p.events().find(({ reply }) => reply?.failure).reply.failure;
  await expect.poll(() => Date.now(), { timeout: 30_000 }).toBeGreaterThan(resetsAt);
  p.signalAgent("reset");
  expect(await done).toExit(0);
  expect([models(p), waits(p), (await p.status()).iterations]).toEqual([["opus", "sonnet", "opus"], [], 2]);
});

test("with both at their limits, the run waits for the first to reset", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) });
  p.agent(`case $CALL in 1) ${limit(3600)};; 2) ${limit(3)};; *) ${DONE};; esac`, "claude");
  expect(await p.ralph("run", "--fallback", "claude:sonnet")).toExit(0);
  expect(models(p)).toEqual(["default", "sonnet", "sonnet"]);
});

test("--no-wait ends the run only when the fallback is at its limit too", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) });
  p.agent(`if [ $CALL = 2 ]; then ${DONE}; else ${limit(3600)}; fi`, "claude");
  expect(await p.ralph("run", "--fallback", "claude:sonnet", "--no-wait")).toExit(6);
  expect((await p.status()).tasks.done).toBe(1);
});

test.for([
  ["waited for", ["--no-wait"], 6, ["opus", "haiku"]],
  ["stood in for", ["--fallback", "cmd:agent"], 0, ["opus", "haiku", "default"]],
])("a judge at its limit is not called again, but %s", async ([, flags, exit, called], { project }) => {
  const p = project().agent(`if [ $RALPH_ROLE = work ]; then ${DONE}; else ${limit(3600)}; fi`, "claude");
  p.agent("echo MET");
  expect(await p.ralph("run", "--goal", "Done", "--model", "opus", ...flags)).toExit(exit);
  expect(models(p)).toEqual(called);
});

test("the fallback may be a command, and stands in for a reviewer too", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(limit(3600), "claude");
  p.agent("if [ $RALPH_ROLE = work ]; then work; claim; else echo APPROVE; fi");
  expect(await p.ralph("run", "--fallback", "cmd:agent", "--review", "claude")).toExit(0);
  expect(p.calls()).toBe(3);
});

test.for([
  [[], ["haiku", "opus", "opus", "sonnet", "haiku"]],
  [
    ["--escalate-after", "2"],
    ["haiku", "haiku", "opus", "sonnet", "haiku"],
  ],
])("a task's later attempts are escalated, and its model is honoured: %j", async ([flags, wanted], { project }) => {
  const p = project({
    "TASKS.md": "- [ ] T1 Hard\n- [ ] T2 Own\n  - model: sonnet\n- [ ] T3 Odd\n  - model: --help\n",
  });
  p.agent(`rm -f broken; echo $CALL > notes; if [ $CALL -lt 3 ]; then touch broken; fi; ${DONE}`, "claude");
  const run = await p.ralph(
    "run",
    "--model",
    "haiku",
    "--escalate",
    "claude:opus",
    "--check",
    "test ! -e broken",
    ...flags,
  );
  expect(run).toExit(0);
  expect(models(p)).toEqual(wanted);
});

test.for([
  ["is idle", "true", ["--escalate-after", "3"], 2],
  ["is refused", "echo $CALL > broken; claim", ["--escalate-after", "9", "--max-attempts", "3"], 3],
])(
  "a task on which the first agent %s is escalated before it is blocked",
  async ([, cheap, flags, calls], { project }) => {
    const p = project({ "TASKS.md": taskList(1) })
      .agent(cheap)
      .agent("rm -f broken; work; claim", "strong");
    expect(await p.run("--escalate", "cmd:strong", "--check", "test ! -e broken", ...flags)).toExit(0);
    expect(p.calls()).toBe(calls);
  },
);

test("with no tasks, iterations that get nowhere are escalated", async ({ project }) => {
  const p = project().agent("echo Hm.").agent("touch notes; promise", "strong");
  expect(await p.run("Go.", "--escalate", "cmd:strong")).toExit(0);
  expect(p.calls()).toBe(2);
});

test("a command is told the task's model, and a task cannot name a command", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Own\n  - model: cmd:pwn\n" });
  p.agent('echo "$RALPH_MODEL" > "$OUT/model"; work; claim');
  p.agent("touch pwned", "pwn");
  expect(await p.run()).toExit(0);
  expect([p.noted("model"), p.has("pwned")]).toEqual(["cmd:pwn", false]);
});
