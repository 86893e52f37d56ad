import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";

test.for(["git/left-out.json", "notify-secrets.json"])("a damaged %s is named", async (name, { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--max-iterations", "1", "--notify", "cmd:true")).toExit(2);
  const record = join(p.runFolder(), name);
  expect(existsSync(record)).toBe(true);
  writeFileSync(record, "{");

  const { stdout, stderr } = await p.ralph("resume", "--max-iterations", "2");
  expect(stdout + stderr).toContain(`${name} is damaged`);
});
