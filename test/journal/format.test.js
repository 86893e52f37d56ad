import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "../support/test.js";

// A run of format 1, killed in its fourth iteration. Users have runs like it, so it is never made again or edited.
const FIXTURE = fileURLToPath(new URL("../fixtures/journal-1", import.meta.url));
const AGENT = 'rm -f broken; work; result "<promise>TASK_DONE</promise>" 1';

function storedRun(project, edit = (journal) => journal) {
  const p = project({}, { commit: false }).agent(AGENT, "claude");
  p.sh(`git fast-import --quiet < '${FIXTURE}/repository.export' && git reset -q`);
  cpSync(join(FIXTURE, "files"), p.dir, { recursive: true });
  const journal = readFileSync(join(FIXTURE, "run/journal.jsonl"), "utf8");
  const hash = createHash("sha256").update(p.dir).digest("hex").slice(0, 12);
  const { runId } = JSON.parse(journal.split("\n")[0]);
  cpSync(join(FIXTURE, "run"), join(p.env.RALPH_HOME, `projects/project-${hash}/runs`, runId), { recursive: true });
  writeFileSync(p.journalFile(), edit(journal.replaceAll('"/project"', JSON.stringify(p.dir))));
  return p;
}

test("a stored journal of format 1 opens and resumes", async ({ project }) => {
  const p = storedRun(project);
  const tasks = { done: 1, open: 2, blocked: 1 };
  expect(await p.status()).toMatchObject({ state: "interrupted", iterations: 3, costUsd: 3.6, tokens: 500_000, tasks });
  expect((await p.ralph("logs")).stdout).toMatch(/Done: T1.*Blocked: T2.*error: broken.*Iteration 4/s);
  expect((await p.ralph("diff", "2")).stdout).toContain("+T2");

  expect(await p.ralph("resume")).toExit(5);
  expect(p.prompt(1)).toMatch(/was interrupted.*error: broken/s);
  expect(await p.ralph("resume")).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, iterations: 7, costUsd: 6.6, tasks: { done: 4 } });
  expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "T2.txt", "T3.txt", "T4.txt", "TASKS.md"], ""]);
});

test.for(['{"type":"agent-finished","repl', '{"type":"notice","text":"中\xe6', "\0\0\0\0\n"])(
  "a torn last line is dropped, and the run resumes from the event before: %j",
  async (torn, { project }) => {
    const p = storedRun(project);
    const whole = p.events();
    appendFileSync(p.journalFile(), torn, "latin1");
    expect((await p.status()).costUsd).toBe(3.6);
    expect(await p.ralph("resume")).toExit(5);
    expect(p.events().slice(0, whole.length + 1)).toMatchObject([...whole, { type: "run-interrupted" }]);
  },
);

test.for([
  ["from a later version", (journal) => `${journal.replace('"format":1', '"format":99')}{"torn`, /format 99.*Upgrade/s],
  ["damaged in the middle", (journal) => journal.replace('{"type":"surveyed"', "{"), /damaged at line 3/],
])("a journal %s is refused and left as it is, and a new run can start", async ([, edit, message], { project }) => {
  const p = storedRun(project, edit);
  const file = p.journalFile();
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
