import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run as runLibrary } from "../library/support.js";
import { LIST, withPlanner } from "../plan/support.js";
import { expect, test } from "../support/test.js";

const NO_GIT = { git: false };
const BUILD = "Build a clock";

test("in an empty folder, a run makes the repository, even if git does not know the user", async ({ project }) => {
  const p = project({}, NO_GIT).agent("echo tick > clock; promise");
  writeFileSync(join(p.home, ".gitconfig"), "[user]\nuseConfigOnly = true\n");
  const run = await p.run(BUILD);
  expect(run).toExit(0);
  expect(run.stdout).toContain("so Ralph started a git repository");
  expect([p.tracked(), p.git("log", "--format=%an"), p.dirty()]).toEqual([["clock"], "Ralph", ""]);
});

test("planning makes the repository too", async ({ project }) => {
  const p = withPlanner(project({}, NO_GIT), "draft 1");
  const planned = await p.plan(BUILD);
  expect(planned).toExit(0);
  expect(planned.stdout).toContain("so Ralph started a git repository");
  expect(p.dirty()).toBe(`?? ${LIST}`);
});

test("the library does the same, and removes the repository if it refuses to start", async ({ project }) => {
  const p = project({}, NO_GIT).agent("echo tick > clock; promise");
  await expect(runLibrary(p, { prompt: "Build [FILL IN: what]", agentCmd: "agent" })).rejects.toThrow("blanks");
  expect(readdirSync(p.dir)).toEqual([]);
  expect(await runLibrary(p, { prompt: BUILD, agentCmd: "agent" })).toMatchObject({ exitCode: 0 });
  expect(p.tracked()).toEqual(["clock"]);
});

test.for([
  ["a dry run", ["run", BUILD, "--dry-run"], 0, /would start a git repository.*The first prompt/s],
  ["doctor", ["doctor", BUILD], 0, /would start a git repository/],
  ["a run with no prompt", ["run"], 64, /no prompt and no task list/],
  ["a run with no remote", ["run", BUILD, "--push"], 64, /remote/],
  ["a run with lanes and no tasks", ["run", BUILD, "--parallel", "2"], 64, /needs tasks/],
])("%s leaves the folder empty", async ([, args, code, said], { project }) => {
  const p = project({}, NO_GIT).agent("promise");
  const run = await p.ralph(...args, "--agent-cmd", "agent");
  expect(run).toExit(code);
  expect(run.stderr + run.stdout).toMatch(said);
  expect([readdirSync(p.dir), p.calls()]).toEqual([[], 0]);
});

test.for([
  ["has a hidden file", { ".env": "KEY=1" }, () => ({})],
  ["is the home folder", {}, (p) => ({ HOME: p.dir })],
])("a folder that %s does not become a repository", async ([, files, env], { project }) => {
  const p = project(files, NO_GIT).agent("promise");
  const run = await p.start(["run", BUILD, "--agent-cmd", "agent"], { env: env(p) }).done;
  expect(run).toExit(64);
  expect([run.stderr, p.has(".git")]).toEqual([expect.stringContaining("not in a git repository"), false]);
});

test("a prompt with blanks is refused by file and line, unless they are set as code", async ({ project }) => {
  const prompt = "\uFEFF# Go\r\nBuild [FILL IN: what].\r\nRemove each `[FILL IN: x]`.\r\nUse [FILL IN]";
  const p = project({ "PROMPT.md": prompt }).agent("promise");
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toMatch(/PROMPT\.md still has a template's blanks, on lines 2(,| and) 4\./);
  expect([p.calls(), existsSync(p.env.RALPH_HOME)]).toEqual([0, false]);
});

test("where git ignores some of its files, `init` says so, and its commands work", async ({ project }) => {
  const p = project({ ".gitignore": "*.md\n" }, NO_GIT).agent("work; claim");
  const { stdout } = await p.ralph("init", "--yes", "--agent-cmd", "agent");
  expect(stdout).toMatch(/Git ignores .*milestone-steps\.md.*git add -f/s);
  p.sh(stdout.match(/^ +git (?:add|commit) .*$/gm).join(" && "));
  expect(p.tracked()).toEqual(["ralph.config.toml"]);
  p.write({ "milestone-steps.md": "- [ ] T1 Begin\n" });
  expect(await p.ralph("run")).toExit(0);
  expect(p.read("milestone-steps.md")).toContain("[x] T1");
});
