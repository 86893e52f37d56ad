import { describe, expect, test } from "vitest";
import { settle } from "./support.js";

test.for([
  ["- [] T1 a\r\n", "done", "- [x] T1 a\r\n"],
  ["\ufeff- [ ] T1 a", "in-progress", "\ufeff- [~] T1 a"],
  ["- [✅] T1 a", "done", "- [✅] T1 a"],
  ["- [ ] T1 a\n  - [X] b\n  - [-] c\n  - [ ] d", "done", "- [x] T1 a\n  - [X] b\n  - [-] c\n  - [x] d"],
  ["- [~] T1 a\n  - [x] b\n  - [ ] c", "blocked", "- [!] T1 a\n  - [x] b\n  - [ ] c"],
  ["## Task 1: a\n- [x] b\n- [ ] c\n- [ ] d", "in-progress", "## Task 1: a\n- [x] b\n- [~] c\n- [ ] d"],
  ["## Task 1: a\n- [x] b\n- [!] c", "open", "## Task 1: a\n- [x] b\n- [ ] c"],
  ["## Task 1: a\n- [x] b\n- [x] c", "open", "## Task 1: a\n- [ ] b\n- [ ] c"],
  ["## Task 1: a\n- [-] b", "done", "## Task 1: a\n- [x] b"],
  ["## [ ] Task 1: a\n- [ ] b", "done", "## [x] Task 1: a\n- [x] b"],
])("%j made %s", ([text, status, result]) => {
  expect(settle(text, text, { T1: status, 1: status })).toBe(result);
});

describe("undoing a claim", () => {
  test("clears the ticks that made it, and keeps earlier ticks and notes", () => {
    const before = "- [ ] Paint\n  - [x] Walls\n  - [ ] Doors\n";
    const now = "- [x] Paint (white)\n  - [x] Walls\n  - [x] Doors, both sides\n  Dry by noon.\n";
    expect(settle(before, now)).toBe("- [ ] Paint (white)\n  - [x] Walls\n  - [ ] Doors, both sides\n  Dry by noon.\n");
  });

  test("follows the steps when one is added", () => {
    const before = "## Task 1: Paint\n- [x] Walls\n- [ ] Doors\n";
    const now = "## Task 1: Paint\n- [x] Cover\n- [x] Walls\n- [x] Doors\n";
    expect(settle(before, now)).toBe("## Task 1: Paint\n- [ ] Cover\n- [x] Walls\n- [ ] Doors\n");
  });

  test("leaves the steps of a task that was not claimed", () => {
    const now = "- [ ] Paint\n  - [x] Walls\n  - [ ] Doors\n";
    expect(settle(now.replace("[x]", "[ ]"), now)).toBe(now);
  });

  test.for(["[-]", "[!]", "[x]"])("turns %s back", (mark) => {
    const before = "- [ ] Paint\n\n## Optional\n\n- [ ] Gild\n";
    expect(settle(before, before.replace("[ ]", mark).replace("[ ] Gild", "[x] Gild"))).toBe(before);
  });
});

describe("bringing tasks back", () => {
  const PLAN = [
    "# Plan\n\nRead this first.\n\n## Inside\n\n",
    "- [ ] T1 Sand\n  - check: make\n",
    "- [ ] T2 Paint\n  - check: make\n  - [ ] Doors\n",
    "- [ ] T3 Wax\n",
    "\n## Outside\n\n",
    "- [ ] T4 Mow\n",
  ];
  const plan = PLAN.join("");
  const without = (...parts) => PLAN.filter((_, at) => !parts.includes(at)).join("");

  test.for([
    ["the first", without(1)],
    ["one in the middle", without(2)],
    ["several", without(1, 3, 5)],
    ["a whole section", without(4, 5)],
    ["only a task's first line", plan.replace("- [ ] T2 Paint\n", "")],
    ["a heading renamed", plan.replace("## Outside", "## Future")],
    ["the top heading renamed", plan.replace("# Plan", "# Nice to Have")],
  ])("%s", ([, now]) => {
    expect(settle(plan, now)).toBe(plan);
  });

  test("an emptied file gets its tasks and their headings", () => {
    expect(settle(plan, "")).toBe(plan.replace("Read this first.\n\n", ""));
  });

  test("the agent's notes and new tasks stay", () => {
    const notes = (text) =>
      `${text.replace("  - check: make\n", "$&  - Used grit 80.\n")}- [ ] T5 Rake\n\nAll is well.\n`;
    expect(settle(plan, notes(without(2)))).toBe(notes(plan));
  });

  test.for(["[ ]", "[x]"])("one moved under Optional as %s returns with its note", (mark) => {
    const now = `${without(3)}\n## Optional\n\n- ${mark} T3 Wax (too hard)\n- [ ] Gild\n`;
    expect(settle(plan, now)).toBe(`${plan.replace("Wax", "Wax (too hard)")}\n## Optional\n\n- [ ] Gild\n`);
  });

  test("an Optional heading put above a task is moved below it", () => {
    const now = plan.replace("- [ ] T3", "### Optional\n- [ ] T3");
    expect(settle(plan, now)).toBe(plan.replace("T3 Wax\n", "T3 Wax\n\n### Optional\n"));
  });

  test.for(["<!--\n$&-->\n", "```\n$&```\n", "> $&"])("one hidden as %j is listed again", (hidden) => {
    expect(settle(plan, plan.replace(PLAN[3], hidden))).toBe(plan.replace(PLAN[3], `$&\n${hidden}`));
  });

  test("a closed task stays out, and does not draw the next to where it was moved", () => {
    const now = `${without(1, 2, 3)}\n## Done\n\n- [x] T1 Sand\n`;
    expect(settle(plan, now, { T1: "done", T3: "done" })).toBe(`${without(1, 3)}\n## Done\n\n- [x] T1 Sand\n`);
  });

  test("the steps of a deleted heading are not ticked with the task above", () => {
    const before = "## Task 1: Sand\n\n- [~] Walls\n\n## Task 2: Paint\n\n- [ ] Doors\n";
    const now = before.replace("## Task 2: Paint\n", "");
    expect(settle(before, now, { 1: "done" })).toBe(before.replace("[~]", "[x]"));
  });

  test.for([
    ["\ufeff- [ ] a\r\n- [ ] b\r\n", "\ufeff- [ ] b\r\n"],
    ["- [ ] a\r\n- [ ] b\r\n- [ ] c", "- [ ] a\r\n- [ ] b"],
    ["- [ ] a\n\n- [ ] b\n\n- [ ] c\n", "- [ ] a\n\n- [ ] c\n"],
    ["- [ ] a\n- [ ] a\n- [ ] a\n", "- [ ] a\n"],
  ])("%j returns byte for byte", ([before, now]) => {
    expect(settle(before, now)).toBe(before);
  });
});
