import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test, until } from "../support/test.js";
import { agentOf, CLAIM, library, resume, run, startProgram, worker } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const finished = (p) => p.events().filter(({ type }) => type === "agent-finished");
/** Does its work, and then something else before it claims. */
const workerThat = (also) =>
  agentOf(async (call) => {
    await worker.call(call);
    await also(call);
    return CLAIM;
  });

test("its work is checked and committed, in lanes too, and its spend is counted", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) });
  const folders = new Set();
  const agent = workerThat(({ cwd, spend }) => {
    folders.add(cwd);
    for (const costUsd of [0.1, 0.2]) spend({ costUsd, tokens: 50 });
  });
  const result = await run(p, { agent, check: "true", parallel: 2 });
  expect(result).toMatchObject({ outcome: "complete", verified: true, iterations: 3, costUsd: 0.9 });
  expect(folders.size).toBe(2);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "TASKS.md"]);
  expect(await p.status()).toMatchObject({ runId: result.runId, verified: true, tokens: 300 });
});

test("its claims are undone when it breaks a check", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) });
  const prompts = [];
  const agent = workerThat(({ prompt }) => {
    prompts.push(prompt);
    p.write({ "TASKS.md": taskList(2).replaceAll("[ ]", "[x]") });
  });
  const result = await run(p, { agent, check: "! ls T1.txt", maxIterations: 2 });
  expect(result).toMatchObject({ outcome: "max-iterations", verified: false });
  expect(p.read("TASKS.md")).not.toContain("[x]");
  expect(prompts[1]).toContain("! ls T1.txt");
});

test("exec gives a program's output, keeps keys out of the record, and ends what is left", async ({ project }) => {
  const p = project(ONE_TASK).agent("hang");
  p.env.MY_KEY = "a-dummy-key-for-tests";
  let seen;
  let kept;
  const agent = workerThat(async (call) => {
    kept = call;
    seen = await call.exec(["sh", "-c", "cat; echo $RALPH_TASK_ID >&2; exit 3"], { stdin: "$(in)\n" });
    void call.exec(["agent"]);
    await p.agentReaches("hanging");
    call.log(`Using ${p.env.MY_KEY}`);
  });
  expect(await run(p, { agent })).toMatchObject({ outcome: "complete" });
  expect(seen).toEqual({ code: 3, stdout: "$(in)", stderr: "T1" });
  await p.allGone();
  const logged = (name) => readFileSync(join(p.runFolder(), "iterations/001", name), "utf8");
  expect(logged("agent.log")).toContain("$(in)");
  expect(logged("activity.jsonl")).toContain("Using [MY_KEY]");

  await expect(kept.exec(["touch", "late"])).rejects.toThrow("aborted");
  kept.spend({ costUsd: 1 });
  expect(p.events().at(-1).type).toBe("run-ended");
});

test.for([
  ["timeout", { timeout: "200ms" }],
  ["idle-timeout", { idleTimeout: "200ms" }],
])("its signal aborts at the %s, and its work is judged", async ([cutoff, limit], { project }) => {
  const p = project(ONE_TASK);
  const agent = workerThat(({ signal }) => once(signal, "abort"));
  expect(await run(p, { agent, check: "true", ...limit })).toMatchObject({ verified: true });
  expect(finished(p)).toMatchObject([{ cutoff }]);
});

test("one that goes on after its timeout ends the run, with nothing accepted", async ({ project }) => {
  const p = project(ONE_TASK);
  const result = await run(p, { agent: workerThat(() => new Promise(() => {})), timeout: "100ms" });
  expect(result).toMatchObject({ outcome: "agent-error", reason: expect.stringContaining("may still be at work") });
  expect(p.subjects()).toEqual(["start"]);
});

test("a stop ends its programs, and does not wait for a call that never returns", async ({ project }) => {
  const p = project(ONE_TASK).agent("tick T1; escape; hang");
  const stop = new AbortController();
  const agent = workerThat(({ exec }) => exec(["agent"]).then(() => new Promise(() => {})));
  const running = run(p, { agent, signal: stop.signal });
  await p.agentReaches("hanging");
  stop.abort();
  expect(await running).toMatchObject({ outcome: "cancelled" });
  await p.allGone();
  expect(p.read("TASKS.md")).toContain("[ ] T1");
});

