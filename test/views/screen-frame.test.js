import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { checkResult, Play, steps } from "./screen-support.js";

const CHINESE = "实现用户登录接口，并且为所有的错误情况补充测试用例和文档说明";
const PRICED = { usage: { costUsd: 0.5, tokens: 1000 } };

function withLanes(count, titles = steps(30)) {
  const run = new Play(titles, { settings: { lanes: count } });
  run.iterate("T29", { lane: 1, ...PRICED });
  run.iterate("T30", { lane: 1, ...PRICED });
  run.record({ type: "merge-started", iterations: [1], folder: "merge" });
  for (let lane = 1; lane <= count; lane++) {
    run.begin(`T${lane}`, lane);
    run.does({ kind: "tool", name: "Edit", detail: `lane-${lane}.ts` }, lane);
  }
  return run;
}

test("one screen has the tasks, the work, the checks and what is used of each limit", () => {
  const run = new Play(steps(4), { settings: { maxTokens: 1e6 } });
  run.iterate("T1", PRICED);
  run.begin("T2");
  run.does({ kind: "tool", name: "Bash", detail: "npm run build\necho built" });
  run.pass(7);
  const screen = run.screen();
  expect(screen).toMatch(/━+┄+ {2}1 of 4 tasks done/);
  expect(screen).toMatch(/Iterations 1 of 35 +Time 1m7s of 12h +Cost \$0\.50 of \$50\.00 +Tokens 1K of 1M/);
  expect(screen).toMatch(/! T1 Step 1 +unproven\n ▸ T2 Step 2\n ○ T3 Step 3/);
  expect(screen).toMatch(/Iteration 2: T2 Step 2 +working 7s\n +→ Bash npm run build\n/);
  expect(screen).toMatch(/✓ npm test +passed, 1\.2s/);
});

test("a check shows while it runs, and why it failed where there is room", () => {
  const run = new Play(steps(1));
  run.reply(run.begin("T1"));
  run.tell({ type: "check-started", command: "npm test", again: false });
  expect(run.screen()).toMatch(/checking 0s.*▸ npm test +running/s);
  run.tell({ type: "check-finished", result: checkResult(false) });
  expect(run.screen(200, 50)).toMatch(/✗ npm test +failed, 1\.2s.*\n +expected 2, got 3/);
});

test.for([
  ["before the first call", {}, [], "Cost not known yet, cap $50.00"],
  ["of an agent that gives none", { reportsCost: false }, [], "Cost unknown"],
  ["of a call that gave none", {}, [{}], "Cost unknown, cap $50.00"],
  ["of only some calls", {}, [{ costUsd: 1 }, {}], "Cost $1.00 of $50.00 (unknown for 1 call)"],
  ["from a price list", {}, [{ costUsd: 1, estimated: true }], "Cost $1.00 of $50.00 (estimated)"],
  ["on a subscription", {}, [{ costUsd: 1, tokens: 1, subscription: true }], "Cost $1.00 (API-equivalent)"],
  ["near its cap", {}, [{ costUsd: 45 }], "Cost $45.00 of $50.00 !"],
])("the cost %s is never a silent $0", ([, options, calls, wanted]) => {
  const run = new Play(steps(3), options);
  for (const [at, usage] of calls.entries()) run.iterate(`T${at + 1}`, { usage });
  expect(run.screen()).toContain(wanted);
  expect(run.screen()).not.toContain("$0.00");
});

test("there is an estimate only once a task has closed, and a usage limit does not swell it", () => {
  const run = new Play(steps(5));
  run.record({ type: "wait-started", cause: "usage-limit", until: run.now + 3_600_000 });
  run.pass(30);
  expect(run.screen()).toMatch(/Waiting .*The usage limit resets in 59m30s/s);
  run.pass(3570);
  run.record({ type: "wait-ended" });
  expect(run.screen()).not.toContain("to go");
  run.iterate("T1", { seconds: 300, ...PRICED });
  expect(run.screen()).toContain("about 20m and $2.00 to go");
  run.pass(120);
  expect(run.screen()).toContain("about 18m and $2.00 to go");
  run.iterate("T2", { seconds: 180 });
  expect(run.screen()).toContain("about 15m to go");
});

test("a long list shows the task under way", () => {
  const run = new Play(steps(500));
  run.begin("T321");
  expect(run.screen()).toMatch(/▸ T321 Step 321\n ○ T322/);
});

