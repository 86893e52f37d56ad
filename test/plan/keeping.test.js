import { randomInt } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { acquireLock, PLANNING } from "../../src/store/lock.ts";
import { lockWorkTree } from "../../src/store/work-tree-lock.ts";
import { Git } from "../../src/system/git/git.ts";
import { projectFolder, ralphHome } from "../../src/system/home.ts";
import { expect, test, until } from "../support/test.js";
import { asked, CYCLE, LIST, PLAN, shown, standing, task, withPlanner } from "./support.js";

const EARLIER = `# Shed\r\n\r\nKeep it dry.\r\n\r\n- [x] T1 Sand\r\n- [ ] T2 Paint\r\n  - check: test -f paint\r\n`;
const SOURCE = { "app.js": "app\n", "lib.js": "lib\n", ".gitignore": "*.log\n" };
const MEDDLE = "echo bad >> app.js; rm lib.js notes.txt; echo new > new.js";

function withUsersWork(p) {
  p.sh("echo staged >> app.js; git add app.js; echo unstaged >> app.js; echo mine > notes.txt");
  return p;
}

test.for([
  ["edits source", MEDDLE],
  ["commits everything", `${MEDDLE}; git add -A; git commit -qm plan`],
  ["commits on a new branch", `git checkout -qb plan; ${MEDDLE}; git add -A; git commit -qm plan`],
  ["amends a commit", `${MEDDLE}; git add -A; git commit -q --amend -m plan`],
  ["hides a file from git", "git stash -q; echo new > new.js; echo new.js >> .gitignore"],
])("a planner that %s delivers its plan, and the rest is as it was", async ([, script], { project }) => {
  const p = withPlanner(withUsersWork(project(SOURCE)), `draft 1; ${script}`);
  const before = standing(p);
  const planned = await p.plan("A shed");
  expect(planned).toExit(0);
  expect([standing(p), p.read(LIST), p.read("notes.txt")]).toEqual([before, asked("A shed") + PLAN, "mine\n"]);
  const [ref] = planned.stdout.match(/(?<=Warning: The planner .* kept on )\S+(?=\.)/g).slice(-1);
  expect(p.git("show", `${ref}:new.js`)).toBe("new");
});

test("a new list in a linked folder is not taken for another edit", async ({ project }) => {
  const p = withPlanner(project({ "real/README": "" }), "draft 1");
  p.sh("ln -s real docs");
  expect(await p.plan("A shed", "--tasks", "docs/plan.md")).toExit(0);
  expect(p.read("real/plan.md")).toBe(asked("A shed") + PLAN);
});

test("a first commit by the planner is undone too", async ({ project }) => {
  const p = withPlanner(project(SOURCE, { commit: false }), "draft 1; git add -A; git commit -qm plan");
  expect(await p.plan("A shed")).toExit(0);
  expect(p.dirty()).toBe(`?? .gitignore\n?? app.js\n?? lib.js\n?? ${LIST}`);
  expect(p.git("branch")).toBe("");
});

test.for([
  ["adds a cycle", '[ "$CALL" = 1 ] && append 1; true', "dependency cycle"],
  ["empties it", ': > "$RALPH_TASKS_FILE"', "has no tasks"],
  ["deletes it", 'rm -f "$RALPH_TASKS_FILE"', "does not exist"],
  ["does nothing", "true", "was not written"],
  ["reuses a done task's id", "draft 2", 'T1 was "Sand", and is now "Roof"'],
  ["weakens a check", "edit 's/test -f paint/true/' \"$RALPH_TASKS_FILE\"", "earlier task T2 was changed"],
])("an earlier list that git ignores outlasts a planner that %s", async ([, script, reason], { project }) => {
  const p = withPlanner(project({ ".gitignore": "TASKS.md\n", "TASKS.md": EARLIER }), script, [
    task("T3 Roof", "depends: T4") + task("T4 Door", "depends: T3"),
    task("T1 Roof"),
  ]);
  const planned = await p.plan("A roof");
  expect(planned).toExit(1);
  expect(planned.stdout).toContain(reason);
  expect(p.read("TASKS.md")).toBe(EARLIER);
});

const story = (id, title, passes, rest) => ({ id, title, acceptanceCriteria: ["It works"], passes, ...rest });
const stories = (...userStories) => JSON.stringify({ userStories }, null, 2);

test.for([
  [LIST, EARLIER, task("T3 Roof", "depends: T1")],
  [
    "prd.json",
    stories(story("T1", "Sand", true), story("T2", "Paint", false)),
    stories(story("T3", "Roof", false, { dependsOn: ["T1"] })),
  ],
  [
    "tasks.yaml",
    "tasks:\n  - id: T1\n    title: Sand\n    completed: true\n  - id: T2\n    title: Paint\n    completed: false\n",
    "tasks:\n  - id: T3\n    title: Roof\n    depends: [T1]\n    completed: false\n",
  ],
])(
  "a planner that writes over %s adds to it, and a revision keeps what is done",
  async ([file, earlier, draft], { project }) => {
    const p = withPlanner(project({ [file]: earlier }), "draft 1", [draft]);
    const added = await p.plan("A roof", "--tasks", file);
    expect(added).toExit(0);
    expect(await p.marks(file)).toEqual(["T1 Sand done", "T2 Paint open", "T3 Roof open"]);
    expect(readFileSync(shown(added, "Earlier"), "utf8")).toBe(earlier);

    const revised = await p.plan("--replan", "--tasks", file);
    expect(revised).toExit(0);
    expect(await p.marks(file)).toEqual(["T1 Sand done", "T3 Roof open"]);
    expect(revised.stdout).toContain("No longer to be done: T2 Paint.");
  },
);

