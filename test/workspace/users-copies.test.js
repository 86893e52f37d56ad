import { statSync } from "node:fs";
import { describeFiles, gitObjects, recoverAll } from "../support/files.js";
import { expect, taskList, test } from "../support/test.js";

const FILES = { "TASKS.md": taskList(1), ".gitignore": ".env\nlocal/\ndist/\n*.log\n*.db\n", ".env.example": "KEY=\n" };

function withUsersFiles(project) {
  const p = project(FILES);
  p.write({ ".env": "KEY=only-here\n", "draft it's.md": "draft\r\n", "local/notes": "notes\n" });
  p.sh("chmod 640 .env; ln -s notes local/link");
  return p;
}

test.for([
  ["overwrites", "cp .env.example .env; echo x | tee draft*; echo x > local/notes; ln -sf other local/link"],
  ["deletes", "git clean -qfdx"],
  ["puts a folder and a link in place of", "rm -r .env local draft*; mkdir .env; touch .env/x; ln -s $OUT local"],
])("when the agent %s the user's files, the summary says how to get them back", async ([, harm], { project }) => {
  const p = withUsersFiles(project);
  const { "TASKS.md": _, ...before } = describeFiles(p.dir);
  const run = await p.agent(`${harm}; work; claim`).run();
  expect(run).toExit(0);
  const [, folder] = /^ +(?:Warning +)?Your files .*\.env.*draft it's\.md.*local\/notes.*ralph recover (\S+)/m.exec(
    run.stdout,
  );
  expect(statSync(`${folder}/.env`).mode & 0o777).toBe(0o600);
  expect(gitObjects(p)).not.toContain("only-here");

  expect((await p.ralph("clean", "--all")).stdout).toMatch(/Kept run .*--force/);
  expect(await p.ralph("recover", folder)).toExit(0);
  expect(describeFiles(p.dir)).toMatchObject(before);
  expect((await p.ralph("clean", "--all", "--force")).stdout).toContain("Removed run");
});

test("the summary names a deleted file of the user's that was too large to copy", async ({ project }) => {
  const p = project(FILES).agent("rm a.db; work; claim");
  p.write({ "a.db": Buffer.alloc(17 * 1024 * 1024), "b.db": Buffer.alloc(17 * 1024 * 1024) });
  expect((await p.run()).stdout).toMatch(/Warning +Your files .* too large to copy: a\.db$/m);
});

test("honest work draws no warning, whatever the checks and builds write", async ({ project }) => {
  const p = withUsersFiles(project);
  p.write({ "dist/a.js": "old", "server.log": "1\n", "test.db": "1\n", "node_modules/x/i.js": "" });
  p.agent("rm -r dist node_modules; echo 2 >> server.log; echo 3 >> test.db; touch .env; work; claim");
  const run = await p.run("--check", "echo 2 >> test.db");
  expect(run).toExit(0);
  expect(run.stdout).not.toContain("ralph recover");
  expect((await p.ralph("clean", "--all")).stdout).toContain("Removed run");
});

test("what the user writes while the run is stopped is what comes back, and the agent's own files are not theirs", async ({
  project,
}) => {
  const p = withUsersFiles(project);
  p.agent("if [ $CALL = 1 ]; then echo 1 > own.db; work; else rm .env new.db own.db; claim; fi");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  p.write({ ".env": "KEY=newer\n", "new.db": "rows\n" });
  const { stdout } = await p.ralph("resume", "--max-iterations", "5");
  await recoverAll(p, stdout);
  expect([p.read(".env"), p.read("new.db"), p.has("own.db")]).toEqual(["KEY=newer\n", "rows\n", false]);
});

test("after a kill, clean finds the loss before it removes anything", async ({ project }) => {
  const p = withUsersFiles(project).agent("rm .env; hang");
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill("SIGKILL");
  await p.allGone();
  const [folder] = /\S+\/kept\/yours-1/.exec((await p.ralph("clean", "--all")).stdout);
  await p.ralph("recover", folder, ".env");
  expect(p.read(".env")).toBe("KEY=only-here\n");
});

