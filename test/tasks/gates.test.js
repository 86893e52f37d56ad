import { expect, test } from "../support/test.js";

const GATES = [true, "manual", "CI is green"];
const entries = GATES.map((gate, at) => ({ id: `T${at + 1}`, title: `Step ${at + 1}`, gate, passes: false }));

test.for([
  ["TASKS.md", entries.map(({ id, title, gate }) => `- [ ] ${id} ${title}\n  - gate: ${gate}\n`).join("")],
  ["prd.json", JSON.stringify({ userStories: entries }, null, 2)],
  ["tasks.yaml", `tasks:\n${entries.map((entry) => `  - ${JSON.stringify(entry)}\n`).join("")}`],
])("in %s, clear gates hold, and every command tells of an unclear one", async ([file, text], { project }) => {
  const p = project({ [file]: text }).agent("work; claim");
  const listed = await p.ralph("tasks", "--json", file);
  expect(JSON.parse(listed.stdout).map(({ humanGate }) => humanGate)).toEqual([true, true, false]);
  const examined = await p.ralph("doctor", "--agent-cmd", "agent", "--tasks", file);
  for (const { stdout, stderr } of [listed, examined, await p.run("--tasks", file)])
    expect(stdout + stderr).toMatch(/line \d+: "gate: CI is green" does not hold/);
  expect(p.calls()).toBe(1);
});
