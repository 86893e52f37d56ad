import { expect, noted, taskList, test } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const CHECK = ["--check", "test ! -s broken"];
const NOTE = 'cat >> "$OUT/hooks"';

test("hooks hear of each iteration and of the end, and cost no check if they write nothing", async ({ project }) => {
  const config = ["before-iteration", "after-iteration", "after-run"].map((name) => `${name} = '${NOTE}'`).join("\n");
  const p = project({ ...ONE_TASK, "ralph.config.toml": config });
  p.agent("if [ $CALL = 1 ]; then touch broken; else rm broken; fi; work; claim");
  expect(await p.run("--check", 'echo >> "$OUT/checks"; test ! -e broken')).toExit(0);
  expect(noted(p, "hooks")).toMatchObject([
    { type: "before-iteration", iteration: 1, task: { id: "T1", title: "Step 1" }, tasks: { done: 0, open: 1 } },
    { type: "after-iteration", iteration: 1, result: "refused", refusals: [expect.stringContaining("now fails")] },
    { type: "before-iteration", iteration: 2 },
    { type: "after-iteration", iteration: 2, result: "accepted", closed: ["T1"] },
    { type: "after-run", outcome: "complete", verified: true, iterations: 2 },
  ]);
  // Once at the start, twice for the failure, and once for the pass.
  expect(p.sh('wc -l < "$OUT/checks"').trim()).toBe("4");
});

test("a failure before an iteration ends the run, and one after it is a warning", async ({ project }) => {
  const p = project(ONE_TASK).agent("work; claim");
  const stopped = await p.run("--before-iteration", "echo no database; exit 7");
  expect(stopped).toExit(5);
  expect(stopped.stdout).toContain("The before-iteration hook failed with exit 7. It said: no database.");
  expect(p.calls()).toBe(0);

  const failing = ["--after-iteration", '"$OUT/sleep" 600', "--after-run", "exit 1", "--hook-timeout", "1s"];
  const resumed = await p.ralph("resume", "--before-iteration", "none", ...failing);
  expect(resumed).toExit(0);
  expect(resumed.stdout).toMatch(/after-iteration hook timed out after 1s.*after-run hook (failed|timed out)/s);
  expect(p.survivors()).toEqual([]);
});

test.for([
  ["a new file", {}],
  ["a tracked file", { broken: "" }],
  ["an ignored file", { ".gitignore": "broken\n" }],
])("%s that a hook writes after the last iteration is checked", async ([, files], { project }) => {
  const p = project({ ...ONE_TASK, ...files }).agent("work; claim");
  expect(await p.run(...CHECK, "--after-iteration", "echo > broken", "--max-attempts", "1")).toExit(1);
  expect(await p.status()).toMatchObject({ verified: false });
});

test.for(["--before-iteration", "--after-iteration"])("what %s writes is no progress", async (flag, { project }) => {
  const p = project({ "PROMPT.md": "Go.", "old.log": "" }).agent("echo ok");
  expect(await p.run(flag, "echo more | tee -a new.log old.log")).toExit(4);
  expect([p.calls(), p.subjects(), p.read("new.log")]).toEqual([2, ["start"], "more\nmore\n"]);
});

test("a hook's log does not hide an agent that flips between two states", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go.", side: "0\n" }).agent("echo $((CALL % 2)) > side");
  expect(await p.run("--after-iteration", "cat >> hook.log", "--max-iterations", "5")).toExit(4);
  expect(p.dirty()).toBe("?? hook.log");
});

test("refused work stays the agent's when a hook formats it", async ({ project }) => {
  const p = project({ ...ONE_TASK, code: "good\n" }).agent("[ $CALL = 1 ] && echo bad > code; claim");
  await p.run("--check", "grep good code", "--after-iteration", "echo >> code", "--max-iterations", "2");
  const verdicts = p.events().flatMap(({ verdict }) => verdict ?? []);
  expect(verdicts).toMatchObject(Array(2).fill({ closed: [], refusals: [{ cause: "regression" }] }));
});

test("no iteration is spent on a task that the hook has closed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const tick = `sed 's/. . T1/[x] T1/' TASKS.md > "$OUT/list" && cp "$OUT/list" TASKS.md`;
  expect(await p.run("--before-iteration", tick)).toExit(0);
  expect([p.calls(), p.has("T2.txt")]).toEqual([1, true]);
});

test("a change by the last hook is not passed off as verified", async ({ project }) => {
  const p = project(ONE_TASK).agent("work; claim");
  const { stdout } = await p.run(...CHECK, "--after-run", "echo > broken");
  expect(stdout).toContain("The after-run hook changed files. Only the files from before it were verified.");
  expect(await p.ralph("resume", "--max-attempts", "1")).toExit(1);
});
