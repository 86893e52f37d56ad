import { expect, taskList, test } from "../support/test.js";

const marks = (p) => p.read("TASKS.md").match(/\[.\]/g).join("");
const files = (p) =>
  p
    .sh("ls")
    .split("\n")
    .filter((name) => name !== "TASKS.md");

test("diff shows the whole run, or one iteration, even a shelved one", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; if [ $TASK = T2 ]; then echo BLOCKED; else claim; fi");
  await p.run();
  p.git("gc", "-q", "--prune=now");
  const changed = async (...args) => (await p.ralph("diff", ...args)).stdout.match(/(?<=^\+\+\+ b\/)T\d/gm);
  expect([await changed(), await changed("1"), await changed("2")]).toEqual([["T1", "T3"], ["T1"], ["T2"]]);
  expect((await p.ralph("diff", "--stat")).stdout).toContain("3 files changed");
  expect(await p.ralph("diff", "4")).toExit(64);
});

test("rollback returns to an iteration by adding a commit, and can be undone", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; claim");
  await p.run();
  p.write({ mine: "after the run\n", "T3.txt": "edited\n" });

  expect(await p.ralph("rollback", "1")).toExit(0);
  expect([files(p), marks(p), p.dirty()]).toEqual([["T1.txt", "mine"], "[x][ ][ ]", "?? mine"]);
  expect(p.subjects().slice(-2)).toEqual(["T3 Step 3", "Roll back to iteration 1"]);
  expect(await p.status()).toMatchObject({ verified: false, tasks: { done: 1, open: 2 } });

  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect([marks(p), p.read("T3.txt"), p.dirty()]).toEqual(["[x][x][x]", "edited\n", " M T3.txt\n?? mine"]);
});

test("rollback 0 gives back the user's uncommitted work, and resume goes on from there", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), shared: "0\n" }).agent("work; echo $TASK >> shared; claim");
  p.write({ shared: "mine\n" });
  await p.run();
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect([files(p), p.read("shared"), p.dirty()]).toEqual([["shared"], "mine\n", " M shared"]);

  expect(await p.ralph("resume", "--max-iterations", "4")).toExit(0);
  expect([marks(p), p.read("shared"), p.dirty()]).toEqual(["[x][x]", "mine\nT1\nT2\n", ""]);
});

test("rollback reopens the tasks of a list that git ignores, in a repository that had no commit", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2), ".gitignore": "TASKS.md\n" }, { commit: false }).agent("work; claim");
  await p.run();
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect([files(p), marks(p), p.dirty()]).toEqual([[], "[ ][ ]", "?? .gitignore"]);
});

test("rollback refuses a run that is going, and ends one that is paused", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('work; touch "$OUT/working"; await go; claim');
  const run = p.startRun();
  await p.agentReaches("working");
  expect(await p.ralph("rollback", "0")).toExit(64);
  await p.ralph("pause");
  p.signalAgent("go");
  await run.prints("Paused");
  expect([(await p.ralph("rollback", "--undo")).code, (await p.status()).state]).toEqual([64, "paused"]);
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect([(await run.done).code, files(p)]).toEqual([130, []]);
});

test("clean removes old runs and their refs, but not the only copy of shelved work", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > work.txt; [ $CALL = 1 ] && echo BLOCKED; promise");
  const ids = [];
  for (const args of [[], ["Second."], ["Third."]]) {
    await p.run(...args);
    ids.push((await p.status()).runId);
  }
  const kept = () => ids.filter((id) => p.git("for-each-ref", `refs/ralph/${id}/`) !== "");

  await p.ralph("clean", "--all", "--force", "--dry-run");
  expect(kept()).toEqual(ids);
  expect((await p.ralph("clean")).stdout).toContain(`refs/ralph/${ids[0]}/shelved/1`);
  expect(kept()).toEqual([ids[0], ids[2]]);
  expect(await p.ralph("logs", ids[1])).toExit(64);
  await p.ralph("clean", "--all", "--force");
  expect(kept()).toEqual([]);
});

test("rollback spares the user's edits where it can, and names them where it cannot", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  await p.run();
  p.write({ "T1.txt": "mine\n", "T2.txt": "mine\n", "TASKS.md": `${p.read("TASKS.md")}- [ ] T3 Added\n` });
  expect((await p.ralph("rollback", "1")).stdout).toContain("your later edits to T2.txt went back too");
  expect([files(p), p.read("T1.txt"), marks(p)]).toEqual([["T1.txt"], "mine\n", "[x][ ][ ]"]);

  expect(await p.ralph("rollback", "0")).toExit(0);
  expect(await p.ralph("rollback", "2")).toExit(0);
  expect([files(p), marks(p)]).toEqual([["T1.txt", "T2.txt"], "[x][x][ ]"]);
});

test("rollback also takes back the work of a call that failed", async ({ project }) => {
  const result = { type: "result", is_error: true, api_error_status: 401, result: "Invalid API key" };
  const p = project({ "TASKS.md": taskList(1) }).agent(`work; echo '${JSON.stringify(result)}'`, "claude");
  expect(await p.ralph("run")).toExit(6);
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect(p.dirty()).toBe("");
});

test("the next command names a run that is not the latest, and a run that is resumed becomes it", async ({
  project,
}) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo $CALL > work.txt");
  await p.run("--max-iterations", "1");
  const { runId } = await p.status();
  await p.run("--max-iterations", "1");
  expect((await p.ralph("status", runId)).stdout).toContain(`ralph resume ${runId} --max-iterations 2`);
  await p.ralph("resume", runId, "--max-iterations", "2");
  expect(await p.status()).toMatchObject({ runId, iterations: 2 });
});

test("a piped diff is a patch, binary files too", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("head -c 9 /dev/zero > zeros; claim");
  await p.run();
  p.write({ "../patch": (await p.ralph("diff")).stdout });
  p.sh("git reset -q --hard HEAD~1; git apply ../patch");
  expect(p.read("zeros")).toBe("\0".repeat(9));
});
