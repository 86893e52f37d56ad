import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test, until } from "../support/test.js";
import { doctor } from "./support.js";

const AGENT = ["--agent-cmd", "agent"];
const TASKS = { "TASKS.md": taskList(2) };
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const claude = (status) => `echo '${JSON.stringify({ loggedIn: true, apiProvider: "firstParty", ...status })}'`;

test("a sound project passes, with no call to the agent and nothing left behind", async ({ project }) => {
  const p = project({ ...TASKS, "package.json": '{"scripts": {"test": "node -e 0"}}' }).agent("promise");
  const run = await p.ralph("doctor", ...AGENT);
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/TASKS\.md: 0 done, 2 open.*cannot tell whether agent.*`npm test` passes.*can start/s);
  expect([p.calls(), p.dirty(), existsSync(p.env.RALPH_HOME)]).toEqual([0, "", false]);
  await p.allGone();
});

test("every fault is reported at once, each with its fix", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 A\n  - depends: T1\n", "PROMPT.md": "Build [FILL IN: what]" });
  p.sh("git rev-parse HEAD > .git/MERGE_HEAD");
  writeFileSync(join(p.home, ".gitconfig"), "[user]\nuseConfigOnly = true\n");
  const flags = ["--agent", "amp", "--max-cost", "5", "--review", "cmd:reviewer", "--allow-host", "example.com"];
  const report = await doctor(p, ...flags, "--hidden-check", "secret", "--check", "linter", "--check", "false");
  expect(report).toExit(1);
  expect(report.ok).toBe(false);
  expect(report.lines("problem")).toEqual(
    matching(
      /merge is under way.*--abort/,
      /hidden check's program secret/,
      /blanks, on line 1\. Replace/,
      /cycle.*Remove one/,
      /--allow-host does nothing/,
      /amp is not on PATH.*npm install/,
      /--max-cost cannot be held: the agent amp/,
      /program reviewer was not found/,
      /--max-cost cannot be held: the agent reviewer/,
      /linter was not found. Install/,
    ),
  );
  expect(report.lines("advice").slice(0, 2)).toEqual(matching(/no identity.*git config/, /`false` fails already/));
});

test.for([
  ["no repository", TASKS, { git: false }, [], /not in a git repository.*ralph init/],
  ["no work", {}, {}, [], /no prompt and no task list.*ralph plan/s],
  ["a plan that does not parse", { "prd.json": "{" }, {}, [], /prd\.json, line 1/],
  ["no sandbox tools", TASKS, {}, ["--sandbox"], /sandbox cannot start.*apt-get install bubblewrap/],
  ["no remote to push to", TASKS, {}, ["--push"], /remote/],
  ["a judge with no goal", TASKS, {}, ["--judge", "cmd:agent"], /--judge does nothing/],
])("%s is one problem, in the words that a run refuses with", async ([, files, git, flags, problem], { project }) => {
  const p = project(files, git).agent("promise");
  const report = await doctor(p, ...AGENT, ...flags);
  expect(report).toExit(1);
  expect(report.lines("problem")).toEqual(matching(problem));
  const { text, fix } = report.findings.find(({ level }) => level === "problem");
  expect((await p.run(...flags)).stderr).toBe(`error: ${text}\n${fix}\n`);
});

test.for([
  ["the settings cannot be read", { "ralph.config.toml": "sandbox = yes" }, []],
  ["the sandbox that they should run in cannot start", {}, ["--sandbox"]],
])("the checks are not run when %s", async ([, files, flags], { project }) => {
  const p = project({ ...TASKS, ...files }).agent("promise");
  const report = await doctor(p, ...AGENT, ...flags, "--check", "touch ran");
  expect(report).toExit(1);
  expect([p.has("ran"), report.lines("work").length]).toEqual([false, 1]);
});

test("a live run is a problem, and no check runs beside it", async ({ project }) => {
  const p = project(TASKS).agent("hang");
  p.startRun();
  await p.agentReaches("hanging");
  const report = await doctor(p, ...AGENT, "--check", "touch ran");
  expect([report.lines("problem"), p.has("ran")]).toEqual([matching(/is live in this folder/), false]);
});

test("red checks and measures are advice, with what failed", async ({ project }) => {
  const p = project({
    ...TASKS,
    "a.test.js": 'require("node:test")("rounds up", () => { throw 1; });',
    "ralph.config.toml": '[[measure]]\nname = "size"\ncommand = "echo 12"\npattern = "(\\\\d+)"\nat-most = 10\n',
  }).agent("promise");
  const report = await doctor(p, ...AGENT, "--check", "node --test", "--check", "./to-be-built");
  expect(report).toExit(0);
  expect(report.lines("checks")).toEqual(
    matching(/^advice: .*1 failing test: rounds up/s, /^advice: .*to-be-built/, /^advice: .*size is 12/s),
  );
});

test("a check's output stays text", async ({ project }) => {
  const p = project({ ...TASKS, check: "#!/bin/sh\nprintf '\\033]0;title\\007\\033[2Jbroken'; exit 1" });
  const { stdout } = await p.ralph("doctor", "--check", "./check");
  expect(stdout).toContain("broken");
  expect(stdout).not.toContain("\x1b");
});

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
])("%s during a check leaves no process and no log", async ([signal, code], { project }) => {
  const p = project(TASKS).agent("promise").agent('echo $RALPH_PROCESS_MARKS > "$OUT/mark"; escape; hang', "slow");
  const { child, done } = p.start(["doctor", ...AGENT, "--check", "slow"]);
  await p.agentReaches("hanging");
  const logs = `/tmp/ralph-sandbox-${p.noted("mark").slice(0, 12)}`;
  expect(existsSync(logs)).toBe(true);
  child.kill(signal);
  const run = await done;
  expect(run).toExit(code);
  expect(run.stdout).not.toContain("can start");
  await p.allGone();
  await until(() => !existsSync(logs), "the logs to go");
});

