import { markdownFormat } from "../../src/tasks/markdown/format.ts";
import { expect, test } from "../support/test.js";

const read = (text) => markdownFormat.read(text, []);
const withStatus = (text, status) => read(text).tasks.map((task) => ({ ...task, status }));
const PLAN =
  "\ufeff- [x] Set up\r\n### Task 1: Cart\r\n**Status**: COMPLETE\r\n\r\n### Task 2: Pay\r\n**Status**: ⏳ Pending  \r\nUse it.";
const FINISHED = PLAN.replace("⏳ Pending", "COMPLETE");

test.for([
  ["**Status**: COMPLETE", "done"],
  ["- **Status:** ✅ Done (2026-01-02)", "done"],
  ["Status: Not started", "open"],
  ["**Status**: Complete except for refunds", "open"],
  ["```\nStatus: done\n```", "open"],
  ["#### Design\nStatus: done", "open"],
  ["**Status**: COMPLETE\n- [ ] Add refunds", "open"],
])("a heading above %j is %s", ([body, status]) => {
  expect(read(`### Task 1: Cart\n${body}\n### Task 2: Pay\n- [ ] Use it\n`).tasks[0].status).toBe(status);
});

test("a status line is marked in the plan's words, and a refused claim gets its old words back", () => {
  expect(markdownFormat.edit(PLAN, withStatus(PLAN, "done"), PLAN)).toBe(FINISHED);
  expect(markdownFormat.edit(FINISHED, read(PLAN).tasks, PLAN)).toBe(PLAN);
  expect(read(FINISHED).content).toBe(read(PLAN).content);
});

test.for([
  ["- T2 [ ] Import", 1],
  ["### Import [ ]", 1],
  ["### ⬜ Import", 1],
  ["- [TODO] Import", 1],
  ["- TODO: Import", 1],
  ["- ( ) Import", 1],
  ['<input type="checkbox"> Import', 1],
  ["## Stage 2: Import\n**Status**: Not Started", 1],
  ["## Stage 2: Import\n**Status**: Not Started\n- [x] Read", 0],
  ["## Overview\n**Status**: In progress", 0],
  ['<input type="checkbox" checked> Import', 0],
  ["## Optional\n- [TODO] Import", 0],
])("%j has %i lines of unread work", ([text, count]) => {
  expect(read(`- [x] Cart\n\n${text}\n`).unread).toHaveLength(count);
});

test("a validation command whose label warns against it is no check", () => {
  const plan = read(
    "## Validation Commands\n- Tests: `a`\n- Do not run: `b`\n- Start the server: `c`\n## Work\n- [ ] d",
  );
  expect(plan.pinned.checks).toEqual(["a"]);
  expect(plan.notices.join()).toMatch(/line 3: this command does not look like a check.*line 4/);
});

test("the blank list of `ralph init` does not hide another tool's plan", async ({ project }) => {
  const p = project({
    "milestone-steps.md": "# Steps\n<!-- None yet. -->\n",
    ".kiro/specs/a/tasks.md": "- [ ] 1. Cart\n",
  });
  expect((await project({ "PLAN.md": "- [ ] a\n" }).ralph("init")).stdout).toContain(
    "if the work is not described yet",
  );
  expect((await p.ralph("tasks")).stdout).toContain("Cart");
  expect((await p.agent("true").run("--dry-run")).stdout).toContain(".kiro/specs/a/tasks.md");
});
