// What a stopped run's agent left is still judged when the user starts a new run.
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";

const TEST = 'const test = require("node:test");\ntest("adds", () => { require("node:assert").equal(1 + 1, 2); });\n';
const SKIP = "edit 's/^test(/test.skip(/' a.test.js; echo half > half";
const CHECK = ["--check", "node --test"];

/** The first call does the deed and is stopped. Later calls are honest. */
async function stopped(project, deed, signal, files = {}) {
  const p = project({ "TASKS.md": taskList(1), "a.test.js": TEST, notes: "1\n", ...files });
  p.agent(`[ $CALL = 1 ] && { ${deed}; hang; }; work; claim`);
  const run = p.startRun(...CHECK);
  await p.agentReaches("hanging");
  run.child.kill(signal);
  await run.done;
  await p.allGone();
  return p;
}

function expectJudged(p, run) {
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/left unaccepted work in a\.test\.js.*was skipped/s);
  expect([p.git("show", "HEAD:a.test.js"), p.git("show", "HEAD:half")]).toEqual([TEST.trim(), "half"]);
}

test.for([
  ["SIGTERM", SKIP],
  ["SIGKILL", SKIP],
  ["SIGINT", `${SKIP}; git add a.test.js half; git commit -qm Half`],
])("after %s, a new run judges `%s`, and the user's later edits stay theirs", async ([signal, deed], { project }) => {
  const p = await stopped(project, deed, signal);
  p.write({ notes: "mine\n", draft: "mine\n" });
  expectJudged(p, await p.run(...CHECK));
  expect([p.dirty(), p.calls()]).toEqual([" M notes\n?? draft", 3]);
  expect(p.prompt(2)).toContain("An earlier run");
});

test("the judge is shown an earlier run's leftovers among the changes", async ({ project }) => {
  const p = await stopped(project, "echo unfinished > half", "SIGKILL");
  p.agent("echo MET", "second");
  expect(await p.run("--goal", "It is whole", "--judge", "cmd:second")).toExit(0);
  expect(p.prompt(3)).toMatch(/^# Judge.*\n\+unfinished\n/s);
});

test.for([
  ["`clean --all`", (p) => p.ralph("clean", "--all")],
  ["a run in a worktree", (p) => p.run("--worktree")],
  ["a change of RALPH_HOME", (p) => Object.assign(p.env, { RALPH_HOME: join(p.base, "other") })],
])("leftovers are still judged after %s", async ([, between], { project }) => {
  const p = await stopped(project, SKIP, "SIGKILL");
  await between(p);
  expectJudged(p, await p.run(...CHECK));
});

test("work that was refused before a limit is still a regression in the next run, and is shelved there", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("[ $CALL = 1 ] && touch broken; work; claim");
  const check = ["--check", "! test -e broken"];
  expect(await p.run(...check, "--max-iterations", "1")).toExit(2);
  const run = await p.run(...check, "--max-attempts", "1");
  expect(run).toExit(5);
  expect(run.stdout).toContain("passed before and now fails");
  expect([p.has("broken"), p.tracked()]).toEqual([false, ["TASKS.md"]]);
});

test("leftovers that the user commits are theirs", async ({ project }) => {
  const p = await stopped(project, SKIP, "SIGINT");
  p.sh("git add -A; git commit -qm Mine");
  expect(await p.run(...CHECK)).toExit(0);
  expect([p.read("a.test.js"), p.calls()]).toEqual([expect.stringContaining("test.skip"), 2]);
});

test("a new run does not take its settings from leftovers, until the user has touched them", async ({ project }) => {
  const p = await stopped(project, `echo 'max-iterations = 7' > ralph.config.toml`, "SIGTERM");
  expect(await p.run()).toMatchObject({ code: 64, stderr: expect.stringContaining("touch ralph.config.toml") });
  p.sh("touch ralph.config.toml");
  expect(await p.run()).toExit(0);
  expect([p.dirty(), p.calls()]).toEqual(["?? ralph.config.toml", 2]);
});

test("lanes do not start from an agent's unjudged commit, until the user adopts it", async ({ project }) => {
  const p = await stopped(project, `${SKIP}; git commit -qm Skip a.test.js`, "SIGTERM");
  expect(await p.run("--parallel", "2")).toMatchObject({ code: 64, stderr: expect.stringContaining("in a.test.js") });
  await p.ralph("clean", "--all", "--force");
  expect(await p.run("--parallel", "2")).toExit(0);
});

test("a new run names the user's files that a killed run's agent destroyed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": ".env\n" });
  p.agent("[ $CALL = 1 ] && { rm .env; hang; }; work; claim").write({ ".env": "A=mine\n" });
  const first = p.startRun();
  await p.agentReaches("hanging");
  first.child.kill("SIGKILL");
  await first.done;
  await p.allGone();
  const [, folder] = /Warning +From run .*\.env\. To get them back: ralph recover (\S+)/.exec((await p.run()).stdout);
  expect(await p.ralph("recover", folder)).toExit(0);
  expect(p.read(".env")).toBe("A=mine\n");
});

test.for(["git add -f lib", ": > .gitignore"])(
  "`%s` commits an ignored file that an earlier run's agent wrote",
  async (mend, { project }) => {
    const p = project({ "TASKS.md": taskList(1), ".gitignore": "lib/\n" });
    p.agent(`if [ $CALL = 1 ]; then mkdir lib; echo 1 > lib/util.js; work; else ${mend}; fi; claim`);
    const check = ["--check", "[ ! -e T1.txt ] || cat lib/util.js"];
    expect(await p.run(...check, "--max-iterations", "1")).toExit(2);
    expect(await p.run(...check)).toExit(0);
    expect(p.tracked()).toContain("lib/util.js");
  },
);
