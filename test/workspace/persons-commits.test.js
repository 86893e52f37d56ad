import { expect, taskList, test } from "../support/test.js";

const COMMIT = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name} ${name}`;
const WAIT = 'touch "$OUT/working"; await committed';

/** The user commits the file `mine` while the agent waits. */
async function commitDuring(p, started) {
  await p.agentReaches("working");
  p.sh(COMMIT("mine"));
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
