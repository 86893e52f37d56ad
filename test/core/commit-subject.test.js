import { expect, test } from "vitest";
import { stylesFor, subjectOf, summaryOfFiles, summaryOfTask } from "../../src/core/commit-subject.ts";

const added = (path) => ({ path, from: null, to: {}, isTest: path.startsWith("test/") });
const updated = (path) => ({ ...added(path), from: {} });
const removed = (path) => ({ ...updated(path), to: null });
const CODE = [added("src/a.js")];
const TYPED = ["fix: b", "Start"];

test.for([
  ["T1", "Add the parser", CODE, ["Start"], "T1 Add the parser"],
  ["#7", "Add the parser", CODE, [], "Task #7 Add the parser"],
  ["T1", "Add the parser.", CODE, TYPED, "feat: add the parser (T1)"],
  ["T1", "Add it", CODE, ["Release 2", "feat: b", "fix(x)!: c"], "feat: add it (T1)"],
  ["fix-it", "Fix the crash", CODE, TYPED, "fix: fix the crash"],
  ["api", "API keys expire", CODE, TYPED, "feat: API keys expire"],
  ["a", "Explain it", [updated("README.md")], TYPED, "docs: explain it"],
  ["a", "Cover it", [added("test/a.js")], TYPED, "test: cover it"],
  ["T2", "fix(db): close the pool", CODE, TYPED, "fix(db): close the pool (T2)"],
  ["a", "Add it", CODE, Array(5).fill("add more"), "add it"],
  ["T1", "x".repeat(99), CODE, TYPED, `feat: ${"x".repeat(60)}… (T1)`],
])("the task %s %s has a subject in the style of the history", ([id, title, files, history, subject]) => {
  expect(subjectOf(summaryOfTask({ id, title }, files), stylesFor(history)[0])).toBe(subject);
});

test.for([
  [[added("a.js"), updated("b.js"), removed("c.js")], [], "Add a.js; update b.js; remove c.js"],
  [[updated("src/a.js")], TYPED, "chore: update src/a.js"],
  [[added(`${"deep/".repeat(20)}a.js`)], TYPED, "feat: add a.js"],
  [[..."abcde"].map(added), [], "Add a, b, c and 2 more"],
  [[], [], "Update the task list"],
])("work with no task is described by its files: %#", ([files, history, subject]) => {
  expect(subjectOf(summaryOfFiles(files), stylesFor(history)[0])).toBe(subject);
});

test.for([
  ["JIRA-4: Sand the top", "a", "JIRA-4: Add it"],
  ["[shed] sand the top", "a", "[shed] add it"],
  ["fix(shed): sand the top", "a", "feat(shed): add it"],
  ["ENG-1 Sand the top", "ENG-2", "ENG-2 Add it"],
])("a subject that a hook accepted sets the style: %s", ([passed, id, subject]) => {
  const [style] = stylesFor(["Start"], { complaint: "No", passed });
  expect(subjectOf(summaryOfTask({ id, title: "Add it" }, CODE), style)).toBe(subject);
});

test("the ticket in the branch's name is offered to a hook, and is not used otherwise", () => {
  const subjects = stylesFor([], undefined, "me/SHED-9-roof").map((style) =>
    subjectOf({ type: "feat", text: "Add" }, style),
  );
  expect([subjects[0], subjects.includes("SHED-9: Add")]).toEqual(["Add", true]);
});
