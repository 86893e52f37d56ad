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
