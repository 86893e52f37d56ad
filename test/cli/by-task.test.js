import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { taskList, until } from "../support/sandpit.js";
import { storedRun } from "../support/stored-runs.js";
import { expect, test } from "../support/test.js";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/** Returns the added and removed lines of `ralph diff`. */
async function changed(p, ...args) {
  const result = await p.ralph("diff", ...args);
  expect(result).toExit(0);
  return result.stdout.split("\n").filter((line) => /^[+-](?![+-]{2} )/.test(line));
}

const snapshot = (p) => [p.git("rev-parse", "HEAD"), p.dirty(), p.git("diff", "HEAD"), p.read("TASKS.md")];

test("a task's diff has all its attempts, and nothing that the user did between or during them", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2), "log.txt": "start\n" }).agent(`
    case $CALL in
      1) echo first >> log.txt; touch broken ;;
      2) touch "$OUT/working"; await committed; echo second >> log.txt; rm broken; git commit -qm own log.txt ;;
      *) echo other >> log.txt ;;
    esac; claim`);
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  p.sh("echo mine >> log.txt && echo mine > between.txt && git add between.txt && git commit -qm between");
  const resumed = p.start(["resume", "--max-iterations", "3"]);
  await p.agentReaches("working");
  p.sh("echo mine > during.txt && git add during.txt && git commit -qm during during.txt");
  p.signalAgent("committed");
  expect(await resumed.done).toExit(0);

  expect(await changed(p, "--task", "T1")).toEqual(["+first", "+second"]);
  expect(await changed(p, "--task", "t2")).toEqual(["+other"]);
  expect((await changed(p)).filter((line) => !line.includes("Step"))).toEqual(["+first", "+second", "+other"]);
  expect((await p.ralph("diff", "--task", "T9")).stderr).toContain("The tasks are T1, T2.");
});

test("a rollback takes one task out, keeps the later ones and the user's edits, and can be undone", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(3), "shared.txt": LINES }).agent(`
    work; [ $TASK = T1 ] || echo $TASK >> progress.txt; case $TASK in T2) edit s/1/one/ shared.txt ;; T3) edit s/5/five/ shared.txt ;; esac
    echo "<attention>See $TASK</attention>"; claim`);
  expect(await p.run("--check", "true")).toExit(0);
  p.write({ "shared.txt": p.read("shared.txt").replace("9", "nine"), "staged.txt": "mine\n" });
  p.git("add", "staged.txt");
  const [before, dirty, commits] = [p.read("shared.txt"), p.dirty(), p.subjects()];

  expect(await p.ralph("rollback", "--task", "T2")).toExit(0);
  expect(p.subjects()).toEqual([...commits, "Roll back T2"]);
  expect([p.has("T2.txt"), p.has("T3.txt"), p.dirty()]).toEqual([false, true, dirty]);
  expect(p.read("shared.txt")).toBe(before.replace("one", "1"));
  expect(p.git("show", "HEAD:shared.txt")).toBe(LINES.replace("5", "five").trim());
  expect(p.git("show", "HEAD:TASKS.md")).toContain("[x] T1 Step 1\n- [ ] T2 Step 2\n- [x] T3");
  expect(await p.status()).toMatchObject({
    verified: false,
    proofs: [{ task: "T1" }, { task: "T3" }],
    attention: [{ task: "T1" }, { task: "T3" }],
  });
  expect(await changed(p, "--task", "T2")).toEqual([]);
  expect((await changed(p)).join()).not.toMatch(/one|nine/);

  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect([p.read("shared.txt"), p.has("T2.txt"), p.dirty()]).toEqual([before, true, dirty]);
  expect(await p.status()).toMatchObject({
    tasks: { done: 3 },
    proofs: [{}, { task: "T2" }, {}],
    attention: [{}, {}, {}],
  });
  expect(await changed(p, "--task", "T2")).toEqual(["+T2", "+T2", "-1", "+one"]);
});

