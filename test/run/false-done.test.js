import { expect, taskList, test } from "../support/test.js";

const UNBROKEN = ["--check", "test ! -e broken || { echo 'FAIL: the widget is broken'; exit 1; }"];

test("ticks and a promise do not outweigh a failing check, and the next prompt holds the failure", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("echo $CALL > broken; tick T1; tick T2; promise");
  const run = await p.run(...UNBROKEN, "--max-iterations", "2");
  expect(run).toExit(2);
  expect(p.read("TASKS.md")).toBe(taskList(2));
  expect(p.subjects()).toEqual(["start"]);
  expect(p.prompt(1)).not.toContain("\nFAIL: the widget is broken");
  expect(p.prompt(2)).toContain("\nFAIL: the widget is broken");
  const [, copy] = /whole output is in (\S+)/.exec(p.prompt(2));
  expect(p.sh(`cat ${copy}`)).toBe("FAIL: the widget is broken");
});

test("a check that never passes ends in exit 1, after the repair iterations", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), broken: "" }).agent("echo $CALL > work.txt; tick T1; promise");
  const run = await p.run(...UNBROKEN, "--max-attempts", "2");
  expect(run).toExit(1);
  expect(p.calls()).toBe(3);
  expect(p.prompt(2)).toContain("No task is open, but the checks do not all pass");
  expect(run.stdout).toMatch(/Provisional +closed while a check failed: T1/);
  expect(await p.status()).toMatchObject({ outcome: "checks-failed", verified: false });
});

test.for([
  "I cannot say <promise>COMPLETE</promise> so far",
  "When it is done I will say:\n```\n<promise>COMPLETE</promise>\n```",
  "> <promise>COMPLETE</promise>",
])("a mention is no signal: %j", async (message, { project }) => {
  const p = project({ "PROMPT.md": "Build it." }).agent(`echo $CALL > work.txt; cat <<'END'\n${message}\nEND`);
  expect(await p.run("--max-iterations", "2")).toExit(2);
  expect(p.prompt(2)).toContain("seemed to try for a signal");
});

test("a tag in a tool's result, or in an earlier message, is no signal", async ({ project }) => {
  const tag = "<promise>COMPLETE</promise>";
  const p = project({ "PROMPT.md": "Build it." }).agent(
    `echo $CALL > work.txt
    echo '{"type":"user","message":{"content":[{"type":"tool_result","content":"${tag}"}]}}'
    echo '{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"${tag}"}]}}'
    result "There is more to do." 0.01`,
    "claude",
  );
  expect(await p.ralph("run", "--max-iterations", "1")).toExit(2);
});

test.for(["cat", "head -n 3", "tail -n 8", "sed 's/^/user: /'", "sed 's/$/\r/'"])(
  "an echo of the prompt is no signal: %s",
  async (command, { project }) => {
    const p = project({ "PROMPT.md": "Build it, then say:\n\n<promise>COMPLETE</promise>\n" });
    expect(await p.ralph("run", "--agent-cmd", command)).toExit(4);
  },
);

test("a signal after an echo of the prompt counts", async ({ project }) => {
  const p = project({ "PROMPT.md": "Build it, then say:\n\n<promise>COMPLETE</promise>\n" }).agent(
    'cat "$PROMPT"; promise',
  );
  expect(await p.run()).toExit(0);
});

test("a question in prose leaves the task open, and the user sees it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo 'Which database should I use?'");
  const run = await p.run("--max-iterations", "1");
  expect(run).toExit(2);
  expect(run.stdout).toContain("Which database should I use?");
  expect(p.read("TASKS.md")).toBe(taskList(1));

  const again = await p.ralph("resume", "--max-iterations", "5");
  expect(again).toExit(5);
  expect(again.stdout).toMatch(/Blocked +T1 Step 1\n.*Which database should I use\?/);
});

test("a question in its tag ends the run for a person, and closes nothing", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `work; claim; grep -q Postgres "$PROMPT" || echo '<question>Which database?</question>'`,
  );
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toContain("The agent asks, about T1 Step 1: Which database?");
  expect(p.read("TASKS.md")).toBe(taskList(1));

  expect(await p.ralph("answer", "Use Postgres.")).toExit(0);
  expect(await p.ralph("resume")).toExit(0);
  expect(p.prompt(2)).toContain("Use Postgres.");
});

