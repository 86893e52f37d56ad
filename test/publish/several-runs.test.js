import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";

const PR = ["--pr", "--repo", "acme/shed"];
const closes = ({ body }) => body.match(/(?<=^Closes ).*/gm) ?? [];

test("a secret that one run would not push is not pushed by the next", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) });
  const remote = addRemote(sandpit);
  sandpit.agent("work; claim").sh("echo K=1 > .env && git add -f .env && git commit -qm A");
  expect(await sandpit.run("--push", "--max-iterations", "1")).toExit(2);
  expect((await sandpit.run("--push")).stdout).toContain("would publish .env");
  expect(remote("log", "--format=%s")).toBe("start");
});

test("an earlier run's refused commit is not pushed until the checks pass", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2) });
  const remote = addRemote(sandpit);
  sandpit.agent(
    "[ $CALL = 1 ] && touch bad && git add bad && git commit -qm Bad; [ $CALL = 3 ] && rm bad; work; claim",
  );
  const run = () => sandpit.run("--push", "--check", "! test -e bad", "--max-iterations", "1");
  expect(await run()).toExit(2);
  expect((await run()).stdout).toContain("Refused: `! test -e bad` passed before and now fails");
  expect(remote("log", "--format=%s")).toBe("start");
  expect(await run()).toExit(2);
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
  expect(await run()).toExit(0);
  expect(remote("rev-parse", "main")).toBe(sandpit.git("rev-parse", "HEAD"));
});

test("red work is still proposed, as a draft that closes nothing", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand"]);
  addRemote(sandpit);
  expect(await run("--pr", "--check", "false", "--max-iterations", "1")).toExit(2);
  expect([server.pulls[0].draft, closes(server.pulls[0])]).toEqual([true, []]);
});

test("an issue is closed only once its commit is pushed, also after a rebase", async ({ tracked }) => {
  const { server, sandpit, run, worked, commentCounts } = await tracked("GitHub", ["Sand"]);
  const remote = addRemote(sandpit);
  sandpit.sh("git commit -q --allow-empty -m Theirs && git push -q && git reset -q --hard HEAD~1");
  expect((await run("--push")).stdout).toContain("GitHub hears of #1 once the work is pushed");
  expect([server.stages(), commentCounts()]).toEqual([["open"], [0]]);
  sandpit.git("pull", "-q", "--rebase");
  expect(await run("--push")).toExit(0);
  expect([worked(), server.stages()]).toEqual([[1], ["closed"]]);
  expect(server.issues[0].comments).toEqual([expect.stringContaining(remote("rev-parse", "main"))]);
});

test("a pull request no longer closes what was rolled back", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand", "Paint"]);
  addRemote(sandpit);
  expect(await run("--pr")).toExit(0);
  expect(await sandpit.ralph("rollback", "1")).toExit(0);
  server.add({ title: "Wax", labels: ["x"] });
  expect(await run("--pr", "--label", "x")).toExit(0);
  expect(closes(server.pulls[0])).toEqual(["#1", "#3"]);
  expect(server.pulls[0].body).not.toContain("Paint");
});

test("issues and the pull request wait for some run's hidden checks to pass", async ({ tracked }) => {
  const { server, sandpit, run, worked } = await tracked("GitHub", ["Sand"]);
  addRemote(sandpit);
  const standing = () => [server.stages(), server.pulls[0].draft, closes(server.pulls[0])];
  const hidden = ["--pr", "--hidden-check", "test -e '#2.txt'", "--max-iterations", "1"];
  expect((await run(...hidden)).stdout).toContain("in a run whose hidden checks pass");
  expect(standing()).toEqual([["open"], true, []]);
  server.add({ title: "Paint" });
  expect((await run("--pr")).stdout).toContain("An earlier run's hidden checks have yet to pass");
  expect(standing()).toEqual([["open", "review"], true, ["#2"]]);
  expect(await run(...hidden)).toExit(0);
  expect(standing()).toEqual([["review", "review"], false, ["#1", "#2"]]);
  expect(worked()).toEqual([1, 2]);
});

test("a new run builds on an issue in review, keeps the base, and knows the pull request", async ({ tracked }) => {
  const { server, sandpit, run, worked } = await tracked("GitHub", ["Sand", { title: "Paint", after: [1] }]);
  addRemote(sandpit);
  sandpit.sh("git switch -qc dev && git push -qu origin dev");
  sandpit.write({ "../bin/refuse": "#!/bin/sh\necho '<promise>BLOCKED</promise>'\n" });
  const idle = () => sandpit.ralph("run", ...server.source, "--pr", "--agent-cmd", "refuse");
  expect((await idle()).stdout).toContain("there is no pull request");
  expect(await run("--pr", "--max-iterations", "1")).toExit(2);
  expect(server.pulls).toMatchObject([{ base: { ref: "dev" } }]);
  expect((await idle()).stdout).toContain(`No commit was pushed to the pull request: ${server.pulls[0].html_url}`);
  expect(await run("--pr")).toExit(0);
  expect([worked(), closes(server.pulls[0])]).toEqual([
    [1, 2],
    ["#1", "#2"],
  ]);
});

test("a pull request has the work of an agent that changes branch", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(2) });
  const remote = addRemote(sandpit);
  sandpit.agent("[ $CALL = 1 ] && git switch -qc feature main; work; claim");
  expect(await sandpit.run(...PR)).toExit(0);
  expect(server.pulls).toMatchObject([{ draft: false }]);
  expect(remote("ls-tree", "--name-only", server.pulls[0].head.replace("acme:", ""))).toBe("T1.txt\nT2.txt\nTASKS.md");
});

test("the work of an agent that changes branch is pushed to the run's", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(1) }).agent("git switch -qc feature; work; claim");
  const remote = addRemote(sandpit);
  expect(await sandpit.run("--push")).toExit(0);
  expect([remote("branch", "--format=%(refname:short)"), remote("show", "main:T1.txt")]).toEqual(["main", "T1"]);
});
