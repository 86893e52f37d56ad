import { expect, test } from "../support/test.js";
import { LIST, withPlanner } from "./support.js";

const plannings = (p) => p.sh('ls "$RALPH_HOME"/projects/*/plans').split("\n").filter(Boolean);

test("clean removes old plannings, but not the only copy of what a planner wrote", async ({ project }) => {
  const p = withPlanner(project(), "draft 1; case $CALL in 1) echo new > new.js;; 2) echo new > .env;; esac");
  for (let count = 0; count < 4; count++) {
    p.sh(`rm -f ${LIST}`);
    expect(await p.plan("A shed")).toExit(0);
  }
  const [edited, secret, plain, latest] = plannings(p);
  expect((await p.ralph("clean", "--dry-run")).stdout).toContain(`Would remove planning ${plain}.`);
  expect(plannings(p)).toHaveLength(4);
  expect((await p.ralph("clean")).stdout).toContain(`refs/ralph/plan-${edited}/undone/`);
  expect(plannings(p)).toEqual([edited, secret, latest]);
  expect(await p.ralph("clean", "--all", "--force")).toExit(0);
  expect([plannings(p), p.git("for-each-ref", "refs/ralph/"), p.has(LIST)]).toEqual([[], "", true]);
});

test("clean spares a planning that is under way", async ({ project }) => {
  const p = withPlanner(project(), 'touch "$OUT/begun"; await cleaned; draft 1');
  const { done } = p.startPlan("A shed");
  await p.agentReaches("begun");
  expect(await p.ralph("clean", "--all", "--force")).toExit(0);
  p.signalAgent("cleaned");
  expect(await done).toExit(0);
  expect(plannings(p)).toHaveLength(1);
});
