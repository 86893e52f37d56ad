import { describeFiles, gitObjects } from "../support/files.js";
import { expect, taskList, test } from "../support/test.js";

const BLOCK = "echo BLOCKED: no";
const STRIP = `git config filter.strip.clean "sed /^out/d"; git config filter.strip.smudge cat; echo 'f filter=strip' > .gitattributes`;
const COMMIT = "git add -A; git commit -qm Mine";

/** The files but for the task list, whose marks move on. */
function picture(p) {
  const { "TASKS.md": _, ...files } = describeFiles(p.dir);
  return files;
}

test.for([
  ["a clean filter", `${STRIP}; printf 'code\\nout 1\\n' > f`],
  [
    "a filter that keeps the size",
    `git config filter.up.clean 'tr a-z A-Z'; echo 'f filter=up' > .gitattributes; echo Code > f`,
  ],
  [
    "a smudge filter that has not run",
    `git config filter.up.smudge 'tr a-z A-Z'; echo 'f filter=up' > .gitattributes; echo code > f`,
  ],
  ["autocrlf, over LF", "git config core.autocrlf true; echo code > f"],
  ["autocrlf, over mixed endings", "git config core.autocrlf input; printf 'a\\r\\nb\\n' > f"],
  ["eol=crlf, over LF", "echo 'f eol=crlf' > .gitattributes; echo code > f"],
  ["ident", "echo 'f ident' > .gitattributes; echo '$Id: mine $' > f"],
  ["an encoding", "echo 'f working-tree-encoding=UTF-16' > .gitattributes; printf '\\376\\377\\000a' > f"],
  ["mode 0600", "echo code > f; chmod 600 f"],
  ["mode 0750 with core.fileMode off", "git config core.fileMode false; echo code > f; chmod 750 f"],
])("shelving gives back the exact file, under %s", async ([, setUp], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`rm f; printf '\\376\\377\\000b' > f; ${BLOCK}`);
  p.sh(`exec 2> /dev/null; ${setUp}; ${COMMIT}`);
  const before = picture(p);
  const run = await p.run();
  expect(run).toExit(5);
  expect(picture(p)).toEqual(before);
  expect(run.stdout).toContain("Shelving put back f.");
});

test("a change that git cannot see is shelved too, and an accepted one stays", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), key: "k\n", conf: "c\n" }).agent(
    `if [ $TASK = T1 ]; then chmod 640 conf; work; claim; else chmod 666 key conf; echo code > f; ${BLOCK}; fi`,
  );
  p.sh(`${STRIP}; printf 'code\\nout 1\\n' > f; chmod 600 key; ${COMMIT}`);
  expect(await p.run()).toExit(5);
  expect(picture(p)).toMatchObject({ key: "600 k\n", conf: "640 c\n", f: "644 code\nout 1\n" });
});

test("outputs that the user adds while the run is stopped outlast the shelving of earlier work", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `if [ $CALL = 1 ]; then touch broken; claim; else echo other > f; ${BLOCK}; fi`,
  );
  p.sh(`${STRIP}; echo code > f; ${COMMIT}`);
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  p.sh("echo out 2 >> f; chmod 600 f");
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(5);
  expect([picture(p).f, p.has("broken")]).toEqual(["600 code\nout 2\n", false]);
});

test.for([
  ["the guard", "echo other > f; work; claim", "--protect", "f", "--max-iterations", "1"],
  ["a reviewer's undoing", "work; claim", "--review", "cmd:echo other > f; chmod 644 f; echo APPROVE"],
])("%s gives back the exact file", async ([, script, ...flags], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(script);
  p.sh(`${STRIP}; printf 'code\\nout 1\\n' > f; chmod 600 f; ${COMMIT}`);
  await p.run(...flags);
  expect([picture(p).f, p.has("T1.txt")]).toEqual(["600 code\nout 1\n", true]);
});

test("work from lanes keeps the mode of a file that it replaces, and a copy of what git did not have", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo new > f; claim");
  p.sh(`${STRIP}; printf 'code\\nout 1\\n' > f; chmod 600 f; ${COMMIT}`);
  const run = await p.run("--parallel", "2");
  expect([run.code, picture(p).f]).toEqual([0, "600 new\n"]);
  await p.ralph("recover", /Your copies are in (\S+)/.exec(run.stdout)[1]);
  expect(picture(p).f).toBe("600 code\nout 1\n");
});

test.for([
  ["deleted", "git rm -q .env"],
  ["only untracked", "echo SAMPLE=2 > .env; git rm -qf --cached .env"],
])(
  "a real .env, written where a task has %s the sample, comes back after a rollback",
  async ([, untrack], { project }) => {
    const p = project({ "TASKS.md": taskList(1), ".env": "SAMPLE=1\n" });
    expect(await p.agent(`${untrack}; echo .env > .gitignore; claim`).run()).toExit(0);
    p.sh("echo PASSWORD=only-here > .env; chmod 600 .env");
    const before = picture(p);
    const { stdout } = await p.ralph("rollback", "0");
    expect(stdout).toMatch(/what you had in \.env was replaced too, and is in \S+/);
    expect(p.read(".env")).toBe("SAMPLE=1\n");
    expect(await p.ralph("rollback", "--undo")).toExit(0);
    expect(picture(p)).toEqual(before);
    expect(gitObjects(p)).not.toContain("only-here");
  },
);

test("a file that the user saves while the checks run is named by a rollback, and returned by its undoing", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2), f: "0\n" }).agent("[ $TASK = T1 ] && echo 1 > f; work; claim");
  const check = `[ ! -e T2.txt ] || { touch "$OUT/checking"; until [ -e "$OUT/saved" ]; do sleep 0.05; done; }`;
  const run = p.startRun("--check", check);
  await p.agentReaches("checking");
  p.write({ f: "mine\n" });
  p.signalAgent("saved");
  await run.done;
  expect((await p.ralph("rollback", "0")).stdout).toContain("what you had in f was replaced too");
  expect(p.read("f")).toBe("0\n");
  await p.ralph("rollback", "--undo");
  expect(p.read("f")).toBe("mine\n");
});

test.for([
  ["a folder that replaced a file", "rm data; mkdir data; touch data/new; mv app.db data/", "data.moved/data/app.db"],
  ["the place of a folder", "rm -r src; mv app.db src; echo /src >> .git/info/exclude", "src.moved/src"],
  ["a new folder", "mkdir var; touch var/new; mv app.db var/", "var/app.db"],
])("shelving leaves on the disk an ignored file that the agent moved into %s", async ([, move, place], { project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": "*.db\n", data: "d\n", "src/a": "a\n" });
  p.write({ "app.db": "rows\n" });
  const run = await p.agent(`${move}; ${BLOCK}`).run();
  expect(run).toExit(5);
  expect([p.read(place), p.read("data"), p.read("src/a"), p.dirty()]).toEqual(["rows\n", "d\n", "a\n", ""]);
  expect(Object.keys(picture(p)).filter((path) => path.endsWith("/new"))).toEqual([]);
});

test("undoing a rollback moves back the ignored files that were in its way", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": "*.db\n", data: "d\n" });
  expect(await p.agent("rm data; mkdir data; touch data/schema; claim").run()).toExit(0);
  p.write({ "data/app.db": "rows\n" });
  const before = picture(p);
  expect((await p.ralph("rollback", "0")).stdout).toContain("it is now data.moved/data");
  await p.ralph("rollback", "--undo");
  expect(picture(p)).toEqual(before);
});
