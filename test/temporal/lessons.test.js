import { expect, taskList, test } from "./support.js";

test("lessons travel from the project to a worker, between its iterations, and back", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, 'work; echo "<lesson>Of call $CALL.</lesson>"; claim');
  await t.worker();
  expect(await t.runThere("--check", "true")).toExit(0);
  expect(t.prompt(2)).toContain("> - Of call 1. (T1)");
  expect((await t.ralph("lessons")).stdout).toMatch(/Of call 2\..*Of call 1\./s);
  await t.runThere("--check", "true", "--max-iterations", "1");
  expect(t.prompt(3)).toContain("> - Of call 2. (an earlier run)");
});
