import { describe, expect, test } from "vitest";
import { bareTask } from "../../src/core/tasks.ts";
import { formatOf } from "../../src/tasks/formats.ts";
import { pack } from "../../src/tasks/list-files.ts";
import { openTaskSource } from "../../src/tasks/sources.ts";

const KIRO = ".kiro/specs/shed/tasks.md";
const planIn = (name, text, known = []) => openTaskSource("/nowhere", name).read(known, text);
/** Such as `open 1.2 after 1.1`. */
const summary = async (...where) =>
  (await planIn(...where)).tasks.map(({ status, id, dependsOn }) =>
    [status, id, ...(dependsOn.length > 0 ? ["after", ...dependsOn] : [])].join(" "),
  );

/** Returns what a run writes when it left the file as `before`, finds it as `now`, and has decided on `statuses`. */
async function settled(name, before, statuses, now = before) {
  const format = await formatOf(`/nowhere/${name}`, before).load(`/nowhere/${name}`);
  const wanted = format
    .read(before, [])
    .tasks.map((task) => ({ ...bareTask(task), status: statuses[task.id] ?? task.status }));
  return format.edit(now, wanted, before);
}

describe("Kiro", () => {
  const MARKS = "- [x] 1. Sand\n- [-] 2. Paint\n- [~] 3. Wax\n";
  const FLAT =
    "- [ ] 1. Walls\n  - In oak\n- [ ] 1.1 Cut\n- [ ] 1.2 Nail\n- [ ]* 1.3 Test\n- [ ] 2. Roof\n  - depends: 1\n";

  test("[-] is in progress and [~] is queued, in Kiro's files alone", async () => {
    const asKiro = ["done 1", "in-progress 2", "open 3"];
    expect(await summary(KIRO, MARKS)).toEqual(asKiro);
    expect(await summary("tasks.md", `${MARKS}  - _Requirements: 2.1_\n`)).toEqual(asKiro);
    expect(await summary("TASKS.md", MARKS)).toEqual(["done 1", "dropped 2", "in-progress 3"]);
    expect(await settled(KIRO, MARKS, { 2: "done", 3: "in-progress" })).toBe(
      "- [x] 1. Sand\n- [x] 2. Paint\n- [-] 3. Wax\n",
    );
  });

  test.for([KIRO, "TASKS.md"])(
    "in %s, a parent beside its children is a group, and is ticked with the last",
    async (name) => {
      expect(await summary(name, FLAT)).toEqual(["open 1.1", "open 1.2", "optional 1.3", "open 2 after 1.1 1.2 1.3"]);
      expect((await planIn(name, FLAT)).tasks[0].text).toContain("In oak");
      const half = await settled(name, FLAT, { 1.1: "done" });
      expect(half).toBe(FLAT.replace("[ ] 1.1", "[x] 1.1"));
      const whole = await settled(name, half, { 1.2: "done" });
      expect(whole).toBe(half.replace("[ ] 1.2", "[x] 1.2").replace("[ ] 1. ", "[x] 1. "));
      expect(await settled(name, whole, { 1.2: "open" })).toBe(half);
      expect(await settled(name, FLAT, {}, FLAT.replace("[ ] 1. ", "[x] 1. "))).toBe(FLAT);
    },
  );

  test("a parent stays a task if it has a check, or if the run already knows it", async () => {
    expect(await summary(KIRO, "- [ ] 1. A\n  - check: make\n- [ ] 1.1 B\n")).toEqual(["open 1 after 1.1", "open 1.1"]);
    const { tasks } = await planIn(KIRO, "- [ ] 1. A\n");
    expect(await summary(KIRO, "- [ ] 1. A\n- [ ] 1.1 B\n", tasks)).toEqual(["open 1 after 1.1", "open 1.1"]);
  });
});

