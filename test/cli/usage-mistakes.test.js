import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROGRAMS } from "../../src/agents/agents.ts";
import { expect, taskList, test } from "../support/test.js";
import { inTerminal } from "../support/tmux.js";

test.for([
  [["stop"], "`ralph cancel`"],
  [["start"], "`ralph run`"],
  [["-v"], "`ralph --version`"],
  [["Make the tests pass"], 'ralph run "PROMPT"'],
  [["TASKS.md"], "ralph run --tasks FILE"],
  [["--max-iterations", "3"], "ralph run --max-iterations"],
  [["--json", "status"], "ralph status --json"],
  [["--notify=https://example.test/secret"], "ralph run --notify\n"],
  [["run", "help"], "`ralph run --help`"],
  [["run", "demo"], "`ralph demo`"],
  [["run", "github"], "`ralph run --tasks github`"],
  [["run", "TAKS.md"], "--tasks FILE"],
  [["plan", "help"], "`ralph plan --help`"],
])("ralph %j calls no agent, and says what was meant", async ([args, meant], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent('touch "$OUT/called"', "claude");
  const run = await p.ralph(...args);
  expect(run).toExit(64);
  expect(run.stderr).toContain(meant);
  expect(run.stderr).not.toContain("secret");
  expect(existsSync(join(p.out, "called"))).toBe(false);
});

test.for(["help me with run", "Write README.md"])("%j is a prompt", async (prompt, { project }) => {
  expect(await project().agent("", "claude").ralph("run", prompt, "--dry-run")).toExit(0);
});

test.for(["run", "init", "plan", "doctor"])("the help of %s names every agent", async (name, { project }) => {
  const { stdout } = await project({}, { git: false }).ralph(name, "--help");
  expect(/^NAME is (.*)\.$/m.exec(stdout)[1].split(/, | or /)).toEqual(PROGRAMS);
});

test("init leaves the home folder alone", async ({ project }) => {
  const p = project({}, { git: false });
  p.env.HOME = p.dir;
  const run = await p.ralph("init");
  expect(run).toExit(64);
  expect(run.stderr).toContain("your home folder");
  expect(p.has(".git")).toBe(false);
});

test("init says that the agent is missing, and its commands commit all that it wrote", async ({ project }) => {
  const p = project({ "a.txt": "a" });
  const { stdout } = await p.ralph("init");
  expect(stdout).toContain("claude, which is not installed");
  p.sh(stdout.match(/git (?:add|commit) .*/g).join(" && "));
  expect(p.git("status", "--porcelain")).toBe("");
});

test("after a second run with nothing to do, diff leads to the first", async ({ project, onTestFinished }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent('echo a > made.txt; echo "<promise>TASK_DONE</promise>"');
  const run = () => p.ralph("run", "--agent-cmd", "agent", "--check", "true");
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("ralph diff") });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.not.stringContaining("ralph diff") });
  const [, earlier] = /ralph diff (\S+)/.exec((await p.ralph("diff")).stderr);
  expect((await p.ralph("diff", earlier)).stdout).toContain("made.txt");

  const report = await inTerminal(p, ["report"], { finished: onTestFinished }).done();
  expect(report.stdout).toContain("Open that in a browser");
  expect((await p.ralph("report")).stderr).toBe("");
});

test("doctor keeps its columns in a terminal, and its commands whole", async ({ project, onTestFinished }) => {
  const { stdout } = await inTerminal(project(), ["doctor"], { columns: 80, finished: onTestFinished }).done();
  expect(stdout.split("\n").filter((line) => line.trimEnd().length > 80)).toEqual([]);
  expect(stdout).toContain("`npm install -g @anthropic-ai/claude-code`");
});

test("a run in a subfolder points to the work at the top", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] Sand\n", "src/a.js": "" }).agent("claim");
  const run = await p.start(["run", "--agent-cmd", "agent"], { cwd: `${p.dir}/src` }).done;
  expect(run).toMatchObject({ code: 64, stderr: expect.stringContaining(`TASKS.md is in ${p.dir}`) });
});