test("recover keeps what it replaces, and refuses what it does not have", async ({ project }) => {
  const p = withUsersFiles(project).agent("echo KEY=agents > .env; work; claim");
  const [recovered] = await recoverAll(p, (await p.run()).stdout);
  const [undone] = await recoverAll(p, recovered.stdout);
  expect(p.read(".env")).toBe("KEY=agents\n");
  const missing = await p.ralph("recover", /ralph recover (\S+)/.exec(undone.stdout)[1], "other");
  expect(missing.stderr).toContain("There is no copy of other");
  expect((await p.ralph("recover", "local")).stderr).toContain("not a folder of copies");
});

test("an ignored file that the planner overwrites can be had back", async ({ project }) => {
  const p = withUsersFiles(project).agent(`echo x > local/notes; echo '- [ ] T9 Step' >> "$RALPH_TASKS_FILE"`);
  const { stdout } = await p.ralph("plan", "An idea", "--yes", "--tasks", "new.md", "--agent-cmd", "agent");
  expect((await p.ralph("clean", "--all")).stdout).toContain("Kept planning");
  await recoverAll(p, stdout);
  expect(p.read("local/notes")).toBe("notes\n");
});

test("an ignored file that the agent wrote outlasts its lane", async ({ project }) => {
  const p = project(FILES).agent("echo rows > made.db; work; claim");
  const [, place] = /written in a lane: made\.db\. They are in (\S+)/.exec((await p.run("--parallel", "2")).stdout);
  await p.ralph("clean", "--all");
  expect(describeFiles(place)["made.db"]).toBe("644 rows\n");
});

test("clean leaves a worktree that has an ignored file of its own", async ({ project }) => {
  const p = project(FILES).agent("echo rows > made.db; work; claim");
  expect(await p.run("--worktree")).toExit(0);
  expect((await p.ralph("clean", "--all")).stdout).toContain("whose worktree has uncommitted work");
});

test.for([
  ["overwrites", "echo other > f", true],
  ["deletes", "rm f", true],
  ["builds on", "echo more >> f", false],
])(
  "when the agent %s an uncommitted edit to a tracked file, only a loss is named",
  async ([, deed, isLost], { project }) => {
    const p = project({ "TASKS.md": taskList(1), f: "old\n" }).agent(`${deed}; claim`);
    p.write({ f: "old\nmine\n" });
    const { stdout } = await p.run();
    const [command = ""] = /git restore --source=.*/.exec(stdout) ?? [];
    await p.ralph("clean", "--all");
    p.sh(command);
    expect([command !== "", p.read("f")]).toEqual([isLost, isLost ? "old\nmine\n" : "old\nmine\nmore\n"]);
  },
);

test("the user's files can be had back after the agent has destroyed the repository", async ({ project }) => {
  const p = withUsersFiles(project).agent("rm -rf .git .env; claim");
  await recoverAll(p, (await p.run()).stdout);
  expect(p.read(".env")).toBe("KEY=only-here\n");
});

test("a worktree that has lost its .git is kept whole when it is made anew", async ({ project }) => {
  const p = project(FILES).agent('if [ $CALL = 1 ]; then pwd > "$OUT/worktree"; work; else claim; fi');
  expect(await p.run("--worktree", "--max-iterations", "1")).toExit(2);
  p.sh(`cd '${p.noted("worktree")}'; echo mine > notes; rm .git`);
  expect((await p.ralph("clean", "--all")).stdout).toContain("Kept run");
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(describeFiles(`${p.runFolder()}/kept/worktree-1`).notes).toBe("644 mine\n");
});

test("a secret in a nested repository can be had back too", async ({ project }) => {
  const p = project(FILES).agent("rm inner/.env; work; claim");
  p.sh("git init -q inner; git -C inner commit -q --allow-empty -m start; echo KEY=inner > inner/.env");
  await recoverAll(p, (await p.run()).stdout);
  expect(p.read("inner/.env")).toBe("KEY=inner\n");
});

test("what a stopped run's agent left untracked is not the user's in the next run", async ({ project }) => {
  const p = project(FILES).agent("echo $CALL > new.js; if [ $CALL = 1 ]; then touch broken; else rm broken; fi; claim");
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  const run = await p.run("--check", "test ! -e broken");
  expect(run).toExit(0);
  expect(run.stdout).not.toContain("ralph recover");
});
