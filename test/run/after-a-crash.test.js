import { expect, taskList, test } from "../support/test.js";

async function crash(p, ...args) {
  const run = p.startRun(...args);
  await p.agentReaches("hanging");
  run.child.kill("SIGKILL");
  await p.allGone();
}

test("what the user edits after a crash is theirs, and what the agent left is the task's", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3), mine: "0\n" }).agent(
    "[ $CALL = 1 ] && work && tick T1 && hang; [ $CALL = 2 ] || work; claim",
  );
  await crash(p);
  expect((await p.ralph("logs")).stdout).toContain("The runner died here");
  p.write({ mine: "1\n", extra: "", "TASKS.md": p.read("TASKS.md").replace("[ ] T2", "[-] T2") });

  expect(await p.ralph("resume")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Step 1", "T3 Step 3"]);
  expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "T3.txt", "TASKS.md", "mine"], " M mine\n?? extra"]);
});

test("a crash in a commit's hook leaves no lock, and the task lands once with no new call", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.write({
    ".git/hooks/pre-commit": '#!/bin/sh\n[ -e "$OUT/hanging" ] || { touch "$OUT/hanging"; "$OUT/sleep" 600; }\n',
    mine: "",
  });
  p.git("add", "mine");
  await crash(p);
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), p.subjects(), p.dirty()]).toEqual([1, ["start", "T1 Step 1"], "A  mine"]);
});

test.for([
  ["resume", (p) => p.ralph("resume")],
  ["a new run", (p) => p.run()],
  ["clean and a new run", (p) => p.ralph("clean", "--all").then(() => p.run())],
])("a dead agent's ticks are undone, though the user has edited the list since: %s", async ([, goOn], { project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(
    "[ $CALL = 1 ] && tick T && edit /T3/d TASKS.md && hang; work; claim",
  );
  await crash(p);
  p.write({ "TASKS.md": `${p.read("TASKS.md")}- [ ] T4 Added\n` });
  expect(await goOn(p)).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "T4.txt", "TASKS.md"]);
});

test.for([
  ["redo", (runId) => ["redo", "T1", "--run", runId], ["[x]", "[ ]"]],
  ["rollback", (runId) => ["rollback", runId, "--task", "T1"], ["[ ]", "[ ]"]],
])("a %s in an older run undoes a dead agent's tick", async ([, command, marks], { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("[ $TASK = T2 ] && tick T2 && hang; work; claim");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  const { runId } = await p.status();
  await crash(p);
  expect(await p.ralph(...command(runId))).toExit(0);
  expect([p.read("TASKS.md").match(/\[.\]/g), p.dirty()]).toEqual([marks, ""]);
});