test.for([
  [KIRO, "- [ ] 1. A\n- [ ] 2. B\n"],
  ["docs/plans/a.md", "### Task 1: A\n- [ ] a\n### Task 2: B\n- [ ] b\n"],
  ["sprint-status.yaml", "development_status:\n  1-1-a: backlog\n  1-2-b: backlog\n"],
])("lanes keep to the order of %s", async ([name, text]) => {
  expect((await planIn(name, text)).tasks.map(({ phase }) => phase)).toEqual([1, 2]);
});

describe("Task Master", () => {
  const FILE = ".taskmaster/tasks/tasks.json";
  const task = (id, status, more) => ({ id, title: `Step ${id}`, status, ...more });
  const subtasks = [{ id: 1, title: "Part", status: "pending" }];

  test("reads one tag, and a dependency on a subtask is one on its task", async () => {
    const master = { tasks: [task(1, "deferred"), task(2, "pending", { dependencies: ["1.1"] })] };
    const text = JSON.stringify({ master, spike: { tasks: [task(1, "pending")] } });
    expect(await summary(FILE, text)).toEqual(["optional 1", "open 2 after 1"]);
    expect(await summary(FILE, JSON.stringify(master))).toEqual(["optional 1", "open 2 after 1"]);
    await expect(planIn(FILE, JSON.stringify({ spike: master }))).rejects.toThrow('the active tag, "master", is not');
  });

  test("a task that was done before the run stays so, and an agent's mark above open subtasks is undone", async () => {
    const file = (status) => JSON.stringify({ master: { tasks: [task(1, status, { subtasks })] } });
    expect(await summary(FILE, file("done"))).toEqual(["done 1"]);
    expect(await settled(FILE, file("pending"), {}, file("done"))).toBe(file("pending"));
  });
});

describe("beads", () => {
  const bead = (id, links = {}, more = {}) => {
    const dependencies = Object.entries(links).map(([depends_on_id, type]) => ({ issue_id: id, depends_on_id, type }));
    return `${JSON.stringify({ id, title: id, status: "open", priority: 2, dependencies, ...more })}\n`;
  };
  const ISSUES = [
    bead("s-base"),
    bead("s-epic", { "s-base": "blocks", "s-kid": "blocks" }, { issue_type: "epic" }),
    bead("s-kid", { "s-epic": "parent-child", "s-last": "related" }),
    bead("s-last", { "s-epic": "blocks" }),
    bead("s-gone", {}, { status: "tombstone" }),
    bead("s-motd", {}, { status: "pinned" }),
    '{"_type":"memory","key":"paint","value":"Use white"}\n',
  ].join("");

  test("an epic is a group, and only some links hold a bead back", async () => {
    const expected = ["open s-base", "open s-kid after s-base", "open s-last after s-kid", "dropped s-gone"];
    expect(await summary("issues.jsonl", ISSUES)).toEqual(expected);
    const closed = ISSUES.replace(/("s-(?:epic|kid)","status":)"open"/g, '$1"closed"');
    expect(await settled("issues.jsonl", ISSUES, { "s-kid": "done" })).toBe(closed);
  });

  test("a broken line is named", async () => {
    await expect(planIn("issues.jsonl", `${bead("s-1")}{"id":\n`)).rejects.toThrow("issues.jsonl, line 2:");
  });
});

test("BMAD's stories are tasks, and an epic is done with its last story", async () => {
  const text =
    "development_status:\n  epic-1: in-progress\n  1-1-cut: done\n  1-2-nail-up: backlog # next\n  epic-1-retrospective: optional\n  epic-2: backlog\n  2-1-roof: review\n";
  expect(await summary("sprint-status.yaml", text)).toEqual([
    "done 1-1-cut",
    "open 1-2-nail-up",
    "in-progress 2-1-roof",
  ]);
  const done = text.replace("in-progress", "done").replace("backlog #", "done #");
  expect(await settled("sprint-status.yaml", text, { "1-2-nail-up": "done" })).toBe(done);
  expect(await settled("sprint-status.yaml", text, {}, done)).toBe(text);
  await expect(planIn("sprint-status.yaml", text.replace("review", "soon"))).rejects.toThrow("line 7:");
});

