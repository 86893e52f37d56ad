import { describe, expect, test } from "vitest";
import { parseMarkdown } from "../../src/tasks/markdown/parse.ts";
import { validatePlan } from "../../src/tasks/sources.ts";
import { read } from "./support.js";

const withItems = (...items) => read(`- [ ] Paint\n${items.map((item) => `  - ${item}\n`).join("")}`)[0];

test.for([
  ["check: npm test -- paint", { check: "npm test -- paint" }],
  ["**Check:** `make paint` (slow)", { check: "make paint" }],
  ["**check**: ``echo `date` ``", { check: "echo `date`" }],
  ['check：test "$(cat a)" = "b"', { check: 'test "$(cat a)" = "b"' }],
  ["check: (cd web && make)", { check: "(cd web && make)" }],
  ["check: (cd web)", { check: "(cd web)" }],
  ["check: none", { check: null }],
  ["Check that it dries", { check: null }],
  ["files: src/**, **/*.{js,ts}, `a b.md` (new)", { files: ["src/**", "**/*.{js,ts}", "a b.md"] }],
  ["files:**/*.js", { files: ["**/*.js"] }],
  ["model: `small`", { model: "small" }],
  ["tests: may change", { testsMayChange: true }],
  ["Tests: add a few", { testsMayChange: false }],
  ["gate: Human", { humanGate: true }],
  ["gate: CI is green", { humanGate: false }],
  ["depends: None (start here)", { dependsOn: [], unknownDependencies: [] }],
])("%j", ([item, fields]) => {
  expect(withItems(item)).toMatchObject(fields);
});

test.for([
  "manual",
  "Approval",
  "person",
  "yes",
  "`true`",
  "**human**",
  "needs human review",
  "sign-off by Ops",
  "人工",
])("gate: %s holds a task, as a field or in its title", (value) => {
  const { tasks, notices } = parseMarkdown(`- [ ] Paint\n  - gate: ${value}\n- [ ] Ship (gate: ${value})\n`);
  expect([tasks.map(({ humanGate }) => humanGate), notices]).toEqual([[true, true], []]);
});

test.for([
  ["CI is green", 2],
  ["no human needed", 2],
  ["on Friday", 2],
  ["测试通过", 2],
  ["false", 0],
  ["none", 0],
])("gate: %s holds nothing, and gets %i notices", ([value, wanted]) => {
  const text = `- [ ] Paint\n  - gate: ${value}\n- [ ] Ship [gate: ${value}]\n- [x] Sand (gate: ${value})\n`;
  const { tasks, notices } = parseMarkdown(text);
  expect(tasks.filter(({ humanGate }) => humanGate)).toEqual([]);
  expect(notices.filter((notice) => notice.includes(`"gate: ${value}" does not hold`))).toHaveLength(wanted);
});

test("every check of a task must pass", () => {
  expect(withItems("check: a || b", "check: c").check).toBe("(a || b) && (c)");
});

test.for([
  "1. [ ] Paint\n  - check: make",
  "- [ ] Paint\r\n\t* check: make  \r\n",
  "- [ ] Paint\n\u00a0\u00a0-\u00a0check:\u00a0make",
  "## Task 1: Paint\n- check: make\n- [ ] Walls",
])("a field belongs to the task above it: %j", (text) => {
  expect(read(text)).toMatchObject([{ check: "make" }]);
});

test("a field in code, or beside a task, is none", () => {
  expect(read("- [ ] Paint\n  ```\n  - check: a\n  ```\n- check: b")).toMatchObject([{ check: null }]);
});

describe("dependencies", () => {
  const others = [
    "T1 Sand",
    "T2 Fill",
    "T3 Prime",
    "US-01 a",
    "US-02 b",
    "1.3 c",
    "#7 d",
    "Wash, dry and dust",
    "打扫",
  ];
  const plan = (last) => read(`${others.map((title) => `- [ ] ${title}\n`).join("")}- [ ] ${last}`).at(-1);

  test.for([
    ["T1, T3", ["T1", "T3"]],
    ["t1 and `T2`.", ["T1", "T2"]],
    ["T1 T2", ["T1", "T2"]],
    ["T1 (for the dust); T1", ["T1"]],
    ["T1-T3", ["T1", "T2", "T3"]],
    ["T2 to T3", ["T2", "T3"]],
    ["US-01..US-02", ["US-01", "US-02"]],
    ["US-01-US-02", ["US-01", "US-02"]],
    ["Task 1.3, #7", ["1.3", "#7"]],
    ["Wash, dry and dust", ["wash-dry-and-dust"]],
    ['"Sand", fill', ["T1", "T2"]],
    ["打扫、T1", ["打扫", "T1"]],
  ])("depends: %s", ([names, dependsOn]) => {
    expect(plan(`Paint\n  - depends: ${names}`)).toMatchObject({ dependsOn, unknownDependencies: [] });
  });

  test.for(["T9", "T3-T1", "1-3", "good weather"])("%j is unknown", (name) => {
    expect(plan(`Paint\n  - Depends on: T1, ${name}`)).toMatchObject({
      dependsOn: ["T1"],
      unknownDependencies: [name],
    });
  });

  test("a title may name tasks, and other things too", () => {
    expect(plan("Paint (depends on T2, T3 and good weather)")).toMatchObject({
      id: "paint",
      dependsOn: ["T2", "T3"],
      unknownDependencies: [],
    });
  });

  test("a shared title means the nearest task above", () => {
    const tasks = read("- [ ] Test\n- [ ] Test\n- [ ] Ship\n  - depends: Test\n- [ ] Test");
    expect(tasks[2].dependsOn).toEqual(["test~2"]);
  });

  test("a finished task may have been taken out", () => {
    const [task] = read("- [ ] T2 Paint\n  - depends: T1", read("- [x] T1 Sand"));
    expect(task).toMatchObject({ dependsOn: ["T1"], unknownDependencies: [] });
  });

  test.for([
    ["- [ ] T1 a\n- [ ] T2 b\n  - depends: T7", 'PLAN.md, line 2: T2 depends on "T7", and no task has that id.'],
    ["- [ ] T1 a\n  - depends: T1", "PLAN.md has a dependency cycle: T1 → T1."],
    ["- [ ] T1 a (depends on T2)\n- [ ] T2 b\n  - depends: T1", "PLAN.md has a dependency cycle: T1 → T2 → T1."],
  ])("a plan that cannot be finished is refused: %j", ([text, message]) => {
    expect(() => validatePlan(parseMarkdown(text), "PLAN.md")).toThrow(message);
  });

  test("two ways to one task are no cycle", () => {
    const tasks = read("- [ ] T1 a (depends on T2, T3)\n- [ ] T2 b (depends on T3)\n- [ ] T3 c");
    expect(() => validatePlan({ tasks }, "PLAN.md")).not.toThrow();
  });
});
