import { readFileSync } from "node:fs";
import { expect, test } from "../support/test.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/tasks/${name}`, import.meta.url), "utf8");

/** `mark` fills the boxes of the four tasks that are open at the start. */
const untidy = (mark, ending) =>
  [
    `\ufeff14. [${mark ?? " "}] T1 Numbered  `,
    `* [${mark ?? " "}] T2 Starred`,
    `- [${mark ?? ""}] T3 Narrow`,
    "- [X] T4 Done before",
    "- [2026-01-29] note",
    "- [P] legend",
    "",
    "```md",
    "- [ ] T9 Fenced",
    "```",
    `+ [${mark ?? " "}]\t实现登录`,
  ].join(ending);

test.for([
  ["CRLF", "\r\n"],
  ["LF", "\n"],
  ["CR", "\r"],
])("an untidy file with %s gives the right tasks, and only their marks change", async ([, ending], { project }) => {
  const p = project({ "TASKS.md": untidy(null, ending) }).agent("work; claim");
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Numbered", "T2 Starred", "T3 Narrow", "实现登录"]);
  expect(p.read("TASKS.md")).toBe(untidy("x", ending));
  expect(p.dirty()).toBe("");
});

test("ticks that are undone leave an untidy file as it was", async ({ project }) => {
  const text = `${untidy(" ", "\r\n")}\r\n`;
  const p = project({ "TASKS.md": text }).agent("touch broken; tick T1; tick T2; edit '/T3/d' TASKS.md");
  expect(await p.run("--check", "test ! -e broken", "--max-iterations", "1")).toExit(2);
  expect(p.read("TASKS.md")).toBe(text);
});

test("notes on tasks with no ids, and on their twins, cost no iteration", async ({ project }) => {
  const p = project({ "TASKS.md": "## A\n- [ ] Test\n## B\n- [ ] Test\n- [ ] 实现登录\n" }).agent(
    `work; [ $CALL = 1 ] && edit 's/^- .*/& (seen)/' TASKS.md; claim`,
  );
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.calls()).toBe(3);
  expect(p.read("TASKS.md")).toBe("## A\n- [x] Test (seen)\n## B\n- [x] Test (seen)\n- [x] 实现登录 (seen)\n");
});

test("a task that takes the place of the finished one gets its own iteration", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] Add login (Google)\n" }).agent(
    `work; [ $CALL = 1 ] && echo '- [ ] Add login (GitHub)' > TASKS.md; claim`,
  );
  expect(await p.run("--check", "true")).toExit(0);
  expect(p.subjects()).toEqual(["start", "Add login (Google)", "Add login (GitHub)"]);
});

test("a human gate holds a task until its line is removed", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 Deploy\n  - gate: human\n- [ ] T2 Build\n" }).agent("work; claim");
  expect(await p.run("--check", "true")).toExit(5);
  expect(p.has("T1.txt")).toBe(false);
  p.write({ "TASKS.md": p.read("TASKS.md").replace("  - gate: human\n", "") });
  expect(await p.ralph("resume")).toExit(0);
  expect(p.has("T1.txt")).toBe(true);
});

test("`tasks --json` lists a mixed plan, and names the line that it could not read", async ({ project }) => {
  const result = await project({ "TASKS.md": fixture("epics.md") }).ralph("tasks", "--json");
  expect(JSON.parse(result.stdout)).toMatchObject([
    { id: "draw-the-beds", status: "done", line: 10 },
    { id: "plant-list", status: "done" },
    { id: "verify@beds", status: "open" },
    { id: "#4", status: "done" },
    { id: "T005", status: "open", dependsOn: ["#4"], files: ["src/week.js", "test/week.test.js"] },
    { id: "verify@watering", status: "open" },
    { id: "moon-phases", status: "optional" },
  ]);
  expect(result.stderr).toBe(
    "TASKS.md, line 16: [?] is not a mark that Ralph knows, so this is not a task.\n" +
      "TASKS.md, line 13: this task is marked as done, so it is not run, although a step is open.\n",
  );
});

test("`tasks` shows a table", async ({ project }) => {
  const { stdout } = await project({ "plan.md": fixture("headings.md") }).ralph("tasks", "plan.md");
  expect(stdout).toBe("plan.md: 1 done, 1 open\n  [x] 1 Write the rows\n  [ ] 2 Add the command\n        depends: 1\n");
});

test("a plan with no boxes is free-form", async ({ project }) => {
  const p = project({ "TASKS.md": fixture("free-form.md") });
  expect((await p.ralph("tasks")).stdout).toContain("TASKS.md is free-form");
  expect(await p.ralph("tasks", "--json")).toMatchObject({ code: 0, stdout: "[]\n" });
});

const nested = Array.from({ length: 40 }, (_, depth) => `${"  ".repeat(depth)}- [ ] a\n`).join("");
const ranges = Array.from({ length: 1500 }, (_, at) => `- [ ] T${at + 1} a (depends on T0-T${at})\n`).join("");

test.for([
  ["has a dependency cycle", "- [ ] T1 a (depends on T2)\n- [ ] T2 b (depends on T1)\n"],
  ['depends on "T7"', "- [ ] T1 a\n  - depends: T7\n"],
  ["line 1: [?] is not a mark", "- [?] T1 a\n- [ ] T2 b\n  - depends: T1\n"],
  ["is not UTF-8", Buffer.from("- [ ] café\n", "latin1")],
  ["is not UTF-8", Buffer.from("\ufeff- [ ] a\n", "utf16le")],
  ["nests lists more than 30 deep, on line 31", nested],
  ["has more than 500,000 lines", "\n".repeat(500_001)],
  ['has a "check:" field of more than', `- [ ] a\n  - check: ${"x".repeat(100_001)}`],
  ["has ranges of dependencies", `- [ ] T0 a\n${ranges}`],
])("a list is refused before any agent starts: %s", async ([cause, text], { project }) => {
  const p = project({ "TASKS.md": text }).agent("claim");
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toContain(cause);
  expect(p.calls()).toBe(0);
});
