import { existsSync } from "node:fs";
import { expect, taskList, test } from "../support/test.js";

const PROMPT = { "PROMPT.md": "Go." };
const AGENT = ["--agent-cmd", "agent"];
const HUGE = "x".repeat(16 * 1024 * 1024 + 1);

const CASES = {
  "no prompt and no tasks": [{}, AGENT, /no prompt and no task list.*PROMPT\.md/s],
  "an empty prompt": [{}, [" ", ...AGENT], /The prompt is empty/],
  "an empty prompt file": [{ "PROMPT.md": "\n" }, AGENT, /PROMPT\.md is empty/],
  "a prompt that is not quoted": [{}, ["fix", "it", ...AGENT], /one argument.*quotes/s],
  "a file's name as the prompt": [PROMPT, ["PROMPT.md", ...AGENT], /--prompt-file PROMPT\.md/],
  "a missing prompt file": [{}, ["--prompt-file", "nope.md", ...AGENT], /nope\.md does not exist/],
  "a folder as the task list": [{ "docs/a": "" }, ["--tasks", "docs", ...AGENT], /docs is not a file/],
  "a missing agent": [PROMPT, [], /claude is not on PATH.*npm install/s],
  "an unknown agent": [PROMPT, ["--agent", "clod"], /no agent "clod".*--agent-cmd/s],
  "a missing program": [PROMPT, ["--agent-cmd", "nonesuch --go"], /nonesuch was not found/],
  "a misspelt flag": [PROMPT, ["--max-iteratons", "3", ...AGENT], /Did you mean --max-iterations/],
  "a misspelt key": [
    { ...PROMPT, "ralph.config.toml": "max_iterations = 3\n" },
    AGENT,
    /Did you mean "max-iterations"/,
  ],
  "broken settings": [{ ...PROMPT, "ralph.config.toml": "\ndelay = 5s\n" }, AGENT, /ralph\.config\.toml, line 2/],
  "a key of the wrong type": [
    { ...PROMPT, "ralph.config.toml": "check = 3\n" },
    AGENT,
    /check in ralph\.config\.toml.*shell command/s,
  ],
  "an empty promise": [PROMPT, ["--completion-promise", "", ...AGENT], /--completion-promise cannot be ""/],
  "a reserved promise": [PROMPT, ["--completion-promise", "BLOCKED", ...AGENT], /neither TASK_DONE nor BLOCKED/],
  "a negative limit": [PROMPT, ["--max-iterations=-1", ...AGENT], /whole number/],
  "a time with no unit": [PROMPT, ["--timeout", "30", ...AGENT], /90s, 10m or 1h30m/],
  "an unknown mode": [PROMPT, ["--on-fail", "ignore", ...AGENT], /retry, reset, continue, stop/],
  "flags that clash": [PROMPT, ["--check", "true", "--no-checks", ...AGENT], /cannot go together/],
  "a cost cap that cannot be held": [PROMPT, ["--max-cost", "5", ...AGENT], /--max-cost cannot be held/],
  "a dependency cycle": [
    { "TASKS.md": "- [ ] T1 A\n  - depends: T2\n- [ ] T2 B (depends on T1)\n" },
    AGENT,
    /T1 → T2 → T1/,
  ],
  "an unknown dependency": [{ "TASKS.md": "- [ ] T1 A\n  - depends: T7\n" }, AGENT, /line \d.*"T7"/],
  "two task lists": [
    { "TASKS.md": taskList(1), "fix_plan.md": taskList(1) },
    AGENT,
    /fix_plan\.md and TASKS\.md.*--tasks/s,
  ],
  "a finished list beside a prompt": [{ ...PROMPT, "TASKS.md": "- [x] Done\n" }, AGENT, /--tasks none/],
  "a prompt over 16 MB": [{ "PROMPT.md": HUGE }, AGENT, /PROMPT\.md is over the limit of 16 MB/],
  "a task file over 16 MB": [{ "TASKS.md": HUGE }, AGENT, /TASKS\.md is over the limit of 16 MB/],
  "a task file in UTF-16": [{ "TASKS.md": Buffer.from(`\ufeff${taskList(1)}`, "utf16le") }, AGENT, /not UTF-8/],
};

test.for(Object.keys(CASES))("%s", async (name, { project }) => {
  const [files, args, message] = CASES[name];
  const p = project(files, { commit: false }).agent("work");
  const picture = () => p.sh("find . -type f -exec ls -l {} + | sort");
  const before = picture();
  const run = await p.ralph("run", ...args);
  expect(run).toExit(64);
  expect(run.stderr).toMatch(message);
  expect(run.stderr).not.toMatch(/^\s+at /m);
  expect([run.stdout, p.calls(), picture(), existsSync(p.env.RALPH_HOME)]).toEqual(["", 0, before, false]);
});

test("outside a git repository, the fix is `ralph init`, which works", async ({ project }) => {
  const p = project(PROMPT, { git: false }).agent("promise");
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toMatch(/not in a git repository.*ralph init/s);
  expect(await p.ralph("init")).toExit(0);
  expect(await p.run()).toExit(0);
});

test("a merge that is under way is left alone", async ({ project }) => {
  const p = project(PROMPT).agent("promise");
  p.sh(
    "git checkout -qb side; touch a; git add a; git commit -qm a; git checkout -q main; git merge -q --no-ff --no-commit side 2>&1",
  );
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toContain("git merge --abort");
});

test.for(["status", "logs", "diff", "pause", "resume", "cancel", "tasks", "nonsense"])(
  "%s with nothing to act on",
  async (command, { project }) => {
    const run = await project().ralph(command);
    expect(run).toExit(64);
    expect(run.stderr).toMatch(/^error: .+\n.+/);
  },
);
