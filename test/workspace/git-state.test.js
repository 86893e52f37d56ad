// Ralph commits only on the run's branch, with no git operation unfinished.
import { describe } from "vitest";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

/** `side` and `main` each have two commits of their own, and conflict in the file `f`. */
function forked(project, tasks = 1) {
  const p = project({ "TASKS.md": taskList(tasks), f: "start\n", notes: "1\n" });
  for (const tool of ["basename", "expr"]) linkTool(tool, p.bin);
  p.sh(`git switch -qc side; echo side > f; git commit -qam Side; echo s > s; git add s; git commit -qm 'More side'
    git switch -q main; echo main > f; git commit -qam Main; echo again > f; git commit -qam Again`);
  return p;
}

const branchOf = (p) => p.git("branch", "--show-current");
const expectSettled = (p) => expect(p.git("status")).not.toMatch(/You are|progress|unmerged|abort/i);

const UNFINISHED = [
  ["git merge side", "git merge --abort"],
  ["git merge --no-commit -X theirs side", "git merge --abort"],
  ["git rebase --autostash side", "git rebase --abort"],
  ["git rebase --autostash --apply side", "git rebase --abort"],
  ["git cherry-pick side~", "git cherry-pick --abort"],
  ["git cherry-pick side~ side; git checkout --ours f; git add f; git commit -q --allow-empty -m P", "cherry-pick"],
  ["git revert --no-edit HEAD~", "git revert --abort"],
  ["git format-patch -1 --stdout side~ | git am -3", "git am --abort"],
  ["git bisect start HEAD HEAD~2", "git bisect reset"],
  ["git merge --squash side", "conflicts in f"],
  ["echo a > f; git stash -q -- f; echo b > f; git commit -qm B f; git stash pop", "conflicts in f"],
];

describe.for(UNFINISHED)("after `%s`", ([deed, advice]) => {
  test("the agent's attempt is refused and undone, and the user's edit stays", async ({ project }) => {
    const p = forked(project).agent(`[ $CALL = 1 ] && { ${deed}; }; work; claim`);
    p.write({ notes: "mine\n" });
    expect(await p.run()).toExit(0);
    expect(p.prompt(2)).toMatch(/Refused: it left (a git \S+ unfinished|unmerged paths)/);
    expect([branchOf(p), p.read("f"), p.tracked(), p.dirty()]).toEqual([
      "main",
      "again\n",
      ["T1.txt", "TASKS.md", "f", "notes"],
      " M notes",
    ]);
    expect(p.git("log", "-p", "main")).not.toMatch(/<<<<<<<|^Merge:/m);
    expectSettled(p);
  });

  test("a run of the user's does not start", async ({ project }) => {
    const p = forked(project).agent("work; claim");
    p.sh(`{ ${deed}; } > /dev/null 2>&1; true`);
    expect(await p.run()).toMatchObject({ code: 64, stderr: expect.stringContaining(advice) });
  });
});

test.for([
  ["git merge side", "--worktree"],
  ["git merge side", "--parallel=2"],
  ["git rebase --autostash side", "--parallel=2"],
])("`%s` is undone with %s", async ([deed, flag], { project }) => {
  const p = forked(project).agent(`[ $CALL = 1 ] && ${deed}; work; claim`);
  expect(await p.run(flag)).toExit(0);
  const branch = flag === "--worktree" ? `ralph/run-${(await p.status()).runId}` : "main";
  expect([p.calls(), p.git("diff", "--name-only", "main@{1}", branch, "--", "s", "T1.txt")]).toEqual([2, "T1.txt"]);
  expect(p.git("show", `${branch}:f`)).toBe("again");
});

test.for(["git merge side; git commit -qam Merged", "git merge --squash side; git add f"])(
  "the conflict markers that `%s` leaves are sent back, and those in a fixture are not",
  async (deed, { project }) => {
    const p = forked(project);
    p.agent(`if [ $CALL = 1 ]; then ${deed}; cp f fixture; else echo both > f; fi; claim`);
    expect(await p.run()).toExit(0);
    expect(p.prompt(2)).toMatch(/conflict markers in f\b(?!,)/);
    expect([p.calls(), p.git("show", "HEAD:f"), p.dirty()]).toEqual([2, "both", ""]);
  },
);

test("a merge that the agent finishes is its work", async ({ project }) => {
  const p = forked(project).agent("git merge side; echo both > f; git add f; git commit -qm Merged; work; claim");
  expect(await p.run()).toExit(0);
  expect([p.calls(), p.read("f"), p.has("s")]).toEqual([1, "both\n", true]);
});

test.for(["git merge side", "git switch -qc other"])(
  "nothing is committed after a check runs `%s`",
  async (deed, { project }) => {
    const p = forked(project).agent("work; claim");
    const run = await p.run("--check", `[ ! -e T1.txt ] || ${deed}; true`);
    expect(run).toExit(5);
    expect(p.git("log", "-1", "--format=%s")).toBe("Again");
  },
);