test("the cost cap stops it in the middle of a call", async ({ project }) => {
  const agent = workerThat(({ spend, signal }) => {
    spend({ costUsd: 2 });
    return once(signal, "abort");
  });
  const result = await run(project({ "TASKS.md": taskList(3) }), { agent, maxCost: 1 });
  expect(result).toMatchObject({ outcome: "budget", exitCode: 3, iterations: 1, costUsd: 2 });
});

test("an error is retried", async ({ project }) => {
  const p = project(ONE_TASK);
  const faults = [new Error("Overloaded")];
  const agent = agentOf((call) => (faults.length > 0 ? Promise.reject(faults.pop()) : worker.call(call)));
  expect(await run(p, { agent })).toMatchObject({ outcome: "complete", iterations: 1 });
  expect(finished(p)[0].reply.failure).toEqual({ kind: "passing", message: "Overloaded", outage: "service" });
});

test.for([
  ["No key", () => Promise.reject(new library.UsageError("No key", "set one"))],
  ["its call gave undefined, and no message", async () => {}],
  ["it gave `spend` a cost of NaN", async ({ spend }) => spend({ costUsd: Number.NaN })],
  ["it gave `exec` no list of words", ({ exec }) => exec("git status")],
  ["`maxCost` cannot be held", worker.call],
])("the run ends at once with: %s", async ([said, call], { project }) => {
  const p = project(ONE_TASK);
  const result = await run(p, { agent: agentOf(call), maxCost: 5 });
  expect(result).toMatchObject({ outcome: "agent-error", exitCode: 6, reason: expect.stringContaining(said) });
  expect(finished(p)).toHaveLength(1);
});

test("what it changes while it judges a goal is undone", async ({ project }) => {
  const p = project({ "PROMPT.md": "Work." });
  const agent = agentOf(async ({ readOnly }) => {
    p.write(readOnly ? { "PROMPT.md": "Rest." } : { "a.txt": "a" });
    return "Done.";
  });
  await run(p, { agent, goal: "There is a file.", maxIterations: 1 });
  expect(p.events().some(({ type }) => type === "opinion-given")).toBe(true);
  expect(p.read("PROMPT.md")).toBe("Work.");
});

test("the command can pause, resume and cancel its live run", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("await go-$TASK");
  const running = run(p, { agent: workerThat(({ exec }) => exec(["agent"])) });
  await until(() => p.calls() === 1, "the first call");
  expect(await p.ralph("pause")).toExit(0);
  p.signalAgent("go-T1");
  await until(async () => (await p.status()).state === "paused", "the pause");
  expect(await p.ralph("resume")).toExit(0);
  await until(() => p.calls() === 2, "the second call");
  expect(await p.ralph("cancel")).toExit(0);
  expect(await running).toMatchObject({ outcome: "cancelled", reason: "Stopped by ralph cancel." });
});

test("when its program is killed nothing survives, and only the library can go on with it", async ({ project }) => {
  const p = project(ONE_TASK).agent("tick T1; escape; hang");
  const program = startProgram(
    p,
    'await run({ proof: "off", agent: { name: "mine", call: ({ exec }) => exec(["agent"]) } });',
  );
  await p.agentReaches("hanging");
  program.child.kill("SIGKILL");
  await p.allGone();
  const { runId, state } = await p.status();
  expect(state).toBe("interrupted");

  const refused = await p.ralph("resume");
  expect(refused).toExit(64);
  expect(refused.stderr).toMatch(/The agent "mine" is part of the program.*\n.*`resume\(\{ agent \}\)`/);
  await expect(resume(p)).rejects.toThrow('The agent "mine" is part of the program');
  expect(await resume(p, { agent: worker })).toMatchObject({ runId, outcome: "complete" });
  expect(p.tracked()).toContain("T1.txt");
});
