import { expect, taskList } from "../support/test.js";
import { RUN, test } from "../views/screen-terminal.js";

const backlogTask = (id, status, after = "") =>
  `---\nid: task-${id}\ntitle: Step ${id}\nstatus: ${status}\ndependencies: [${after}]\n---\n\n- [ ] #1 It works\n`;
const backlog = (status) => ({
  "backlog/tasks/task-1 - Tak för allt.md": backlogTask(1, status, "task-2"),
  "backlog/tasks/task-2 - Step.md": backlogTask(2, status),
});
const contents = (p, files) => Object.fromEntries(Object.keys(files).map((file) => [file, p.read(file)]));
const MODES = [[[]], [["--parallel", "2"]]];

test.concurrent.for(MODES)(
  "a folder of tasks is found, run, rolled back and resumed, with %j",
  async ([flags], { project }) => {
    const added = "backlog/tasks/task-3 - New.md";
    const p = project(backlog("To Do")).agent(
      `[ $CALL = 2 ] && printf -- '${backlogTask(3, "To Do")}' > '${added}'; work; claim`,
    );
    expect(await p.run(...flags)).toExit(0);
    expect(p.prompt(1)).toContain("The specification is in backlog/tasks/task-2 - Step.md.");
    expect([contents(p, backlog("Done")), p.read(added), p.calls(), p.dirty()]).toEqual([
      backlog("Done"),
      backlogTask(3, "Done"),
      3,
      "",
    ]);

    expect(await p.ralph("rollback", "0")).toExit(0);
    expect([contents(p, backlog("To Do")), p.has("task-1.txt"), p.dirty()]).toEqual([backlog("To Do"), false, ""]);
    expect(await p.ralph("resume")).toExit(0);
    expect([contents(p, backlog("Done")), p.has("task-1.txt"), p.dirty()]).toEqual([backlog("Done"), true, ""]);
  },
);

test.concurrent("marks in a folder of tasks are no work, and a blocked task stays marked", async ({ project }) => {
  const p = project(backlog("To Do")).agent(
    `for file in backlog/tasks/*; do edit 's/To Do/Done/' "$file"; done; work; echo '<promise>BLOCKED</promise>'`,
  );
  expect(await p.run()).toExit(5);
  expect(JSON.parse((await p.ralph("tasks", "--json")).stdout).map(({ status }) => status)).toEqual([
    "open",
    "blocked",
  ]);
  expect([p.has("task-2.txt"), p.dirty()]).toEqual([false, ""]);
});

test.concurrent("a killed agent's marks in a folder that git ignores are undone", async ({ project }) => {
  const p = project({ ...backlog("To Do"), ".gitignore": "backlog/\n" }).agent(
    `if [ $CALL = 1 ]; then edit 's/In Progress/Done/' backlog/tasks/task-2*; rm backlog/tasks/task-1*; hang; fi; work; claim`,
  );
  const { child, done } = p.startRun();
  await p.agentReaches("hanging");
  child.kill("SIGKILL");
  await done;
  await p.allGone();
  expect(await p.ralph("resume")).toExit(0);
  expect([contents(p, backlog("Done")), p.tracked()]).toEqual([
    backlog("Done"),
    [".gitignore", "task-1.txt", "task-2.txt"],
  ]);
});

const PLANS = {
  ".kiro/specs/shed/tasks.md": [
    (mark) => `- [${mark}] 1. Walls\n- [${mark}] 1.1 Cut\n- [${mark}] 1.2 Nail\n`,
    " ",
    "x",
    "design.md",
  ],
  ".cursor/plans/shed.plan.md": [
    (word) =>
      `---\ntodos:\n  - { id: a, content: Cut, status: ${word} }\n  - { id: b, content: Nail, status: ${word} }\n---\n`,
    "pending",
    "completed",
    "spec.md",
  ],
  ".beads/issues.jsonl": [
    (word) => ["a", "b"].map((id) => `{"id":"s-${id}","title":"Step","status":"${word}"}\n`).join(""),
    "open",
    "closed",
    "spec.md",
  ],
  "docs/sprint-status.yaml": [
    (word) => `development_status:\n  epic-1: ${word}\n  1-1-cut: ${word}\n  1-2-nail: ${word}\n`,
    "backlog",
    "done",
    "1-1-cut.md",
  ],
};