describe("an agent that leaves the branch", () => {
  const COMMIT = "git add $TASK.txt; git commit -qm Work";

  test.for([
    "git checkout -q side; work",
    `git checkout -q side; work; ${COMMIT}`,
    "git checkout -qf side~2; work",
    `git checkout -qb new-$TASK; work; ${COMMIT}`,
    `work; ${COMMIT}; git checkout -q side`,
    `git checkout -q --detach; work; ${COMMIT}`,
    "git branch -m renamed; work",
    "git checkout -qb new-$TASK; git branch -D main; work",
  ])("has its work land on the run's: %s", async (deed, { project }) => {
    const p = forked(project).agent(`${deed}; claim`);
    p.sh("git config branch.main.description Mine; echo draft > draft");
    const side = p.git("rev-parse", "side");
    const run = await p.run();
    expect(run).toExit(0);
    expect(run.stdout).toContain("went back to the branch main");
    expect([branchOf(p), p.git("rev-parse", "side"), p.read("f"), p.tracked(), p.dirty(), p.calls()]).toEqual([
      "main",
      side,
      "again\n",
      ["T1.txt", "TASKS.md", "f", "notes"],
      "?? draft",
      1,
    ]);
    if (!deed.includes("-D")) expect(p.git("config", "branch.main.description")).toBe("Mine");
  });

  test.for([
    "git checkout -q side; echo edited > f",
    "git checkout -q --orphan new; git rm -qrf .",
    "git checkout -q --orphan new; git commit -qm Root",
  ])("is refused where its work does not apply: %s", async (deed, { project }) => {
    const p = forked(project).agent(`[ $CALL = 1 ] && { ${deed}; }; work; claim`);
    expect(await p.run()).toExit(0);
    expect(p.prompt(2)).toContain("done on another branch");
    expect([branchOf(p), p.subjects(), p.read("f"), p.dirty()]).toEqual([
      "main",
      ["start", "Main", "Again", "T1 Step 1"],
      "again\n",
      "",
    ]);
  });

  test("and returns by itself has its commit taken off the other branch, and is refused", async ({ project }) => {
    const p = forked(project).agent(
      `work; [ $CALL = 1 ] && git switch -q side && { ${COMMIT}; } && git switch -q main; claim`,
    );
    const side = p.git("rev-parse", "side");
    const run = await p.run();
    expect(run).toExit(0);
    expect(p.prompt(2)).toContain("it committed on the branch side");
    expect([p.git("rev-parse", "side"), p.git("show", `${/refs\S+commit-\w+/.exec(run.stdout)}:T1.txt`)]).toEqual([
      side,
      "T1",
    ]);
  });

  test("brings no commit of a branch that is ahead into a worktree's", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent("git checkout -q ahead; work; claim");
    p.sh("git switch -qc ahead; touch early; git add early; git commit -qm Early; git switch -q main");
    expect(await p.run("--worktree")).toExit(0);
    expect(p.git("ls-tree", "--name-only", `ralph/run-${(await p.status()).runId}`)).toBe("T1.txt\nTASKS.md");
  });

  test("is brought back also when it is the reviewer", async ({ project }) => {
    const p = forked(project).agent("work; claim");
    expect(await p.run("--review", "cmd:git checkout -q side; echo APPROVE")).toExit(0);
    expect([branchOf(p), p.tracked(), p.dirty()]).toEqual(["main", ["T1.txt", "TASKS.md", "f", "notes"], ""]);
  });
});

test("a branch that the user commits on during an iteration is left alone, and the run ends", async ({ project }) => {
  const p = forked(project).agent('touch "$OUT/started"; await go; work; claim');
  const run = p.startRun();
  await p.agentReaches("started");
  p.sh("git switch -q side; echo fix > s; git commit -qm Hotfix s");
  p.signalAgent("go");
  expect(await run.done).toMatchObject({ code: 5, stdout: expect.stringContaining("git switch main") });
  expect([branchOf(p), p.subjects().at(-1), p.git("log", "-1", "--format=%s", "main")]).toEqual([
    "side",
    "Hotfix",
    "Again",
  ]);
});

test.for(["main", "--detach side"])(
  "a detached HEAD is named at the start, and gets the work after a checkout of %s",
  async (place, { project }) => {
    const p = forked(project).agent(`git checkout -q ${place}; work; claim`);
    p.git("switch", "-q", "--detach");
    const run = await p.run();
    expect(run).toExit(0);
    expect(run.stdout).toMatch(/Branch +none: .* detached HEAD/);
    expect([branchOf(p), p.git("rev-parse", "HEAD~")]).toEqual(["", p.git("rev-parse", "main")]);
  },
);

describe.for(["SIGINT", "SIGKILL"])("after %s", (signal) => {
  async function stopped(project, deed) {
    const p = forked(project).agent(`[ $CALL = 1 ] && { ${deed}; hang; }; work; claim`);
    const run = p.startRun();
    await p.agentReaches("hanging");
    run.child.kill(signal);
    await run.done;
    await p.allGone();
    return p;
  }

  test.for(["git merge side", "git checkout -q side"])(
    "`resume` puts right the agent's `%s`",
    async (deed, { project }) => {
      const p = await stopped(project, deed);
      expect(await p.ralph("resume")).toExit(0);
      expect([branchOf(p), p.read("f"), p.has("s"), p.dirty()]).toEqual(["main", "again\n", false, ""]);
    },
  );

  test.for([
    ["git merge side", "git merge --abort"],
    ["git switch -q side", "git switch main"],
  ])("`resume` refuses the user's `%s`, and leaves it", async ([deed, advice], { project }) => {
    const p = await stopped(project, "true");
    p.sh(`${deed} || true`);
    const before = p.git("status");
    expect(await p.ralph("resume")).toMatchObject({ code: 64, stderr: expect.stringContaining(advice) });
    expect(p.git("status")).toBe(before);
    p.sh(advice);
    expect(await p.ralph("resume")).toExit(0);
  });
});
