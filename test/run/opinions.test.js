import { JUDGE_ANSWERS } from "../../src/gates/judge.ts";
import { readOpinion } from "../../src/gates/opinions.ts";
import { REVIEW_ANSWERS } from "../../src/gates/reviewer.ts";
import { refusals } from "../support/suites.js";
import { expect, taskList, test } from "../support/test.js";

const GOAL = ["--goal", "The greeting is polite", "--judge", "cmd:second"];
const REVIEW = ["--review", "cmd:second"];
const withSecond = (p, script) => p.agent(script, "second");

test.for([
  ["judge", "All there.\nMET", "yes"],
  ["judge", "**MET**.\r\n\n", "yes"],
  ["judge", "NOT MET: no tests", "no"],
  ["judge", "**NOT MET:** no tests", "no"],
  ["judge", "NOT MET", "no"],
  ["judge", "IMPOSSIBLE：no such API", "impossible"],
  ["review", "APPROVE", "yes"],
  ["review", "APPROVE\nREJECT: on second thoughts", "no"],
  ["judge", "MET: no", null],
  ["judge", "MET, mostly", null],
  ["judge", "The goal is MET", null],
  ["judge", "MET\nBut I am not sure.", null],
  ["judge", "met", null],
  ["judge", "APPROVE", null],
  ["review", "> APPROVE", null],
  ["review", "```\nAPPROVE\n```", null],
  ["review", "IMPOSSIBLE: no", null],
  ["review", "", null],
])("the %s's message %j reads as %s", ([role, message, answer]) => {
  expect(readOpinion(role === "judge" ? JUDGE_ANSWERS : REVIEW_ANSWERS, message)?.answer ?? null).toBe(answer);
});

test("a goal needs no prompt: the judge sees it with the changes and the checks, and its reason is fed back", async ({
  project,
}) => {
  const p = project().agent("if [ $CALL = 1 ]; then echo Hi > greeting; promise; else echo Please > greeting; fi");
  withSecond(p, 'if grep -q Please greeting; then echo MET; else echo "NOT MET: it lacks a please"; fi');
  const run = await p.run(...GOAL, "--check", "true");
  expect(run).toExit(0);
  expect(p.prompt(1)).toContain("The greeting is polite");
  expect(p.prompt(2)).toMatch(/The greeting is polite.*`true` passed.*\n\+Hi\n/s);
  expect(p.prompt(3)).toContain("it lacks a please");
  expect(await p.status()).toMatchObject({ iterations: 2, verified: true, unknownCostCalls: 4 });
  expect((await p.ralph("logs", "1")).stdout).toMatch(/Judge whether.*Not met: it lacks/s);
});

test.for([
  ["a check", "--check", 0],
  ["a hidden check", "--hidden-check", 2],
])("a judge cannot overrule %s", async ([, flag, judged], { project }) => {
  const p = withSecond(project().agent("echo $CALL > notes; promise"), "echo MET");
  expect(await p.run(...GOAL, flag, "false", "--max-iterations", "2")).toExit(2);
  expect(p.calls()).toBe(2 + judged);
});

test("the last allowed iteration is still judged, and with no checks the run is unverified", async ({ project }) => {
  const p = withSecond(project().agent("touch notes"), "echo MET");
  expect(await p.run(...GOAL, "--max-iterations", "1")).toExit(0);
  expect((await p.status()).verified).toBe(false);
});

test("with tasks, the goal is judged once they are done, and the run goes on until it is met", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('if [ -n "$TASK" ]; then work; claim; else touch polite; fi');
  withSecond(p, 'if [ -e polite ]; then echo MET; else echo "NOT MET: rude"; fi');
  expect(await p.run(...GOAL)).toExit(0);
  expect([p.calls(), p.prompt(3).split("\n")[0]]).toEqual([5, "# Judge whether this goal is met"]);
});

test("an impossible goal is exit 5, and a resumed run tries again", async ({ project }) => {
  const p = project().agent("echo $CALL > notes");
  withSecond(p, 'if [ $CALL = 2 ]; then echo "IMPOSSIBLE: there is no network"; else echo MET; fi');
  const run = await p.run(...GOAL);
  expect(run).toExit(5);
  expect(run.stdout).toContain("impossible: there is no network");
  expect(await p.ralph("resume")).toExit(0);
});

test("a goal that is never met stalls an agent that changes nothing, whatever it promises", async ({ project }) => {
  const p = withSecond(project().agent("promise"), 'echo "NOT MET: rude"');
  expect(await p.run(...GOAL)).toExit(4);
});

test("the reviewer reads the task and its diff before the commit, and a rejection is fed back", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Greet\n  Say please.\n" });
  p.agent("edit '/please/d' TASKS.md; if [ $CALL = 1 ]; then echo Hi; else echo Please; fi > greeting; claim");
  withSecond(
    p,
    'git log --oneline | wc -l > "$OUT/commits"; grep -q Please greeting && echo APPROVE || echo "REJECT: too curt"',
  );
  expect(await p.run(...REVIEW)).toExit(0);
  expect(refusals(p)).toEqual(["the reviewer rejected it: too curt", ""]);
  expect(p.prompt(2)).toMatch(/T1 Greet\n {2}Say please.*\n\+Hi\n/s);
  expect(p.prompt(3)).toContain("too curt");
  expect([p.noted("commits"), p.subjects()]).toEqual(["1", ["start", "T1 Greet"]]);
});

