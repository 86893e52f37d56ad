import { CHECK, nodeProject, testOf, writes } from "../proof/person.js";
import { expect, taskList, test } from "../support/test.js";

test("a default review that times out proves nothing, and is not asked for again", async ({ project }) => {
  const script = '[ $RALPH_ROLE = review ] && hang; work; result "<promise>TASK_DONE</promise>" 1';
  const p = project({ "TASKS.md": taskList(1) }, { proof: true }).agent(script, "claude");
  const run = await p.ralph("run", "--timeout", "2s");
  expect(run).toExit(7);
  expect([p.calls(), run.stdout]).toEqual([2, expect.stringContaining("the call timed out")]);
});

test("a test that hangs on the old source proves the fix", async ({ project }) => {
  const source = (condition) => `export function down(n) {\n  while (${condition}) n--;\n  return n;\n}\n`;
  const p = nodeProject(project, taskList(1), { "down.js": source("n !== 0") });
  const stops = testOf("stops", "down.js", "down(-3)", -3);
  p.agent(`${writes("down.js", source("n > 0"))}${writes("test/down.test.js", stops)}claim`);
  const run = await p.run(...CHECK, "--check-timeout", "8s");
  expect(run).toExit(0);
  expect((await p.status()).proofs[0].findings[0].text).toBe('"stops" never ended on the old source');
});
