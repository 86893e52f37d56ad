import { expect, taskList, test } from "../support/test.js";
import { agentOf, CLAIM, resume, run, sourceOf, worker } from "./support.js";

const statuses = ({ tasks }) => tasks.map(({ status }) => status);

test("its tasks are done in order of dependency, and it hears of each once that is committed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; echo Finished.; claim");
  const tasks = sourceOf(3, { A: { dependsOn: ["B", "C"], body: "Mind the gap." }, C: { status: "done" } });
  expect(await run(p, { tasks, agentCmd: "agent", check: "true" })).toMatchObject({ verified: true, iterations: 2 });
  expect(tasks.heard).toEqual(["B in-progress", "B done", "A in-progress", "A done"]);
  expect(p.prompt(2)).toContain("Mind the gap.");
  expect(tasks.comments.at(-1)).toEqual({ id: "A", note: expect.stringContaining(p.git("rev-parse", "HEAD")) });
  expect(p.read("TASKS.md")).toBe(taskList(1));
  expect(await p.status()).toMatchObject({ tasks: { done: 2, open: 0 } });
});

test("lanes share its tasks out, and one that is added meanwhile is taken", async ({ project }) => {
  const p = project();
  const tasks = sourceOf(2);
  const agent = agentOf((call) => {
    if (call.taskId === "A") tasks.tasks.push({ id: "Z", title: "One more", status: "open" });
    return worker.call(call);
  });
  expect(await run(p, { tasks, agent, check: "true", parallel: 2 })).toMatchObject({ verified: true });
  expect(statuses(tasks)).toEqual(["done", "done", "done"]);
  expect(p.tracked()).toEqual(["A.txt", "B.txt", "Z.txt"]);
});

test("a claim that breaks a check, or changes nothing, is never called done", async ({ project }) => {
  const tasks = sourceOf(3);
  const agent = agentOf(async (call) => (call.taskId === "B" ? CLAIM : worker.call(call)));
  const result = await run(project(), { tasks, agent, check: "! ls A.txt", maxAttempts: 1 });
  expect(result).toMatchObject({ outcome: "blocked", verified: false });
  expect(statuses(tasks)).toEqual(["open", "in-review", "done"]);
  expect(tasks.heard).not.toContain("A done");
});

test("a stop takes back in-progress", async ({ project }) => {
  const tasks = sourceOf(1);
  const stop = new AbortController();
  const agent = agentOf((call) => {
    stop.abort();
    return worker.call(call);
  });
  expect(await run(project(), { tasks, agent, signal: stop.signal })).toMatchObject({ outcome: "cancelled" });
  expect(tasks.heard).toEqual(["A in-progress", "A open"]);
});

test("a source that never answers does not hold up a stop", async ({ project }) => {
  const stop = new AbortController();
  const signals = [];
  const update = (_id, _status, signal) => {
    signals.push(signal);
    stop.abort();
    return new Promise(() => {});
  };
  const result = await run(project(), { tasks: { ...sourceOf(1), update }, agent: worker, signal: stop.signal });
  expect(result.outcome).toBe("cancelled");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test.for([
  ["fails", () => Promise.reject(new Error("Offline")), "failed in `update`: Offline."],
  ["is forgotten", () => {}, "does not list A as done after its update."],
])("an update that %s is kept for later, and the task is not done twice", async ([, update, said], { project }) => {
  const p = project();
  const tasks = sourceOf(1);
  const result = await run(p, { tasks: { ...tasks, update }, agent: worker });
  expect(result).toMatchObject({ outcome: "complete", iterations: 1, reason: expect.stringContaining("Not yet sent") });
  expect(p.events()).toContainEqual(expect.objectContaining({ type: "notice", text: expect.stringContaining(said) }));

  const other = { ...sourceOf(1, { A: { status: "in-review" } }), name: "other" };
  await run(p, { tasks: other, agent: worker });
  expect(other.heard).toEqual([]);
  expect(await run(p, { tasks, agent: worker })).toMatchObject({ outcome: "complete", iterations: 0 });
  expect(tasks.heard).toEqual(["A done"]);
  expect(tasks.comments).toHaveLength(1);
});

test.for([
  ["at tasks[0].id", () => [{ id: 7, title: "Seven", status: "open" }]],
  ["at tasks[0].status", () => [{ id: "A", title: "Do A", status: "todo" }]],
  ["at tasks:", () => {}],
  ["lists A twice", () => [...sourceOf(1).tasks, ...sourceOf(1).tasks]],
  ["failed in `list`: Offline.", () => Promise.reject(new Error("Offline"))],
])("a bad list is refused at the start: %s", async ([said, list], { project }) => {
  await expect(run(project(), { tasks: { ...sourceOf(0), list }, agent: worker })).rejects.toThrow(said);
});

test("only the library can resume its run, and only with that source", async ({ project }) => {
  const p = project().agent("work; claim");
  const tasks = sourceOf(2);
  const { runId } = await run(p, { tasks, agentCmd: "agent", maxIterations: 1 });
  const refused = await p.ralph("resume");
  expect(refused).toExit(64);
  expect(refused.stderr).toMatch(/The task source "memory" is part of the program.*\n.*`resume\(\{ tasks \}\)`/);
  await expect(resume(p, { tasks: { ...tasks, name: "other" } })).rejects.toMatchObject({
    fix: 'Give "memory" as `tasks`.',
  });
  expect(await resume(p, { tasks, maxIterations: 2 })).toMatchObject({ runId, outcome: "complete", iterations: 2 });
  expect(statuses(tasks)).toEqual(["done", "done"]);
});

test("a rollback by the command reaches the source when the run is resumed", async ({ project }) => {
  const p = project();
  const tasks = sourceOf(1);
  await run(p, { tasks, agent: worker });
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect(await resume(p, { tasks, agent: worker })).toMatchObject({ outcome: "complete" });
  expect(tasks.heard).toEqual(["A in-progress", "A done", "A open", "A in-progress", "A done"]);
  expect(p.has("A.txt")).toBe(true);
});
