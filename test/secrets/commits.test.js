import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";
import { everStored, GITHUB_TOKEN, history, told } from "./support.js";

const FILES = { "TASKS.md": taskList(1), ".gitignore": "app/private/\n*.db\n", "app/main.js": "" };
const USERS = { ".env": "A=1\n", "draft.md": "Mine.\n", "app/private/list.csv": "Ann\n", "app.db": "rows" };
const COMMIT_TOKEN = `echo ${GITHUB_TOKEN} > notes; git add notes; git commit -qm Notes`;
const PLUMBING = "git update-ref HEAD $(git commit-tree -p HEAD -m Notes $(git write-tree))";

test.for([
  ["adds everything", "git add -A", ".env (a secret by its name)"],
  ["forces an ignored file in", "git add -f app.db T1.txt", "app.db (a file that the user keeps out of git)"],
  ["moves an ignored folder", "git mv app server; git add server T1.txt", "server/private/list.csv"],
  ["empties .gitignore", ": > .gitignore; git add app T1.txt", "app/private/list.csv"],
])("a commit of the user's private files is refused and rewritten, when the agent %s", async (row, { project }) => {
  const [, script, named] = row;
  const p = project(FILES).agent(`work; [ $CALL = 1 ] && { ${script}; git commit -qm Mine; }; claim`);
  p.write(USERS);
  const remote = addRemote(p);
  expect(await p.run("--push")).toExit(0);
  expect(p.prompt(2)).toContain(`it committed ${named}`);
  expect(remote("log", "--format=%s %an")).toBe("T1 Step 1 Test\nMine Test\nstart Test");
  expect(everStored(remote).join()).not.toMatch(/\.env|draft|private|\.db/);
  expect(everStored(p.git).join()).not.toMatch(/\.env|private|\.db/);
  expect([p.read(".env"), p.read("draft.md"), p.git("diff", "--cached")]).toEqual(["A=1\n", "Mine.\n", ""]);
});

test.for([[[]], [["--parallel", "2"]]])(
  "a secret leaves the agent's messages, and a commit whose file a later one removed, with %j",
  async ([flags], { project }) => {
    const p = project(FILES).agent(`${COMMIT_TOKEN}; git rm -q notes; git commit -qm Oops
      work; git add T1.txt; git commit -qm "Use ${GITHUB_TOKEN}"; claim`);
    const run = await p.run(...flags);
    expect(run).toExit(0);
    expect(p.git("log", "--format=%B")).toContain("Use [secret]");
    expect(p.calls()).toBe(1);
    expect(history(p.git) + told(p, run)).not.toContain(GITHUB_TOKEN);
  },
);

test("the agent's commit of its own certificate and template refuses nothing", async ({ project }) => {
  const p = project(FILES).agent("touch ca.pem .env.local.example; work; git add -A; git commit -qm Mine; claim");
  const run = await p.run();
  expect(run).toExit(0);
  expect([p.calls(), p.git("ls-files", "*.example", "*.pem")]).toEqual([1, ".env.local.example"]);
  expect(run.stdout).toContain("ca.pem");
});

test.for(["notes", ".env"])(
  "a secret in a submodule's %s is refused until its commit is gone",
  async (file, { project }) => {
    const p = project(FILES).agent(`work; cd sub
    if [ $CALL = 1 ]; then echo ${GITHUB_TOKEN} > ${file}; git add -A; git commit -qm Add
    else git rm -q ${file}; touch other; git add other; git commit -q --amend -m Add; fi; claim`);
    p.sh(
      `git clone -q . "$OUT/lib"; git -c protocol.file.allow=always submodule -q add "$OUT/lib" sub 2> /dev/null; git commit -qm Sub`,
    );
    expect(await p.run()).toExit(0);
    expect(p.prompt(2)).toContain(`holds sub/${file} (`);
    expect(p.git("-C", "sub", "log", "--patch")).not.toContain(GITHUB_TOKEN);
  },
);

