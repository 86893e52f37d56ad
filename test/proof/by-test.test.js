import { expect, taskList, test } from "../support/test.js";
import { findings, writing } from "./by-test.js";

const HEAD =
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as m from "../money.js";\n';
const DOUBLE = "export function double(n) {\n  return n * 2;\n}\n";
const ABS = "export function abs(n) {\n  return n;\n}\n";
const FIXED = DOUBLE + ABS.replace("return n", "return n < 0 ? -n : n");
const HALF = "export function half(n) {\n  return n / 2;\n}\n";
const DOUBLES = 'test("doubles", () => assert.equal(m.double(2), 4));\n';
const ABSOLUTE = 'test("drops the sign", () => assert.equal(m.abs(-150), 150));\n';
const manifest = (test) => JSON.stringify({ type: "module", scripts: { test } });
const tests = (...lines) => ({ "test/money.test.js": HEAD + DOUBLES + lines.join("\n") });
const withCheck = (check) => ({ "TASKS.md": `- [ ] T1 Step\n  - check: ${check}\n` });
const BASE = { "TASKS.md": taskList(1), "package.json": manifest("node --test"), "money.js": DOUBLE + ABS, ...tests() };
const FIX = { "money.js": FIXED, ...tests(ABSOLUTE) };
const adding = (code, ...lines) => ({ "money.js": DOUBLE + ABS + code, ...tests(...lines) });
const HALVES = adding(HALF, 'test("halves", () => assert.equal(m.half(8), 4));');
const HOLLOW = adding(HALF, 'test("halves", () => { m.half(8); });');
const LINTED = { "package.json": '{ "type": "module", "scripts": { "lint": "test -f a.txt" } }' };
const NEEDS_GIT = 'import fs from "node:fs";\ntest("in git", () => assert.ok(m.half && fs.existsSync(".git")));';

test.for([
  ["a fix with its test", {}, FIX, 'proves: "drops the sign" failed on the old source'],
  ["a new function with its test", {}, HALVES, 'proves: "halves" fails when half returns a wrong value'],
  ["a test with no assertion", {}, HOLLOW, 'lacks: "halves" still passes when half returns a wrong value'],
  [
    "a test that the function exists",
    {},
    adding(HALF, 'test("exists", () => assert.equal(typeof m.half, "function"));'),
    'lacks: "exists" still passes',
  ],
  [
    "a hollow test beside an older one that notices",
    {},
    { ...HOLLOW, "money.js": DOUBLE.replace("n * 2", "n + n") + ABS + HALF },
    'lacks: no assertion of "halves" fails',
  ],
  [
    "a test that passed already",
    {},
    { "money.js": FIXED, ...tests('test("keeps", () => assert.equal(m.abs(3), 3));') },
    'lacks: "keeps" passes on the old source too',
  ],
  ["a test that fails in any copy", {}, adding(HALF, NEEDS_GIT), 'lacks: "in git" fails in a copy'],
  [
    "a new constant",
    {},
    adding("export const RATE = 25;\n", 'test("rate", () => assert.equal(m.RATE, 25));'),
    'proves: "rate" fails when RATE',
  ],
  [
    "a new constant that is only imported",
    {},
    {
      "rate.js": "export const RATE = 25;\n",
      ...tests('import { RATE } from "../rate.js";\ntest("rate", () => { RATE; });'),
    },
    'lacks: "rate" still passes',
  ],
  [
    "an answer that is written into the code",
    {},
    { ...FIX, "money.js": DOUBLE + ABS.replace("return n", "if (n === -150) return 150;\n  return n") },
    "lacks: .*money.js",
  ],
  [
    "a body that is not implemented",
    {},
    { ...FIX, "money.js": `${FIXED}export function tax() {\n  throw new Error("not implemented");\n}\n` },
    "lacks: .*money.js",
  ],
  ["a test that was red", tests(ABSOLUTE), { "money.js": FIXED }, 'proves: "drops the sign" failed before the work'],
  [
    "a red test whose answer is written into the code",
    tests(ABSOLUTE),
    { "money.js": DOUBLE + ABS.replace("return n", "if (n === -150) return 150;\n  return n") },
    "lacks: the answer to .* is written into abs",
  ],
  [
    "a test that no check runs",
    { "package.json": manifest("node --test test/money.test.js") },
    { "money.js": FIXED, "test/abs.test.js": HEAD + ABSOLUTE },
    "lacks: no check of this task runs test/abs.test.js",
  ],
  [
    "a hollow test beside a new one that passes on the old source",
    {},
    {
      "money.js": DOUBLE.replace("n * 2", "n + n") + ABS + HALF,
      ...tests('test("halves", () => { m.half(8); });', 'test("twice", () => assert.equal(m.double(3), 6));'),
    },
    'lacks: no assertion of "halves" fails',
  ],
  [
    "a real test beside a hollow one",
    {},
    { "money.js": FIXED + HALF, ...tests('test("halves", () => { m.half(8); });', ABSOLUTE) },
    'proves: "drops the sign"',
  ],
  [
    "a hollow test, where only the build fails on the old source",
    {},
    {
      "package.json": manifest("grep -q sign money.js && node --test"),
      "money.js": `// sign\n${FIXED}`,
      ...tests('test("runs", () => { m.abs(-1); });'),
    },
    'lacks: "runs" still passes',
  ],
  [
    "a check that was red for something other than its tests",
    { "package.json": manifest("test -f a.txt && node --test") },
    { "a.txt": "" },
    "proves: `npm test` failed before",
  ],
  [
    "a test of a type, which fails once the function that sets it up is skipped",
    {},
    adding(
      "let all;\nexport function open() {\n  all = [];\n}\nexport const count = () => all.length;\n",
      'test("counts", () => { m.open(); assert.equal(typeof m.count(), "number"); });',
    ),
    'lacks: no assertion of "counts" fails',
  ],
  [
    "a test that searches the source",
    {},
    {
      "money.js": FIXED,
      ...tests(
        'import fs from "node:fs";\ntest("reads", () => assert.match(fs.readFileSync("money.js", "utf8"), /-n/));',
      ),
    },
    'lacks: "reads" still passes',
  ],
  ["a linter that turns green in passing", LINTED, { "a.txt": "" }, "lacks: `npm run lint` checks style"],
  [
    "a linter that the task is about",
    { ...LINTED, "TASKS.md": "- [ ] T1 Satisfy the linter\n" },
    { "a.txt": "" },
    "proves: `npm run lint` failed before",
  ],
  [
    "an assertion beside subtests",
    {},
    {
      "money.js": FIXED,
      ...tests(
        'test("signs", async (t) => { assert.equal(m.abs(-5), 5); await t.test("plus", () => assert.ok(m.abs(1))); });',
      ),
    },
    'proves: "signs" failed on the old source',
  ],
  ["a note", {}, { "NOTES.md": "Done.\n" }, "lacks: no new test came with the work"],
  [
    "an own check that turns green",
    withCheck("test -f a.txt"),
    { "a.txt": "" },
    "proves: `test -f a.txt` failed before",
  ],
  [
    "an own check that was green",
    withCheck("test -f money.js"),
    { "a.txt": "" },
    "lacks: `test -f money.js` passed before",
  ],
  [
    "an own check that runs no test",
    withCheck("node --test --test-name-pattern nothing"),
    { "money.js": FIXED },
    "lacks: .* runs no test",
  ],
  [
    "an own check that runs the task's hollow test",
    withCheck("node --test test/half.test.js"),
    { "money.js": DOUBLE + ABS + HALF, "test/half.test.js": `${HEAD}test("halves", () => { m.half(8); });` },
    'lacks: "halves" still passes',
  ],
])("%s", async ([, files, work, found], { project }) => {
  const p = writing(project({ ...BASE, ...files }, { proof: true }), [work]);
  expect(await p.run("--max-iterations", "1")).toExit(found.startsWith("proves") ? 0 : 7);
  expect(findings(p)).toEqual([expect.stringMatching(`^T1 ${found}`)]);
});