test("work that others build on stays, and a redo then revises it in place", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(4) }).agent(`
    case $TASK in T3) echo changed > T1.txt ;; *) echo "$CALL" > "$TASK.txt" ;; esac; claim`);
  expect(await p.run("--check", "test ! -e T4.txt || test -e T2.txt")).toExit(0);
  const before = snapshot(p);
  for (const [task, words] of [
    ["T1", "conflicts with the later work of T3, in T1.txt"],
    ["T2", "would then fail. The later work of T3, T4 may rely on it"],
  ]) {
    const refused = await p.ralph("rollback", "--task", task);
    expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining(words)]);
    expect(snapshot(p)).toEqual(before);
  }
  expect(await p.status()).toMatchObject({ outcome: "complete", tasks: { done: 4 } });

  expect(await p.ralph("redo", "T2", "use whole cents")).toExit(0);
  expect(p.prompt(5)).toMatch(/revise it in place[^#]*use whole cents/);
  expect([p.calls(), p.dirty(), await changed(p, "--task", "T2")]).toEqual([5, "", ["+5"]]);
});

test("a redo runs only its task, in a run that has used its iterations, and must prove it anew", async ({
  project,
}) => {
  const list = "- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n";
  const p = project({ "TASKS.md": list }, { proof: true }).agent(`test ! -e $TASK.txt && work; claim`);
  expect(await p.run("--no-review", "--max-iterations", "2")).toExit(2);
  expect(await p.ralph("approve", "T1", "T2")).toExit(0);

  const redone = await p.ralph("redo", "T2", "use", "whole cents");
  expect(redone).toExit(7);
  expect(redone.stdout).toContain("the list has 1 task left: T3");
  expect(p.prompt(3)).toMatch(/was taken out[^#]*use whole cents/);
  expect((await p.status()).proofs).toMatchObject([{ by: ["person"] }, { task: "T2", by: [] }]);
  expect(p.has("T3.txt")).toBe(false);
  await p.ralph("resume");
  expect(p.has("T3.txt")).toBe(true);
});

test("with lanes, a task comes out of the user's branch after their own commit, and is redone", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; claim");
  expect(await p.run("--parallel", "3", "--check", "true")).toExit(0);
  for (const task of ["T1", "T2", "T3"]) expect(await changed(p, "--task", task)).toEqual([`+${task}`]);
  p.sh("echo mine > mine.txt && git add . && git commit -qm mine");
  expect(await p.ralph("rollback", "--task", "T2")).toExit(0);
  expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "T3.txt", "TASKS.md", "mine.txt"], ""]);
  expect(await p.ralph("redo", "T3", "--detach")).toExit(0);
  await p.ralph("status", "--watch");
  expect([p.calls(), p.dirty(), p.read("TASKS.md")]).toEqual([
    4,
    "",
    expect.stringContaining("[ ] T2 Step 2\n- [x] T3"),
  ]);
  expect((await changed(p)).join()).not.toContain("mine");
});

test("a run that 0.1.0 stored has a diff for each task", async ({ project }) => {
  for (const name of ["plain", "lanes"]) {
    const p = storedRun(project, name);
    const [{ task }] = (await p.status()).proofs;
    expect((await p.ralph("diff", "--task", task, "--stat")).stdout).toMatch(new RegExp(`^ ${task}\\.txt.*\\n 1 file`));
  }
});

test("--only runs the chosen tasks, and does not call the list done", async ({ project }) => {
  const list =
    "- [ ] T1 One\n- [ ] T2 Two\n  - depends: T1\n- [ ] T3 Three\n- [ ] T4 Four\n  - gate: human\n- [ ] T5 Five\n";
  const p = project({ "TASKS.md": list }).agent("work; claim");
  for (const [args, words] of [
    [["T2"], "Did you mean `ralph run --only T2`?"],
    [["--only", "T2"], "Add --only T1"],
    [["--only", "T9"], 'There is no task "T9"'],
  ]) {
    const refused = await p.run(...args);
    expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining(words)]);
  }
  const ran = await p.run("--only", "T2", "--only", "T1", "--check", "true");
  expect(ran).toExit(0);
  expect(ran.stdout).toContain(
    "(chosen tasks only). The chosen work is done, and the list has 3 tasks left: T3, T4, T5.",
  );

  const red = await p.run("--only", "T5", "--check", "test -e T3.txt");
  expect([red.code, p.calls(), p.has("T3.txt")]).toEqual([1, 3, false]);
  // The latest run found T2 done, so its work is looked up in the run before.
  expect(await p.ralph("rollback", "--task", "T2")).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "T5.txt", "TASKS.md"]);
  expect((await p.ralph("task-ids")).stdout).toBe("T1\nT2\nT3\nT4\nT5\n");
});

