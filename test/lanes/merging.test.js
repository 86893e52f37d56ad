import { expect, taskList, test, until } from "../support/test.js";
import { eventsOf, expectTidy, laneAgent, promptOf } from "./support.js";

/** Every commit that main has ever pointed to, the oldest first. */
const tips = (p) => p.git("reflog", "--format=%H", "main").split("\n").reverse();
const passesAt = (p, commit, check) =>
  p.sh(
    `rm -rf "$OUT/at"; git clone -q . "$OUT/at"; cd "$OUT/at"; git checkout -q ${commit}; if ${check}; then echo yes; fi`,
  ) === "yes";

test("lanes work at once, each in a worktree of its own, and every task lands as one commit", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(6) }),
    `meet a 3; echo "$RALPH_LANE $PWD" > $TASK.txt; tick $TASK`,
  );
  const run = await p.run("--parallel", "3", "--check", `echo $RALPH_LANE >> "$OUT/checked"`);
  expect(run).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, iterations: 6, tasks: { done: 6 }, lanes: [], queued: [] });
  expect(p.subjects().sort()).toEqual([...[1, 2, 3, 4, 5, 6].map((n) => `T${n} Step ${n}`), "start"]);
  expect(p.read("TASKS.md")).toBe(taskList(6).replaceAll("[ ]", "[x]"));
  for (const commit of p.git("rev-list", "-6", "HEAD").split("\n"))
    expect(p.git("show", "--format=", commit).match(/^\+- \[x\]/gm)).toHaveLength(1);
  expect(new Set(p.sh("cat T?.txt").split("\n")).size).toBe(3);
  expect([...new Set(p.noted("checked").split("\n"))]).toEqual(["0"]);
  expect(run.stdout).toMatch(/^\[2\] .*Iteration \d/m);
  expect(p.dirty()).toBe("");
  expectTidy(p);
});

test("three tasks that append to the same line all land, each redone on the new tip with its earlier diff", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(3), line: "start\n" }),
    `meet a 3; echo "$(cat line) $TASK" > line; claim`,
  );
  expect(await p.run("--parallel", "3", "--max-attempts", "1", "--check", "true")).toExit(0);
  const [, first, ...redone] = p.read("line").trim().split(" ");
  expect([first, ...redone].sort()).toEqual(["T1", "T2", "T3"]);
  for (const task of redone) {
    expect(promptOf(p, task, 2)).toContain("conflicts with work that landed meanwhile, in line");
    expect(promptOf(p, task, 2)).toContain(`+start ${task}`);
  }
  expect(p.calls()).toBe(5);
  expectTidy(p);
});

test("of two that pass alone and fail together, one lands, the other is told why, and no tip is red", async ({
  project,
}) => {
  const check = "! { test -e T1.txt && test -e T2.txt && echo 'Error: both want port 80'; }";
  const p = laneAgent(
    project({ "TASKS.md": taskList(2) }),
    `meet a 2; if [ $N = 1 ]; then work; else mv $TASK.txt $TASK-moved.txt; fi; claim`,
  );
  expect(await p.run("--parallel", "2", "--check", check)).toExit(0);
  const second = p.has("T1.txt") ? "T2" : "T1";
  expect(promptOf(p, second, 2)).toMatch(/Refused: merged with the run's branch, .* passed before and now fails/);
  expect(promptOf(p, second, 2)).toContain("Error: both want port 80");
  expect(p.read(`${second}-moved.txt`)).toBe(`${second}\n`);
  expect(tips(p).map((tip) => passesAt(p, tip, check))).toEqual([true, true, true]);
});

test("waiting changes are checked together, and a batch that fails is split", async ({ project }) => {
  // T1's merge is held until the other four are queued.
  const check = `if [ $RALPH_LANE = 0 ] && [ -e T1.txt ]; then touch "$OUT/merging"; until [ -e "$OUT/go" ]; do sleep 0.05; done; fi; ! { [ -e T1.txt ] && [ -e clash ]; }`;
  const p = laneAgent(
    project({ "TASKS.md": taskList(5) }),
    `meet a 5; [ $TASK = T1 ] || await merging; rm -f clash; [ $TASK$N = T41 ] && touch clash; work; claim`,
  );
  const run = p.startRun("--parallel", "5", "--check", check);
  await p.agentReaches("merging");
  await until(async () => (await p.status()).queued.length === 5, "all five to be queued");
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  const merges = eventsOf(p, "merge-ended").map(({ result, iterations }) => `${result} ${iterations.length}`);
  expect(merges.slice(0, 2)).toEqual(["landed 1", "split 4"]);
  expect(merges.filter((each) => each.startsWith("returned"))).toEqual(["returned 1"]);
  expect(p.calls()).toBe(6);
  for (const tip of tips(p)) expect(p.git("ls-tree", tip, "clash")).toBe("");
});

test("a merge must also pass the check of a task that landed out of its lane's sight", async ({ project }) => {
  const tasks = "- [ ] T1 A\n  - check: test ! -e clash\n- [ ] T2 B\n";
  const p = laneAgent(
    project({ "TASKS.md": tasks }),
    `meet a 2; rm -f clash; [ $TASK$N = T21 ] && { landed T1; touch clash; }; work; claim`,
  );
  expect(await p.run("--parallel", "2")).toExit(0);
  expect(promptOf(p, "T2", 2)).toContain("the check of T1, fails");
});

test("the guard judges the merged result: a script that another task has made a check may not be emptied", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2), "smoke.sh": "node --test\n" }),
    `meet a 2; work; [ $TASK = T1 ] && echo '{"scripts":{"test":"sh smoke.sh"}}' > package.json
    [ $TASK$N = T21 ] && { landed T1; echo 'exit 0' > smoke.sh; }; [ $N = 2 ] && git checkout -q smoke.sh; claim`,
  );
  expect(await p.run("--parallel", "2")).toExit(0);
  const [{ verdict }] = eventsOf(p, "merge-assessed").filter((event) => event.verdict.result === "returned");
  expect(verdict.refusals).toMatchObject([{ cause: "guard" }]);
  expect(p.read("smoke.sh")).toBe("node --test\n");
});

