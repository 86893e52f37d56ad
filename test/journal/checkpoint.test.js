import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";

test("status takes a long run's state from its checkpoint, and gives the same answer without one", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(4) }).agent("work; yes words | head -n 1500; claim");
  expect(await p.run("--max-iterations", "3")).toExit(2);
  const file = join(p.runFolder(), "checkpoint.json");
  const saved = JSON.parse(readFileSync(file, "utf8"));
  const wanted = await p.status();
  expect(wanted).toMatchObject({ iterations: 3, outcome: "max-iterations", tasks: { done: 3, open: 1 } });

  const marked = { ...saved, state: { ...saved.state, runId: "from the checkpoint" } };
  writeFileSync(file, JSON.stringify(marked));
  expect(await p.status()).toEqual({ ...wanted, runId: "from the checkpoint" });
  for (const useless of [{ ...marked, build: "another" }, { ...marked, end: 1e9 }, null]) {
    writeFileSync(file, useless ? JSON.stringify(useless) : '{"build":');
    expect(await p.status()).toEqual(wanted);
  }
  rmSync(file);
  expect(await p.status()).toEqual(wanted);
});