test("open boxes in the body of Cursor's plan are criteria, unless they repeat a task", async () => {
  const text =
    "---\ntodos:\n  - id: a\n    content: Cut\n    status: pending\n---\n- [ ] Cut\n- [x] Agreed\n- [ ] No draught\n";
  expect(await planIn("a.plan.md", text)).toMatchObject({
    tasks: [{ title: "Cut" }],
    pinned: { criteria: ["No draught"] },
  });
});

describe("Backlog.md", () => {
  const task = (id, more = "") =>
    `---\nid: task-${id}\ntitle: Step\nstatus: To Do\ndependencies: []\n${more}---\n- [ ] #1 Dry\n`;
  const folder = (files) => pack(Object.entries(files).map(([name, text]) => ({ name, text })));

  test("one file is one task, and its boxes are that task's criteria", async () => {
    expect((await planIn("task-1.md", task(1))).tasks).toMatchObject([
      { id: "task-1", text: expect.stringContaining("#1 Dry") },
    ]);
    expect(await settled("task-1.md", task(1), { "task-1": "done" })).toBe(task(1).replace("To Do", "Done"));
  });

  test("a parent waits for its subtasks", async () => {
    const list = folder({ "a.md": task(1), "b.md": task("1.1", "parent_task_id: TASK-1\n") });
    expect(await summary("tasks", list)).toEqual(["open task-1 after task-1.1", "open task-1.1"]);
  });

  test("a message names the file and its line", async () => {
    const files = { "a.md": task(1), "readme.md": "- [ ] Sample\n" };
    await expect(planIn("tasks", folder({ ...files, "b.md": task(2).replace("To Do", "Soon") }))).rejects.toThrow(
      "tasks/b.md, line 4:",
    );
    const { unread } = await planIn("tasks", folder({ ...files, "b.md": "# Roof\n- [ ] Tile it\n" }));
    expect(unread).toEqual([expect.stringContaining("tasks/b.md, line 2:")]);
  });
});

describe("headings", () => {
  test.for([
    ["### [x] S01: Cut\n### [ ] S02: Nail\n- [ ] One\n- [ ] Two", ["done S01", "open S02"]],
    ["## [ ] Paint\nIn white.", ["open paint"]],
    ["## [x] Phase 1: Walls\n- [ ] T1 Cut\n## [ ] M2: Roof\n### [ ] T2 Tile", ["open T1", "open T2"]],
    ["## Task 1: Cut\n- [x] a\n### [ ] Measure", ["open 1"]],
    ["## Task 1: Show a ✅\n- [ ] a\n## Task 2: Nail ✅ DONE\n- [ ] b", ["open 1", "done 2"]],
    ["## Task 1: Mark the order complete\n- [ ] a", ["open 1"]],
    ...["✅ COMPLETED", "✅", "(Done)", "[COMPLETE]", "- DONE", "**✅ Complete** (2026-01-02)"].map((remark) => [
      `#### Task 1.1: Cut ${remark}\r\n#### Task 1.2: Nail\r\n`,
      ["done 1.1", "open 1.2"],
    ]),
  ])("%j", async ([text, expected]) => {
    expect(await summary("PLAN.md", text)).toEqual(expected);
  });

  test("a heading with no box gets the remark that the others have, and loses one that is refused", async () => {
    const before = "## Task 1: Cut ✅ DONE\r\n## Task 2: Nail\r\n";
    const after = before.replace("Nail", "Nail ✅ DONE");
    expect(await settled("PLAN.md", before, { 2: "done" })).toBe(after);
    expect(await settled("PLAN.md", before, {}, after)).toBe(before);
  });

  test.for([
    ["- [ ] T1 Cut\n  - [ ] a\n", "- [x] T1 Cut\n  - [ ] a\n"],
    ["## Task 1: Cut\n- [ ] a\n", "## Task 1: Cut ✅ Done\n- [ ] a\n"],
    ["- [ ] T1 Cut\n## Success criteria\n- [ ] Dry\n", "- [ ] T1 Cut\n## Success criteria\n- [x] Dry\n"],
  ])("no later run can take an agent's tick in %j for a person's", async ([before, now]) => {
    expect(await settled("PLAN.md", before, {}, now)).toBe(before);
  });
});

