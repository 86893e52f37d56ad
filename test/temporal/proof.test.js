import { expect, taskList, test } from "./support.js";

test("an unproven run on Temporal is verified once a person approves its task", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "echo Notes > NOTES.md; claim");
  await t.worker();
  const run = await t.runThere("--check", "true", "--proof", "on");
  expect(run).toExit(7);
  expect(run.stdout).toMatch(/git pull.*ralph approve T1/s);

  expect(await t.ralph("approve", "T1")).toExit(0);
  const verified = { outcome: "complete", verified: true, proofs: [{ task: "T1", by: ["person"] }] };
  expect(await t.status()).toMatchObject(verified);
  expect(await t.ralph("resume")).toExit(0);
  expect(await t.status()).toMatchObject(verified);
  expect(t.calls()).toBe(1);
});
