import { closingNothing } from "../../src/services/public-text.ts";
import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";

const PR = ["--pr", "--repo", "acme/shed"];
const isOpening = ({ line }) => line === "POST /repos/acme/shed/pulls";

test("one pull request: a draft at first, ready once complete, and its issues close on merge", async ({ tracked }) => {
  const { server, sandpit, run, commentCounts } = await tracked("GitHub", ["Sand", "Paint"]);
  const remote = addRemote(sandpit);
  const first = await run("--pr", "--check", "true", "--max-iterations", "1");
  expect(first).toExit(2);
  const branch = sandpit.git("branch", "--show-current");
  expect(branch).toBe(`ralph/run-${(await sandpit.status()).runId}`);
  expect(server.pulls).toMatchObject([{ draft: true, title: "Sand", head: `acme:${branch}`, base: { ref: "main" } }]);
  const [pull] = server.pulls;
  expect(first.stdout).toContain(`Draft pull request: ${pull.html_url}`);
  expect(pull.body.match(/^Closes .*/gm)).toEqual(["Closes #1"]);

  pull.body = `A reviewer's note.\n\n${pull.body}`;
  sandpit.git("switch", "-q", "main");
  expect(await sandpit.ralph("resume")).toMatchObject({
    code: 64,
    stderr: expect.stringContaining(`git switch ${branch}`),
  });
  sandpit.git("switch", "-q", branch);
  expect(await sandpit.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(server.pulls).toMatchObject([{ draft: false }]);
  expect(pull.body).toMatch(/^A reviewer's note\.\n[\s\S]*complete, and the checks pass[\s\S]*`true` passed/);
  expect(pull.body.match(/^Closes .*/gm)).toEqual(["Closes #1", "Closes #2"]);
  expect([server.stages(), commentCounts()]).toEqual([
    ["review", "review"],
    [1, 1],
  ]);
  expect(remote("rev-parse", branch)).toBe(sandpit.git("rev-parse", "HEAD"));
  expect(remote("log", "--format=%s", "main")).toBe("start");
});

test("a new run on a run's branch adds to its pull request", async ({ tracked }) => {
  const { server, sandpit, run, worked } = await tracked("GitHub", ["Sand"]);
  addRemote(sandpit);
  expect(await run("--pr")).toExit(0);
  server.add({ title: "Wax" });
  expect(await run("--pr")).toExit(0);
  expect([worked(), server.pulls.length]).toEqual([[1, 2], 1]);
  expect(server.pulls[0].body.match(/^Closes .*/gm)).toEqual(["Closes #1", "Closes #2"]);
});

test.for(["a lost answer", "a crash"])("%s opens no second pull request", async (trouble, { tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(1) });
  addRemote(sandpit);
  const { child, done } = sandpit.startRun(...PR);
  server.intercept = (request, carryOut) => {
    if (!isOpening(request)) return;
    carryOut();
    if (trouble === "a crash") child.kill("SIGKILL");
    return "drop";
  };
  await done;
  expect(await sandpit.ralph("resume")).toExit(0);
  expect(server.pulls).toMatchObject([{ draft: false }]);
  server.pulls[0].state = "closed";
  expect((await sandpit.ralph("resume")).stdout).toContain("merged or closed");
  expect(server.pulls).toHaveLength(1);
});

test("it names no hidden check or local path, and a title or question stays text", async ({ tracked }) => {
  const files = { "TASKS.md": "- [ ] T1 Fixes #9 for @owner <b>\n- [ ] T2 Ask\n" };
  const { server, sandpit } = await tracked("GitHub", [], files);
  addRemote(sandpit);
  const question = "May I run sh secret-exam.sh in $PWD/src, $HOME/x or $RALPH_HOME/y? Resolves #8, @owner";
  sandpit.agent(`work; [ $TASK = T1 ] && claim || echo "<question>${question}</question>"`);
  sandpit.write({ "secret-exam.sh": "true\n" });
  expect(await sandpit.run(...PR, "--hidden-check", "sh secret-exam.sh", "--check", `test -d ${sandpit.out}`)).toExit(
    5,
  );
  const [{ title, body }] = server.pulls;
  expect(title).toBe("Fixes (#9) for @ owner <b>");
  expect(body).toContain("- `Fixes (#9) for @owner <b>`");
  expect(body).toContain("May I run a hidden check in src, ~/x or [Ralph's folder]/y? Resolves (#8), @owner\n```");
  expect(body).not.toContain(sandpit.base);
  expect(body).not.toContain("secret-exam");
});

test("it says that a hidden check passed, and what a reader should look at", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": "- [ ] T1 Parse\n" });
  addRemote(sandpit);
  sandpit.agent("echo 'def parse(): raise NotImplementedError' > parse.py; claim");
  expect(await sandpit.run(...PR, "--hidden-check", "true")).toExit(0);
  expect(server.pulls[0].body).toMatch(
    /complete, and the checks pass.*- A hidden check passed.*placeholder at `parse.py:1`/s,
  );
});

test("with Linear's issues, it names them to close on merge", async ({ tracked }) => {
  const github = (await tracked("GitHub")).server;
  const { server, sandpit, run } = await tracked("Linear", ["Follow up on OPS-7"]);
  Object.assign(sandpit.env, github.env);
  addRemote(sandpit);
  expect(await run(...PR)).toExit(0);
  expect(github.pulls).toMatchObject([{ title: "ENG-1", body: expect.stringContaining("\nCloses ENG-1\n") }]);
  expect(server.stages()).toEqual(["review"]);
});

test("with no commit there is no pull request, and with no token no start", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(1) });
  addRemote(sandpit);
  sandpit.agent("echo '<promise>BLOCKED</promise>'");
  const refused = await sandpit.start(["run", "--agent-cmd", "agent", ...PR], { env: { GITHUB_TOKEN: "" } }).done;
  expect(refused).toMatchObject({ code: 64, stderr: expect.stringContaining("no GitHub token") });
  expect(sandpit.git("branch", "--show-current")).toBe("main");
  expect((await sandpit.run(...PR)).stdout).toContain("there is no pull request");
  expect(server.pulls).toEqual([]);
});

test.for([
  ["CLOSES: far/away#3, fixed GH-4", "CLOSES: (far/away#3), fixed (GH-4)"],
  ["resolve https://git.example/a/b/issues/5", "resolve (https://git.example/a/b/issues/5)"],
  ["Tidy [skip ci] [CI SKIP] [no ci] [skip actions] [P]", "Tidy (skip ci) (CI SKIP) (no ci) (skip actions) [P]"],
  ["Fi\x07xes #6", "Fixes (#6)"],
  ["Fix UTF-8 in the prefix #7", "Fix UTF-8 in the prefix #7"],
])("%j closes nothing", ([text, wanted]) => {
  expect(closingNothing(text, { input: { tracker: null } })).toBe(wanted);
});