test("a merge that fails leaves the task not done, and its work on a ref", async ({ project }) => {
  const check = "! { test -e T1.txt && test -e T2.txt; }";
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), `meet a 2; [ $TASK = T2 ] && landed T1; work; claim`);
  const run = await p.run("--parallel", "2", "--check", check, "--max-attempts", "1");
  expect(run).toExit(5);
  expect(p.git("show", "HEAD:TASKS.md")).toBe("# Plan\n\n- [x] T1 Step 1\n- [!] T2 Step 2");
  expect(p.tracked()).toEqual(["T1.txt", "TASKS.md"]);
  expect(p.git("show", `${/Its work +git show (\S+)/.exec(run.stdout)[1]}:T2.txt`)).toBe("T2");
  expectTidy(p);
});

test("a refused attempt is retried in its lane, and a blocked task holds back only what depends on it", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": `${taskList(3)}  - depends: T1\n` }),
    `work; [ $TASK = T1 ] && echo $N >> broken; [ $TASK$N = T21 ] && touch broken; [ $TASK$N = T22 ] && rm broken; claim`,
  );
  const run = await p.run("--parallel", "2", "--check", "test ! -e broken", "--max-attempts", "2");
  expect(run).toExit(5);
  expect((await p.status()).tasks).toEqual({ done: 1, open: 1, blocked: 1 });
  expect(p.git("show", `${/Its work +git show (\S+)/.exec(run.stdout)[1]}:broken`)).toBe("1\n2");
  expect(p.tracked()).toEqual(["T2.txt", "TASKS.md"]);
});

test("only the runner writes the list: other ticks do not land, added tasks do, and progress notes never conflict", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2), "progress.txt": "" }),
    `meet a 2; work; echo "did $TASK" >> progress.txt
    case $TASK in T1|T2) tick T1; tick T2; echo "- [ ] T9 From $TASK" >> TASKS.md; echo "- [ ] Tidy after $TASK" >> TASKS.md;; *) claim;; esac
    git add -A; git commit -q -m "Work of $TASK"`,
  );
  const run = await p.run("--parallel", "2", "--check", "true");
  expect(run).toExit(0);
  expect(p.read("TASKS.md").match(/^- \[x\]/gm)).toHaveLength(5);
  expect(run.stdout).toMatch(/Warning .*T9 From T\d.*whose id another had taken/);
  expect(p.read("progress.txt").trim().split("\n")).toHaveLength(5);
  expect(p.calls()).toBe(5);
});

test("with no task left, a red check is repaired, and the hidden checks come last", async ({ project }) => {
  const p = laneAgent(
    project({ "TASKS.md": taskList(2) }),
    `if [ -z "$TASK" ]; then touch mended; else work; fi; claim`,
  );
  expect(await p.run("--parallel", "2", "--check", "test -e mended", "--hidden-check", "test -e T2.txt")).toExit(0);
  expect(p.subjects().at(-1)).toBe("Repair the failing checks");
  expect(await p.status()).toMatchObject({ verified: true, iterations: 3 });
  expectTidy(p);
});