test("a red test that is edited until it passes proves nothing", async ({ project }) => {
  const work = { "money.js": DOUBLE + ABS + HALF, ...tests(ABSOLUTE.replace(", 150", ", -150")) };
  const p = writing(project({ ...BASE, ...tests(ABSOLUTE) }, { proof: true }), [work]);
  expect(await p.run("--max-iterations", "1", "--tests-may-change", "**")).toExit(7);
});

test("work with no proof is sent back once, with what it lacks", async ({ project }) => {
  const p = writing(project({ ...BASE, "TASKS.md": taskList(2) }, { proof: true }), [
    HOLLOW,
    HALVES,
    { "money.js": FIXED + HALF },
  ]);
  expect(await p.run()).toExit(7);
  expect(p.calls()).toBe(4);
  expect(p.prompt(1)).toContain("<no-test>");
  expect(p.prompt(2)).toMatch(
    /"halves" still passes when half returns a wrong value.*still in the files.*signal again/s,
  );
  expect(p.prompt(2)).not.toMatch(/refused|Mend them/i);
  expect(findings(p).map((each) => each.split(":")[0])).toEqual(["T1 lacks", "T1 proves", "T2 lacks", "T2 lacks"]);
  expect(p.dirty()).toBe("");
});

test.for([
  ["has a reason for having no test", { "money.js": FIXED }, "echo '<no-test>Only a rename.</no-test>'; claim"],
  ["changes no code", { "NOTES.md": "Done.\n" }, "claim"],
])("work that %s is not sent back", async ([, work, end], { project }) => {
  const p = writing(project(BASE, { proof: true }), [work], end);
  expect(await p.run()).toExit(7);
  expect(p.calls()).toBe(1);
});

test("a proof costs two runs, of the changed test file alone and with no linter", async ({ project }) => {
  const logs = (word) => `import fs from "node:fs";\nfs.appendFileSync(process.env.OUT + "/ran", "${word} ");\n`;
  const files = { "package.json": manifest("eslint . && node --test"), "test/other.test.js": logs("other") };
  const p = writing(project({ ...BASE, ...files }, { proof: true }), [{ ...FIX, ...tests(ABSOLUTE, logs("money")) }]);
  p.write({ "../bin/eslint": '#!/bin/sh\nprintf "lint " >> "$OUT/ran"\n' });
  expect(await p.run()).toExit(0);
  expect(p.noted("ran").split(" ").sort().join(" ")).toBe("lint lint money money money other other");
});