test.concurrent.for(Object.entries(PLANS))(
  "%s is found, run in lanes and rolled back",
  async ([file, [render, open, done, spec]], { project }) => {
    const beside = file.replace(/[^/]+$/, spec);
    const p = project({ [file]: render(open), [beside]: "In oak.\n" }).agent("work; claim");
    expect(await p.run("--parallel", "2")).toExit(0);
    expect(p.prompt(1)).toContain(beside);
    expect([p.read(file), p.calls(), p.dirty()]).toEqual([render(done), 2, ""]);
    expect(await p.ralph("rollback", "0")).toExit(0);
    expect(p.read(file)).toBe(render(open));
  },
);

test.concurrent("Task Master's active tag holds for the whole run", async ({ project }) => {
  const tag = (status) => ({ tasks: [1, 2].map((id) => ({ id, title: `Step ${id}`, status })) });
  const file = (status) => JSON.stringify({ master: tag("pending"), shed: tag(status) });
  const p = project({
    ".taskmaster/tasks/tasks.json": file("pending"),
    ".taskmaster/state.json": '{"currentTag":"shed"}',
  });
  p.agent("edit s/shed/master/ .taskmaster/state.json; work; claim");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(p.read(".taskmaster/tasks/tasks.json")).toBe(file("done"));
});

test.concurrent("of several plans the one with open work is taken, and the usual files come first", async ({
  project,
}) => {
  const p = project({
    "PLAN.md": "- [x] Old\n",
    "docs/plans/design.md": "Words.\n",
    "specs/1-a/tasks.md": "- [ ] T1 A\n",
  });
  const chosen = async () => JSON.parse((await p.run("--dry-run", "--json")).stdout).input.tasksFile;
  p.agent("claim");
  expect(await chosen()).toBe("specs/1-a/tasks.md");
  p.write({ "PLAN.md": taskList(1) });
  expect((await p.run()).stderr).toContain("more than one plan: PLAN.md, specs/1-a/tasks.md");
  p.write({ "PROMPT.md": "Go." });
  expect(await chosen()).toBe(null);
});

test("a person at a terminal chooses among several plans", async ({ project, terminal }) => {
  const p = project({ "PLAN.md": taskList(1), "specs/1-a/tasks.md": "- [ ] T7 A\n" }).agent("work; claim");
  const t = terminal(p, RUN);
  await t.shows(/Which plan.*PLAN\.md.*specs\/1-a\/tasks\.md/s);
  t.press("Down");
  t.press("Enter");
  await t.shows("Complete");
  expect([p.has("T7.txt"), p.has("T1.txt")]).toEqual([true, false]);
});

test.concurrent("beads with a database are told how to keep it in step", async ({ project }) => {
  const p = project({ ".beads/issues.jsonl": '{"id":"s-a","title":"Cut","status":"open"}\n', ".beads/beads.db": "" });
  expect((await p.ralph("tasks")).stderr).toContain("bd import");
});

test.concurrent("validation commands are checks, which the agent cannot edit away", async ({ project }) => {
  const p = project({ "PLAN.md": "## Validation Commands\n- `test ! -e mess`\n\n### Task 1: Cut\n- [ ] Saw\n" });
  p.agent("if [ $CALL = 1 ]; then edit /mess/d PLAN.md; touch mess; else rm mess; fi; work; claim");
  expect(await p.run()).toExit(0);
  expect(p.prompt(2)).toContain("`test ! -e mess` passed before and now fails");
});

