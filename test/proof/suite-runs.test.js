// Counts the runs of the user's suite, which are most of what a user waits for.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { findings, writing } from "./by-test.js";

const source = (name, operator) => `exports.${name} = function (a, b) {\n  return a ${operator} b;\n};\n`;
const testOf = (name, result) => `const test = require("node:test");
const assert = require("node:assert");
const { ${name} } = require("../${name}.js");
test("${name} works", () => {
  assert.equal(${name}(6, 3), ${result});
});
`;
const chain = (count) =>
  taskList(count).replace(/^- \[ \] T([2-9]) .*\n/gm, (line, n) => `${line}  - depends: T${n - 1}\n`);

/** Logs where a check runs. A copy that has only one test file runs only a part of the suite. */
const NOTE = `#!/bin/sh
if [ ! -e .git ]; then [ $(ls test | wc -l) = 1 ] && place=part || place=copy
elif [ "\${RALPH_LANE:-0}" = 0 ]; then place=main
else place=lane; fi
printf ' %s' "$1$place" >> "$OUT/runs"
`;
const REJECTS_ONCE = `if [ $RALPH_TASK_ID = T3 ] && mkdir "$OUT/rejected"; then echo 'REJECT: "Step 3" is undone'; else echo APPROVE; fi`;

/**
 * Each row has a call of the agent, the files that it writes, and the runs that follow: serially, and in lanes. A merge
 * checks even the files that a lane has checked, since only that shows whether they pass outside the lane.
 */
const CALLS = [
  ["T1 turns a red test green", { "sub.js": source("sub", "-") }, "main part part", "lane part part main"],
  [
    "T2 fixes a bug with a new test, and breaks an old one",
    { "mul.js": source("mul", "*"), "test/mul.test.js": testOf("mul", 18), "add.js": source("add", "-") },
    "main main",
    "lane lane",
  ],
  ["T2 mends that", { "add.js": source("add", "+") }, "main part part", "lane part part main"],
  [
    "T3 adds a function, and the reviewer rejects it",
    { "div.js": source("div", "/"), "test/div.test.js": testOf("div", 2) },
    "main part part",
    "lane part part",
  ],
  ["T3 claims the same work again", {}, "", "main"],
  [
    "T4 has its own check",
    { version: "2\n" },
    "main own:main own:copy own:copy",
    "lane own:lane own:copy own:copy main own:main",
  ],
  [
    "T5 writes docs, and is the last",
    { "README.md": "Sums.\n" },
    "main own:main final:main",
    "lane main own:main final:main",
  ],
];

test.for([
  ["serially", []],
  ["in a worktree", ["--worktree"]],
  ["in lanes", ["--parallel", "2"]],
])("each run of the suite tells something new, %s", async ([, flags], { project }) => {
  const files = {
    "TASKS.md": chain(5).replace("T4 Step 4\n", "$&  - check: note own: && grep -q 2 version\n"),
    ...Object.fromEntries(["add", "sub", "mul"].map((name) => [`${name}.js`, source(name, "+")])),
    "test/add.test.js": testOf("add", 9),
    "test/sub.test.js": testOf("sub", 3),
    version: "1\n",
  };
  const work = CALLS.map(([, written]) => written);
  const p = writing(project(files, { proof: true }), work, 'echo >> "$OUT/runs"; claim');
  writeFileSync(join(p.bin, "note"), NOTE, { mode: 0o755 });
  const checks = ["--check", "note && node --test", "--final-check", "note final:"];
  expect(await p.run(...flags, ...checks, "--review", `cmd:${REJECTS_ONCE}`, "--before-iteration", "true")).toExit(0);

  const [baseline, ...runs] = p.noted("runs").split("\n");
  const column = flags.includes("--parallel") ? 3 : 2;
  expect(baseline).toBe("main");
  expect(runs.map((line, at) => [CALLS[at]?.[0], line.trim()])).toEqual(CALLS.map((row) => [row[0], row[column]]));
  expect(findings(p).map((text) => text.split(":")[0])).toEqual([
    ...["T1", "T2", "T3", "T3", "T4"].map((task) => `${task} proves`),
    "T5 lacks",
  ]);
});

test("a test that fails only for want of another test file proves nothing", async ({ project }) => {
  // The first test fills the table that the second one reads, but not at the baseline, as when the two race.
  const head = 'const fs = require("node:fs");\nconst test = require("node:test");\nconst { OUT } = process.env;\n';
  const files = {
    "TASKS.md": taskList(1),
    "add.js": source("add", "+"),
    "test/first.test.js": `${head}test("fills", () => {
  if (fs.existsSync(OUT + "/begun")) fs.writeFileSync(OUT + "/table", "");
});\n`,
    "test/second.test.js": `${head}test("empties", () => {\n  fs.rmSync(OUT + "/table");\n});\n`,
  };
  const p = writing(project(files, { proof: true }), [{ "add.js": source("add", "*") }], 'touch "$OUT/begun"; claim');
  expect(await p.run("--check", "node --test --test-concurrency=1")).toExit(7);
  expect(findings(p)[0]).toMatch(/^T1 lacks: .* passed before the work/);
});
