import { expect, test } from "vitest";
import { formatOf } from "../../src/tasks/formats.ts";
import { withRequest } from "../../src/tasks/request.ts";

const read = async (path, text) => (await formatOf(path, text).load(path)).read(text, []);
const json = (value) => JSON.stringify(value, null, 2);

const PHASES = `# Shed

Build it of oak.
<!-- A hint for the author -->

## Context

The yard slopes.

## Phase 1

Dig first.

- [ ] T1 Dig

## Phase 2

### Goal

Keep the rain out.

### Tasks

- [ ] T2 Roof
  - Use slate.
- [ ] T3 Gutter

Mind the cat.

## Log

It rained.
`;
const PREAMBLE = "# Shed\n\nBuild it of oak.\n\n## Context\n\nThe yard slopes.";
const ROOF = "## Phase 2\n\n### Goal\n\nKeep the rain out.\n\n### Tasks\n\nMind the cat.";
const story = { id: "T1", title: "Dig", status: "pending" };

test.for([
  ["TASKS.md", PHASES, "T1", PREAMBLE, "## Phase 1\n\nDig first."],
  ["TASKS.md", PHASES, "T2", PREAMBLE, ROOF],
  ["TASKS.md", `\ufeff${PHASES.replaceAll("\n", "\r\n").trimEnd()}`, "T2", PREAMBLE, ROOF],
  ["TASKS.md", "# Plan\n\n## Tasks\n\n- [ ] T1 Dig\n", "T1", "", ""],
  ["TASKS.md", "Oak.\n\n### Task 1: Dig\n\n- [ ] a\n\n### Task 2: Roof\n\n- [ ] b\n", null, "Oak.", ""],
  [
    "prd.json",
    json({ project: "Shed", branchName: "x", description: "Oak", userStories: [story] }),
    "T1",
    "- project: Shed\n- description: Oak",
    "",
  ],
  ["prd.json", json([story]), "T1", "", ""],
  [
    "tasks.yaml",
    "# Oak.\nphases:\n  - name: Base\n    tasks: [Dig]\n  - name: Top\n    goal: Dry\n    tasks:\n      - {id: T2, title: Roof}\n",
    "T2",
    "Oak.",
    "- name: Top\n- goal: Dry",
  ],
  [
    "tasks.json",
    json({ master: { tasks: [story], metadata: { created: "2025", description: "Oak" } }, other: { tasks: [story] } }),
    "T1",
    "",
    "- metadata:\n  - description: Oak",
  ],
  [
    "issues.jsonl",
    '{"id":"e","title":"Shed","description":"Oak","status":"open","issue_type":"epic"}\n{"id":"T1","title":"Dig","status":"open","dependencies":[{"depends_on_id":"e","type":"parent-child"}]}\n',
    "T1",
    "",
    expect.stringContaining("e: Shed\n- description: Oak"),
  ],
  ["a.plan.md", "---\noverview: Oak\ntodos:\n  - id: T1\n    content: Dig\n---\nSlate.\n", "T1", "Oak\n\nSlate.", ""],
  ["sprint-status.yaml", "# STATUS DEFINITIONS\ndevelopment_status:\n  1-1-dig: backlog\n", null, "", ""],
])("%s has these words around a task (%#)", async ([path, text, id, preamble, section]) => {
  const plan = await read(`/${path}`, text);
  expect(plan.around(id ?? plan.tasks.at(-1).id)).toEqual({ preamble, section });
});

const REQUEST = 'A "shed"\r\n\r\n- [ ] T9 no task\n## Optional\n```\n<!--\n---\ntasks: [x]\n| [ ] | a |';

test.for([
  ["TASKS.md", "- [ ] T1 Dig"],
  ["TASKS.md", "\ufeff# Shed\r\n- [ ] T1 Dig\r\n"],
  ["TASKS.md", "# One\n\n---\n\nWords.\n\n---\n\n# Two\n- [ ] T1 Dig\n"],
  ["TASKS.md", "---\ntitle: Shed\n---\n- [ ] T1 Dig\n"],
  ["prd.json", `\ufeff${json({ userStories: [story] }).replaceAll("\n", "\r\n")}`],
  ["tasks.yaml", "---\ntasks:\n  - {id: T1, title: Dig}\n"],
  ["tasks.yaml", "- T1 Dig\n"],
])("a request goes into %s once, and changes no task (%#)", async ([path, text]) => {
  const once = withRequest(path, text, REQUEST);
  const twice = withRequest(path, once, "A door");
  expect(withRequest(path, twice, REQUEST)).toBe(twice);
  const plan = await read(path, twice);
  expect(plan).toMatchObject({ tasks: [{ id: "T1", status: "open" }], notices: [] });
  expect(plan.around("T1").preamble).toMatch(/A door.*A "shed".*tasks: \[x\]/s);
  expect([twice.startsWith("\ufeff"), /[^\r]\n/.test(twice)]).toEqual([
    text.startsWith("\ufeff"),
    !text.includes("\r"),
  ]);
});

test("a bare JSON list has no place for a request", () => {
  expect(withRequest("prd.json", json([story]), "A shed")).toBe(null);
});