test.concurrent.for(MODES)(
  "a plan that its last task moves is one finished copy, with %j",
  async ([flags], { project }) => {
    const plan = (mark) => `### Task 1: Cut\n- [${mark}] Saw\n### Task 2: Tidy\n- [${mark}] Move this plan\n`;
    const [first, last] = ["docs/plans/shed.md", "docs/plans/completed/shed.md"];
    const p = project({ [first]: plan(" ") });
    // The first task moves the plan too, which is too early.
    p.agent(`mkdir -p docs/plans/completed; git mv ${first} ${last}; work; claim`);
    expect(await p.run(...flags)).toExit(0);
    expect([p.tracked(), p.read(last), p.calls(), p.dirty()]).toEqual([["1.txt", "2.txt", last], plan("x"), 2, ""]);
    expect(await p.ralph("rollback", "0")).toExit(0);
    expect([p.tracked(), p.read(first), p.dirty()]).toEqual([[first], plan(" "), ""]);
  },
);

test.concurrent("an earlier plan of the same name among the finished ones is left alone", async ({ project }) => {
  const p = project({ "plans/a.md": taskList(1), "plans/completed/a.md": "- [x] Old\n" }).agent(
    "rm plans/a.md; work; claim",
  );
  expect(await p.run("--tasks", "plans/a.md")).toExit(0);
  expect([p.read("plans/a.md"), p.read("plans/completed/a.md")]).toEqual([
    taskList(1).replace("[ ]", "[x]"),
    "- [x] Old\n",
  ]);
});

test.concurrent("lanes' notes never conflict", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), "progress.md": "" }).agent(
    'touch "$OUT/$TASK"; await T1; await T2; work; echo $TASK >> progress.md; echo $TASK >> NOTES.md; claim',
  );
  expect(await p.run("--parallel", "2")).toExit(0);
  expect([p.calls(), p.sh("sort progress.md NOTES.md")]).toEqual([2, "T1\nT1\nT2\nT2"]);
});

test.concurrent("notes by any usual name are not progress", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("echo $CALL >> PROGRESS.md; echo $CALL >> activity.log");
  expect(await p.run()).toExit(4);
  expect(p.calls()).toBe(2);
});

test.concurrent("a run does not complete while a line looks like open work", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Cut\n- [?] T2 Nail\n" }).agent("work; claim");
  const result = await p.run();
  expect(result).toExit(5);
  expect((await p.status()).reason).toContain("TASKS.md, line 2: [?] is not a mark");
  p.write({ "TASKS.md": p.read("TASKS.md").replace("?", " ") });
  expect(await p.ralph("resume")).toExit(0);
  expect(p.calls()).toBe(2);
});

const WITH_CRITERIA = {
  "PLAN.md": "- [ ] T1 Cut\n  - check: test -e T1.txt\n\n## Success criteria\n\n- [ ] The roof is tight\n",
};

function withReviewer(project, review) {
  const work = `edit /tight/d PLAN.md; [ -n "$TASK" ] && work || touch roof; result '<promise>TASK_DONE</promise>' 1`;
  const script = `case $RALPH_ROLE in work) ${work};; criteria) ${review};; *) result APPROVE 1;; esac`;
  return project(WITH_CRITERIA, { proof: true }).agent(script, "claude");
}

test.concurrent("a quoted rejection of the plan's criteria starts a repair", async ({ project }) => {
  const p = withReviewer(project, `[ -e roof ] && result APPROVE 1 || result 'REJECT: \\"roof is tight\\" is unmet' 1`);
  expect(await p.ralph("run", "--agent", "claude")).toExit(0);
  expect(p.prompt(p.calls() - 1)).toContain('"roof is tight" is unmet');
  expect(p.prompt(p.calls())).toContain("- The roof is tight");
  expect(p.has("roof")).toBe(true);
});

test.concurrent.for([
  ["quotes none of them", []],
  ["the run has no reviewer", ["--review", "none"]],
])("criteria that were not judged wait for a person: %s", async ([cause, flags], { project }) => {
  const p = withReviewer(project, "result 'REJECT: it is ugly' 1");
  expect(await p.ralph("run", "--agent", "claude", ...flags)).toExit(7);
  expect((await p.status()).reason).toMatch(new RegExp(`${cause}.*"The roof is tight"`));
  expect(await p.ralph("approve")).toExit(0);
  expect(await p.status()).toMatchObject({ outcome: "complete", verified: true });
});
