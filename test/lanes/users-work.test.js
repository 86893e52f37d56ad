import { expect, taskList, test, until } from "../support/test.js";
import { expectTidy, laneAgent } from "./support.js";

const CHAIN = "- [ ] T1 A\n- [ ] T2 B\n  - depends: T1\n";
const HOLDS_T2 = `[ $TASK = T2 ] && touch "$OUT/in" && await go; work; claim`;

test("the user's uncommitted and staged work is untouched by what lands", async ({ project }) => {
  const p = laneAgent(project({ edited: "0\n", staged: "0\n" }), "work; git add -A; git commit -qm $TASK; claim");
  p.write({ "TASKS.md": taskList(3), "PROMPT.md": "Go." });
  p.sh("echo 1 > edited; echo 1 > staged; git add staged; echo 1 > untracked");
  const usersWork = () => [p.git("diff", "--cached"), p.git("diff"), p.read("untracked")];
  const before = usersWork();
  expect(await p.run("--parallel", "3")).toExit(0);
  expect(usersWork()).toEqual(before);
  expect(p.dirty()).toBe(" M edited\nM  staged\n?? PROMPT.md\n?? untracked");
  expect(p.read("TASKS.md")).toBe(taskList(3).replaceAll("[ ]", "[x]"));
  expectTidy(p);
});

test("an edit to the list that is only staged is kept on a ref, which the ending names", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), "work; claim");
  p.sh("echo Mine. >> TASKS.md; git add TASKS.md; git show HEAD:TASKS.md > TASKS.md");
  const result = await p.run("--parallel", "2");
  expect(result).toExit(0);
  const [, ref] = /Complete.*was staged.*(refs\/ralph\/[\w/-]+)/s.exec(result.stdout);
  expect(p.git("show", `${ref}:TASKS.md`)).toBe(`${taskList(2)}Mine.`);
});

test("an edit to the list that is staged and in the file stays there", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), "work; claim");
  p.sh("echo Mine. >> TASKS.md; git add TASKS.md");
  const result = await p.run("--parallel", "2");
  expect(result).toExit(0);
  expect(result.stdout).not.toContain("was staged");
  expect(p.read("TASKS.md")).toContain("Mine.");
});

test.for([
  ["an edit", "echo mine > shared", "shared", "git checkout -q shared"],
  ["a staged edit", "echo mine > shared; git add shared; echo 0 > shared", "shared", "git reset -q"],
  [
    "an edit that git is told to overlook",
    "git update-index --skip-worktree shared; echo mine > shared",
    "shared",
    "echo 0 > shared; git update-index --no-skip-worktree shared",
  ],
  ["an untracked file", "echo mine > T2.txt", "T2.txt", "rm T2.txt"],
  ["a file where a folder must go", "echo mine > lib", "lib", "rm lib"],
  ["a folder where a file must go", "mkdir T2.txt; echo mine > T2.txt/a", "T2.txt", "rm -r T2.txt"],
])("with %s in the way, the work is kept on a branch", async ([, deed, path, clear], { project }) => {
  const p = laneAgent(
    project({ "TASKS.md": CHAIN, shared: "0\n" }),
    `work; [ $TASK = T2 ] && echo 2 > shared && mkdir lib && touch lib/x; claim`,
  );
  p.sh(deed);
  const mine = () => [p.sh("grep -r mine --exclude-dir=.git . || true"), p.git("diff", "--cached")];
  const before = mine();
  const run = await p.run("--parallel", "2");
  expect(run).toExit(5);
  const [, branch] = /kept on the branch (\S+)\./.exec(run.stdout);
  expect(run.stdout).toContain(`because your uncommitted work in ${path} is in the way`);
  expect(run.stdout).toMatch(/Next +first commit, stash or move that work/);
  expect([mine(), p.subjects(), p.git("show", `${branch}:shared`)]).toEqual([before, ["start", "T1 A"], "2"]);

  p.sh(clear);
  expect(await p.ralph("resume")).toExit(0);
  expect([p.subjects(), p.dirty(), p.calls()]).toEqual([["start", "T1 A", "T2 B"], "", 2]);
  expectTidy(p);
});

