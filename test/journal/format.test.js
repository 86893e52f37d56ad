import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { storedRun } from "../support/stored-runs.js";
import { expect, test } from "../support/test.js";

const AGENT = 'rm -f broken; work; result "<promise>TASK_DONE</promise>" 1';
const ALL_DONE = [["T1.txt", "T2.txt", "T3.txt", "T4.txt", "TASKS.md"], ""];

const stored = (project, name = "plain") => storedRun(project, name).agent(AGENT, "claude");

test("a run that 0.1.0 stored opens and resumes", async ({ project }) => {
  const p = stored(project);
  const tasks = { done: 1, open: 2, blocked: 1 };
  expect(await p.status()).toMatchObject({ state: "interrupted", iterations: 3, costUsd: 3, tasks });
  expect((await p.ralph("logs")).stdout).toMatch(/Done: T1.*Blocked: T2.*error: broken.*Iteration 4/s);
  expect((await p.ralph("diff", "2")).stdout).toContain("+T2");

  expect(await p.ralph("resume")).toExit(5);
  expect(p.prompt(1)).toMatch(/was interrupted.*error: broken/s);
  expect(await p.ralph("resume")).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, iterations: 7, costUsd: 6, tasks: { done: 4 } });
  expect([p.tracked(), p.dirty()]).toEqual(ALL_DONE);
});

test.for([
  ["lanes", "Merging T2 Step 2, T1 Step 1"],
  ["reviewer", "the reviewer rejected it: T2 is only half done"],
])("a run with %s that 0.1.0 stored opens, reports and resumes", async ([name, logged], { project }) => {
  const p = stored(project, name);
  expect(await p.status()).toMatchObject({ state: "interrupted", tasks: { done: 2, open: 2 } });
  expect((await p.ralph("logs")).stdout).toContain(logged);
  expect((await p.ralph("report", "--out", "-")).stdout).toContain("T2.txt");
  expect(await p.ralph("resume")).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, tasks: { done: 4 } });
  expect([p.tracked(), p.dirty()]).toEqual(ALL_DONE);
});

test("a run that 0.1.0 stored can be rolled back, and the rollback undone", async ({ project }) => {
  const p = stored(project, "reviewer");
  expect(await p.ralph("rollback", "1")).toExit(0);
  expect(["T1.txt", "T2.txt"].map(p.has)).toEqual([true, false]);
  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect(p.read("T2.txt")).toBe("T2\n3\n");
});

test.for(['{"type":"agent-finished","repl', '{"type":"notice","text":"中\xe6', "\0\0\0\0\n"])(
  "a torn last line is dropped, and the run resumes from the event before: %j",
  async (torn, { project }) => {
    const p = stored(project);
    const whole = p.events();
    appendFileSync(p.journalFile(), torn, "latin1");
    expect((await p.status()).costUsd).toBe(3);
    expect(await p.ralph("resume")).toExit(5);
    expect(p.events().slice(0, whole.length + 1)).toMatchObject([...whole, { type: "run-interrupted" }]);
  },
);

test.for([
  ["from a later version", (journal) => `${journal.replace('"format":3', '"format":99')}{"torn`, /format 99.*Upgrade/s],
  ["damaged in the middle", (journal) => journal.replace('{"type":"surveyed"', "{"), /damaged at line \d/],
])("a journal %s is refused and left as it is, and a new run can start", async ([, edit, message], { project }) => {
  const p = stored(project);
  const file = p.journalFile();
  writeFileSync(file, edit(readFileSync(file, "utf8")));
  const before = readFileSync(file);
  for (const args of [["status"], ["logs"], ["resume"], ["cancel"], ["rollback", "0"]]) {
    const run = await p.ralph(...args);
    expect(run).toExit(64);
    expect(run.stderr).toMatch(message);
  }
  await p.ralph("clean", "--all");
  expect(await p.ralph("run", "Go.", "--max-iterations", "1")).toExit(2);
  expect(readFileSync(file)).toEqual(before);
});
