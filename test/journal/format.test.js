import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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

test.for([
  ["plain", "Blocked: T2", { done: 1, blocked: 1 }, ["--retry"]],
  ["lanes", "Merging", { done: 2, open: 2 }, []],
  ["reviewer", "T1 is only half done", { done: 2, open: 2 }, []],
])("the run %s that 0.2.0 stored opens, reports and resumes", async ([name, logged, tasks, flags], { project }) => {
  const p = storedRun(project, name, "0.2.0").agent(AGENT, "claude").agent("echo APPROVE", "reviewer");
  expect(await p.status()).toMatchObject({ state: "interrupted", tasks });
  expect((await p.ralph("logs")).stdout).toContain(logged);
  expect((await p.ralph("report", "--out", "-")).stdout).toContain("T1.txt");
  expect(await p.ralph("resume", ...flags)).toExit(0);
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

test("protected files that 0.1.0 copied before a crash are put back on resume", async ({ project }) => {
  const p = stored(project);
  const journal = readFileSync(p.journalFile(), "utf8");
  writeFileSync(p.journalFile(), journal.replace('"protect":[]', '"protect":["*.local","0"]'));
  const changed = ["1.local", "0"];
  p.write({ ".git/info/exclude": "*.local\n0\n", "1.local": "spoilt", 0: "spoilt", "new.local": "new" });
  const copies = join(p.runFolder(), "protected");
  mkdirSync(copies, { recursive: true });
  for (const [number, path] of changed.entries())
    writeFileSync(join(copies, String(number)), `my ${path}`, { mode: 0o700 });
  const list = changed.map((path) => ({ path, stamp: "1 3", folder: p.dir }));
  writeFileSync(join(copies, "list.json"), JSON.stringify(list));
  const death = join(p.runFolder(), "death.json");
  writeFileSync(death, JSON.stringify({ ...JSON.parse(readFileSync(death, "utf8")), at: Date.now() + 1 }));

  expect(await p.ralph("resume", "--max-time", "0")).toExit(5);
  expect([...changed.map(p.read), p.has("new.local")]).toEqual(["my 1.local", "my 0", false]);
  expect(statSync(join(p.dir, "0")).mode & 0o777).toBe(0o700);
  expect(existsSync(join(copies, "list.json"))).toBe(false);
});

test("the agent gets the test guard's advice on an objection that 0.1.0 stored", async ({ project }) => {
  const p = stored(project);
  const events = p.events();
  const { evidence } = events.findLast(({ type }) => type === "iteration-assessed");
  evidence.objections.push({ cause: "test", reason: "a test was skipped", paths: ["a.test.js"] });
  writeFileSync(p.journalFile(), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  await p.ralph("resume");
  expect(p.prompt(1)).toContain("Make the code pass the tests and checks as they are.");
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
