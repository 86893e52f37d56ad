import { expect, taskList, test } from "../support/test.js";

test("a default review that times out proves nothing, and is not asked for again", async ({ project }) => {
  const script = '[ $RALPH_ROLE = review ] && hang; work; result "<promise>TASK_DONE</promise>" 1';
  const p = project({ "TASKS.md": taskList(1) }, { proof: true }).agent(script, "claude");
  const run = await p.ralph("run", "--timeout", "2s");
  expect(run).toExit(7);
  expect([p.calls(), run.stdout]).toEqual([2, expect.stringContaining("the call timed out")]);
});
