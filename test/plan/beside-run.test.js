import { emit } from "../run/claude-events.js";
import { expect, test } from "../support/test.js";
import { PLAN, shown, task, withPlanner } from "./support.js";

const LIVE = { "TASKS.md": "- [ ] A1 First\n" };
const EARLIER = task("T0 Measure");
/** The agent of the live run waits for `go`. The planner also tries to spoil the project. */
const script = (deed, planning = "append 1") => `
  if [ $RALPH_ROLE = plan ]; then cat half > $OUT/seen; mkdir -p plans; ${planning}; rm half; touch stray; exit; fi
  if [ $TASK = A1 ]; then echo begun > half; touch $OUT/working; await go; ${deed}; else work; claim; fi`;

async function startLive(p, ...flags) {
  const run = p.startRun("--check", "test ! -e broken", ...flags);
  await p.agentReaches("working");
  return run;
}

test("a plan is written beside a live run, which does not commit it, and a queued run works from it", async ({
  project,
}) => {
  const p = withPlanner(project(LIVE), script("work; claim"));
  const run = await startLive(p);
  const refused = await p.plan("A shed");
  expect(refused).toMatchObject({ code: 64, stderr: expect.stringContaining("works from TASKS.md") });

  const planned = await p.plan("A shed", "--tasks", "plans/nächst plan.md");
  expect(planned).toExit(0);
  expect(shown(planned, "Next")).toBe("read it; then ralph run --queue --tasks 'plans/nächst plan.md'");
  expect([p.noted("seen"), p.has("half"), p.has("stray")]).toEqual(["begun", true, false]);
  expect(p.read("plans/nächst plan.md")).toContain(PLAN);

  expect(await p.run("--queue", "--tasks", "plans/nächst plan.md")).toExit(0);
  p.signalAgent("go");
  const ended = await run.done;
  expect(ended).toExit(0);
  expect(ended.stdout).not.toMatch(/plans\/|lacks/);
  await p.allGone();
  expect(p.git("show", "--format=", "--name-only", "HEAD~2").split("\n")).toEqual(["A1.txt", "TASKS.md", "half"]);
  expect(p.tracked()).toEqual(expect.arrayContaining(["T1.txt", "T2.txt"]));
});

test.for([
  ["new", {}],
  ["tracked", { "next.md": EARLIER }],
])("a %s plan survives when the live run shelves its work", async ([, files], { project }) => {
  const p = withPlanner(project({ ...LIVE, ...files }), script("touch broken; claim"));
  const run = await startLive(p, "--max-attempts", "1");
  expect(await p.plan("A shed", "--tasks", "next.md")).toExit(0);
  const plan = p.read("next.md");
  p.signalAgent("go");
  expect(await run.done).toExit(5);
  expect([plan.includes(PLAN), p.read("next.md"), p.has("half")]).toEqual([true, plan, false]);
});

test("a file that changes during the planning is left alone, and the plan is kept", async ({ project }) => {
  const p = withPlanner(project(LIVE), script("work; claim", "touch $OUT/planning; await edited; append 1"));
  await startLive(p);
  const planning = p.startPlan("A shed", "--tasks", "next.md");
  await p.agentReaches("planning");
  p.write({ "next.md": EARLIER });
  p.signalAgent("edited");
  const { code, stderr } = await planning.done;
  expect([code, p.read("next.md")]).toEqual([64, EARLIER]);
  expect(p.sh(`cat ${/The new plan is in (.*)\.$/m.exec(stderr)[1]}`)).toContain(PLAN.trim());
});

test("the planner cannot write to the user's ignored folders, and a plan can go in one", async ({ project }) => {
  const files = { ...LIVE, ".gitignore": "notes/\n", "notes/mine": "mine", "notes/next.md": EARLIER };
  const planning = "cp notes/mine $OUT/read; echo spoilt > notes/mine; touch notes/stray; append 1";
  const p = withPlanner(project(files), script("work; claim", planning));
  await startLive(p);
  expect(await p.plan("A shed", "--tasks", "notes/next.md")).toExit(0);
  expect([p.noted("read"), p.read("notes/mine"), p.has("notes/stray")]).toEqual(["mine", "mine", false]);
  expect(p.read("notes/next.md")).toMatch(/T0 Measure.*T2 Paint/s);
});

test("a bare cancel stops the run and the planning beside it", async ({ project }) => {
  const p = withPlanner(project(LIVE), script("work; claim", "append 1; hang"));
  await startLive(p);
  const planning = p.startPlan("A shed", "--tasks", "next.md");
  await p.agentReaches("hanging");
  expect((await p.ralph("cancel")).stdout).toContain("`ralph plan` has stopped.");
  expect([(await planning.done).code, p.has("next.md")]).toEqual([143, false]);
  await p.allGone();
});

test("the live run's agent is told of the new plan, and the user of its edits there", async ({ project }) => {
  const edit = { type: "tool_use", id: "1", name: "Write", input: { file_path: "next.md" } };
  const writes = emit({ type: "assistant", message: { id: "1", content: [edit] } });
  const p = withPlanner(project({ "TASKS.md": "- [ ] A1 First\n- [ ] A2 Second\n" }), "append 1").agent(
    `if [ $TASK = A1 ]; then touch $OUT/working; await go; else ${writes}
    fi
    work; result '<promise>TASK_DONE</promise>' 0`,
    "claude",
  );
  const run = p.start(["run", "--agent", "claude"]);
  await p.agentReaches("working");
  expect(await p.plan("A shed", "--tasks", "next.md")).toExit(0);
  p.signalAgent("go");
  expect((await run.done).stdout).toMatch(/Warning +The agent edited next\.md/);
  expect(p.prompt(3)).toContain("The user has uncommitted work in next.md.");
});
