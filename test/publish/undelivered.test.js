import { run as runInLibrary, worker } from "../library/support.js";
import { addRemote, DOWN, expect, taskList, test } from "../tasks/trackers/support.js";

const PR = ["--pr", "--repo", "acme/shed"];
const nextOf = ({ stdout }) => /^ *Next +(.*)$/m.exec(stdout)[1];

/** The remote refuses every push until `$OUT/open` exists. */
function closedRemote(sandpit) {
  const remote = addRemote(sandpit);
  sandpit.write({ "../remote.git/hooks/pre-receive": '#!/bin/sh\ntest -e "$OUT/open"\n' });
  return remote;
}

test.for([[[]], [["--worktree"]], [["--parallel", "2"]]])(
  "with %j, a push that is always refused blocks the run, wherever that is told",
  async ([flags], { project }) => {
    const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
    const remote = closedRemote(sandpit);
    const told = ["--notify", 'cmd:cat > "$OUT/news"', "--after-run", 'cat > "$OUT/hook"'];
    const result = await sandpit.run("--push", "--check", "true", ...told, ...flags);
    expect(result).toExit(5);
    expect(result.stdout).toContain("No task is open, but the work is not delivered.");
    expect(result.stdout + (await sandpit.ralph("status")).stdout).not.toContain("Complete");
    for (const view of [await sandpit.status(), JSON.parse(sandpit.noted("news")), JSON.parse(sandpit.noted("hook"))])
      expect(view).toMatchObject({ outcome: "blocked", verified: false });

    sandpit.signalAgent("open");
    sandpit.sh(`${/git push .*/.exec(nextOf(result))[0]} --quiet`);
    expect(remote("log", "--all", "--format=%s")).toContain("T1 Step 1");
    expect(await sandpit.ralph("resume")).toExit(0);
    expect([sandpit.calls(), (await sandpit.status()).verified]).toEqual([1, true]);
  },
);

test("the library's result is blocked too", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) });
  closedRemote(sandpit);
  const result = await runInLibrary(sandpit, { agent: worker, push: true });
  expect(result).toMatchObject({ outcome: "blocked", exitCode: 5, verified: false });
});

test("a push that fails once and succeeds later is delivered", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) }).agent('[ $TASK = T2 ] && touch "$OUT/open"; work; claim');
  const remote = closedRemote(sandpit);
  const result = await sandpit.run("--push");
  expect(result).toExit(0);
  expect(result.stdout).toContain("Not yet pushed");
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("a new run with nothing to do still owes the last run's push", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const remote = closedRemote(sandpit);
  expect(await sandpit.run("--push")).toExit(5);
  expect(await sandpit.run("--push")).toExit(5);
  sandpit.signalAgent("open");
  expect(await sandpit.run("--push")).toExit(0);
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("where the remote has moved on, the advice merges and pushes", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const remote = addRemote(sandpit);
  sandpit.sh("git commit -q --allow-empty -m Theirs && git push -q && git reset -q --hard HEAD~1");
  const result = await sandpit.run("--push");
  expect(result).toExit(5);
  expect(nextOf(result)).toBe("git pull --no-rebase origin main && ralph resume");
  sandpit.git("pull", "-q", "--no-rebase", "origin", "main");
  expect(await sandpit.ralph("resume")).toExit(0);
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("a pull request that cannot be opened blocks the run until resume opens it", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(1) });
  addRemote(sandpit);
  server.intercept = ({ method }) => (method === "POST" ? { ...DOWN, status: 403 } : undefined);
  const result = await sandpit.run(...PR);
  expect(result).toExit(5);
  expect(nextOf(result)).toBe("ralph resume, to send the pull request");
  server.intercept = () => {};
  expect(await sandpit.ralph("resume")).toExit(0);
  expect(server.pulls).toMatchObject([{ draft: false }]);
});

test("commits that come after the pull request was merged get a new one", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(2) });
  addRemote(sandpit);
  expect(await sandpit.run(...PR, "--max-iterations", "1")).toExit(2);
  Object.assign(server.pulls[0], { state: "closed", sha: sandpit.git("rev-parse", "HEAD") });
  expect(await sandpit.ralph("resume", "--max-iterations", "2")).toExit(0);
  expect(server.pulls).toMatchObject([{ state: "closed" }, { state: "open", draft: false }]);
});

test("lanes whose work has all arrived are complete, though the user has since left the branch", async ({
  project,
}) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const leave = `git -C ${sandpit.dir} switch -qc other`;
  expect(await sandpit.run("--parallel", "2", "--hidden-check", leave)).toExit(0);
  expect(sandpit.git("branch", "--show-current")).toBe("other");
  expect(sandpit.git("show", "main:T1.txt")).toBe("T1");
});