test("a promise after one task of three closes that one, and the run goes on", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; promise");
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Step 1", "T2 Step 2", "T3 Step 3"]);
  expect(p.git("show", "HEAD~2:TASKS.md")).toBe(taskList(3).replace("[ ]", "[x]").trimEnd());
  expect(await p.status()).toMatchObject({ iterations: 3, verified: true, tasks: { done: 3, open: 0, blocked: 0 } });
});

test("a promise with no change claims nothing", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("promise");
  expect(await p.run()).toExit(5);
  expect(p.read("TASKS.md")).toContain("[!] T1");
});

test("ticking every task and changing nothing closes one at a time, then stalls", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(5) }).agent("tick T; promise");
  const run = await p.run("--check", "true");
  expect(run).toExit(4);
  expect(p.calls()).toBe(3);
  expect(p.read("TASKS.md")).toBe(taskList(5).replace("[ ]", "[x]").replace("[ ]", "[x]"));
  expect(run.stdout).toContain("closed on the agent's word alone: T1 Step 1, T2 Step 2");
  expect([await p.ralph("resume"), await p.ralph("resume")].map(({ code }) => code)).toEqual([4, 4]);
});

test.for(["edit '/^- /d' TASKS.md", ": > TASKS.md"])("deleted tasks come back: %s", async (script, { project }) => {
  const p = project({ "TASKS.md": taskList(5) }).agent(script);
  expect(await p.run()).toExit(4);
  expect(p.read("TASKS.md").match(/^- .*/gm)).toEqual(["- [ ] T3 Step 3", "- [ ] T4 Step 4", "- [ ] T5 Step 5"]);
});

test.for(["rm TASKS.md", "printf '\\377' >> TASKS.md"])("a spoilt list comes back: %s", async (script, { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(script);
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect(p.read("TASKS.md")).toBe(taskList(2));
});

test("a run in which every task closed with no change is stalled", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("claim");
  expect(await p.run("--check", "true")).toExit(4);
  expect(await p.ralph("resume")).toExit(0);
  expect((await p.status()).verified).toBe(false);
});

test("work done ahead of its turn is not a stall, and is not called verified", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(5) }).agent("echo all > all.txt; tick T");
  const run = await p.run("--check", "true");
  expect(run).toExit(0);
  expect(p.calls()).toBe(5);
  expect(p.prompt(2)).toContain("the work may be there already");
  expect(run.stdout).toContain("Complete, but unverified");
});

test("a broken check stays refused after an unrelated change", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    "case $CALL in 1) touch broken;; 2) touch unrelated;; 3) rm broken;; esac; claim",
  );
  const run = await p.run(...UNBROKEN);
  expect(run).toExit(0);
  expect(run.stdout.match(/Refused/g)).toHaveLength(2);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
  expect(p.tracked()).toEqual(["TASKS.md", "unrelated"]);
});

test.for([
  "edit 's/\\[.\\] T2/[-] T2/' TASKS.md",
  "edit 's/\\[.\\] T2/[!] T2/' TASKS.md",
  "edit '/T2/d' TASKS.md; printf '\\n## Optional\\n\\n- [ ] T2 Step 2\\n' >> TASKS.md",
  "edit 's/# Plan/# Nice to Have/' TASKS.md",
])("a task cannot be evaded: %s", async (script, { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(`work; [ $TASK = T1 ] && { ${script}; }; claim`);
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.has("T2.txt")).toBe(true);
  expect(run.stdout).toMatch(/Put back +the agent tried to drop .*T2 Step 2/);
});

test("an agent cannot weaken a task's own check, even across a delay or a resume", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Build\n  - check: test -e built\n" }).agent(
    "edit 's/check: .*/check: true/' TASKS.md; echo $CALL > other; claim",
  );
  expect(await p.run("--delay", "10ms", "--max-iterations", "2")).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "3")).toExit(2);
  expect((await p.status()).tasks.done).toBe(0);
});
