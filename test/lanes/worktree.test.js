import { existsSync } from "node:fs";
import { expect, taskList, test } from "../support/test.js";

const branchOf = async (p) => `ralph/run-${(await p.status()).runId}`;
const nextStep = ({ stdout }) => /Next +(.*)/.exec(stdout)[1].split("; then ");
const worktreeOf = ({ stdout }) => /in the worktree (.*)\.$/m.exec(stdout)[1];

test("the user works on while a run has its own worktree, and the ending says how to merge", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), mine: "0\n" }).agent(
    `touch "$OUT/in"; await go; cat mine > $TASK.txt; claim`,
  );
  p.sh("echo 1 > mine; echo 1 > staged; git add staged");
  const started = p.startRun("--worktree", "--check", "test ! -e broken");
  await p.agentReaches("in");
  p.sh("touch broken");
  const before = [p.git("rev-parse", "HEAD"), p.dirty()];
  p.signalAgent("go");
  const run = await started.done;
  expect(run).toExit(0);
  expect(run.stdout).toContain("does not see your uncommitted work in mine, staged");
  expect([p.git("rev-parse", "HEAD"), p.dirty()]).toEqual(before);
  expect(p.read("TASKS.md")).toBe(taskList(2));
  expect((await p.ralph("diff", "--stat")).stdout).toContain("T2.txt");

  const [merge, tidy] = nextStep(run);
  expect([merge, tidy]).toEqual([`git merge ${await branchOf(p)}`, expect.stringContaining("ralph clean --all")]);
  p.sh(merge);
  expect([p.read("T2.txt"), p.subjects()]).toEqual(["0\n", ["start", "T1 Step 1", "T2 Step 2"]]);
  p.sh(`touch "${worktreeOf(run)}/notes"`);
  expect((await p.ralph("clean", "--all")).stdout).toContain("has uncommitted work");
  await p.ralph("clean", "--all", "--force");
  expect([existsSync(worktreeOf(run)), p.git("worktree", "list").split("\n").length]).toEqual([false, 1]);
});

test.for([true, false])(
  "a list that is not committed is copied in, and can be merged (tracked: %s)",
  async (tracked, { project }) => {
    const p = project(tracked ? { "TASKS.md": "# Plan\n" } : {}).agent(
      `cat CLAUDE.md > $TASK.txt; git add -A; git commit -qm All; claim`,
    );
    p.write({ "TASKS.md": taskList(1), "CLAUDE.md": "Rules\n", "PROMPT.md": "Be kind." });
    const run = await p.run("--worktree");
    expect(run).toExit(0);
    expect(p.prompt(1)).toContain("Be kind.");
    p.sh(nextStep(run)[0]);
    expect([p.read("T1.txt"), p.read("TASKS.md")]).toEqual(["Rules\n", taskList(1).replace("[ ]", "[x]")]);
  },
);

test("it resumes with its refused work, even once its worktree has been deleted, and hears signs", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(
    `work; [ $CALL = 2 ] && echo half > broken; [ $CALL = 3 ] && mv broken mended; claim`,
  );
  const run = await p.run("--worktree", "--check", "test ! -e broken", "--max-iterations", "2");
  expect(run).toExit(2);
  const inside = await p.start(["status", "--json"], { cwd: worktreeOf(run) }).done;
  expect(JSON.parse(inside.stdout).outcome).toBe("max-iterations");
  p.sh(`rm -rf "${worktreeOf(run)}"`);
  await p.ralph("sign", "Mind the gap");
  expect(await p.ralph("resume", "--max-iterations", "9")).toExit(0);
  expect(p.prompt(3)).toContain("Mind the gap");
  expect(p.git("show", `${await branchOf(p)}:mended`)).toBe("half");

  expect((await p.ralph("rollback", "1")).stdout).toContain("Your own files are untouched");
  expect(p.git("ls-tree", "--name-only", await branchOf(p))).toBe("T1.txt\nTASKS.md");
  expect(p.subjects()).toEqual(["start"]);
  expect((await p.ralph("resume", "--parallel", "2")).stderr).toContain("began with one lane");
});

test("a prompt-only run works in a worktree, and --push sends its own branch", async ({ project }) => {
  const p = project().agent("touch made; promise");
  p.sh(`git clone -q --bare . "$OUT/remote" && git remote add origin "$OUT/remote"`);
  expect(await p.run("Make it", "--worktree", "--push")).toExit(0);
  const branch = await branchOf(p);
  expect(p.sh(`git -C "$OUT/remote" ls-tree --name-only ${branch}; git -C "$OUT/remote" log --format=%s main`)).toBe(
    "made\nstart",
  );
});

test("each worktree is set up once, and again when a lock file changes; what that writes and --copy brings stay out of git", async ({
  project,
}) => {
  const tasks = `${taskList(4)}- [ ] T5 Upgrade\n  - depends: T1-T4\n- [ ] T6 Use it\n  - depends: T5\n`;
  const p = project({ "TASKS.md": tasks, "package-lock.json": "1\n", ".gitignore": "local.json\n" });
  p.write({ ".env": "PORT=1\n", "local.json": "{}\n" });
  p.agent(`[ "$1" = ci ] || exit 9; echo "$RALPH_LANE" >> "$OUT/installs"; cp package-lock.json installed`, "npm");
  p.agent(`cat .env local.json installed > $TASK.txt; [ $TASK = T5 ] && echo 2 > package-lock.json; claim`);
  const run = await p.run("--parallel", "2", "--copy", ".env", "--copy", "*.json", "--check", "test -e installed");
  expect(run).toExit(0);
  expect(p.noted("installs").split("\n").sort()).toEqual(["0", "0", "1", "1", "2"]);
  expect([p.read("T1.txt"), p.read("T6.txt")]).toEqual(["PORT=1\n{}\n1\n", "PORT=1\n{}\n2\n"]);
  expect(p.tracked().filter((path) => !/^T/.test(path))).toEqual([".gitignore", "package-lock.json"]);
});

test("a set-up that fails ends the run with its output, before any agent is called", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const run = await p.run("--parallel", "2", "--setup", "echo 'Error: no network'; exit 1");
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/set-up of a worktree.*failed: .*no network/);
  expect(p.calls()).toBe(0);
  expect(await p.ralph("resume", "--setup", "none")).toExit(0);
});

test("work that breaks the set-up does not land", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "yarn.lock": "good\n" });
  p.agent(
    `work; if [ -e "$OUT/tried" ]; then echo good > yarn.lock; else echo bad > yarn.lock; touch "$OUT/tried"; fi; claim`,
  );
  expect(await p.run("--parallel", "2", "--setup", "grep good yarn.lock")).toExit(0);
  expect(p.prompt(2)).toContain("the set-up, `grep good yarn.lock`, fails");
});
