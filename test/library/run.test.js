import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { library, resume, run, sourceOf, startProgram, worker } from "./support.js";

const scripted = { agentCmd: "agent", check: "true" };

test("a run gives its result, and the events that --json prints", async ({ project }) => {
  const [p, twin] = [1, 2].map(() => project({ "TASKS.md": taskList(2) }).agent("work; claim"));
  const events = [];
  const result = await run(p, { ...scripted, onEvent: (event) => events.push(event) });

  const { runId } = await p.status();
  const reason = "No task is open.";
  expect(result).toEqual({
    runId,
    outcome: "complete",
    exitCode: 0,
    verified: true,
    proofs: ["T1", "T2"].map((task) => ({ task, by: [] })),
    reason,
    iterations: 2,
    costUsd: null,
  });
  const printed = (await twin.run("--check", "true", "--json")).stdout.trimEnd().split("\n");
  expect(events.map(Object.keys)).toEqual(printed.map((line) => Object.keys(JSON.parse(line))));
  expect(events).toEqual(expect.arrayContaining(p.events()));
});

test("options win over the settings file, a limit is a result, and resume goes on", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3), "ralph.config.toml": 'max-iterations = 1\nagent-cmd = "agent"' });
  p.agent("work; claim");
  const first = await run(p, { maxIterations: 2, model: undefined });
  expect(first).toMatchObject({ outcome: "max-iterations", exitCode: 2, iterations: 2 });
  const second = await resume(p, { runId: first.runId, maxIterations: 0 });
  expect(second).toMatchObject({ runId: first.runId, outcome: "complete", verified: false, iterations: 3 });
});

test("a prompt reaches the agent, in a folder that is named through a link", async ({ project }) => {
  const p = project().agent("echo done > a.txt; promise");
  symlinkSync(p.dir, join(p.base, "link"));
  const result = await run(p, { ...scripted, cwd: join(p.base, "link"), prompt: "Write $(a).txt" });
  expect(result.verified).toBe(true);
  expect(p.prompt(1)).toContain("Write $(a).txt");
});

