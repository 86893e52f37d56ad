import { expect, taskList, test } from "../support/test.js";

function withHook(project, script, tasks = 1) {
  const p = project({ "TASKS.md": taskList(tasks) });
  p.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${script}\n` });
  return p;
}

test("a hook that fails refuses the iteration, and the agent is told why", async ({ project }) => {
  const p = withHook(project, "test ! -e ugly || { echo 'error: ugly must go'; exit 1; }").agent(
    'git diff --cached --name-only >> "$OUT/staged"; work; rm ugly || touch ugly; claim',
  );
  expect(await p.run()).toExit(0);
  expect(p.prompt(2)).toMatch(/a git hook refused the commit.*ugly must go/s);
  expect(p.noted("staged")).toBe("");
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
});

test("a hook that fails while a check is known to fail only defers the commit", async ({ project }) => {
  const p = withHook(project, "test -e T3.txt", 3).agent("work; claim");
  expect(await p.run("--check", "test -e T3.txt")).toExit(0);
  expect(p.calls()).toBe(3);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "TASKS.md"]);
  expect(p.dirty()).toBe("");
});

test.for(["echo tidy > T1.txt; git add T1.txt", "echo tidy > T1.txt"])(
  "when a hook changes files, they are checked again and committed: %s",
  async (script, { project }) => {
    const p = withHook(project, script).agent("work; claim");
    p.sh("touch mine; git add mine");
    expect(await p.run("--check", 'cat T1.txt >> "$OUT/checked"; true')).toExit(0);
    expect(p.noted("checked")).toBe("T1\ntidy");
    expect([p.git("show", "HEAD:T1.txt"), p.dirty()]).toEqual(["tidy", "A  mine"]);
  },
);

test("a hook that stages the user's work is named in the summary", async ({ project }) => {
  const p = withHook(project, "git add -A").agent("work; claim");
  p.write({ mine: "" });
  await p.run();
  expect((await p.ralph("status")).stdout).toMatch(/Warning +A git hook added your uncommitted work in mine/);
});

test("a hook that breaks a check refuses the iteration", async ({ project }) => {
  const p = withHook(project, "touch broken; git add broken").agent("work; claim");
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  expect(p.read("TASKS.md")).toBe(taskList(1));
});

test("a hook that changes a file every time does not hold the run", async ({ project }) => {
  const p = withHook(project, "echo $$ > stamp.txt").agent("work; claim");
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toContain("kept these from being committed: stamp.txt");
});

test("when git itself cannot commit, the run stops with the cause, and resume lands the work", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.sh("git config commit.gpgSign true; git config gpg.program /nonexistent");
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/git commit failed: .*sign/s);
  p.git("config", "commit.gpgSign", "false");
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), p.subjects().at(-1), p.dirty()]).toEqual([1, "T1 Step 1", ""]);
});

test("commits follow Conventional Commits where the project does", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] Add the parser\n" }).agent("work; claim");
  p.git("commit", "-q", "--allow-empty", "-m", "feat(core): begin");
  expect(await p.run()).toExit(0);
  expect(p.subjects().at(-1)).toBe("feat: add the parser");
});
