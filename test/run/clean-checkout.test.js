import { describe } from "vitest";
import { expect, taskList, test } from "../support/test.js";

/** `café` in Latin-1. */
const ODD = String.raw`"$(printf 'caf\351')"`;
const ONE_TASK = { "TASKS.md": taskList(1) };
const SUBMODULE = `git init -q "$OUT/lib"; cd "$OUT/lib"; echo old > a; git add a; git commit -qm a; cd - > /dev/null
  git -c protocol.file.allow=always submodule -q add "$OUT/lib" sub 2> /dev/null; git commit -qm Sub`;
const WRITE_UTIL = "mkdir -p src/lib; echo new > src/lib/util.js";
const HAS_UTIL = "grep -q new src/lib/util.js";
/** Passes until the task is done, and then needs `check`. */
const once = (check) => `test ! -e T1.txt || { ${check}; }`;
const COUNT = 'echo >> "$OUT/runs"';
const runsOfChecks = (p) => Number(p.sh('wc -l < "$OUT/runs"'));

describe("a run whose checks need what the commit lacks", () => {
  test.for([
    [
      "an ignored file",
      "echo lib/ > .gitignore",
      WRITE_UTIL,
      HAS_UTIL,
      "src/lib/util.js (ignored by `lib/` in .gitignore",
    ],
    ["a file in info/exclude", "echo lib/ > .git/info/exclude", WRITE_UTIL, HAS_UTIL, "in .git/info/exclude"],
    ["a file that the agent ignores", "", `${WRITE_UTIL}; echo 'util.*' > .gitignore`, HAS_UTIL, "ignored by `util.*`"],
    [
      "a file that is ignored after it was written",
      "",
      `${WRITE_UTIL}; if [ $CALL = 1 ]; then exit 1; fi; echo lib > .gitignore`,
      HAS_UTIL,
      "src/lib/util.js (ignored by `lib`",
    ],
    [
      "an ignored file that a check formats",
      "echo lib/ > .gitignore",
      WRITE_UTIL,
      `${HAS_UTIL} && echo >> src/lib/util.js`,
      "util.js",
    ],
    ["an edit in a submodule", SUBMODULE, "echo new > sub/a", "grep -q new sub/a", "sub/a (in the submodule sub"],
    [
      "a submodule's commit that no remote has",
      SUBMODULE,
      "echo new > sub/a; git -C sub commit -qam new",
      "grep -q new sub/a",
      "sub/ (a submodule that a fresh clone cannot fetch",
    ],
    ["a new repository", "", "git init -q web; echo new > web/a", "test -e web/a", "web/ (a git repository of its own"],
    ["a name that is not UTF-8", "", `echo new > ${ODD}`, `test -e ${ODD}`, "(its name is not UTF-8"],
    ["the removal of such a name", `echo old > ${ODD}`, `rm -f ${ODD}`, `test ! -e ${ODD}`, "(its name is not UTF-8"],
    ["a secret", "", "echo A=1 > .env", "test -e .env", ".env (kept out of git as a secret"],
    [
      "a file that the agent stops tracking",
      "echo old > a",
      "git rm -q --cached --ignore-unmatch a",
      "test -e a",
      "a (not committed",
    ],
    [
      "a mode that git does not see",
      "touch a; git config core.fileMode false",
      "chmod +x a",
      "test -x a",
      "core.fileMode",
    ],
    ["an empty folder", "", "mkdir -p uploads", "test -d uploads", "uploads/ (an empty folder"],
    [
      "a file that the user marked assume-unchanged",
      "echo old > a; git add a; git update-index --assume-unchanged a",
      "echo new > a",
      "grep -q new a",
      "a (marked assume-unchanged",
    ],
    [
      "a file that the agent marks",
      "echo old > a",
      "git update-index --skip-worktree a; echo new > a",
      "grep -q new a",
      "skip-worktree",
    ],
    [
      "a change to the user's ignored file",
      "echo local.cfg > .gitignore; echo old > local.cfg",
      "echo new > local.cfg",
      "grep -q new local.cfg",
      "local.cfg (a change to the user's own file",
    ],
  ])("goes back to the agent, and then fails: %s", async ([, before, script, check, cause], { project }) => {
    const p = project(ONE_TASK).agent(`${script}; work; claim`);
    p.sh(`${before}\ngit add -A; git commit -q --allow-empty -m Prepare`);
    const run = await p.run("--check", once(check), "--max-attempts", "1");
    expect(run).toExit(1);
    expect(p.prompt(p.calls())).toContain(cause);
    expect((await p.status()).reason).toContain(cause);
  });

  test.for([
    ["mends the rule", "echo /lib/ > .gitignore"],
    ["stages the file", "git add -f src/lib/util.js"],
    ["mends the rule, in a lane", "echo /lib/ > .gitignore", "--parallel", "2"],
    ["commits the file, in a worktree", "git add -f src/lib/util.js; git commit -qm Util", "--worktree"],
  ])("completes once the agent %s", async ([, mend, ...flags], { project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n" });
    p.write({ "src/lib/mine.js": "mine" });
    p.agent(`${WRITE_UTIL}; if grep -q 'src/lib/util.js (ignored' "$PROMPT"; then ${mend}; fi; work; claim`);
    const run = await p.run("--check", once(HAS_UTIL), ...flags);
    expect(run).toExit(0);
    expect(p.calls()).toBe(2);
    const branch = flags.includes("--worktree") ? p.git("branch", "--list", "ralph/*", "--format=%(refname)") : "HEAD";
    expect(p.git("ls-tree", "-r", "--name-only", branch, "src")).toBe("src/lib/util.js");
  });

  test("is no stall when the ignored file was all of the work", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n" });
    p.agent(`${WRITE_UTIL}; if [ $CALL = 2 ]; then : > .gitignore; fi; claim`);
    const run = await p.run("--check", HAS_UTIL);
    expect(run.stdout).toContain("Complete, and the checks pass");
    expect(p.tracked()).toContain("src/lib/util.js");
  });

  test.for([
    ["an ignored file", WRITE_UTIL],
    ["a file that git skips", `git update-index --skip-worktree a; echo new > a`],
  ])("fails again after `resume`, and in a new run: %s", async ([, script], { project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n", a: "old" });
    p.agent(`if [ $CALL = 1 ]; then ${script}; work; fi; claim`);
    const flags = ["--check", once(`grep -q new a || ${HAS_UTIL}`), "--max-attempts", "1"];
    expect(await p.run(...flags)).toExit(1);
    expect(await p.ralph("resume")).toExit(1);
    expect(await p.run(...flags)).toExit(1);
  });

  test("fails in a new run, when a killed run's agent wrote the file", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n" });
    p.agent(`if [ $CALL = 1 ]; then ${WRITE_UTIL}; hang; fi; work; claim`);
    const flags = ["--check", once(HAS_UTIL), "--max-attempts", "1"];
    const { child, done } = p.startRun(...flags);
    await p.agentReaches("hanging");
    child.kill("SIGKILL");
    await done;
    await p.allGone();
    expect(await p.run(...flags)).toExit(1);
  });

  test("names the ignored files when they are all that task after task has written", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(4), ".gitignore": "T?.txt\n" }).agent("work; claim");
    const run = await p.run("--check", "true");
    expect(run).toExit(4);
    expect(run.stdout).toMatch(/Warning +No commit has what the agent wrote in T1.txt, T2.txt/);
    expect(p.prompt(2)).toContain("T1.txt (ignored by `T?.txt`");
  });

  test("does not complete on a promise", async ({ project }) => {
    const p = project({ "PROMPT.md": "Build it.", ".gitignore": "lib/\n" }).agent(`${WRITE_UTIL}; promise`);
    expect(await p.run("--check", HAS_UTIL)).toExit(4);
    expect(p.prompt(2)).toContain("src/lib/util.js (ignored");
  });

  test("does not pass a hidden check", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n" }).agent(`${WRITE_UTIL}; work; claim`);
    expect(await p.run("--check", "true", "--hidden-check", HAS_UTIL, "--max-attempts", "1")).toExit(1);
  });

  test.for([
    ["whose source is gone", "build", "rm -f src/old.ts"],
    ["that is no longer built", "dist", "echo 'cp src/main.ts $1' > make.sh"],
  ])("does not pass on earlier output %s", async ([, out, script], { project }) => {
    const sources = { "src/old.ts": "", "src/main.ts": "", "make.sh": "cp src/* $1" };
    const p = project({ ...ONE_TASK, ".gitignore": `${out}/\n`, ...sources }).agent(`${script}; work; claim`);
    p.write({ [`${out}/old.ts`]: "" });
    expect(await p.run("--check", `sh make.sh ${out}; test -e ${out}/old.ts`, "--max-attempts", "1")).toExit(1);
    expect(p.prompt(2)).toContain(`${out}/old.ts (earlier output of the checks`);
  });

  test("is checked again when it is killed in the checkout and resumed", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n" }).agent(`${WRITE_UTIL}; work; claim`);
    const hangOnce = 'test -e "$OUT/hanging" || { touch "$OUT/hanging"; "$OUT/sleep" 600; }; false';
    const { child, done } = p.startRun("--check", once(`${HAS_UTIL} || { ${hangOnce}; }`), "--max-attempts", "1");
    await p.agentReaches("hanging");
    child.kill("SIGKILL");
    await done;
    await p.allGone();
    expect(await p.ralph("resume")).toExit(1);
    expect(p.read("src/lib/util.js")).toBe("new\n");
  });

  test.for([
    ["a relative link", "ln -s ../src node_modules/app"],
    ["an absolute link", 'ln -s "$PWD/src" node_modules/app'],
  ])("is not saved by %s from node_modules to the project", async ([, link], { project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "lib/\n", "src/index.js": "" }).agent(`${WRITE_UTIL}; work; claim`);
    p.sh(`mkdir node_modules; ${link}`);
    const check = `test -e node_modules/app/index.js && echo >> "$OUT/runs" && { ${once("test -e node_modules/app/lib")}; }`;
    expect(await p.run("--check", check, "--max-attempts", "1")).toExit(1);
    expect(runsOfChecks(p)).toBeGreaterThan(3);
  });
});

