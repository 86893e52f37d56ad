import { Server } from "../tasks/trackers/server.js";
import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";

/** The remote notes each tip that it is given, and refuses while `$OUT/closed` exists. */
function watchedRemote(sandpit) {
  const remote = addRemote(sandpit);
  const hook = '#!/bin/sh\n[ -e "$OUT/closed" ] && exit 1\ngit log -1 --format=%s "$3" >> "$OUT/pushed"\n';
  sandpit.write({ "../remote.git/hooks/update": hook });
  return remote;
}

test("each accepted tip is pushed, and no refused one", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(3) });
  const remote = watchedRemote(sandpit);
  sandpit.git("tag", "-a", "-m", "private", "v0");
  sandpit.git("config", "push.followTags", "true");
  sandpit.agent("work; [ $TASK = T3 ] && touch broken && git add broken && git commit -qm Break; claim");
  expect(await sandpit.run("--push", "--check", "! test -e broken", "--max-iterations", "3")).toExit(2);
  expect(sandpit.subjects().at(-1)).toBe("Break");
  expect(sandpit.noted("pushed")).toBe("T1 Step 1\nT2 Step 2");
  expect(remote("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});

test("a lane's work is pushed when a blocked task ends the same merge", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) });
  const remote = addRemote(sandpit);
  // The first lane finishes while the second is being checked, so the merge waits for both.
  sandpit.agent(`work; if [ $TASK = T1 ]; then await checking; claim; else echo '<promise>BLOCKED</promise>'; fi`);
  const check = `if [ -e T2.txt ]; then touch "$OUT/checking"; until [ -e "$OUT/queued" ]; do sleep 0.05; done; fi`;
  const { done, prints } = sandpit.startRun("--push", "--parallel", "2", "--check", check);
  await prints("Queued to merge");
  sandpit.signalAgent("queued");
  const run = await done;
  expect(run).toExit(5);
  expect(run.stdout).toContain("Merging T1 Step 1, T2 Step 2");
  expect(remote("log", "--all", "--format=%s")).toContain("T1 Step 1");
});

test("a failed push is tried again by resume", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const remote = watchedRemote(sandpit);
  sandpit.signalAgent("closed");
  const first = await sandpit.run("--push");
  expect(first).toExit(5);
  expect(first.stdout).toMatch(/Not yet pushed to main on origin: .*hook declined/);
  sandpit.sh('rm "$OUT/closed"');
  expect((await sandpit.ralph("resume")).stdout).not.toContain("Not yet");
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("a remote that has moved on is not forced", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const remote = addRemote(sandpit);
  sandpit.sh("git commit -q --allow-empty -m Theirs && git push -q && git reset -q --hard HEAD~1");
  sandpit.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
  expect((await sandpit.run("--push")).stdout).toMatch(/Not yet pushed .*rejected/);
  expect(remote("log", "-1", "--format=%s", "main")).toBe("Theirs");
});

test("a remote that wants a password gets no prompt", async ({ project, onTestFinished }) => {
  const server = await new Server().start();
  onTestFinished(() => server.close());
  server.intercept = () => ({ status: 401, headers: { "www-authenticate": 'Basic realm="git"' } });
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  sandpit.write({ "../bin/ask": '#!/bin/sh\ntouch "$OUT/asked"\n' });
  sandpit.git("config", "core.askPass", "ask");
  sandpit.git("remote", "add", "origin", `${server.url}/shed.git`);
  expect((await sandpit.run("--push")).stdout).toMatch(/Not yet pushed .*prompts disabled/);
  expect(sandpit.sh('ls "$OUT"')).not.toContain("asked");
});

test("a stop ends a push, with its hook", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  addRemote(sandpit);
  sandpit.write({ ".git/hooks/pre-push": '#!/bin/sh\ntouch "$OUT/pushing"; "$OUT/sleep" 600\n' });
  for (const [signal, args] of [
    ["SIGINT", ["run", "--agent-cmd", "agent", "--push"]],
    ["SIGKILL", ["resume"]],
  ]) {
    const { child, done } = sandpit.start(args);
    await sandpit.agentReaches("pushing");
    child.kill(signal);
    await done;
    await sandpit.allGone();
    sandpit.sh('rm "$OUT/pushing"');
  }
  expect(sandpit.events().find(({ type }) => type === "run-ended").reason).toContain("Not yet pushed");
});

test("`resume --push` pushes what was accepted before", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const remote = addRemote(sandpit);
  expect(await sandpit.run()).toExit(0);
  expect(remote("log", "--format=%s")).toBe("start");
  expect(await sandpit.ralph("resume", "--push")).toExit(0);
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("no remote, and a detached HEAD, are refused", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  expect(await sandpit.run("--push")).toMatchObject({ code: 64, stderr: expect.stringContaining("needs a remote") });
  addRemote(sandpit);
  sandpit.git("switch", "-q", "--detach");
  expect(await sandpit.run("--push")).toMatchObject({ code: 64, stderr: expect.stringContaining("HEAD is detached") });
  expect(sandpit.calls()).toBe(0);
});

test("a redo does not push the rejected work without its removal", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) });
  watchedRemote(sandpit);
  expect(await sandpit.agent("work; claim").run("--check", "true")).toExit(0);
  expect(await sandpit.ralph("redo", "T1", "--push")).toExit(0);
  expect(sandpit.noted("pushed")).toBe("T1 Step 1");
});