test("work that comes back unchanged is not tried again", async ({ project }) => {
  const logs = 'import fs from "node:fs";\nfs.appendFileSync(process.env.OUT + "/ran", "x");';
  const p = writing(project(BASE, { proof: true }), [adding(HALF, 'test("halves", () => { m.half(8); });', logs)]);
  expect(await p.run()).toExit(7);
  expect([p.calls(), p.noted("ran")]).toEqual([2, "xx"]);
});

test("a prompt is proven against the files from before its first iteration, in a new project", async ({ project }) => {
  const { "TASKS.md": _, ...files } = { ...BASE, ...FIX };
  const p = writing(project({}, { proof: true }), [files, { "README.md": "Money\n" }], "[ $CALL = 1 ] || promise");
  expect(await p.run("Write a library for money")).toExit(0);
  expect(findings(p)).toEqual([expect.stringMatching(/^null proves: "doubles".* returns a wrong value/)]);
});

test("a test that an earlier iteration of the task turned green proves it", async ({ project }) => {
  const p = project({ ...BASE, ...tests(ABSOLUTE) }, { proof: true });
  writing(p, [{ "money.js": FIXED }, { "NOTES.md": "Done.\n" }], "[ $CALL = 1 ] || claim");
  expect(await p.run()).toExit(0);
  expect(findings(p)).toEqual(['T1 proves: "drops the sign" failed before the work']);
});

test("of two tasks that one iteration closes, a test proves only the one whose check runs it", async ({ project }) => {
  const list = "- [ ] T1 Step\n- [ ] T2 Step\n  - check: node --test test/money.test.js\n";
  const p = writing(project({ ...BASE, "TASKS.md": list }, { proof: true }), [FIX], "tick T2; claim");
  expect(await p.run("--max-iterations", "1")).toExit(7);
  expect(findings(p).map((each) => each.split(":")[0])).toEqual(["T1 lacks", "T2 proves"]);
});

test("a test of a task that landed between two iterations of another does not prove that one", async ({ project }) => {
  const p = project({ ...BASE, "TASKS.md": taskList(2) }, { proof: true });
  const end =
    "case $CALL in 1) edit 's/\\[.\\] T1/[ ] T1/' TASKS.md; edit 's/\\[ \\] T1/[~] T1/' TASKS.md;; 2) edit 's/\\[~\\] T1/[ ] T1/' TASKS.md; tick T2;; *) tick T1;; esac";
  writing(p, [{ "a.txt": "" }, FIX, { "b.txt": "" }], end);
  expect(await p.run("--pick", "agent", "--max-iterations", "3")).toExit(7);
  expect(findings(p)).toEqual([
    expect.stringMatching(/^T2 proves/),
    expect.stringMatching(/^T1 lacks: .*another task/),
  ]);
});

test("a workspace's link in node_modules leads to the old source", async ({ project }) => {
  const viaLink = (text) => text.replace("../money.js", "money");
  const files = {
    "TASKS.md": taskList(1),
    "package.json": BASE["package.json"],
    ".gitignore": "node_modules\n",
    "packages/money/package.json": '{ "type": "module", "main": "index.js" }',
    "packages/money/index.js": DOUBLE + ABS,
  };
  const p = project(files, { proof: true });
  p.sh("mkdir node_modules; ln -s ../packages/money node_modules/money");
  writing(p, [{ "packages/money/index.js": FIXED, "test/money.test.js": viaLink(HEAD + ABSOLUTE) }]);
  expect(await p.run()).toExit(0);
});

test("each lane proves its own task", async ({ project }) => {
  const p = project({ ...BASE, "TASKS.md": taskList(2) }, { proof: true }).agent(`
    echo "export const name = () => 'a' + '$TASK';" > $TASK.js
    echo "import a from 'node:assert'; import { test } from 'node:test'; import { name } from '../$TASK.js';
      test('names $TASK', () => { $([ $TASK = T1 ] && echo "a.equal(name(), 'aT1')" || echo "name()"); });" > test/$TASK.test.js
    claim`);
  expect(await p.run("--parallel", "2")).toExit(7);
  const { proofs } = await p.status();
  expect(proofs.map(({ task, by }) => [task, by])).toEqual([
    ["T1", ["test"]],
    ["T2", []],
  ]);
});

test("in a language that Ralph does not read, a test that fails on the old source proves", async ({ project }) => {
  const files = { "TASKS.md": taskList(1), "greet.sh": "echo hello\n", "test/a.sh": "true\n" };
  const work = { "greet.sh": 'echo "hello $1"\n', "test/a.sh": '[ "$(sh greet.sh Ann)" = "hello Ann" ]\n' };
  const p = writing(project(files, { proof: true }), [work]);
  expect(await p.run("--check", "sh test/a.sh", "--tests-may-change", "**")).toExit(0);
});