test("a revision is told what blocked the last run, and can neither undo nor finish a task", async ({ project }) => {
  const script = `case $RALPH_ROLE$TASK in plan) draft 1;; *T1) work; claim;; *) echo "BLOCKED: no brush";; esac`;
  const earlier = task("T1 Sand") + task("T2 Paint", "check: test -f paint") + task("T3 Wax", "gate: human");
  const p = withPlanner(project({ [LIST]: earlier }), script, [
    task("T1 Sand") + task("T2 Spray") + task("[x] T3 Wax"),
  ]);
  expect(await p.run("--hidden-check", "test -f secret")).toExit(5);
  const before = await p.status();
  const planned = await p.plan("--replan");
  expect(planned).toExit(0);
  expect(p.prompt(3)).toMatch(/Blocked +T2 Paint\n.*no brush/);
  expect(p.prompt(3)).not.toContain("secret");
  expect(await p.marks()).toEqual(["T1 Sand done", "T2 Spray open", "T3 Wax open"]);
  expect(planned.stdout).toMatch(/check was changed or removed: T2 Paint.*No longer held for a person: T3 Wax/s);
  expect(await p.status()).toEqual(before);
});

test("a planner may find that the list needs no change", async ({ project }) => {
  const p = withPlanner(project({ [LIST]: EARLIER }), "echo '<promise>NO_CHANGE</promise>'");
  const planned = await p.plan("Paint");
  expect(planned).toExit(0);
  expect([planned.stdout.includes("added no task"), p.dirty()]).toEqual([true, ""]);
});

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
])("after %s no process is left, and the project is as it was", async ([signal, code], { project }) => {
  const script = `draft 1; ${MEDDLE}; git commit -qam plan; escape; hang`;
  const p = withPlanner(withUsersWork(project({ ...SOURCE, [LIST]: EARLIER })), script, [CYCLE]);
  const before = standing(p);
  const planning = p.startPlan("A roof");
  await p.agentReaches("hanging");
  planning.child.kill(signal);
  expect(await planning.done).toExit(code);
  await p.allGone();
  expect([standing(p), p.read(LIST)]).toEqual([before, EARLIER]);
});

test("planning straight after a crash starts from the earlier list", async ({ project }) => {
  const script = '[ "$CALL" = 1 ] && draft 1 && hang; append 2';
  const p = withPlanner(project({ [LIST]: PLAN }), script, [CYCLE, task("T3 Roof")]);
  const planning = p.startPlan("A roof");
  await p.agentReaches("hanging");
  planning.child.kill("SIGKILL");
  await planning.done;
  expect(await p.plan("A roof")).toExit(0);
  expect(p.read(LIST)).toBe(asked("A roof") + PLAN + task("T3 Roof"));
});

test("a command waits for the watchdog that is still cleaning up after a planning", async ({ project }) => {
  const p = project({ [LIST]: PLAN });
  const sweep = acquireLock(projectFolder(ralphHome(p.env), p.dir), PLANNING, "1", { cleansUp: true });
  const [lock] = await Promise.all([
    lockWorkTree(new Git(p.dir, p.env), "next", "2"),
    sleep(300).then(() => sweep.release()),
  ]);
  expect(lock.dead).toBe(null);
  lock.release();
});

test("when the watchdog dies too, the next planning says where the earlier list is", async ({ project }) => {
  const script = '[ "$CALL" = 1 ] && draft 1 && hang; append 2';
  const p = withPlanner(project({ [LIST]: EARLIER }), script, [PLAN, task("T3 Roof")]);
  const planning = p.startPlan("A roof");
  await p.agentReaches("hanging");
  const watchdog = p
    .sh("/bin/ps axww -o pid=,command=")
    .split("\n")
    .find((row) => row.includes("ralph-watchdog") && row.includes(p.base));
  process.kill(Number.parseInt(watchdog, 10), "SIGKILL");
  planning.child.kill("SIGKILL");
  await planning.done;
  const { stdout } = await p.plan("A roof");
  expect(readFileSync(/The list from before it is (\S+)\./.exec(stdout)[1], "utf8")).toBe(EARLIER);
  await p.allGone();
});