test.for([
  [{ maxIterations: -1 }, "`maxIterations` cannot be -1."],
  [{ maxTime: 3600 }, "`maxTime` cannot be 3600. Give a time such as"],
  [{ onFail: "ignore" }, '`onFail` cannot be "ignore". Give one of retry'],
  [{ maxIteration: 3 }, "run() has no option `maxIteration`. The nearest is `maxIterations`."],
  [{ "max-cost": 3 }, "The nearest is `maxCost`."],
  [{ temporal: "localhost:7233" }, "Only the command can run on Temporal."],
  [{ noChecks: true }, "`check` and `noChecks` cannot go together."],
  [{ prompt: "Go", promptFile: "P.md" }, "`prompt` and `promptFile` cannot go together."],
  [{ prompt: 7 }, "`prompt` is not valid. Give text."],
  [{ cwd: "/no/such/folder" }, "`cwd` is not valid. Give the path of a folder that exists."],
  [{ signal: new AbortController() }, "`signal` is not valid. Give an AbortSignal."],
  [{ env: { PORT: 80 } }, "`env` is not valid."],
  [{ agent: { name: "mine" } }, "`agent.call` is not valid. Give a function."],
  [{ agent: { ...worker, name: "a:b" } }, "`agent.name` is not valid."],
  [{ agent: worker }, "`agent` and `agentCmd` cannot go together."],
  [{ tasks: { name: "mine", list() {} } }, "`tasks.update` is not valid."],
  [{ tasks: sourceOf(1), pick: "agent" }, "`pick` agent needs a task file"],
  [{ judge: "cmd:agent" }, "`judge` does nothing without `goal`."],
  [{ maxCost: 5 }, "`maxCost` cannot be held"],
  [
    { agentCmd: undefined, agent: worker, sandbox: true },
    "`sandbox` cannot confine an agent that runs in this process.",
  ],
])("%j is refused by name, and starts nothing", async ([options, said], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const error = await run(p, { ...scripted, ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(library.UsageError);
  expect(`${error.message} ${error.fix}`).toContain(said);
  expect(existsSync(join(p.env.RALPH_HOME, "projects"))).toBe(false);
});

test("resume refuses what is fixed at the start", async ({ project }) => {
  await expect(resume(project(), { goal: "Done" })).rejects.toMatchObject({
    message: "resume() has no option `goal`.",
    fix: expect.stringContaining("fixed when a run starts"),
  });
});

test("a signal stops one run and all that it started, and leaves the run beside it alone", async ({ project }) => {
  const stopped = project({ "TASKS.md": taskList(1) }).agent("tick T1; escape; hang");
  const other = project({ "TASKS.md": taskList(1) }).agent('touch "$OUT/waiting"; await go; work; claim');
  const stop = new AbortController();
  const [first, second] = [run(stopped, { ...scripted, signal: stop.signal }), run(other, scripted)];
  await Promise.all([stopped.agentReaches("hanging"), other.agentReaches("waiting")]);
  await expect(run(other, scripted)).rejects.toThrow("is live in this folder");

  stop.abort();
  expect(await first).toMatchObject({ outcome: "cancelled", exitCode: 130, verified: false });
  await stopped.allGone();
  expect(stopped.read("TASKS.md")).toContain("[ ] T1");
  other.signalAgent("go");
  expect(await second).toMatchObject({ outcome: "complete", verified: true, iterations: 1 });
  expect(other.calls()).toBe(1);
});

test("a signal that aborts before there is a run rejects with its reason", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const reason = new Error("Not now");
  await expect(run(p, { ...scripted, signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  const stop = new AbortController();
  const starting = run(p, { ...scripted, signal: stop.signal });
  stop.abort(reason);
  await expect(starting).rejects.toBe(reason);
  expect(p.calls()).toBe(0);
});

test("a listener cannot spoil the run's record, and one that fails stops the run", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const fault = new Error("My bug");
  const onEvent = async (event) => {
    if (event.type === "run-started") event.settings.checks.push("false");
    if (event.type === "iteration-landed") throw fault;
  };
  await expect(run(p, { ...scripted, onEvent })).rejects.toBe(fault);
  expect(await p.status()).toMatchObject({ outcome: "cancelled", tasks: { done: 1, open: 1 } });
  expect(p.events().find(({ type }) => type === "surveyed").projectChecks).toEqual(["true"]);
});

test("a run prints nothing, and leaves no handler, timer, child or changed variable", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const program = startProgram(
    p,
    `import { execFileSync } from "node:child_process";
    import { writeFileSync } from "node:fs";
    const children = () =>
      execFileSync("/bin/ps", ["ax", "-o", "ppid=,state=,command="], { encoding: "utf8" })
        .split("\\n")
        .filter((row) => new RegExp("^ *" + process.pid + " +[^Z ]").test(row) && !row.includes("/bin/ps"));
    const look = () => ({
      handlers: process.eventNames().map(String),
      timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout"),
      children: children(),
      env: { ...process.env },
      cwd: process.cwd(),
      exitCode: process.exitCode,
    });
    const before = look();
    let during;
    const options = { agentCmd: "agent", check: "true", proof: "off", parallel: 2 };
    const { outcome } = await run({ ...options, onEvent: () => (during ??= look()) });
    writeFileSync(process.env.OUT + "/seen", JSON.stringify({ outcome, before, during, after: look() }));`,
  );
  expect(await program.done).toEqual({ code: 0, stdout: "", stderr: "" });
  const { outcome, before, during, after } = JSON.parse(p.noted("seen"));
  expect(outcome).toBe("complete");
  expect(during.children).not.toEqual([]);
  expect(during.handlers).toEqual(before.handlers);
  expect(after).toEqual(before);
});