test.for([
  ["Make the app better. When you are done, output <promise>DONE</promise>.", "advice"],
  ["Keep improving the design until it is good.", "advice"],
  ["把介面做得更好看", "advice"],
  ["Make the tests pass", "ok"],
  ["Stop once `make size` prints OK", "ok"],
  ["Raise coverage to 80%", "ok"],
  ["Get start-up under 200 ms", "ok"],
  ["實作登入，直到所有測試通過", "ok"],
])("the prompt %j is %s", async ([prompt, level], { project }) => {
  const report = await doctor(project().agent(""), ...AGENT, prompt);
  expect(report).toExit(0);
  expect(report.lines("work")).toEqual(matching(level === "ok" ? /^ok/ : /^advice: .*no measurable end.*ralph plan/));
});

test.for([
  [taskList(36), /the limit is 35 iterations.*above 36/],
  ["- [!] T1 A\n- [ ] T2 B\n  - depends: T1\n", /no task to take/],
  ["- [ ] A\n- [?] B\n", /line 2: \[\?\] is not a mark/],
])("a list that a run accepts can draw advice: %#", async ([list, advice], { project }) => {
  const report = await doctor(project({ "TASKS.md": list }).agent(""), ...AGENT);
  expect(report).toExit(0);
  expect(report.lines("advice")).toContainEqual(expect.stringMatching(advice));
});

test("an agent whose answer is not understood is not taken for logged in or out", async ({ project }) => {
  const p = project(TASKS).agent("echo \"error: unknown option '--json'\" >&2; exit 1", "claude");
  const report = await doctor(p);
  expect(report).toExit(0);
  expect(report.lines("agent")).toEqual(matching(/^note: Ralph cannot tell/));
  expect([p.args(1), p.prompt(1)]).toEqual([["auth", "status", "--json"], ""]);
});

const KEY = { apiKeySource: "ANTHROPIC_API_KEY" };
const PLAN = { subscriptionType: "max" };

test.for([
  [KEY, [], 50, [/^note: At most \$50\.00, plus 1 call in flight(?!.*subscription)/s]],
  [KEY, ["--max-cost", "7", "--parallel", "4"], 7, [/At most \$7\.00, plus 4 calls in flight/]],
  [KEY, ["--max-cost", "0"], null, [/^advice: There is no ceiling.*35 iterations or 12h/]],
  [KEY, ["--max-cost", "0", "--max-iterations", "0", "--max-time", "0"], null, [/No other limit ends the run/]],
  [KEY, ["--fallback", "cmd:cat"], 50, [/At most \$50\.00 for claude,/, /^advice: There is no ceiling.* for cat/]],
  [KEY, ["--agent-cmd", "cat"], null, [/^advice: There is no ceiling.*reports no cost/]],
  [PLAN, [], null, [/default cap does not apply.*Extra usage.*\$50\.00.*--max-cost/s]],
  [PLAN, ["--max-cost", "9"], 9, [/At most \$9\.00.*subscription pays for counts too/s]],
  [{}, [], 50, [/At most \$50\.00.*If a subscription pays/s]],
])("the cost with %j and %j", async ([status, flags, capUsd, lines], { project }) => {
  const report = await doctor(project(TASKS).agent(claude(status), "claude"), ...flags);
  expect([report.cost.capUsd, report.lines("cost")]).toEqual([capUsd, matching(...lines)]);
});

test.for([[["--max-cost", "lots"]], [["two", "words"]], [["--dry-run"]]])(
  "%j is bad usage",
  async ([args], { project }) => {
    expect(await project().ralph("doctor", ...args)).toExit(64);
  },
);

test("the checks do not get a webhook's address", async ({ project }) => {
  const p = project({ ...TASKS, "ralph.config.toml": 'notify = ["env:HK"]' }).agent("promise");
  p.env.HK = "http://127.0.0.1:9/s3cr3t";
  const report = await doctor(p, ...AGENT, "--check", 'echo "<$HK>"; false');
  expect(report).toExit(0);
  expect(report.lines("advice")[0]).toContain("\n<> ");
  expect(report.stdout).not.toContain("s3cr3t");
});

test("the programs of hooks and notifications are looked up, and not run", async ({ project }) => {
  const p = project(TASKS).agent("promise");
  const hooks = ["--before-iteration", "./nope", "--after-iteration", "touch ran", "--after-run", "tidy-up now"];
  const report = await doctor(p, ...AGENT, ...hooks, "--notify", "desktop", "--notify", "cmd:page-me s3cr3t");
  expect(report).toExit(1);
  expect(report.lines("run")).toEqual(
    matching(
      /^problem: The before-iteration hook's program \.\/nope/,
      /^advice: The after-run hook's program tidy-up was/,
      ...(process.platform === "darwin" ? [] : [/^advice: notify-send was not found/]),
      /^advice: The notification's program page-me was/,
    ),
  );
  expect(p.has("ran")).toBe(false);
});

test.for([
  [["--worktree"], [".env, web/.env.local"]],
  [["--parallel", "2", "--copy", ".env"], ["web/.env.local"]],
  [["--worktree", "--copy", ".env*"], []],
  [[], []],
])("with %j, a worktree would lack %j", async ([flags, lacking], { project }) => {
  const p = project({ ...TASKS, ".gitignore": ".env\n" }).agent("promise");
  p.write({ ".env": "A=1", "web/.env.local": "B=2", "node_modules/a/.env": "" });
  const { stdout } = await doctor(p, ...AGENT, ...flags);
  expect(stdout.match(/(?<=A worktree will not have ).*?(?=, which)/g) ?? []).toEqual(lacking);
});