test("planning and a run refuse each other, and `ralph cancel` stops either", async ({ project }) => {
  const p = withPlanner(project({ [LIST]: PLAN }), "hang");
  const run = p.startRun();
  await p.agentReaches("hanging");
  expect(await p.plan("A roof")).toMatchObject({ code: 64, stderr: expect.stringMatching(/Run \S+ is live/) });
  await p.ralph("cancel");
  await run.done;

  const planning = p.startPlan("A roof");
  await until(() => p.calls() === 2, "the planner");
  for (const refused of [await p.run(), await p.plan("A door")])
    expect(refused).toMatchObject({ code: 64, stderr: expect.stringContaining("`ralph plan` is live") });
  expect(await p.status()).toMatchObject({ state: "ended" });
  expect(await p.ralph("cancel")).toExit(0);
  expect(await planning.done).toExit(143);
});

test.for(["acceptance: it works", "depends: T1"])(
  "a draft that strips `%s` is sent back",
  async (line, { project }) => {
    const stripped = PLAN.replaceAll(`  - ${line}\n`, "") + task("T3 Roof", "depends: T1");
    const p = withPlanner(project({ [LIST]: PLAN }), 'draft "$CALL"', [stripped, PLAN + task("T3 Roof")]);
    const planned = await p.plan("A roof");
    expect(planned).toExit(0);
    expect(p.prompt(2)).toContain(`has lost "- ${line}"`);
    expect(planned.stdout).not.toContain("Warning");
  },
);

test.for([
  ["prose", `Keep it dry.\n\n${PLAN}`],
  ["a free-form plan", "Keep it dry.\nThen build a roof.\n"],
])("the loss of %s is told, with the earlier copy", async ([, earlier], { project }) => {
  const p = withPlanner(project({ [LIST]: earlier }), "draft 1", [PLAN + task("T3 Roof")]);
  const planned = await p.plan("A roof");
  expect(planned.stdout).toMatch(/Warning: .*starting with "Keep it dry\."\. The earlier copy/);
  expect(readFileSync(shown(planned, "Earlier"), "utf8")).toBe(earlier);
});

test("untracked secrets are put back, and a nested repository is named", async ({ project }) => {
  const meddle = "rm .env; echo B=9 > web/.env.local; echo k > new.key; echo more >> dev.log; git init -q inner";
  const p = withPlanner(project({ ".gitignore": ".env\n*.log\n" }), `draft 1; ${meddle}`);
  p.write({ ".env": "A=1", "web/.env.local": "B=2", "dev.log": "" });
  const planned = await p.plan("A shed");
  expect(planned).toExit(0);
  expect([".env", "web/.env.local", "dev.log"].map((file) => p.read(file))).toEqual(["A=1", "B=2", "more\n"]);
  expect(p.has("new.key")).toBe(false);
  expect(planned.stdout).toMatch(/changed \.env, web\/\.env\.local, new\.key\. That is undone.*repository in inner\//s);
  const [aside] = planned.stdout.match(/(?<=is kept in )\S+(?=\.)/);
  expect(readFileSync(`${aside}/new.key`, "utf8")).toBe("k\n");
  expect(p.sh(`grep -rl A=1 "${p.env.RALPH_HOME}" || true`)).toBe("");
});

test("the watchdog takes up a planning whose record the first release wrote", async ({ project }) => {
  const p = project({ ".gitignore": ".env\n", [LIST]: EARLIER });
  const before = standing(p);
  const folder = join(p.base, "planning");
  const [head, tree, branch] = p.sh("git rev-parse HEAD HEAD^{tree} --symbolic-full-name HEAD").split("\n");
  const record = {
    root: p.dir,
    mark: String(randomInt(1e11, 1e12)),
    PATH: p.env.PATH,
    list: join(p.dir, LIST),
    earlier: join(folder, `earlier-${LIST}`),
    ref: "refs/ralph/plan-planning/0",
    before: { files: { tree, head, index: tree, checkPrint: "", workPrint: "" }, branch, repositories: [] },
  };
  mkdirSync(join(folder, "secrets"), { recursive: true });
  writeFileSync(join(folder, "secrets", "0"), "A=1");
  writeFileSync(join(folder, "secrets", "list.json"), JSON.stringify([{ path: ".env", stamp: "1 3", folder: p.dir }]));
  writeFileSync(record.earlier, EARLIER);
  writeFileSync(join(folder, "unfinished.json"), JSON.stringify(record));
  p.write({ [LIST]: CYCLE, "new.js": "new\n", ".env": "A=2" });
  p.sh(`git add new.js ${LIST}; git commit -qm plan`);

  expect(await p.ralph("sweep", record.mark, folder)).toExit(0);
  expect([standing(p), p.read(LIST), p.read(".env")]).toEqual([before, EARLIER, "A=1"]);
  expect(readFileSync(join(folder, `draft-${LIST}`), "utf8")).toBe(CYCLE);
});

test.for([
  ["stages", "git add -A"],
  ["commits", "git add -A; git commit -qm plan"],
])("a list that the planner %s is left uncommitted", async ([, script], { project }) => {
  const p = withPlanner(project(SOURCE), `draft 1; ${script}`);
  expect(await p.plan("A shed")).toExit(0);
  expect([p.subjects(), p.dirty(), p.read(LIST)]).toEqual([["start"], `?? ${LIST}`, asked("A shed") + PLAN]);
});