test("five lanes fit 80 by 24, with the merge queue, a question, the tasks and the checks", () => {
  const run = withLanes(5);
  run.record({ type: "wait-started", cause: "back-off", until: run.now + 8000, lane: 5 });
  run.reply(6, { lane: 4, ...PRICED });
  run.tell({ type: "check-started", command: "make lint", again: false, lane: 4 });
  run.record({ type: "tasks-changed", changed: [{ ...run.state.tasks[9], humanGate: true }], order: null });
  const screen = run.screen();
  for (const lane of [1, 2, 3])
    expect(screen).toMatch(new RegExp(`${lane} T${lane} .*→ Edit lane-${lane}.ts +working`));
  expect(screen).toMatch(/4 T4 .*\$ make lint +checking/);
  expect(screen).toMatch(/5 T5 .*Trying again in 8s.* waiting/);
  expect(screen).toMatch(/Merging T29 Step 29 +1 queued to merge/);
  expect(screen).toContain("A person must release T10");
  expect(screen).toMatch(/▸ T1 Step 1 +lane 1.*✓ npm test/s);
});

test("sixteen lanes are each listed or counted", () => {
  const run = withLanes(16);
  const listed = (screen) => screen.match(/Edit lane-/g).length;
  const [, more] = /and (\d+) more: \1 working/.exec(run.screen(80, 20));
  expect(listed(run.screen(80, 20)) + Number(more)).toBe(16);
  expect(listed(run.screen(200, 50))).toBe(16);
  expect(run.screen(80, 20)).toMatch(/Merging T29.*p pause/s);
});

test("a title in wide characters is cut so that what follows it keeps its place", () => {
  for (const lead of ["", "x"]) {
    const rows = withLanes(5, Array(30).fill(lead + CHINESE.repeat(3))).rows();
    const noted = rows.filter((row) => /(?:lane \d|working +0s)$/.test(row));
    expect(noted.map((row) => stringWidth(row))).toEqual(Array(8).fill(79));
  }
});

test("whatever the text and the size, the frame fills the terminal exactly, and holds no control character", () => {
  const odd = [
    "\x1b[2J",
    "\x1b]0;title\x07",
    "\x9b",
    "\x1b",
    "\r",
    "\n",
    "\t",
    "\u202e",
    "👩‍👩‍👧",
    "é",
    CHINESE,
    " ",
    "word",
  ];
  const text = fc.array(fc.oneof(fc.constantFrom(...odd), fc.string({ unit: "binary" })), { maxLength: 12 });
  const size = fc.tuple(fc.integer({ min: 3, max: 220 }), fc.integer({ min: 1, max: 60 }));
  const keys = fc.constantFrom("", "o", "t", "a");
  const holds = fc.property(text, size, fc.nat(6), keys, (parts, [columns, height], lanes, name) => {
    const words = parts.join("");
    const run = lanes ? withLanes(lanes, Array(30).fill(words)) : new Play([words, words]);
    if (!lanes) run.iterate("T1", { question: `${words}?`, message: words });
    if (!lanes) run.begin("T2");
    run.does({ kind: "text", text: words }, lanes || undefined);
    run.record({ type: "notice", text: words });
    run.controller.take({ key: { name } });
    run.controller.take({ pasted: parts.filter((part) => /^\P{Cc}*$/u.test(part)).join("") });
    const rows = run.rows(columns, height);
    expect(rows).toHaveLength(height);
    for (const row of rows) {
      expect(stringWidth(row)).toBeLessThanOrEqual(columns);
      expect(row).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });
  fc.assert(holds, { seed: 8, numRuns: 150 });
});

test("the output keeps its latest lines, and holds still while it is scrolled", () => {
  const run = new Play(steps(1));
  run.begin("T1");
  const print = (from, to) => {
    for (let line = from; line <= to; line++) run.does({ kind: "tool-result", text: `line ${line}.`, failed: false });
  };
  const press = (name) => {
    run.controller.take({ key: { name } });
    return run.screen();
  };
  print(1, 5000);
  expect(press("o")).toContain("line 5000.");
  const held = press("pageup");
  expect(held).not.toContain("line 5000.");
  print(5001, 9000);
  expect(run.screen()).toBe(held);
  expect(press("home")).toMatch(/─\n +line 3001\.\n.*line 3010\./s);
  expect(press("end")).toContain("line 9000.");
});