test("a redo first finishes the task whose unaccepted work is in the files", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(`work; rm -f broken; [ $CALL != 2 ] || touch broken; claim`);
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "2")).toExit(2);
  expect(await p.ralph("redo", "T1")).toExit(0);
  expect(p.subjects().slice(1)).toEqual(["T1 Step 1", "Roll back T1", "T2 Step 2", "T1 Step 1"]);
  expect([p.dirty(), await changed(p, "--task", "T2")]).toEqual(["", ["+T2"]]);
});

test("a task's work in an earlier run belongs to it, until a person reopens it in the list", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > $CALL.txt; [ $CALL = 1 ] || claim");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect(await p.run()).toExit(0);
  expect(await changed(p, "--task", "T1")).toEqual(["+1", "+2"]);
  expect(await p.ralph("rollback", "--task", "T1")).toExit(0);
  expect(p.tracked()).toEqual(["TASKS.md"]);
  expect(await p.run()).toExit(0);
  expect(await changed(p, "--task", "T1")).toEqual(["+3"]);
  p.sh(String.raw`printf '# Plan\n\n- [ ] T1 Step 1\n' > TASKS.md && git commit -qam again`);
  expect(await p.run()).toExit(0);
  expect(await changed(p, "--task", "T1")).toEqual(["+4"]);
});

test("held work that a rollback took out is held again after an undo", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--approve", "first")).toExit(5);
  expect(await p.ralph("rollback", "--task", "T1")).toExit(0);
  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect([(await p.ralph("resume")).code, p.calls()]).toEqual([5, 1]);
  expect(await p.ralph("reject", "No")).toExit(0);
  expect(await p.ralph("resume")).toExit(5);
  expect(p.prompt(2)).toContain("T1 Step 1");
});

test("a rollback that would fail a final check is refused", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--final-check", "test -e T1.txt")).toExit(0);
  const refused = await p.ralph("rollback", "--task", "T1");
  expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining("`test -e T1.txt` would then fail")]);
});

test.for([[[]], [["--parallel", "2"]]])(
  "a task that was split goes with its parts: %j",
  async ([flags], { project }) => {
    const list = "- [ ] T1 Build the roof\n  - check: `test -e T1a.txt -a -e T1b.txt`\n- [ ] T2 Paint\n";
    const script = String.raw`case "$RALPH_ROLE $TASK" in
    planner*) result 'PART: Beams | Oak.\nPART: Tiles | Clay.\nSPLIT' 1; exit ;;
    review*) result APPROVE 1; exit ;;
    *T1) [ -e T1b.txt ] || echo $CALL > try ;;
    *) work; grep -q "use slate" "$PROMPT" && echo $TASK >> "$OUT/told" ;;
  esac; result '<promise>TASK_DONE</promise>' 1`;
    const p = project({ "TASKS.md": list }, { proof: true }).agent(script, "claude");
    expect(await p.ralph("run", "--agent", "claude", "--max-attempts", "4", ...flags)).toExit(0);
    expect(await changed(p, "--task", "T1")).toEqual(["+T1a", "+T1b"]);

    expect((await p.ralph("rollback", "--task", "T1a")).stdout).toContain("also T1, which it is a part of");
    expect((await p.status()).proofs).toMatchObject([{ task: "T1b" }, { task: "T2" }]);
    expect(await p.ralph("rollback", "--undo")).toExit(0);
    expect(await p.status()).toMatchObject({ tasks: { done: 4 } });

    const redone = await p.ralph("redo", "T1", "use slate");
    expect(redone).toExit(0);
    expect(p.git("show", "--name-only", "--format=", ":/Roll back T1\n")).toBe("T1a.txt\nT1b.txt\nTASKS.md");
    expect([p.noted("told"), p.dirty()]).toEqual(["T1a\nT1b", ""]);
    expect((await p.status()).proofs[2]).toMatchObject({ task: "T1", by: expect.arrayContaining(["test"]) });
  },
);

