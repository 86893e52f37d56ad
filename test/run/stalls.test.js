import { expect, taskList, test } from "../support/test.js";

test("an agent that only answers ok stalls after two iterations", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo ok");
  const run = await p.run();
  expect(run).toExit(4);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(/Stalled\..*Agent said +ok.*Next +ralph/s);
});

test("flipping a file between two versions stalls", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent(
    "echo $((CALL % 2)) > flip.txt; git add flip.txt; git commit -qm flip",
  );
  expect(await p.run()).toExit(4);
  expect(p.calls()).toBe(4);
});

test("notes in progress.txt are not progress", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo $CALL >> progress.txt");
  expect(await p.run()).toExit(4);
  expect(p.calls()).toBe(2);
});

test("work that the agent commits by itself is no stall", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent(
    "touch $CALL.txt; git add -A; git commit -qm $CALL; [ $CALL = 4 ] && promise; true",
  );
  expect(await p.run()).toExit(0);
  expect(p.subjects()).toEqual(["start", "1", "2", "3", "4"]);
});

test("a task that can never be finished is blocked and shelved, and the others are done", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(3)}- [ ] T4 After\n  - depends: T2\n` }).agent(
    'work; [ $TASK = T2 ] && [ ! -e "$OUT/mended" ] && echo $CALL > broken; claim',
  );
  const run = await p.run("--check", "test ! -e broken", "--max-attempts", "3");
  expect(run).toExit(5);
  expect(p.calls()).toBe(5);
  expect(p.read("TASKS.md").match(/\[.\]/g)).toEqual(["[x]", "[!]", "[x]", "[ ]"]);
  expect(p.tracked()).toEqual(["T1.txt", "T3.txt", "TASKS.md"]);
  expect(p.dirty()).toBe("");
  const [, shelf] = /Its work +git show (\S+)/.exec(run.stdout);
  expect(p.git("show", `${shelf}:broken`)).toBe("4");
  expect(p.prompt(5)).not.toContain("was refused");
  expect((await p.status()).tasks).toEqual({ done: 2, open: 1, blocked: 1 });

  p.signalAgent("mended");
  expect(await p.ralph("resume")).toExit(0);
  expect(p.dirty()).toBe("");
});

test("BLOCKED shelves the task at once, sparing signs and added tasks", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`
    work
    [ $TASK = T1 ] || { claim; exit; }
    echo 'Ask for the key.' > SIGNS.md; echo '- [ ] T2 Added' >> TASKS.md
    echo 'BLOCKED: there is no key for the payment service'`);
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/Blocked +T1 Step 1\n +BLOCKED: there is no key/);
  expect([p.has("T1.txt"), p.has("SIGNS.md"), p.has("T2.txt")]).toEqual([false, true, true]);
});

test("BLOCKED ends a prompt-only run, and shelves nothing", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("touch broken; echo 'No key.'; echo '<promise>BLOCKED</promise>'");
  const run = await p.run("--check", "test ! -e broken");
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/Agent said +No key\./);
  expect(p.has("broken")).toBe(true);
});

test("two tasks in a row with no progress end the run as stalled", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(4) }).agent("echo ok");
  expect(await p.run()).toExit(4);
  expect(p.calls()).toBe(4);
  expect((await p.status()).tasks).toEqual({ done: 0, open: 2, blocked: 2 });
});

test("the last allowed iteration can complete the run", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--max-iterations", "2")).toExit(0);
});
