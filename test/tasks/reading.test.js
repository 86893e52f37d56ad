import { describe, expect, test } from "vitest";
import { parseMarkdown } from "../../src/tasks/markdown/parse.ts";
import { listing, read } from "./support.js";

test.for([
  ["[ ]", "open"],
  ["[]", "open"],
  ["[\u00a0]", "open"],
  ["[~]", "in-progress"],
  ["[/]", "in-progress"],
  ["[x]", "done"],
  ["[X]", "done"],
  ["[ x]", "done"],
  ["[✅]", "done"],
  ["[✔️]", "done"],
  ["[-]", "dropped"],
  ["[!]", "blocked"],
])("%s is %s", ([box, status]) => {
  expect(listing(`- ${box} Paint\n`)).toEqual([`${status} Paint`]);
});

test.for([
  "* [ ] Paint",
  "+ [ ] Paint",
  "14. [ ] Paint",
  "3) [ ] Paint",
  "-[ ] Paint",
  "-\t[ ]\tPaint",
  "-\u00a0[\u00a0]\u00a0Paint",
  "   - [ ]Paint  ",
  "\ufeff- [ ] Paint",
  "- [ ]\n  Paint",
  "Some words first.\n14. [ ] Paint",
  "- A plain item\n  - [ ] Paint",
  "- - [ ] Paint",
  "<details>\n<summary>Later</summary>\n- [ ] Paint\n</details>",
  "<pre>\n- [ ] Sample\n</pre>\n- [ ] Paint",
  "<!--\n- [ ] Sample\n-->\n- [ ] Paint",
  "> A quote\n- [ ] Paint",
  "> ```\n\n- [ ] Paint",
  "---\ntitle: Plan\n---\n- [ ] Paint",
  "```\r- [ ] Sample\r```\r- [ ] Paint\r",
])("a task: %j", (text) => {
  expect(listing(text)).toEqual(["open Paint"]);
});

test.for([
  "- [2026-01-29] A note",
  "- [P] A legend",
  "- [x](docs/x.md) A link",
  "- A box [ ] in the middle",
  "- `[ ]` means open",
  "```\n- [ ] Sample\n```",
  "~~~md\n- [ ] Sample\n~~~",
  "````\n```\n- [ ] Sample\n```\n````",
  "1. Write this:\n   ```\n   - [ ] Sample\n   ```",
  "<!-- - [ ] Sample -->",
  "<!--\n\n- [ ] Sample\n\n-->",
  "> - [ ] Sample",
  "- > - [ ] Sample",
  "## Task 1: No boxes anywhere\n\nSo the plan is free-form.",
  "",
])("no task, and nothing to remark on: %j", (text) => {
  expect(parseMarkdown(text)).toMatchObject({ tasks: [], notices: [] });
});

test.for([
  ["- [?] Paint", "line 1: [?] is not a mark"],
  ["# Plan\n[ ] Paint", "line 2: a task starts its line with"],
  ["• [ ] Paint", "line 1: a task starts its line with"],
  ["– [ ] Paint", "line 1: a task starts its line with"],
  ["- 【 】 粉刷", "line 1: a task starts its line with"],
  ["- \\[ \\] Paint", "line 1: a task starts its line with"],
  ["\x1b[32m- [ ] Paint\x1b[0m", "line 1: colour codes or invisible characters"],
  ["# Plan\n\ufeff- [ ] Paint", "line 2: colour codes or invisible characters"],
  ["- [ ]", "line 1: this box has no text"],
  ["# Plan\n\n    - [ ] Paint", "line 3: this box is indented too far"],
  ["- [ ] Paint\n        - [ ] Sand", "line 2: this box is indented too far"],
  ["- [ ] Add a table\n  - Model: User (id, email)", "line 2: a model's name is one word"],
  ["- [ ] Paint\n  check: make", 'line 2: a field is one line, "- check: VALUE"'],
  ["- [ ] Paint\n  - check:\n    make", "line 2: a field is one line"],
  ["- [ ] Paint\n  - [ ] Sand\n    - check: make", "line 3: a field is one line"],
  ["## Task 1: Sand\n## Task 2: Paint\n- [ ] Walls", "line 1: this task has no box"],
])("a near miss is named: %j", ([text, notice]) => {
  expect(parseMarkdown(text).notices).toEqual([expect.stringContaining(notice)]);
});

