import { expect, test } from "./support.js";

test("a worker keeps the idea that gains, and drops the one that does not", async ({ team }) => {
  const t = team({ cost: "1000\n", "bench.sh": "cat cost\n" }, "echo $((CALL * 417)) > cost");
  await t.worker();
  const run = await t.runThere("--minimize", "sh bench.sh", "--max-attempts", "1");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/went from 1000 to 417.*1 of 2 ideas kept/);
});
