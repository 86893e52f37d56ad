import { expect, test } from "vitest";
import { parseMarkdown } from "../../src/tasks/markdown/parse.ts";
import { listing, read, settle } from "./support.js";

const phases = (first, second) =>
  `## Phase 1: Setup\n- [${first}] T001 a\n## Phase 2: Foundational\n- [${second}] T002 b\n## Phase 3: Story\n- [ ] T003 c\n## Notes\n- [ ] d\n`;

test.for([
  [" ", " ", [[], ["T001"], ["T002"], []]],
  [" ", "X", [[], ["T001"], ["T001"], []]],
  ["X", "X", [[], [], [], []]],
])("with Setup [%s] and Foundational [%s], tasks wait for %j", ([first, second, waits]) => {
  expect(read(phases(first, second)).map(({ dependsOn }) => dependsOn)).toEqual(waits);
});

test("phases with no Foundational one only give the order", () => {
  expect(read(phases(" ", " ").replace("Foundational", "Core")).flatMap(({ dependsOn }) => dependsOn)).toEqual([]);
});

test.for(["x", "X"])("a spec-kit list ticked with [%s] goes on that way", (mark) => {
  expect(settle(phases(mark, " "), phases(mark, " "), { T002: "done" })).toBe(phases(mark, mark));
});

test("a warning sign or a stop sign in a box leaves the task unfinished", () => {
  expect(listing("- [⚠️] a\n  - [x] step\n- [🚫] b\n")).toEqual(["in-progress a", "blocked b"]);
});

test("an Iteration heading is no task in a log", () => {
  expect(listing("### Iteration 1: Dug\nIt went well.\n### Iteration 2: Next\n- [ ] a\n")).toEqual(["open a"]);
});

test.for([
  ["## Success Criteria\n### Speed\n- [?] a", "line 1: the open boxes under this heading are run as tasks"],
  ["## Phase 7: Optional release\n- [?] a", "line 1: the open boxes under this heading are run: only one"],
  ["- [?] a\n  - **Verify**: `make`\n- [?] b\n  - Verify: make", 'line 2: the agent reads "Verify:" lines'],
])("%j gets one notice while it is open", ([text, notice]) => {
  expect(parseMarkdown(text.replaceAll("?", " ")).notices).toEqual([expect.stringContaining(notice)]);
  expect(parseMarkdown(text.replaceAll("?", "x")).notices).toEqual([]);
});

test("a Task heading may have no-break spaces, and one that colour codes hide gets a notice", () => {
  expect(listing("##\u00a0Task\u00a01:\u00a0Dig\n- [ ] a\n")).toEqual(["open Dig"]);
  expect(parseMarkdown("\x1b[1m## Task 1: Dig\x1b[0m\n- [ ] a\n").notices).toEqual([
    expect.stringContaining("line 1: colour codes or invisible characters hide this heading"),
  ]);
});