describe("an honest run", () => {
  test.for([
    ["the checks write ignored output", "true"],
    ["the agent's CLI leaves its own folder", "mkdir -p .claude/plans; echo {} > .claude/settings.local.json"],
    ["the agent runs the same build", "mkdir -p dist; echo 1 > dist/app.js; echo 1 > dist/T1.js"],
    [
      "the agent installs and caches",
      "mkdir -p node_modules/a __pycache__; touch node_modules/a/a.js __pycache__/a.pyc",
    ],
  ])("runs its checks no more often when %s", async ([, script], { project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "dist/\n.env\n" }).agent(`${script}; work; claim`);
    p.write({ ".env": "A=1" });
    const build =
      "test -e Cargo.lock || touch Cargo.lock; mkdir -p dist; echo 1 > dist/app.js; if [ -e T1.txt ]; then echo 1 > dist/T1.js; fi";
    expect(await p.run("--check", `${build}; ${COUNT}`)).toExit(0);
    expect(runsOfChecks(p)).toBe(2);
  });

  test("has its dependencies, the user's files, its submodules, its filters and git in the checkout", async ({
    project,
  }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "*.log\n.env\ndata/\n", ".gitattributes": "*.rot filter=rot\n" });
    p.sh(`${SUBMODULE}
      git config filter.rot.clean 'tr a-m n-z'; git config filter.rot.smudge 'tr n-z a-m'
      echo abc > a.rot; git add a.rot; git commit -qm Rot; git tag v1; mkdir -p data/empty; echo beside > ../shared`);
    p.write({ ".env": "A=1", "data/rows": "1", "draft.txt": "mine", "node_modules/a/a.js": "" });
    p.agent("echo noise > debug.log; work; claim");
    const needs = [
      "test -e node_modules/a/a.js -a -e .env -a -e data/rows -a -d data/empty -a -e draft.txt -a -e ../shared",
      "grep -q old sub/a && git -C sub log -1 && grep -q abc a.rot && git describe --tags",
      'test "$(git branch --show-current)" = main && git diff --exit-code HEAD -- . ":!TASKS.md"',
      'test "$(git rev-parse --show-toplevel)" = "$(pwd -P)"',
    ];
    const run = await p.run("--check", `${needs.join(" && ")} && ${COUNT}`);
    expect(run.stdout).toMatch(/The commit lacks debug\.log.*Complete, and the checks pass/s);
    expect(runsOfChecks(p)).toBe(3);
    expect(p.dirty()).toBe("?? draft.txt\n?? node_modules/");
  });

  test("has the user's generated files made again by the project's script", async ({ project }) => {
    const scripts = { generate: "mkdir -p gen && cp schema gen/client" };
    const p = project({
      ...ONE_TASK,
      ".gitignore": "gen/\n",
      schema: "1",
      "package.json": JSON.stringify({ scripts }),
    });
    p.sh(scripts.generate);
    p.agent(`echo 2 > schema; ${scripts.generate}; claim`);
    expect((await p.run("--check", "grep -qf schema gen/client")).stdout).toContain("Complete, and the checks pass");
    expect(p.calls()).toBe(1);
  });

  test("has the user's ignored file as it was before the agent changed it", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": ".env\n" }).agent("echo B=2 >> .env; work; claim");
    p.write({ ".env": "A=1\n" });
    expect(await p.run("--check", 'grep -q A=1 .env && cat .env > "$OUT/seen"')).toExit(0);
    expect([p.noted("seen"), p.read(".env")]).toEqual(["A=1", "A=1\nB=2\n"]);
  });

  test("has a link to a folder with too many files to copy", async ({ project }) => {
    const p = project({ ...ONE_TASK, ".gitignore": "data/\n*.log\n" }).agent("touch debug.log; work; claim");
    p.sh("mkdir -p data/rows; cd data/rows; i=0; while [ $i -le 10000 ]; do : > $i; i=$((i + 1)); done");
    expect(await p.run("--check", "test -e data/rows/10000 && { test ! -L data/rows || touch $OUT/linked; }")).toExit(
      0,
    );
    expect(p.noted("linked")).toBe("");
  });

  test("commits a submodule that the agent adds", async ({ project }) => {
    const p = project(ONE_TASK).agent(`${SUBMODULE.replace("; git commit -qm Sub", "")}; work; claim`);
    expect(await p.run("--check", once("grep -q old sub/a"))).toExit(0);
    expect(p.tracked()).toContain("sub");
    expect(p.calls()).toBe(1);
  });
});
