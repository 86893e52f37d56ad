// Git's lock files, and Ralph's own lock on a work tree.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { listWithLsof } from "../../src/system/git/lock-files.ts";
import { expect, taskList, test } from "../support/test.js";

const leave = (lock) => `touch "$(git rev-parse --git-path ${lock})"`;

test.for([["index.lock"], ["HEAD.lock"], ["refs/heads/main.lock"], ["index.lock", "--parallel=2"]])(
  "the %s of an agent that timed out is cleared",
  async ([lock, ...flags], { project }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(`work; [ $CALL = 1 ] && { ${leave(lock)}; hang; }; claim`);
    const run = await p.run("--timeout", "5s", ...flags);
    expect(run).toExit(0);
    expect(run.stdout).toMatch(/Removed .*\.lock/);
    expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "TASKS.md"], ""]);
  },
);

test("the lock of a check that timed out at a merge is cleared", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const check = `[ ! -e T1.txt ] || [ -e "$OUT/hung" ] || { touch "$OUT/hung"; ${leave("index.lock")}; sleep 600; }`;
  expect(await p.run("--parallel", "2", "--check", check, "--check-timeout", "5s")).toExit(0);
  expect(p.has("T1.txt")).toBe(true);
});

test("lanes wait for the user's lock before they give up on their branch", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.write({ ".git/index.lock": "" });
  const run = p.startRun("--parallel", "2");
  await run.prints("Waiting for another program");
  rmSync(join(p.dir, ".git/index.lock"));
  expect(await run.done).toExit(0);
  expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "TASKS.md"], ""]);
});

test("the lock of an agent that exited by itself is cleared too, after a wait", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`work; ${leave("index.lock")}; claim`);
  expect(await p.run()).toExit(0);
  expect([p.tracked(), p.calls()]).toEqual([["T1.txt", "TASKS.md"], 1]);
});

test("a lock that is not the run's and never goes ends the run, and stays", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.write({ ".git/HEAD.lock": "" });
  expect(await p.run()).toMatchObject({ code: 5, stdout: expect.stringContaining("which this run did not make") });
  expect([p.has(".git/HEAD.lock"), p.calls()]).toEqual([true, 0]);
});

test("the lock of a killed run's agent is cleared on resume", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `work; [ $CALL = 1 ] && { ${leave("index.lock")}; hang; }; claim`,
  );
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill("SIGKILL");
  await p.allGone();
  expect(await p.ralph("resume")).toExit(0);
});

test("a lock from before the run is waited for, and a stop ends the wait", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.write({ ".git/index.lock": "" });
  const first = p.startRun();
  await first.prints("Waiting for another program");
  first.child.kill("SIGINT");
  expect(await first.done).toExit(130);
  const second = p.start(["resume"]);
  await second.prints("Waiting for another program");
  rmSync(join(p.dir, ".git/index.lock"));
  expect(await second.done).toExit(0);
});

test("the lock of a user's git that waits for its editor stays, though the agent timed out", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), mine: "1\n" }).agent("work; [ $CALL = 1 ] && hang; claim");
  p.write({ mine: "2\n" });
  const run = p.startRun("--timeout", "5s");
  await p.agentReaches("hanging");
  const editor = `until [ -e "$OUT/saved" ]; do sleep 0.05; done; echo Mine >`;
  const commit = spawn("git", ["commit", "-q", "mine"], { cwd: p.dir, env: { ...p.env, GIT_EDITOR: editor } });
  await run.prints("Waiting for another program").finally(() => p.signalAgent("saved"));
  expect(await once(commit, "exit")).toEqual([0, null]);
  expect(await run.done).toExit(0);
  expect(p.subjects()).toContain("Mine");
});

test("lsof shows a process's folder and open files", ({ project }) => {
  const file = join(project().dir, "a file");
  const descriptor = openSync(file, "w");
  const self = listWithLsof().find(({ pid }) => pid === process.pid);
  closeSync(descriptor);
  expect(self).toMatchObject({ cwd: process.cwd(), open: expect.arrayContaining([file]) });
});

test("a live run keeps out a command with another RALPH_HOME, and a dead one does not", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), "sub/f": "" }).agent("[ $CALL = 2 ] && hang; work; claim");
  const env = { RALPH_HOME: join(p.base, "other") };
  const other = (args, cwd) => p.start(args, { env, cwd }).done;
  expect(await other(["run", "--agent-cmd", "agent", "--max-iterations", "1"])).toExit(2);
  const live = p.startRun();
  await p.agentReaches("hanging");
  symlinkSync(p.dir, join(p.base, "link"));
  const refused = await Promise.all([
    other(["run", "Go", "--agent-cmd", "agent"], join(p.base, "link", "sub")),
    other(["plan", "An idea", "--agent-cmd", "agent"]),
  ]);
  refused.push(await other(["resume", "--max-iterations", "9"]), await other(["rollback", "0"]));
  for (const result of refused)
    expect(result).toMatchObject({ code: 64, stderr: expect.stringMatching(/is live in this folder.*RALPH_HOME=/s) });
  live.child.kill("SIGKILL");
  await p.allGone();
  expect(await other(["run", "--agent-cmd", "agent"])).toExit(0);
});

test("of several runs that start at once, each with its own RALPH_HOME, one goes on", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("await go; work; claim");
  const runs = ["a", "b", "c"].map(
    (home) => p.start(["run", "--agent-cmd", "agent"], { env: { RALPH_HOME: join(p.base, home) } }).done,
  );
  let ended = 0;
  for (const run of runs) run.then(() => ++ended === 2 && p.signalAgent("go"));
  expect((await Promise.all(runs)).map(({ code }) => code).sort()).toEqual([0, 64, 64]);
  expect(p.calls()).toBe(1);
});