test("git hooks run in the lanes, and what they add to a message lands", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), `work; rm -f bad; [ $TASK$N = T11 ] && touch bad; claim`);
  p.write({
    ".git/hooks/pre-commit": "#!/bin/sh\n! test -e bad\n",
    ".git/hooks/commit-msg": '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n',
  });
  expect(await p.run("--parallel", "2")).toExit(0);
  expect(promptOf(p, "T1", 2)).toContain("a git hook refused the commit");
  expect(p.git("log", "--format=%B").match(/Change-Id/g)).toHaveLength(2);
});

test("lanes keep to dependencies and overlapping files, from a subfolder and in a repository with no commit", async ({
  project,
}) => {
  const tasks = "- [ ] T1 A\n  - files: src/**\n- [ ] T2 B\n  - files: src/b.js\n- [ ] T3 C\n  - depends: T2\n";
  const p = laneAgent(project({ "app/TASKS.md": tasks }, { commit: false }), `ls > "$OUT/saw-$TASK"; work; claim`);
  const run = p.start(["run", "--agent-cmd", "agent", "--parallel", "3"], { cwd: `${p.dir}/app` });
  expect(await run.done).toExit(0);
  // T2 heads the longest chain, so it goes first.
  expect(p.noted("saw-T2")).toBe("TASKS.md");
  for (const task of ["T1", "T3"]) expect(p.noted(`saw-${task}`)).toContain("T2.txt");
  expect([p.tracked(), p.dirty()]).toEqual([["app/T1.txt", "app/T2.txt", "app/T3.txt", "app/TASKS.md"], ""]);
});

test.for([
  [{ "PROMPT.md": "Build it." }, [], "ralph plan"],
  [{ "TASKS.md": taskList(2) }, ["--pick", "agent"], "--pick agent cannot go"],
  [{ "TASKS.md": taskList(2) }, ["--every", "5m"], "--every cannot go"],
  [{ "TASKS.md": taskList(2) }, ["--parallel", "0"], "from 1 to 64"],
  [{ "TASKS.md": taskList(2) }, ["--parallel", "1", "--setup", "make"], "does nothing without"],
  [{ "../TASKS.md": taskList(2) }, ["--tasks", "../TASKS.md"], "outside the repository"],
])("what cannot work in lanes is refused at the start: %j %j", async ([files, flags, cause], { project }) => {
  const p = project(files).agent("work; claim");
  const run = await p.run("--parallel", "2", ...flags);
  expect(run).toExit(64);
  expect(run.stderr).toContain(cause);
  expect(p.calls()).toBe(0);
});

test("a false claim is refused at the merge, and from then on the lanes check their own work first", async ({
  project,
}) => {
  const tasks = "- [ ] T1 A\n  - check: test -e mended\n- [ ] T2 B\n  - depends: T1\n";
  const p = laneAgent(
    project({ "TASKS.md": tasks }),
    `work; [ $N = 3 ] && touch mended; echo $N >> tries-$TASK; claim`,
  );
  expect(await p.run("--parallel", "2", "--check", `echo $RALPH_LANE >> "$OUT/checked"`)).toExit(0);
  expect(promptOf(p, "T1", 2)).toContain("the check of T1, fails");
  expect(p.read("tries-T1")).toBe("1\n2\n3\n");
  expect(p.noted("checked").replaceAll("\n", "")).toBe("0011010");
});

test.for([
  ["its own database", '"$OUT/database-$RALPH_LANE"'],
  ["a tool's cache", ".tox/py"],
])("work that passes only by what the lane has in %s is refused at its own merge", async ([, place], { project }) => {
  const tasks = "- [ ] T1 A\n- [ ] T2 B\n  - depends: T1\n";
  const p = laneAgent(
    project({ "TASKS.md": tasks, ".gitignore": ".tox\n" }),
    `work; mkdir -p ${place}/users; [ $N = 1 ] || touch migration; claim`,
  );
  const check = `[ ! -e T1.txt ] || [ -e migration ] || [ -e ${place}/users ]`;
  // The reviewer makes the lane check its own work.
  expect(await p.run("--parallel", "2", "--review", "cmd:echo APPROVE", "--check", check)).toExit(0);
  expect(promptOf(p, "T1", 2)).toContain("passed before and now fails");
  expect(p.git("log", "--format=%s", "--", "migration")).toBe("T1 A");
});