test("a secret leaves a branch that the agent merged, and a repository's first commit", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, { commit: false }).agent(`${COMMIT_TOKEN}
    work; git add T1.txt; git commit -qm Work; git switch -qc side; echo ${GITHUB_TOKEN} > more; touch side
    git add more side; git commit -qm Side; git switch -q main; git merge -q --no-ff -m Merge side; git branch -qd side
    rm notes more; claim`);
  expect(await p.run()).toExit(0);
  expect(p.git("log", "--topo-order", "--format=%s")).toBe("T1 Step 1\nMerge\nSide\nWork");
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test.for([
  ["a branch that it left", `git switch -qc side; ${COMMIT_TOKEN}; git tag v1; git switch -q main`],
  ["the run's branch, before it switched away", `${COMMIT_TOKEN}; git switch -qc side HEAD^`],
  ["a commit that it amended", `git commit -q --allow-empty -m One; ${COMMIT_TOKEN} --amend; rm notes`],
  ["a commit that it made by plumbing", `${COMMIT_TOKEN.replace("git commit -qm Notes", PLUMBING)}; rm notes`],
])("the agent's secret leaves %s", async ([, script], { project }) => {
  const p = project(FILES).agent(`${script}; work; claim`);
  expect((await p.run("--max-iterations", "1")).stdout).toContain("took in notes (a GitHub token)");
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test("a person's new commit is not rewritten when the agent fast-forwards to it", async ({ project }) => {
  const p = project(FILES).agent(`touch "$OUT/waiting"; await go; git merge -q main; work; claim`);
  const { done } = p.startRun("--worktree");
  await p.agentReaches("waiting");
  const mine = p.sh(`${COMMIT_TOKEN}; git rev-parse HEAD`);
  p.signalAgent("go");
  expect(await done).toExit(0);
  expect(p.git("branch", "--contains", mine).split("\n")).toHaveLength(2);
});

test.for(["SIGINT", "SIGKILL"])("a secret leaves the commits of a run that %s stopped", async (signal, { project }) => {
  const p = project(FILES).agent(`[ $CALL = 1 ] && { ${COMMIT_TOKEN}; hang; }; rm -f notes; work; claim`);
  const { child, done } = p.startRun();
  await p.agentReaches("hanging");
  child.kill(signal);
  await done;
  await p.allGone();
  expect(await p.run()).toExit(0);
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test("a secret leaves a commit though its file's name is not UTF-8", async ({ project }) => {
  const p = project(FILES).agent(
    `echo ${GITHUB_TOKEN} > "$(printf 'caf\\351')"; work; git add -A; git commit -qm All; claim`,
  );
  await p.run("--max-iterations", "1");
  expect(p.tracked()).toContain("T1.txt");
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test("what the agent only staged is unstaged, and an ignored file of its own may be forced in", async ({ project }) => {
  const p = project(FILES).agent("echo seed > seed.db; git add -f seed.db; git commit -qm Seed; git add .env; claim");
  p.write({ ".env": "A=1\n" });
  expect(await p.run()).toExit(0);
  expect([p.calls(), p.dirty(), p.tracked()]).toEqual([1, "?? .env", expect.arrayContaining(["seed.db"])]);
});

test("a secret that a git hook adds to Ralph's commit is taken out", async ({ project }) => {
  const p = project(FILES).agent("work; claim");
  p.write({ ".env": "A=1\n", ".git/hooks/pre-commit": "#!/bin/sh\ngit add -A\n" });
  expect(await p.run()).toExit(0);
  expect([everStored(p.git), p.dirty()]).toEqual([[".gitignore", "T1.txt", "TASKS.md", "app/main.js"], "?? .env"]);
});

test("a commit that the agent has pushed is not rewritten, and the user is told", async ({ project }) => {
  const p = project(FILES).agent(`${COMMIT_TOKEN}; git push -q; git rm -q notes; work; claim`);
  const remote = addRemote(p);
  expect((await p.run()).stdout).toMatch(/holds notes \(a GitHub token\)\. Ralph cannot rewrite it/);
  expect(p.git("rev-parse", "HEAD^")).toBe(remote("rev-parse", "main"));
});

test("a commit that a person makes during the agent's turn is never rewritten, nor any below it", async ({
  project,
}) => {
  const p = project(FILES).agent(`${COMMIT_TOKEN}; touch "$OUT/committed"; await go; git rm -q notes; work; claim`);
  const { done } = p.startRun();
  await p.agentReaches("committed");
  const mine = p.sh("echo A=1 > .env; git add .env; git commit -qm Mine; git rev-parse HEAD");
  p.signalAgent("go");
  expect((await done).stdout).toMatch(/holds notes \(a GitHub token\)\. Ralph cannot rewrite it/);
  expect(p.git("rev-parse", "HEAD^")).toBe(mine);
});

test("a person's commit with a secret is neither rewritten nor pushed", async ({ project }) => {
  const p = project(FILES).agent("work; claim");
  const remote = addRemote(p);
  p.sh(`${COMMIT_TOKEN}; git rm -q notes; git commit -qm Oops`);
  expect((await p.run("--push")).stdout).toContain("it would publish notes (a GitHub token)");
  expect([p.subjects(), remote("log", "--format=%s")]).toEqual([["start", "Notes", "Oops", "T1 Step 1"], "start"]);
});
