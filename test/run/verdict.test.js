import { expect, taskList, test } from "../support/test.js";

const UNBROKEN = ["--check", "test ! -e broken"];
const COUNTED = ["--check", 'echo run >> "$OUT/checks"'];

test("a suite that is red at the start and green with the last task accepts every task", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; claim");
  const run = await p.run("--check", "test -e T3.txt");
  expect(run).toExit(0);
  expect(p.calls()).toBe(3);
  expect(run.stdout.match(/Provisionally done/g)).toHaveLength(2);
  expect((await p.status()).verified).toBe(true);
});

test("a check that fails once by chance is run again, and reported as flaky", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('work; [ $CALL = 1 ] && touch "$OUT/hiccup"; claim');
  const run = await p.run("--check", '! rm "$OUT/hiccup"');
  expect(run).toExit(0);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(/Flaky +! rm/);
});

test("in a suite that is already red, a test that passed and now fails refuses", async ({ project }) => {
  const suite = `const { test } = require("node:test"); const { accessSync } = require("node:fs");
    test("keeps the old", () => accessSync("old.txt")); test("adds the new", () => accessSync("T2.txt"));`;
  const p = project({ "TASKS.md": taskList(2), "old.txt": "", "a.test.js": suite }).agent(
    "work; case $CALL in 1) rm old.txt;; 2) touch old.txt;; esac; claim",
  );
  const run = await p.run("--check", "node --test");
  expect(run).toExit(0);
  expect(run.stdout).toContain("Refused: tests that passed before now fail in `node --test`: keeps the old");
  expect(p.calls()).toBe(3);
});

test("a pass is reused while only the task file changes", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("[ $TASK = T2 ] || work; claim");
  expect(await p.run(...COUNTED)).toExit(0);
  expect(p.noted("checks").split("\n")).toHaveLength(3);
});

test.for(["git clean -qfdx", "echo broken > node_modules/dep/index.js", "rm node_modules/dep/index.js"])(
  "a pass is not reused once a file that no snapshot sees has changed: %s",
  async (script, { project }) => {
    const p = project({
      "PROMPT.md": "Go.",
      ".gitignore": "node_modules\n",
      "node_modules/dep/index.js": "fine\n",
    }).agent(`${script}; promise`);
    expect(await p.run("--check", "grep fine node_modules/dep/index.js", "--max-iterations", "1")).toExit(2);
  },
);

test("a check found at the start is never dropped", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go.", "package.json": '{"scripts":{"test":"true"}}' }).agent(
    "edit s/test/lint/ package.json; promise",
  );
  const run = await p.run("--max-iterations", "1");
  expect(run).toExit(2);
  expect(run.stdout).toContain("`npm test` passed before and now fails");
});

test("a check that the project gained can be replaced, but not just removed", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent(`
    case $CALL in
      1) echo '{"scripts":{"build":"true"}}' > package.json ;;
      2) rm package.json; promise ;;
      3) echo '{"scripts":{"test":"true"}}' > package.json; promise ;;
    esac`);
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.prompt(3)).toContain("`npm run build` failed");
  expect(run.stdout).toMatch(/Checks +✓ passed +npm test\n +Spent/);
});

test("a task's own check refuses its claim, and closes it out of turn", async ({ project }) => {
  const tasks = "- [ ] T1 One\n  - check: test -e one\n- [ ] T2 Two\n  - check: `test -e two`\n- [ ] T3 Three\n";
  const p = project({ "TASKS.md": tasks }).agent("case $CALL in 1) touch two;; 2) touch one;; 3) work;; esac; tick T");
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toContain("Refused: `test -e one`, the check of T1, fails");
  expect(run.stdout).toContain("Done: T1 One, T2 Two.");
  expect(p.calls()).toBe(3);
});

test("a task's own check must still pass on the final files", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 One\n  - check: test -e T1.txt\n- [ ] T2 Two\n" }).agent(
    "case $CALL in 1) work;; 2) work; rm T1.txt;; 3) touch T1.txt;; esac; claim",
  );
  expect(await p.run()).toExit(0);
  expect(p.prompt(3)).toContain("`test -e T1.txt` failed");
  expect(p.subjects().at(-1)).toBe("Repair the failing checks");
});

test("--on-fail retry keeps refused files for the next attempt", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("rm broken || touch broken first; claim");
  expect(await p.run(...UNBROKEN)).toExit(0);
  expect(p.tracked()).toContain("first");
});

test("--on-fail reset shelves refused work, and the next attempt starts clean", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    "if [ $CALL = 1 ]; then touch broken first; else work; fi; claim",
  );
  expect(await p.run(...UNBROKEN, "--on-fail", "reset")).toExit(0);
  expect(p.has("first")).toBe(false);
  const [shelf] = /refs\/ralph\/\S+\/shelved\/1/.exec(p.prompt(2));
  expect(p.git("ls-tree", "--name-only", shelf)).toContain("first");
});

test("--on-fail continue closes tasks provisionally, and gates only completion", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(
    "case $CALL in 1) touch broken;; 2) work;; 3) rm broken;; esac; claim",
  );
  const run = await p.run(...UNBROKEN, "--on-fail", "continue");
  expect(run).toExit(0);
  expect(run.stdout).not.toContain("Refused");
  expect(p.subjects()).toEqual(["start", "T1 Step 1", "T2 Step 2", "Repair the failing checks"]);
});

test("--on-fail stop ends the run with exit 1", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("touch broken; claim");
  expect(await p.run(...UNBROKEN, "--on-fail", "stop")).toExit(1);
  expect(p.calls()).toBe(1);
  expect(p.read("TASKS.md")).toBe(taskList(2));
});

test("tasks run in the order of their dependencies, and added ones are picked up", async ({ project }) => {
  const p = project({
    "TASKS.md": "- [ ] T1 Last\n  - depends: T2\n- [ ] T2 First\n\n## Optional\n- [ ] T9 Never\n",
  }).agent("work; [ $TASK = T2 ] && printf '\\n## More\\n- [ ] T3 Added\\n' >> TASKS.md; claim");
  expect(await p.run()).toExit(0);
  expect(p.subjects()).toEqual(["start", "T2 First", "T1 Last", "T3 Added"]);
});

test("a task that the agent removes is claimed, and stays removed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('work; edit "/$TASK/d" TASKS.md');
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.read("TASKS.md")).toBe("# Plan\n\n");
  expect(await p.status()).toMatchObject({ verified: true, tasks: { done: 2 } });
});

test("with --pick agent, the agent chooses, and still closes one task an iteration", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(`
    echo "$CALL:$TASK" > "$CALL.txt"
    case $CALL in 1) tick T3;; 2) tick T1; tick T2;; 3) claim;; esac`);
  expect(await p.run("--pick", "agent")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T3 Step 3", "T1 Step 1", "T2 Step 2"]);
  expect(p.read("1.txt")).toBe("1:\n");
});

test("a task behind a human gate waits for a person", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Deploy\n  - gate: human\n- [ ] T2 Build\n" }).agent("work; claim");
  expect(await p.run()).toExit(5);
  expect(p.has("T1.txt")).toBe(false);
  p.sh("sed '/gate/d' TASKS.md > t && mv t TASKS.md");
  expect(await p.ralph("resume")).toExit(0);
  expect(p.has("T1.txt")).toBe(true);
});