describe("steps", () => {
  test.for([
    "- [x] Paint\n  - [x] Walls\n  - [ ] Doors",
    "- [x] Paint\n  - Upstairs\n    - [ ] Doors",
    "- [x] Paint\n\n\t- [ ] Doors",
    "10. [x] Paint\n  - [ ] Doors",
    "- [x] Paint\n\u3000- [ ] Doors",
    "- [x] Paint\n\u00a0\u00a0- [ ] Doors",
  ])("%j is done if it was ticked before the run, and open if it was ticked since", (text) => {
    expect(listing(text)).toEqual(["done Paint"]);
    expect(parseMarkdown(text).notices).toEqual([expect.stringMatching(/^line 1: .* although a step is open/)]);
    expect(read(text, read(text))).toMatchObject([{ status: "done" }]);
    expect(read(text, read("- [ ] Paint"))).toMatchObject([{ status: "open" }]);
  });

  test.for([
    ["- [x] Paint\n  - [~] Doors", "in-progress"],
    ["- [x] Paint\n  - [!] Doors", "blocked"],
    ["- [x] Paint\n  - [x] Walls\n  - [-] Doors", "done"],
    ["- [x] Paint\n  ```\n  - [ ] Sample\n  ```", "done"],
    ["- [ ] Paint\n  - [x] Walls", "open"],
    ["- [-] Paint\n  - [ ] Walls", "dropped"],
  ])("%j is %s", ([text, status]) => {
    expect(listing(text)).toEqual([`${status} Paint`]);
  });

  test("a task's text holds its steps and notes, and nothing after them", () => {
    const [task] = read("## Inside\n\n- [ ] Paint\n  - [ ] Walls\n\n  Use white.\n\nOther words.\n");
    expect(task).toMatchObject({ text: "- [ ] Paint\n  - [ ] Walls\n\n  Use white.", section: "Inside", line: 3 });
  });
});

describe("a Task N heading", () => {
  test("is one task, up to the next heading of its level", () => {
    const text =
      "## Task 1: Sand\n- [x] Walls\n### Details\n- [ ] Doors\n## Task 2: Paint\n- [x] All\n## Last\n- [ ] Tidy";
    expect(listing(text)).toEqual(["open Sand", "done Paint", "open Tidy"]);
  });

  test.for([
    "### Task 3: Paint",
    "## **Task 3:** Paint",
    "## ✅ TASK 3： Paint",
    "Task 3: Paint\n---",
    "## Task 3:Paint",
  ])("may be written %j", (heading) => {
    expect(read(`${heading}\n- [ ] Walls\n- [ ] Doors`)).toMatchObject([{ id: "3", title: "Paint" }]);
  });

  test.for(["## Tasks", "## Task list: inside", "## Task 3 notes"])("is not %j", (heading) => {
    expect(listing(`${heading}\n- [ ] Walls\n- [ ] Doors`)).toEqual(["open Walls", "open Doors"]);
  });

  test("that only groups other such headings is no task", () => {
    const text = "# Task 1: House\n## Task 1.1: Sand\n- [x] Walls\n## Task 1.2: Paint\n- [ ] Walls";
    expect(listing(text)).toEqual(["done Sand", "open Paint"]);
  });

  test("with no boxes has the status that the run knows", () => {
    const text = "## Task 1: Sand\n## Task 2: Paint\n- [ ] Walls";
    const [sand, paint] = read(text);
    expect(sand.status).toBe("open");
    expect(read(text, [{ ...sand, status: "done" }, paint])[0].status).toBe("done");
  });
});

describe("an optional section", () => {
  test.for([
    "Optional",
    "Future",
    "FUTURE ENHANCEMENTS",
    "Nice to Have",
    "Nice-to-haves",
    "5. **Optional:**",
    "Future (v2)",
  ])("may be named %j", (name) => {
    expect(listing(`## ${name}\n- [ ] Gild\n- [x] Wax`)).toEqual(["optional Gild", "done Wax"]);
  });

  test.for(["Optional arguments", "Future-proofing", "Not optional"])("is not %j", (name) => {
    expect(listing(`## ${name}\n- [ ] Gild`)).toEqual(["open Gild"]);
  });

  test("takes in deeper headings, and ends at the next of its level", () => {
    const text = "## Optional\n### Trim\n- [ ] Gild\n### Task 2: Wax\n- [ ] Floor\n## Required\n- [ ] Paint";
    expect(listing(text)).toEqual(["optional Gild", "optional Wax", "open Paint"]);
  });

  test("inside a Task N heading does not hold that task open", () => {
    expect(listing("## Task 1: Paint\n- [x] Walls\n### Optional\n- [ ] Gild")).toEqual(["done Paint", "optional Gild"]);
  });
});
