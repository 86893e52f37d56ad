import { expect, taskList, test } from "../support/test.js";

const UNBROKEN = ["--check", "test ! -e broken"];

/** A project with edited, staged, half-staged, deleted and untracked work of the user's. */
function busy(project, tasks = 1) {
  const p = project({ "TASKS.md": taskList(tasks), edited: "0\n", staged: "0\n", half: "0\n", deleted: "0\n" });
  p.sh("echo 1 > edited; echo 1 > staged; echo 1 > half; echo 1 > new; git add staged half new; echo 2 > half");
  p.sh("rm deleted; echo 1 > untracked; echo 1 > intended; git add -N intended");
  const picture = () => [p.dirty(), p.git("diff"), p.git("diff", "--cached"), p.read("untracked")];
  return { p, picture, before: picture() };
}

test("uncommitted and staged work is never committed or unstaged", async ({ project }) => {
  const { p, picture, before } = busy(project, 2);
  const run = await p.agent("work; claim").run();
  expect(run).toExit(0);
  expect(run.stdout).toContain("Not committed, because this run did not make these changes: edited, half");
  expect(picture()).toEqual(before);
  expect(p.git("diff", "--name-only", "HEAD~2", "HEAD").split("\n")).toEqual(["T1.txt", "T2.txt", "TASKS.md"]);
  expect(p.prompt(1)).toMatch(/The user has uncommitted work in edited, half/);
});

test("shelving goes back to what the user had, committed or not", async ({ project }) => {
  const { p, picture, before } = busy(project);
  p.agent(
    "echo agent | tee edited half untracked deleted; for f in edited half untracked; do echo x >> $f; done; git add half; echo BLOCKED",
  );
  expect(await p.run()).toExit(5);
  expect(picture()).toEqual(before);
});

test("undoing the agent's commits adds a commit, and hands back what they swept up", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), mine: "0\n" }).agent(
    "touch broken; tick T1; git add -A; git commit -qm bad",
  );
  p.write({ mine: "1\n", ".env": "KEY=1\n" });
  const run = await p.run(...UNBROKEN, "--max-attempts", "1");
  expect(run).toExit(5);
  expect(run.stdout).toContain("took in your uncommitted work in mine");
  expect(run.stdout).toMatch(/took in \.env .*rewritten/);
  expect(p.subjects()).toEqual(["start", "bad", "Undo the refused work of iteration 1", "Mark as blocked: T1 Step 1"]);
  expect(p.dirty()).toBe(" M mine\n?? .env");
  expect(p.read("mine")).toBe("1\n");
  expect(p.sh(`${/git show \S+/.exec(run.stdout)[0]} --format= --name-only`)).toBe("TASKS.md\nbroken");
});

test("a change that the agent committed, and then took back in the files, is committed back", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    "if [ $CALL = 1 ]; then touch broken; git add broken; git commit -qm bad; else rm broken; work; fi; claim",
  );
  expect(await p.run(...UNBROKEN)).toExit(0);
  expect(p.tracked()).toEqual(["T1.txt", "TASKS.md"]);
  expect(p.dirty()).toBe("");
});

test("after git clean and git reset, the record is whole and the user's files are in a snapshot", async ({
  project,
}) => {
  const p = project({ mine: "0\n" }).agent("[ $CALL = 1 ] && git clean -qfdx && git reset -q --hard; work; claim");
  p.write({ "PROMPT.md": "Go carefully.", "TASKS.md": taskList(2), mine: "1\n", "notes/idea.txt": "precious\n" });
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.prompt(2)).toMatch(/^Go carefully\./);
  expect(await p.status()).toMatchObject({ iterations: 2, tasks: { done: 2 } });
  const [, ref] = /discarded your uncommitted work in .*notes\/idea.txt.*--source=(\S+)/.exec(run.stdout);
  p.git("gc", "-q", "--prune=now");
  expect([p.git("show", `${ref}:notes/idea.txt`), p.git("show", `${ref}:mine`)]).toEqual(["precious", "1"]);
});

test("edits made while the run is stopped stand, and stay the user's", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3), mine: "0\n" }).agent(
    "case $CALL in 1) touch broken;; 2) echo BLOCKED;; *) work; claim;; esac",
  );
  expect(await p.run(...UNBROKEN, "--max-iterations", "1")).toExit(2);
  p.write({ mine: "1\n", extra: "1\n", "TASKS.md": taskList(3).replace("[ ] T3", "[-] T3") });
  p.git("add", "extra");
  expect(await p.ralph("resume", "--max-iterations", "9")).toExit(5);
  expect([p.has("broken"), p.has("T2.txt"), p.has("T3.txt")]).toEqual([false, true, false]);
  expect(p.dirty()).toBe("A  extra\n M mine");
});

test.for(["touch broken", "touch broken; git add broken; git commit -qm bad"])(
  "a commit of the user's does not get refused work accepted, and is not undone with it: %s",
  async (script, { project }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(`[ $CALL = 1 ] && { ${script}; }; claim`);
    expect(await p.run(...UNBROKEN, "--max-iterations", "1")).toExit(2);
    p.sh("touch notes; git add notes; git commit -qm notes");
    expect(await p.ralph("resume", "--max-iterations", "9")).toExit(5);
    expect([p.tracked(), p.dirty()]).toEqual([["TASKS.md", "notes"], ""]);
  },
);

test("odd file names, links, modes and a file that becomes a folder are committed and shelved", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), place: "file\n", a1: "0\n" }).agent(`
    if [ $TASK = T1 ]; then
      touch -- 'a*' ':(top)x' '-n' 'with space' '中文' "$(printf 'new\\nline')"; ln -s a1 link
      rm place; mkdir place; touch place/inside; claim
    else
      rm -r place link 'a*'; touch place; chmod +x ./-n; mkdir -p deep/er; touch deep/er/file; echo BLOCKED
    fi`);
  p.write({ a1: "1\n" });
  expect(await p.run()).toExit(5);
  expect(p.dirty()).toBe(" M a1");
  expect([p.has("place/inside"), p.has("link"), p.has("deep")]).toEqual([true, true, false]);
});

test("a repository inside the project does not stop the run, and no pass is reused beside it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("touch inner/broken; claim");
  p.sh("git init -q inner");
  expect(await p.run("--check", "test ! -e inner/broken", "--max-iterations", "1")).toExit(2);
});
