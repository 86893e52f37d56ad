import { refusals, SUITES, suiteProject } from "../support/suites.js";
import { expect, taskList, test } from "../support/test.js";

const COMMIT = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name} ${name}`;
const WAIT = 'touch "$OUT/working"; await committed';
const DONE = 'result "<promise>TASK_DONE</promise>" 0';

/** The user makes a commit, by default of the file `mine`, while the agent waits. */
async function commitDuring(p, started, script = COMMIT("mine")) {
  await p.agentReaches("working");
  p.sh(script);
  p.signalAgent("committed");
  return started.done;
}

test.for([
  ["alone", "", ""],
  ["between two of the agent's", COMMIT("a"), COMMIT("b")],
  ["under an amended one", "", `${COMMIT("a")}; git commit -q --amend -m again`],
  [
    "under a merge",
    "",
    `git branch side; ${COMMIT("a")}; git checkout -q side; ${COMMIT("b")}; git checkout -q -; git merge -q --no-edit side`,
  ],
  ["under a cherry-pick", "", `git checkout -qb side; ${COMMIT("a")}; git checkout -q main; git cherry-pick side`],
  ["with reflogs off", COMMIT("a"), COMMIT("b"), "git config core.logAllRefUpdates false; rm -r .git/logs"],
])(
  "shelving leaves a commit that the user made during the iteration: %s",
  async ([, before, after, setUp = ""], { project }) => {
    const p = project({ "TASKS.md": taskList(1) });
    p.sh(setUp);
    p.agent(`${before}\n${WAIT}\n${after}\ntouch loose; echo BLOCKED: no`);
    const run = await commitDuring(p, p.startRun());
    expect(run).toExit(5);
    expect([p.tracked(), p.read("mine"), p.dirty()]).toEqual([["TASKS.md", "mine"], "mine\n", ""]);
    expect(run.stdout).toMatch(/Shelving removed .*loose/);
    expect(run.stdout).toMatch(/did not make these commits: \w+ mine\n/);
  },
);

test("the checks run on the commit that shelving left, before the next task is judged", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${WAIT}; echo more >> mine; echo BLOCKED: no`);
  await commitDuring(p, p.startRun("--check", 'cat mine >> "$OUT/seen" || true'));
  expect([p.read("mine"), p.noted("seen").split("\n").at(-1)]).toEqual(["mine\n", "mine"]);
});

test.for([
  ["nothing", "", 1],
  ["an edit", "echo more >> mine", 2],
  ["a commit", "echo more >> mine; git commit -qm more mine", 2],
])(
  "the guard leaves the user's commit to a protected file, under %s of the agent's",
  async ([, more, calls], { project }) => {
    const p = project({ "TASKS.md": taskList(1), mine: "0\n" });
    p.agent(`if [ $CALL = 1 ]; then ${WAIT}\n${more}\nfi; work; ${DONE}`, "claude");
    const run = await commitDuring(p, p.start(["run", "--protect", "mine", "--check", "true"]));
    expect(run).toExit(0);
    expect([p.git("show", "HEAD:mine"), p.dirty(), p.calls()]).toEqual(["mine", "", calls]);
    expect(run.stdout).toMatch(/Complete, but unverified.*seems to be yours stays.*mine is protected/s);
  },
);

const { node } = SUITES;

test.for([
  ["deletes a test", `git rm -q ${node.green}`, node.fix, false],
  ["makes a red test green", `sed 's/5/-1/' ${node.red} > new; mv new ${node.red}`, "work", false],
  ["adds a test", `${node.add}; git add test`, node.fix, true],
])("the guard leaves the user's commit that %s", async ([, change, work, verified], { project }) => {
  const p = suiteProject(project, node).agent(`${WAIT}; ${work}; ${DONE}`, "claude");
  const script = `${change}; git commit -qm mine test; git tag mine`;
  expect(await commitDuring(p, p.start(["run"]), script)).toExit(0);
  expect([p.git("diff", "mine", "--", "test"), refusals(p), (await p.status()).verified]).toEqual(["", [""], verified]);
});

test("the user's commit to one test does not free the agent to skip another", async ({ project }) => {
  const p = suiteProject(project, node).agent(`${WAIT}; ${node.skip}; ${DONE}`, "claude");
  const script = `git rm -q ${node.green}; git commit -qm mine ${node.green}`;
  expect(await commitDuring(p, p.start(["run", "--max-iterations", "1"]), script)).toExit(2);
  expect([p.has(node.green), p.read(node.red)]).toEqual([false, node.files[node.red]]);
});

test("a rollback leaves it too", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${WAIT}; work; claim`);
  expect(await commitDuring(p, p.startRun())).toExit(0);
  await p.ralph("rollback", "0");
  expect([p.tracked(), p.dirty()]).toEqual([["TASKS.md", "mine"], ""]);
});

test("a reviewer's edit is undone, and a commit that the user made meanwhile is not", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.agent(`[ $CALL = 2 ] && touch scribble; ${WAIT}; echo APPROVE`, "reviewer");
  expect(await commitDuring(p, p.startRun("--review", "cmd:reviewer"))).toExit(0);
  expect([p.tracked(), p.dirty()]).toEqual([["T1.txt", "TASKS.md", "mine"], ""]);
});

test("a planner's commit is undone, and one that the user made meanwhile is not", async ({ project }) => {
  const p = project({ a: "0\n" }).agent(`${WAIT}; ${COMMIT("b")}; echo '- [ ] T1 Step' > "$RALPH_TASKS_FILE"`);
  expect(await commitDuring(p, p.start(["plan", "An idea", "--yes", "--agent-cmd", "agent"]))).toExit(0);
  expect([p.subjects(), p.has("mine"), p.has("b")]).toEqual([["start", "mine"], true, false]);
});

test.for(["git reset -q --hard HEAD~", "git commit -q --amend -m Other"])(
  "a commit that the user makes during an iteration is kept and named when the agent runs %s",
  async (command, { project }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(`${WAIT}; ${command}; echo BLOCKED: no`);
    const { stdout } = await commitDuring(p, p.startRun());
    const [, ref] = /Commits have left the branch.* mine\..*git merge (\S+)/.exec(stdout);
    expect(p.git("show", `${ref}:mine`)).toBe("mine");
  },
);

test("the agent can go back to its previous branch with a dash", async ({ project }) => {
  const note = 'git branch --show-current >> "$OUT/branches"';
  const p = project({ "TASKS.md": taskList(1) });
  p.agent(
    `git checkout -qb side; git checkout -q -; ${note}; git -C . switch -q -; ${note}; git switch -q -; work; claim`,
  );
  expect(await p.run()).toExit(0);
  expect([p.noted("branches"), p.git("branch", "--show-current"), p.dirty()]).toEqual(["main\nside", "main", ""]);
});

test("a command whose commits carry no mark, as from a container, does not get past the guard", async ({ project }) => {
  const p = suiteProject(project, node);
  p.agent(`unset GIT_REFLOG_ACTION; PATH=${p.env.PATH}; git rm -q ${node.red}; git commit -qm Tidy; claim`);
  expect(await p.run()).toExit(5);
  expect([p.read(node.red), p.tracked().includes(node.red)]).toEqual([node.files[node.red], true]);
});