test("what the user commits and adds to the list during the run is taken in", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": CHAIN }), `ls > "$OUT/saw-$TASK"; ${HOLDS_T2}`);
  const run = p.startRun("--parallel", "2", "--check", "true");
  await p.agentReaches("in");
  await until(() => p.subjects().includes("T1 A"), "the first task to land");
  p.sh("touch theirs; git add theirs; git commit -qm Mine; echo '- [ ] T3 C' >> TASKS.md");
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  expect(p.noted("saw-T3")).toContain("theirs");
  expect(p.subjects().sort()).toEqual(["Mine", "T1 A", "T2 B", "T3 C", "start"]);
  expect([p.read("TASKS.md").match(/\[x\]/g).length, p.dirty()]).toEqual([3, ""]);
});

test.for([
  ["passes", "touch other", 0, true],
  ["fails", "touch clash", 1, false],
])(
  "a commit made while work was held back is merged with it, and delivered only if that %s",
  async ([, deed, code, arrives], { project }) => {
    const p = laneAgent(project({ "TASKS.md": taskList(1) }), `[ -n "$TASK" ] && work; claim`);
    p.sh("echo mine > T1.txt");
    const check = ["--check", "! { [ -e clash ] && [ -e T1.txt ]; }", "--max-attempts", "1"];
    expect(await p.run("--parallel", "2", ...check)).toExit(5);
    p.sh(`rm T1.txt; ${deed}; git add -A; git commit -qm Mine`);
    expect(await p.ralph("resume")).toExit(code);
    expect([p.has("T1.txt"), p.subjects().includes("Mine"), p.dirty()]).toEqual([arrives, true, ""]);
  },
);

test.for([
  ["git switch -qc other", "no longer checked out"],
  ["git reset -q --hard HEAD~", "has been rewritten"],
])("after `%s`, nothing more is put on the user's branch", async ([deed, cause], { project }) => {
  const p = laneAgent(project({ "TASKS.md": CHAIN }), HOLDS_T2);
  const run = p.startRun("--parallel", "2");
  await p.agentReaches("in");
  await until(() => p.read("TASKS.md").includes("[x] T1"), "the first task to land");
  const head = p.sh(`${deed}; git rev-parse HEAD`);
  p.signalAgent("go");
  const result = await run.done;
  expect(result).toExit(5);
  expect(result.stdout).toContain(cause);
  expect(result.stdout).toMatch(/Next .*git merge ralph\/run-/);
  expect([p.git("rev-parse", "HEAD"), p.dirty()]).toEqual([head, ""]);
});

test("a list that git ignores gets its marks, and stays out of the commits", async ({ project }) => {
  const p = laneAgent(project({ ".gitignore": ".ralph\n", ".ralph/fix_plan.md": taskList(3) }), "work; claim");
  expect(await p.run("--parallel", "2")).toExit(0);
  expect(p.read(".ralph/fix_plan.md")).toBe(taskList(3).replaceAll("[ ]", "[x]"));
  expect(p.tracked()).toEqual([".gitignore", "T1.txt", "T2.txt", "T3.txt"]);
});

test("a list that is emptied during the run drops no task, and is not overwritten", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": `${CHAIN}- [ ] T3 C\n  - depends: T2\n` }), HOLDS_T2);
  const run = p.startRun("--parallel", "2");
  await p.agentReaches("in");
  await until(() => p.read("TASKS.md").includes("[x] T1"), "the first task to land");
  p.write({ "TASKS.md": "" });
  p.signalAgent("go");
  expect((await run.done).stdout).toContain("because TASKS.md has no tasks");
  expect([(await p.status()).tasks.done, p.read("TASKS.md")]).toEqual([3, ""]);
});
