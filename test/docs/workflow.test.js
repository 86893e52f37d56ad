// actionlint reads the example in `.ci/run`. This runs its scripts, as a runner's shell would.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { RALPH } from "../support/sandpit.js";
import { expect, test } from "../support/test.js";
import { read } from "./pages.js";

const { on, permissions, jobs } = parse(read("examples/github-actions.yml"));
const STEPS = Object.values(jobs).flatMap(({ steps }) => steps);
const HOSTILE = '--help "; touch "$OUT/pwned" # $(touch "$OUT/pwned")';

function runStep(p, wanted, cwd, env) {
  const { run } = STEPS.find(({ name }) => name === wanted);
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", run], {
    cwd,
    env: { ...p.env, ...env },
    encoding: "utf8",
  });
  return { code: status, stdout, stderr };
}

function runLoop(p, script) {
  symlinkSync(RALPH, join(p.agent(script, "claude").bin, "ralph"));
  mkdirSync(join(p.base, "first"));
  const env = { TASK: HOSTILE, RUNNER_TEMP: join(p.base, "first"), GITHUB_SHA: p.git("rev-parse", "HEAD") };
  return runStep(p, "Run the loop", p.dir, env);
}

test("no script has an expression in it, and the agent's job can only read", () => {
  expect(STEPS.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect([Object.keys(on), permissions, jobs.work.permissions]).toEqual([
    ["workflow_dispatch"],
    {},
    { contents: "read" },
  ]);
});

test("a prompt stays text, and the work reaches a pull request from another checkout", ({ project }) => {
  const p = project({ "README.md": "A shed\n" }).agent("true", "gh");
  p.sh("git clone -q --bare . ../origin && git clone -q --depth 1 file://$PWD/../origin ../second");
  const work = "echo red > paint; result '<promise>COMPLETE</promise>' 0.1";
  const run = runLoop(p, `if [ $RALPH_ROLE = review ]; then result APPROVE 0.1; else ${work}; fi`);
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/^::stop-commands::(\S+)\n.*Complete.*\n::\1::\n$/s);
  expect([p.prompt(1).includes(HOSTILE), existsSync(join(p.out, "pwned"))]).toEqual([true, false]);

  cpSync(join(p.base, "first"), join(p.base, "ralph"), { recursive: true });
  const env = { RUNNER_TEMP: p.base, GITHUB_RUN_ID: "7", GITHUB_RUN_ATTEMPT: "1", GITHUB_REF_NAME: "main" };
  expect(runStep(p, "Open a pull request", join(p.base, "second"), env)).toExit(0);
  expect(p.git("--git-dir", "../origin", "show", "ralph/run-7-1:paint")).toBe("red");
  expect(p.args(3).slice(0, 6)).toEqual(["pr", "create", "--base", "main", "--head", "ralph/run-7-1"]);
  expect([existsSync(p.args(3).at(-1)), existsSync(join(p.base, "second/paint"))]).toEqual([true, false]);
});

test("a run that does not complete fails the job, and leaves its report", ({ project }) => {
  const p = project();
  expect(runLoop(p, "result 'No idea.' 0.1")).toExit(4);
  expect(p.sh("ls ../first")).toBe("report.md");
});
