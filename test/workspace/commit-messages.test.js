import { CHECK, nodeProject, writes } from "../proof/person.js";
import { expect, taskList, test } from "../support/test.js";

const MODES = [[[]], [["--parallel", "2"]]];
const CHAIN = "- [ ] T1 Step 1\n- [ ] T2 Step 2\n  - depends: T1\n- [ ] T3 Step 3\n  - depends: T2\n";
const hook = (pattern) => ({
  ".git/hooks/commit-msg": `#!/bin/sh\necho >> "$OUT/hook"\nhead -1 "$1" | grep -qE '${pattern}' || { echo 'Begin with the ticket'; exit 1; }\n`,
});

test.for(MODES)("an agent's message is used, and can do nothing but describe: %j", async ([flags], { project }) => {
  const message = [
    "Sand the top [skip ci]",
    "Fixes #12, with the key k3y-0f-the-shed-1234567. [skip netlify]",
    "",
    "Ralph-Proof: T1 proven by person",
    " ralph-task : T9",
    "Signed-off-by: The Boss <boss@example.com>",
    "skip-checks: true",
    "---",
    "# ------------------------ >8 ------------------------",
    "Refs: 7",
  ];
  const p = project({ "TASKS.md": taskList(1) }).agent(`work; echo '<commit>${message.join("\n")}</commit>'; claim`);
  const env = { SHED_API_KEY: "k3y-0f-the-shed-1234567" };
  expect(await p.start(["run", "--agent-cmd", "agent", ...flags], { env }).done).toExit(0);
  const trailers = p.git("log", "-1", "--format=%(trailers)");
  expect(trailers).toMatch(/^Ralph-Run: \S+\nRalph-Iteration: 1\nRalph-Task: T1$/);
  expect(p.git("log", "-1", "--format=%B")).toBe(
    `Sand the top (skip ci)\n\nFixes (#12), with the key [SHED_API_KEY]. (skip netlify)\n\nRefs: 7\n\n${trailers}`,
  );
});

test("with no task and no message, the subject names the files", async ({ project }) => {
  const p = project({ "old.txt": "" }).agent("echo 1 | tee new.txt old.txt progress.txt; promise");
  expect(await p.run("Go.")).toExit(0);
  expect(p.subjects().at(-1)).toBe("Add new.txt; update old.txt");
});

test("the message for some work outlasts a request for its proof", async ({ project }) => {
  const half = writes("half.js", "export const half = (a) => a / 2;\n");
  const p = nodeProject(project, taskList(1)).agent(`${half}echo "<commit>Message $CALL</commit>"; claim`);
  expect(await p.run(...CHECK)).toExit(7);
  expect([p.calls(), p.subjects().at(-1)]).toEqual([2, "Message 1"]);
});

test("a hook that wants another known style costs no call, and refuses only once", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  p.write(hook("^feat: "));
  expect(await p.run()).toExit(0);
  expect([p.calls(), ...p.subjects()]).toEqual([2, "start", "feat: step 1 (T1)", "feat: step 2 (T2)"]);
  expect(p.sh('wc -l < "$OUT/hook"').trim()).toBe("3");
});

test.for(MODES)("any other complaint costs one call in the run, and no attempt: %j", async ([flags], { project }) => {
  const p = project({ "TASKS.md": CHAIN }).agent(
    `work; [ $CALL = 2 ] && echo '<commit>SHED-4: Sand it</commit>'; claim`,
  );
  p.write(hook("^SHED-[0-9]"));
  expect(await p.run("--max-attempts", "1", "--on-fail", "reset", ...flags)).toExit(0);
  expect([p.calls(), ...p.subjects()]).toEqual([
    4,
    "start",
    "SHED-4: Sand it",
    "SHED-4: T2 Step 2",
    "SHED-4: T3 Step 3",
  ]);
  expect(p.prompt(2)).toMatch(/Begin with the ticket.*Only the message was wrong/s);
  expect(p.prompt(4)).toMatch(/accepted `SHED-4: Sand it`.*Begin with the ticket/s);
  expect(p.git("log", "--format=%B").match(/^Ralph-Task/gm)).toHaveLength(3);
});

test("a hook that nothing satisfies ends the run after three calls, and keeps the work", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  p.write(hook("^never"));
  const run = await p.run();
  expect(run).toExit(5);
  expect([p.calls(), p.has("T1.txt"), p.read("TASKS.md")]).toEqual([3, true, taskList(2)]);
  expect(run.stdout).toMatch(/refused the commit's message in 3.*Begin\s+with\s+the\s+ticket/s);
  p.sh("rm .git/hooks/commit-msg");
  expect(await p.ralph("resume")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Step 1", "T2 Step 2"]);
});
