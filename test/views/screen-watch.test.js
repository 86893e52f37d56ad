import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Follower } from "../../src/ui/follow.ts";
import { expect, taskList, until } from "../support/test.js";
import { Play, steps } from "./screen-support.js";
import { test } from "./screen-terminal.js";

const WATCH = ["status", "--watch"];
const PAUSING = 'echo "busy with $TASK"; await "go-$TASK"; work; claim';

test("it follows a run through a pause, a death and a resume, to its end", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(PAUSING);
  const run = p.startRun("--check", "true");
  await run.prints("busy with T1");
  const t = terminal(p, WATCH);
  await t.shows(/Running.*busy with T1.*q detach/s);
  t.press("p");
  await t.shows("Pausing");
  await until(() => p.events().some(({ type }) => type === "pause-requested"), "the pause to be taken");
  p.signalAgent("go-T1");
  await t.shows(/Paused.*1 of 2 tasks done.*✓ true passed/s);
  expect(await p.ralph("resume")).toExit(0);
  await t.shows(/Running.*busy with T2/s);

  run.child.kill("SIGKILL");
  await t.shows(/Interrupted.*The runner died/s);
  const resumed = p.start(["resume"]);
  await t.shows(/Running.*Iteration 3: T2/s);
  p.signalAgent("go-T2");
  expect(await resumed.done).toExit(0);
  const done = await t.done();
  expect(done).toExit(0);
  expect(done.stdout).toContain("Complete, and the checks pass");
  t.expectRestored();
});

test("q and Ctrl+C only detach, and c cancels", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  const run = p.startRun();
  await run.prints("busy with T1");
  for (const key of ["q", "C-c"]) {
    const t = terminal(p, WATCH);
    await t.shows("q detach");
    t.press(key);
    expect(await t.done()).toExit(0);
    expect(t.screen()).toMatch(/Run [\d-]+: running/);
    t.expectRestored();
  }
  const t = terminal(p, WATCH);
  await t.shows("q detach");
  t.press("c");
  await t.shows("Cancel the run?");
  await t.enter("yes");
  expect(await run.done).toExit(130);
  expect((await t.done()).stdout).toContain("Cancelled.");
});

test("it says so when its run is removed", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  const run = p.startRun();
  await run.prints("busy with T1");
  const t = terminal(p, WATCH);
  await t.shows("q detach");
  run.child.kill("SIGKILL");
  await t.shows("The runner died");
  rmSync(p.runFolder(), { recursive: true, maxRetries: 5 });
  expect(await t.done()).toExit(0);
  expect(t.screen()).toMatch(/Run [\d-]+ was removed/);
  t.expectRestored();
});

test("held work is rejected and approved from it", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > file.txt; claim");
  const run = p.startRun("--approve", "each", "--wait-for-human");
  await run.prints("Waiting for a person");
  const t = terminal(p, WATCH);
  await t.shows(/Waiting for you.*Iteration 1 .* waits for your approval.*\? T1 Step 1 +approval.*a approve/s);
  t.press("a");
  await t.shows("Keep this work");
  await t.enter("no");
  await t.shows("What is wrong with it?");
  await t.enter("Too short");
  await t.shows(/Iteration 2 .* waits for your approval/);
  expect(p.prompt(2)).toContain("Too short");
  t.press("a");
  await t.shows("Keep this work");
  await t.enter("yes");
  expect(await run.done).toExit(0);
  expect(p.read("file.txt")).toBe("2\n");
});

test("with no terminal it prints lines until the run ends, and of an ended run only the status", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(PAUSING);
  await p.startRun("--check", "true").prints("busy with T1");
  const watcher = p.start(WATCH);
  await watcher.prints("running");
  for (const task of ["T1", "T2"]) p.signalAgent(`go-${task}`);
  const { stdout, code } = await watcher.done;
  expect(code).toBe(0);
  expect(stdout).toMatch(/Done: T1.*Iteration 2 of 35.*busy with T2.*✓ true passed.*Complete, and the checks pass/s);
  expect(stdout.match(/Complete, and the checks pass|busy with T2/g)).toHaveLength(2);
  expect((await p.ralph(...WATCH)).stdout).toBe((await p.ralph("status")).stdout);
  expect(await p.ralph(...WATCH, "--json")).toExit(64);
});

test("what each lane's agent does is read from that lane's own file, once", ({ project }) => {
  const folder = project().out;
  const run = new Play(steps(2), { settings: { lanes: 2 } });
  const append = (file, ...values) =>
    writeFileSync(join(folder, file), values.map((value) => `${JSON.stringify(value)}\n`).join(""), { flag: "a" });
  for (const lane of [1, 2]) mkdirSync(join(folder, String(run.begin(`T${lane}`, lane))));
  append("journal.jsonl", ...run.events.splice(0));
  const heard = [];
  const follower = new Follower(folder, ({ activity, lane }) => activity && heard.push(`${lane} ${activity.text}`));

  append("2/activity.jsonl", { kind: "text", text: "first" });
  follower.catchUp(true);
  append("1/activity.jsonl", { kind: "text", text: "last words" });
  append("2/activity.jsonl", { kind: "text", text: "second" });
  run.reply(1, { lane: 1 });
  append("journal.jsonl", ...run.events);
  expect(follower.catchUp(true).phase).toBe("running");
  expect(follower.catchUp(false).phase).toBe("interrupted");
  expect(heard).toEqual(["2 first", "1 last words", "2 second"]);
});
