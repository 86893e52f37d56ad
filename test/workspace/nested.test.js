import { describe } from "vitest";
import { expect, taskList, test } from "../support/test.js";

const repository = (place) =>
  `git init -q ${place}; (cd ${place}; echo old > a; echo old > b; git add .; git commit -qm Start)`;
const SUBMODULE = `${repository('"$OUT/lib"')}
  git -c protocol.file.allow=always submodule -q add "$OUT/lib" sub 2> /dev/null; git commit -qm Sub`;
const IGNORED = `${repository("sub")}; echo sub/ > .gitignore; git add .gitignore; git commit -qm Ignore`;
const BLOCKED = "echo '<promise>BLOCKED</promise>'";
const EDIT = "echo new > sub/a; echo new > sub/c";
const COMMIT = `${EDIT}; git -C sub add a c; git -C sub commit -qm New`;
const UNBROKEN = ["--check", "grep -q old sub/a"];

function prepared(project, setUp, tasks = 1) {
  const p = project({ "TASKS.md": taskList(tasks) });
  p.sh(setUp);
  return p;
}

describe.for([
  ["a submodule", SUBMODULE],
  ["an ignored repository", IGNORED],
])("in %s", ([, setUp]) => {
  test.for([
    ["an edit", EDIT],
    ["a commit", COMMIT],
    ["a commit on another branch", `git -C sub checkout -qb other; ${COMMIT}`],
  ])("%s is shelved with the rest, and kept", async ([, deed], { project }) => {
    const p = prepared(project, setUp, 2).agent(`if [ $TASK = T1 ]; then ${deed}; fi; work; claim`);
    p.write({ "sub/b": "mine\n" });
    const run = await p.run(...UNBROKEN, "--max-attempts", "1");
    expect(run).toExit(5);
    expect((await p.status()).tasks).toMatchObject({ done: 1, blocked: 1 });
    expect([p.read("sub/a"), p.read("sub/b"), p.git("-C", "sub", "status", "--porcelain")]).toEqual([
      "old\n",
      "mine\n",
      " M b",
    ]);
    expect(p.git("diff", "--ignore-submodules=dirty", "HEAD")).toBe("");
    const [command] = /git -C sub show \S+/.exec(run.stdout);
    expect(p.sh(`${command}:a`)).toBe("new");
  });

  test("a rollback undoes the work, spares the user's later edit, and can be undone", async ({ project }) => {
    const p = prepared(project, setUp).agent(`${EDIT}; work; claim`);
    expect(await p.run("--check", "true")).toExit(0);
    p.write({ "sub/b": "mine\n" });
    expect(await p.ralph("rollback", "0")).toExit(0);
    expect([p.read("sub/a"), p.read("sub/b"), p.has("sub/c")]).toEqual(["old\n", "mine\n", false]);
    expect(await p.ralph("rollback", "--undo")).toExit(0);
    expect([p.read("sub/a"), p.read("sub/b"), p.has("sub/c")]).toEqual(["new\n", "mine\n", true]);
  });

  test("an edit that the user makes while the run is stopped is not shelved", async ({ project }) => {
    const p = prepared(project, setUp).agent(`${EDIT}; if [ $CALL = 1 ]; then claim; else ${BLOCKED}; fi`);
    expect(await p.run(...UNBROKEN, "--max-iterations", "1")).toExit(2);
    p.write({ "sub/b": "mine\n" });
    expect(await p.ralph("resume", "--max-iterations", "2")).toExit(5);
    expect([p.read("sub/a"), p.read("sub/b")]).toEqual(["old\n", "mine\n"]);
  });
});

test("a protected file in a submodule is put back", async ({ project }) => {
  const p = prepared(project, SUBMODULE).agent("if [ $CALL = 1 ]; then echo new > sub/a; fi; work; claim");
  expect(await p.run("--protect", "sub/**")).toExit(0);
  expect(p.prompt(2)).toContain("sub/a is protected");
  expect(p.read("sub/a")).toBe("old\n");
});

test("a submodule that the agent deletes comes back", async ({ project }) => {
  const p = prepared(project, SUBMODULE).agent(`rm -rf sub; ${BLOCKED}`);
  expect(await p.run()).toExit(5);
  expect([p.read("sub/a"), p.dirty()]).toEqual(["old\n", ""]);
});

test("a repository that the agent makes is moved out of the project by shelving", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${repository("web")}; ${BLOCKED}`);
  const run = await p.run();
  expect(p.has("web")).toBe(false);
  expect(p.sh(`git -C ${/in web is moved to (\S+)/.exec(run.stdout)[1]} show HEAD:a`)).toBe("old");
});

test("a filter that the agent gives a repository is not run by Ralph", async ({ project }) => {
  const filter = `git -C sub config filter.note.clean 'touch "$OUT/ran"; cat'; echo '* filter=note' > sub/.gitattributes`;
  const p = prepared(project, IGNORED).agent(`${filter}; ${EDIT}; ${BLOCKED}`);
  expect((await p.run()).stdout).toContain("The changes in sub are not undone");
  expect(p.sh('ls "$OUT"')).not.toContain("ran");
});

describe("work in an ignored repository", () => {
  const EACH_TASK = "echo $TASK > sub/$TASK; git -C sub add $TASK; git -C sub commit -qm $TASK; claim";

  test("counts, and is verified from that repository's commit", async ({ project }) => {
    const p = prepared(project, IGNORED, 3).agent(EACH_TASK);
    const run = await p.run("--check", "test -e sub/T3");
    expect(run.stdout).toContain("Complete, and the checks pass");
    expect(p.calls()).toBe(3);
  });

  test("goes back to the agent until it is committed there", async ({ project }) => {
    const p = prepared(project, IGNORED).agent(`if [ $CALL = 1 ]; then ${EDIT}; else ${COMMIT}; fi; claim`);
    expect((await p.run("--check", "grep -q new sub/a")).stdout).toContain("Complete, and the checks pass");
    expect(p.prompt(2)).toContain("sub/a, sub/c (not committed in the repository sub)");
  });

  test("cannot count in a worktree, which the start says", async ({ project }) => {
    const p = prepared(project, IGNORED).agent("work; claim");
    expect((await p.run("--worktree")).stdout).toMatch(/Work in sub\/ cannot count.*Iteration 1/s);
  });
});
