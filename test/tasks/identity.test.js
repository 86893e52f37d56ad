import { describe, expect, test } from "vitest";
import { editMarkdown } from "../../src/tasks/markdown/format.ts";
import { ids, read, settle } from "./support.js";

const list = (...lines) => lines.map((line) => (line.startsWith("#") ? `${line}\n` : `- ${line}\n`)).join("");

test.for([
  ["T012 Add login", "T012", "Add login"],
  ["1.3 Add login", "1.3", "Add login"],
  ["US-001: Add login", "US-001", "Add login"],
  ["**#7** Add login", "#7", "Add login"],
  ["**T2: Add login**", "T2", "**Add login**"],
  ["[T2] - Add login", "T2", "Add login"],
  ["✅ T2 Add login", "T2", "Add login"],
  ["Task 4: Add login", "4", "Add login"],
  ["T3：实现登录", "T3", "实现登录"],
  ["Add `login` (see the notes)", "add-login", "Add `login` (see the notes)"],
  ["Epic: Search", "epic-search", "Epic: Search"],
  ["3 retries at most", "3-retries-at-most", "3 retries at most"],
  ["实现登录（邮箱）", "实现登录", "实现登录（邮箱）"],
  ["???", "task", "???"],
])("%j has the id %j", ([line, id, title]) => {
  expect(read(`- [ ] ${line}`)).toMatchObject([{ id, title }]);
});

test("a long title gives a short id", () => {
  expect(ids(list(`[ ] ${"wordy ".repeat(50)}`, `[ ] ${"长".repeat(50)}`))).toEqual([
    "wordy-wordy-wordy-wordy-wordy-wordy",
    "长".repeat(40),
  ]);
});

test("tasks that share a title or an id get different ids", () => {
  expect(ids(list("[ ] Test", "[ ] Test", "[ ] T1 One", "[ ] T1 Two"))).toEqual(["test", "test~2", "T1", "T1~2"]);
  expect(ids(list("## Login", "[ ] Test", "## Search", "[ ] Test"))).toEqual(["test@login", "test@search"]);
});

describe.for(["[ ]", "[~]", "[x]"])("with the mark %s, an id survives", (mark) => {
  test.for([
    ["Add login", "Add login (done in 3f2a)"],
    ["Add login", "Add login - needs a second look"],
    ["Add login", "Add login — see auth.ts"],
    ["Add login", "Add login: uses sessions"],
    ["Add login", "Add login. Uses sessions."],
    ["Add login", "Add login ✅"],
    ["Add login", "✅ Add login"],
    ["Add login", "DONE: Add login"],
    ["Add login", "Add login **DONE**"],
    ["Add login", "Add login *(at last)*"],
    ["Add login", "~~Add login~~ <!-- 3f2a -->"],
    ["Add login (email)", "Add login (email) (done)"],
    ["Add login.", "Add login. Uses sessions."],
    ["Add login", "T1 Add login"],
    ["T1 Add login", "T1 Let people sign in"],
    ["实现登录", "实现登录（已完成）"],
    ["实现登录", "实现登录，见 auth.ts"],
    ["实现登录", "实现登录(已完成)"],
    ["实现登录", "【完成】实现登录✅"],
  ])("%j becoming %j", ([before, after]) => {
    const known = read(list("[ ] Other", `[~] ${before}`));
    expect(ids(list(`${mark} ${after}`, "[ ] Other"), known)).toEqual([known[1].id, "other"]);
  });
});

describe("closing a task never ticks another", () => {
  test.for([
    ["Add login", "Add login tests"],
    ["Add login (Google)", "Add login (GitHub)"],
    ["Add login (Google)", "Add login"],
    ["Support C", "Support C++"],
    ["Parse `+`", "Parse `-`"],
    ["Fix parser", "Fix parser.ts"],
    ["[API] Add login", "[Web] Add login"],
    ["实现登录", "实现登录页面"],
    ["T1 Write tests", "T9 Write tests"],
    [`${"Move the thing ".repeat(4)}left`, `${"Move the thing ".repeat(4)}right`],
  ])("%j, removed, and %j, added", ([removed, added]) => {
    const before = list(`[~] ${removed}`);
    const now = list(`[ ] ${added}`);
    expect(settle(before, now, { [ids(before)[0]]: "done" })).toBe(now);
  });

  test.for([
    ["its twin, once it is removed", ["[~] Test", "[ ] Test"], ["[ ] Test"]],
    ["a twin added above it", ["[~] Test"], ["[ ] Test", "[x] Test"]],
    ["a follow-up added above it", ["[~] Test"], ["[ ] Test (on Linux)", "[x] Test"]],
    ["its twin, once it has a note", ["[~] Test", "[ ] Test"], ["[x] Test (done)", "[ ] Test"]],
    [
      "its twin, once it is moved below that",
      ["## A", "[~] Test", "## B", "[ ] Test"],
      ["## A", "## B", "[ ] Test", "## Done", "[x] Test"],
    ],
    ["the task that takes its number", ["[~] 1.1 Sand", "[ ] 1.2 Paint"], ["[ ] 1.1 Paint"]],
    ["a new task that takes its number", ["[~] 1.1 Sand"], ["[ ] 1.1 Cover", "[x] 1.2 Sand"]],
    ["a task of the same priority", ["[~] P1 Sand", "[ ] P1 Paint"], ["[ ] P1 Paint", "[ ] P1 Wax"]],
  ])("%s", ([, before, now]) => {
    const closed = ids(list(...before))[0];
    expect(settle(list(...before), list(...now), { [closed]: "done" })).toBe(list(...now));
  });
});

test("twins keep their ids when a finished one has been taken out", () => {
  const known = read(list("[x] Test", "[~] Test", "[ ] Test"));
  expect(ids(list("[ ] Test", "[ ] Test"), known)).toEqual(["test~2", "test~3"]);
});

test("a refused task is not mistaken for a finished twin that has been taken out", () => {
  const [finished, refused] = read(list("[x] Test", "[ ] Test"));
  expect(ids(list("[~] Test"), [finished, { ...refused, status: "in-progress" }])).toEqual(["test~2"]);
  expect(editMarkdown(list("[x] Test"), [finished, refused], list("[ ] Test"))).toBe(list("[ ] Test"));
});

test("twins are told apart by their checks", () => {
  const known = read("- [ ] Test\n  - check: a\n- [ ] Test\n  - check: b\n");
  expect(ids("- [ ] Test\n  - check: b\n", known)).toEqual(["test~2"]);
});

test("a new task never takes the id of one that is gone", () => {
  expect(ids(list("[ ] Add login (GitHub)"), read(list("[x] Add login (Google)")))).toEqual(["add-login~2"]);
});