test.for([
  ["- [ ] T1 Cut\n## Success criteria\n- [ ] Dry\n  inside\n- [x] Level\n- Warm", ["T1"], ["Dry inside", "Warm"]],
  ["# Shed\n## Definition of Done\n- [ ] Dry\n## Work\n### Task 1: Cut\n- [ ] a", ["1"], ["Dry"]],
  ["## Phase 1\n- [ ] T1 Cut\n### Exit criteria\n- [ ] Dry\n- Warm", ["T1"], ["Dry"]],
  ["## Task 1: Cut\n### Acceptance criteria\n- [ ] Dry", ["1"], []],
  ["## Story\n### Acceptance criteria\n- [ ] T1 Dry\n## Chores\n- [ ] T2 Sweep", ["T1", "T2"], []],
  ["## Success criteria\n- [ ] T1 Dry", ["T1"], []],
])("%j has the tasks %j and the criteria %j", async ([text, ids, criteria]) => {
  expect(await planIn("PLAN.md", text)).toMatchObject({ tasks: ids.map((id) => ({ id })), pinned: { criteria } });
});

test("renaming a heading turns no task into a criterion", async () => {
  const text = "- [ ] T1 Cut\n## Later\n- [ ] T2 Nail\n";
  const { tasks } = await planIn("PLAN.md", text);
  expect(await summary("PLAN.md", text.replace("Later", "Success criteria"), tasks)).toEqual(["open T1", "open T2"]);
});

test.for([
  ["- `make test`\n- `make lint` (quick)\n- **Types:** `tsc`", ["make test", "make lint", "tsc"], 0],
  ["- `make`\n- Look at `index.html`", ["make"], 1],
  ["```sh\nnpm run dev\n```", [], 1],
])("the validation commands %j are the checks %j", async ([commands, checks, notices]) => {
  const plan = await planIn("PLAN.md", `## Validation Commands\n${commands}\n### Task 1: Cut\n- [ ] a\n- \`rm a\`\n`);
  expect([plan.pinned.checks, plan.notices.length]).toEqual([checks, notices]);
});

test.for([
  ...["- [?] Paint", "• [ ] Paint", "- ☐ Paint", "- ⬜ Paint", "| Paint | [ ] |"].map((line) => [line, 1]),
  ...["• [x] Paint", "- ☑ Paint", "- [ ]", "## Future\n• [ ] Paint", "        - [?] Part", "> - [ ] Quote"].map(
    (line) => [line, 0],
  ),
])("%j leaves %i lines of open work unread", async ([line, count]) => {
  expect((await planIn("PLAN.md", `- [x] Cut\n${line}\n`)).unread).toHaveLength(count);
});

test.for(["Add login done", "Add login @done 2026-01-02", "Done - Add the login form", "Add login 已完成"])(
  "a task that is ticked as %j is the same task, and gets its words back if the claim is refused",
  async (title) => {
    const [before, now] = ["- [ ] Add login\n- [ ] Add logout\n", `- [x] ${title}\n- [ ] Add logout\n`];
    const { tasks } = await planIn("TASKS.md", before);
    expect(await summary("TASKS.md", now, tasks)).toEqual(["done add-login", "open add-logout"]);
    expect(await settled("TASKS.md", before, { "add-login": "done" }, now)).toBe(now);
    expect(await settled("TASKS.md", before, {}, now)).toBe(before);
  },
);