test.for([
  ["resume", ["--parallel", "2"], (runId) => ["resume", runId, "--max-iterations", "5"]],
  ["redo", [], (runId) => ["redo", "T1", "--run", runId]],
])("the %s of an older run does not verify what a later one left unproven", async ([, flags, command], { project }) => {
  const list = "- [ ] T1 One\n  - check: `test -e T1.txt`\n- [ ] T2 Two\n  - depends: T1\n";
  const p = project({ "TASKS.md": list }, { proof: true }).agent("work; claim");
  expect(await p.run("--no-review", "--check", "true", "--max-iterations", "1", ...flags)).toExit(2);
  const { runId } = await p.status();
  expect(await p.run("--no-review", "--check", "true")).toExit(7);
  const again = await p.ralph(...command(runId));
  expect([again.code, again.stdout]).toEqual([7, expect.stringContaining("1 task has no proof: T2.")]);
});

test.for([
  ["ralph cancel", (p) => p.ralph("cancel")],
  ["Ctrl+C", (_, { child }) => child.kill("SIGINT")],
])("%s stops a redo while it tries the checks", async ([, stop], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  const check = 'test -e T1.txt || test ! -e "$OUT/slow" || { touch "$OUT/checking"; sleep 600; }';
  expect(await p.run("--check", check)).toExit(0);
  const before = snapshot(p);
  p.signalAgent("slow");
  const redo = p.start(["redo", "T1"]);
  await p.agentReaches("checking");
  await stop(p, redo);
  await redo.done;
  await p.allGone();
  expect(redo.child.signalCode ?? redo.child.exitCode).toBeOneOf([130, "SIGINT"]);
  expect([p.calls(), snapshot(p)]).toEqual([1, before]);
});

test("a task that a later run did is rolled back in that run", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  const { runId: first } = await p.status();
  expect(await p.run("--only", "T2")).toExit(0);
  const { runId: second } = await p.status();
  const before = snapshot(p);
  const refused = await p.ralph("rollback", first, "--task", "T2");
  expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining(`ralph rollback ${second} --task T2`)]);
  expect(snapshot(p)).toEqual(before);
  expect(await p.ralph("rollback", second, "--task", "T2")).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "TASKS.md"]);
});

test("a cancel stops a redo that has taken the work out, and has not yet started the agent", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  expect(await p.run("--check", "true")).toExit(0);
  const gitThatWaits = `#!/bin/sh
    case "$*" in *rev-parse*) grep -q redo-requested "${p.journalFile()}" && mkdir "$OUT/between" 2> /dev/null &&
      until [ -e "$OUT/cancelled" ]; do sleep 0.05; done ;; esac
    exec "${p.sh("command -v git")}" "$@"`;
  writeFileSync(join(p.bin, "git"), gitThatWaits, { mode: 0o755 });
  const redo = p.start(["redo", "T1"]);
  await p.agentReaches("between");
  const cancel = p.ralph("cancel");
  const inbox = join(p.runFolder(), "inbox");
  const hasMessage = () => readdirSync(inbox, { recursive: true }).some((name) => name.endsWith(".json"));
  await until(() => existsSync(inbox) && hasMessage(), "the cancel to reach the redo");
  p.signalAgent("cancelled");
  expect(await redo.done).toExit(130);
  expect([(await cancel).stdout, p.calls()]).toEqual([expect.stringContaining("Stopped by ralph cancel"), 1]);
  expect(await p.ralph("resume")).toExit(0);
  expect(p.has("T1.txt")).toBe(true);
});

test.for([[[]], [["--worktree"]]])(
  "a refused rollback of a task leaves a run paused: %j",
  async ([flags], { project }) => {
    const p = project({ "TASKS.md": taskList(3) }).agent(`
    [ $TASK = T2 ] && { touch "$OUT/working"; await asked; }; work; claim`);
    const run = p.startRun("--check", "test -e T1.txt || test ! -e T2.txt", ...flags);
    await p.agentReaches("working");
    await p.ralph("pause");
    p.signalAgent("asked");
    await until(() => p.events().some(({ type }) => type === "run-paused"), "the pause");
    const refused = await p.ralph("rollback", "--task", "T1");
    expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining("would then fail")]);
    expect((await p.status()).state).toBe("paused");
    expect(await p.ralph("rollback", "--task", "T2")).toExit(0);
    expect(await run.done).toExit(130);
    expect((await p.status()).tasks).toMatchObject({ done: 1, open: 2 });
  },
);
