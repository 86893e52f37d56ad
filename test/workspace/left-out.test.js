import { expect, taskList, test } from "../support/test.js";

/** Every path in any commit or snapshot. */
const everStored = (p) =>
  [...new Set(p.git("log", "--all", "--format=", "--name-only").split("\n").filter(Boolean))].sort();

test("dependencies and secrets are never committed or snapshotted, even with no .gitignore", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".env.example": "" }).agent(`
    mkdir -p node_modules/x app/node_modules env/lib __pycache__
    touch node_modules/x/i.js app/node_modules/i.js env/pyvenv.cfg env/lib/x.py __pycache__/a.pyc .env app/.env.local key.pem
    echo KEY= > .env.example; work; claim`);
  const run = await p.run();
  expect(run).toExit(0);
  for (const { stdout } of [run, await p.ralph("status")]) expect(stdout).toMatch(/Left out of git, .*key\.pem/);
  expect(everStored(p)).toEqual([".env.example", "T1.txt", "TASKS.md"]);
});

test("what the checks write is never committed, also when the agent runs them too", async ({ project }) => {
  const check = "#!/bin/sh\nmkdir -p dist; echo $$ > dist/$$.js; echo $$ > dist/app.js; echo $$ > results.xml\n";
  const p = project({ "TASKS.md": taskList(2), "check.sh": check, "stamp.txt": "" }).agent("work; ./check.sh; claim");
  expect(await p.run("--check", "./check.sh", "--check", "echo $$ > stamp.txt")).toExit(0);
  expect(everStored(p)).toEqual(["T1.txt", "T2.txt", "TASKS.md", "check.sh", "stamp.txt"]);
  expect(p.git("show", "HEAD:stamp.txt")).toBe("");
});

test("a build that the agent runs first is known for output once a check rewrites it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; mkdir dist; cp T1.txt dist/; claim");
  expect(await p.run("--check", "[ ! -e T1.txt ] || cp T1.txt dist/")).toExit(0);
  expect(everStored(p)).toEqual(["T1.txt", "TASKS.md"]);
});

test("the agent's work is committed when a check formats it, or made the file first", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo loud > new.txt; echo mine > seed.txt; claim");
  const format = "[ -e seed.txt ] || touch seed.txt; [ ! -e new.txt ] || echo LOUD > new.txt";
  expect(await p.run("--check", format)).toExit(0);
  expect([p.git("show", "HEAD:new.txt"), p.git("show", "HEAD:seed.txt"), p.dirty()]).toEqual(["LOUD", "mine", ""]);
});

test("source in a folder with a name like a build's is committed, though a check formats it or writes beside it", async ({
  project,
}) => {
  const folders = "build src/build src/coverage src/reports";
  const p = project({ "TASKS.md": taskList(2) }).agent(`for f in ${folders}; do echo $TASK > $f/$TASK.js; done; claim`);
  const check = `for f in ${folders}; do mkdir -p $f; echo $$ > $f/log; done; for f in src/*/*.js; do [ ! -e $f ] || echo tidy > $f; done`;
  expect(await p.run("--check", check)).toExit(0);
  expect(p.tracked()).toEqual([
    "TASKS.md",
    ...folders.split(" ").flatMap((folder) => [`${folder}/T1.js`, `${folder}/T2.js`]),
  ]);
});

test("a tracked file that only a check changed is named at the end", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "deps.lock": "" }).agent("work; claim");
  expect((await p.run("--check", "ls > deps.lock")).stdout).toMatch(/Left out of git, .*: deps\.lock/);
});

test("a file that the agent stops tracking leaves the commit, and stays on disk", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "local.yml": "" }).agent(
    "git rm -q --cached local.yml; echo local.yml > .gitignore; claim",
  );
  expect(await p.run()).toExit(0);
  expect([p.tracked(), p.dirty(), p.has("local.yml")]).toEqual([[".gitignore", "TASKS.md"], "", true]);
});

test.for([
  ["accepted", "claim", 0],
  ["refused", "touch broken; claim", 2],
])("a rollback tracks again a file that %s work stopped tracking", async ([, rest, exit], { project }) => {
  const p = project({ "TASKS.md": taskList(1), "local.yml": "" });
  p.agent(`git rm -q --cached local.yml; echo local.yml > .gitignore; ${rest}`);
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(exit);
  p.write({ "local.yml": "mine\n" });
  const before = [p.tracked(), p.dirty()];
  expect(await p.ralph("rollback", "0")).toExit(0);
  expect([p.tracked(), p.dirty(), p.read("local.yml")]).toEqual([["TASKS.md", "local.yml"], " M local.yml", "mine\n"]);
  expect(await p.ralph("rollback", "--undo")).toExit(0);
  expect([p.tracked(), p.dirty(), p.read("local.yml")]).toEqual([...before, "mine\n"]);
});

test("the checks' output is no progress", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo ok");
  expect(await p.run("--check", "echo $$ > $$.log; false")).toExit(4);
});

test("files that were ignored at the start stay safe when the agent rewrites .gitignore", async ({ project }) => {
  const p = project({
    "TASKS.md": taskList(2),
    ".gitignore": "*.db\nprivate/\n",
    "src/a.db": "data",
    "private/x": "",
  }).agent("if [ $TASK = T1 ]; then : > .gitignore; touch src/new.js; claim; else work; echo BLOCKED; fi");
  expect(await p.run()).toExit(5);
  expect(p.tracked()).toEqual([".gitignore", "TASKS.md", "src/new.js"]);
  expect([p.read("src/a.db"), p.has("private/x")]).toEqual(["data", true]);
});

test("a file that a later attempt ignores is not committed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    "if [ $CALL = 1 ]; then touch junk.log broken; else rm broken; echo '*.log' > .gitignore; fi; claim",
  );
  expect(await p.run("--check", "test ! -e broken")).toExit(0);
  expect(p.tracked()).toEqual([".gitignore", "TASKS.md"]);
});

test("a task list that git ignores is ticked, and not committed", async ({ project }) => {
  const p = project({ ".gitignore": ".ralph\n", ".ralph/fix_plan.md": taskList(2) }).agent("work; claim");
  expect(await p.run()).toExit(0);
  expect(p.read(".ralph/fix_plan.md")).toBe(taskList(2).replaceAll("[ ]", "[x]"));
  expect(p.tracked()).toEqual([".gitignore", "T1.txt", "T2.txt"]);
});

test("Ralph's own records stay out, when they are kept in the project", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.env.RALPH_HOME = `${p.dir}/state`;
  expect(await p.run()).toExit(0);
  expect(everStored(p)).toEqual(["T1.txt", "TASKS.md"]);
});
