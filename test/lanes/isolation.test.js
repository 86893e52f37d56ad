// Lanes share no git state with each other or with the user.

import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { expectTidy, laneAgent } from "./support.js";

test("each lane pops its own stash, and none pops the user's", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2), notes: "1\n" }),
    `git stash pop; work; git stash -qu; meet stashed 2; git stash pop -q; ls *.txt > "$OUT/has-$TASK"; claim`,
  );
  p.sh("echo mine > notes; git stash -q");
  expect(await p.run("--parallel", "2")).toExit(0);
  expect([p.noted("has-T1"), p.noted("has-T2"), p.read("notes")]).toEqual(["T1.txt", "T2.txt", "1\n"]);
  expect(p.git("stash", "list", "-p")).toMatch(/^stash@\{0\}(?!.*stash@).*\+mine$/s);
});

test("a lane sees the project's refs, settings and hooks, and what it does to them stays in it", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2) }),
    `git describe > $TASK.txt; git config my.key >> $TASK.txt; git log -1 --format=%s origin >> $TASK.txt; touch scrap
    git checkout -qb work && git tag mark && git config my.key $TASK && git branch -qD old && meet changed 2 &&
    git config my.key >> $TASK.txt; git add -A; git commit -qm Work; git gc -q --prune=now; claim`,
  );
  p.sh(`git tag -am One v1; git branch old; git config my.key mine; echo scrap >> .git/info/exclude
    git update-ref refs/remotes/origin/main HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main`);
  p.write({ ".git/hooks/pre-commit": '#!/bin/sh\necho "$0" > "$OUT/hook"\n' });
  expect(await p.run("--parallel", "2")).toExit(0);
  expect([p.read("T1.txt"), p.read("T2.txt")]).toEqual(["v1\nmine\nstart\nT1\n", "v1\nmine\nstart\nT2\n"]);
  expect([p.git("tag"), p.git("config", "my.key"), p.has("scrap"), p.noted("hook")]).toEqual([
    "v1",
    "mine",
    false,
    `${p.dir}/.git/hooks/pre-commit`,
  ]);
  p.git("branch", "-qD", "old");
  expectTidy(p);
  expect([p.sh("ls .git/ralph/lanes"), p.git("fsck", "--no-dangling")]).toEqual(["", ""]);
});

test("a stash that an agent forgets is kept for the user, and the lane's next task does not get it", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": "- [ ] T1 A\n- [ ] T2 B\n  - depends: T1\n" }),
    "git stash pop; [ $TASK = T1 ] && echo idea > idea && git stash -qu; work; claim",
  );
  const run = await p.run("--parallel", "2");
  expect(run).toExit(0);
  expect(p.has("idea")).toBe(false);
  expect(p.sh(/git stash show -p -u \S+/.exec(run.stdout)[0])).toContain("+idea");
});

test("a lane stays a repository while its refs are dropped, so that a kill cannot spoil it", async ({ project }) => {
  // The mode shows that the second task has the very folder that the first had.
  const p = laneAgent(
    project({ "TASKS.md": "- [ ] T1 A\n- [ ] T2 B\n  - depends: T1\n" }),
    `refs=$(git rev-parse --git-dir)/refs; { ls -ld "$refs" | cut -c1-10; git tag; } > $TASK.txt
    chmod 711 "$refs"; git tag mark; claim`,
  );
  expect(await p.run("--parallel", "2")).toExit(0);
  expect(p.read("T2.txt")).toBe("drwx--x--x\n");
});

test.for([
  ["a shallow clone", "git commit -q --allow-empty -m Second; git rev-parse HEAD > .git/shallow"],
  ["SHA-256", "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm start"],
])("lanes work in a repository with %s", async ([, script], { project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(1) }), "git rev-list --count HEAD > $TASK.txt; claim");
  p.sh(script);
  expect(await p.run("--parallel", "2")).toExit(0);
  expect(p.read("T1.txt")).toBe("1\n");
});

test("a lane reads the project's LFS objects, and the project gets those that it adds", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(1) }), "cat old.bin old.bin > new.bin; claim");
  linkTool("git-lfs", p.bin);
  p.sh("git lfs install && git lfs track '*.bin' && echo old > old.bin && git add -A && git commit -qm Large");
  expect(await p.run("--parallel", "2")).toExit(0);
  expect([p.read("new.bin"), p.git("show", "HEAD:new.bin")]).toEqual([
    "old\nold\n",
    expect.stringContaining("oid sha256"),
  ]);
});