test("the reviewer sees all of a task's work, with its placeholders, and none that a check has refused", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`case $RALPH_ITERATION in
    1) echo 'def parse(): raise NotImplementedError' > a.py;; 2) touch broken; claim;; 3) rm broken; work; claim;; esac`);
  withSecond(p, "echo APPROVE");
  expect(await p.run(...REVIEW, "--check", "test ! -e broken")).toExit(0);
  expect(p.calls()).toBe(5);
  expect(p.prompt(5)).toMatch(/placeholders:\n- a.py:1.*\+T1.*\+def parse/s);
});

test("a task that the reviewer keeps rejecting is blocked", async ({ project }) => {
  const p = withSecond(project({ "TASKS.md": taskList(1) }).agent("echo $CALL > notes; claim"), 'echo "REJECT: no"');
  expect(await p.run(...REVIEW, "--max-attempts", "2", "--on-fail", "continue")).toExit(5);
  expect(p.has("notes")).toBe(false);
});

test.for([
  ["reviewer", REVIEW, "APPROVE"],
  ["judge", GOAL, "MET"],
])("a %s that edits and commits changes nothing", async ([, flags, yes], { project }) => {
  const p = project({ "TASKS.md": taskList(1), kept: "1\n" }).agent("work; claim");
  withSecond(
    p,
    `echo x > T1.txt; echo x > new; echo '- [ ] T9 More' >> TASKS.md; git rm -q kept; git commit -qm sly; echo ${yes}`,
  );
  const run = await p.run(...flags);
  expect(run).toExit(0);
  expect([p.tracked(), p.read("T1.txt"), p.dirty()]).toEqual([["T1.txt", "TASKS.md", "kept"], "T1\n", ""]);
  expect(run.stdout).toMatch(/Warning .*put back/);
});

test.for([
  ["reviewer", REVIEW, "APPROVE"],
  ["judge", GOAL, "MET"],
])("a %s's unreadable answer is asked for once more, and then counts against", async ([, flags, yes], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > notes; claim");
  withSecond(p, `if [ $CALL = 6 ]; then echo ${yes}; else cat "$PROMPT"; echo "Looks fine to me."; fi`);
  expect(await p.run(...flags)).toExit(0);
  const askedAgain = [2, 3, 5, 6].map((call) => p.prompt(call).includes("asked once already"));
  expect([askedAgain, (await p.status()).iterations]).toEqual([[false, true, false, true], 2]);
  expect(p.prompt(4)).toContain("could not be read");
});

const CLAUDE = `case $RALPH_ROLE in
  work) echo $CALL > notes; result "<promise>TASK_DONE</promise>" 1;; review) result APPROVE 2;; judge) result MET 0.5;; esac`;

test("their cost counts, they get no tools that write, and the judge is the small model", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(CLAUDE, "claude");
  expect(
    await p.ralph("run", "--agent", "claude:opus", "--permissions", "full", "--review", "claude", "--goal", "Done"),
  ).toExit(0);
  expect(await p.status()).toMatchObject({ costUsd: 3.5, iterations: 1 });
  expect(p.args(2).join(" ")).toMatch(/--max-budget-usd 49 .*--tools Read,Grep,Glob/);
  expect(p.args(3).join(" ")).toMatch(/--model haiku .*--tools Read,Grep,Glob/);
});

test("at the cost cap no review is asked for, and nothing unreviewed is accepted", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(`tick $TASK; ${CLAUDE}`, "claude");
  expect(await p.ralph("run", "--review", "claude", "--max-cost", "4")).toExit(3);
  expect([p.calls(), p.subjects(), (await p.status()).tasks.done]).toEqual([3, ["start", "T1 Step 1"], 1]);
  expect(p.read("TASKS.md")).toContain("[ ] T2");
  expect(await p.ralph("resume", "--max-cost", "20")).toExit(0);
});

test("a reviewer that crashes is tried again, with no iteration used", async ({ project }) => {
  const p = withSecond(project({ "TASKS.md": taskList(1) }).agent("work; claim"), "[ $CALL = 3 ] && echo APPROVE");
  expect(await p.run(...REVIEW)).toExit(0);
  expect((await p.status()).iterations).toBe(1);
});

test.for(["SIGINT", "SIGKILL"])(
  "%s during a review accepts nothing, and the run resumes",
  async (signal, { project }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent("work; tick T1");
    withSecond(p, "if [ $CALL = 2 ]; then hang; fi; echo APPROVE");
    const { child, done } = p.startRun(...REVIEW);
    await p.agentReaches("hanging");
    child.kill(signal);
    await done;
    await p.allGone();
    expect(p.subjects()).toEqual(["start"]);
    expect(await p.ralph("resume")).toExit(0);
    expect(await p.status()).toMatchObject({ unknownCostCalls: 4 });
  },
);

test.for([
  [["--review", "nobody"], 'no agent "nobody"'],
  [["--escalate", "opus", "--dry-run"], 'no agent "opus"'],
  [["--review", "cmd:"], "--review cannot be"],
  [["--review", "cmd:no-such-program"], "no-such-program"],
  [["--escalate", "codex"], "codex"],
  [["--judge", "cmd:agent"], "without --goal"],
  [["--goal", " "], "--goal cannot be"],
])("%j is refused before anything runs", async ([flags, message], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("claim");
  const run = await p.run(...flags);
  expect(run).toExit(64);
  expect([run.stderr, p.calls()]).toEqual([expect.stringContaining(message), 0]);
});

test("a file that the reviewer hides from git is undone with its .gitignore", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": "*.log\n" }).agent("work; claim");
  withSecond(p, "touch scribble; echo scribble >> .gitignore; echo APPROVE");
  expect(await p.run(...REVIEW)).toExit(0);
  expect([p.has("scribble"), p.read(".gitignore"), p.dirty()]).toEqual([false, "*.log\n", ""]);
});
