import { brokenTests } from "../../src/core/checks.ts";
import { inferBroken } from "../../src/gates/checks/unnamed-passes.ts";
import { expect, test } from "../support/test.js";

const FILE = "a.test.js";
const SOURCE = 'test("red", f); test("green", f); test.each(rows)("row %i", f);\n// test("off", f);\n';

const result = ([passed, failed, skipped = 0], titles, more = {}) => ({
  counts: { passed, failed, skipped },
  tests: { passed: [], failed: titles.map((title) => `${FILE} > ${title}`), ran: [FILE], ...more },
});
const BEFORE = result([3, 1], ["red"]);
const GREEN = [`${FILE} > green`];

test.for([
  { what: "a test breaks", now: result([2, 2], ["green", "red"]), broken: GREEN },
  { what: "one is mended and another breaks", now: result([3, 1], ["green"]), broken: GREEN },
  {
    what: "a test breaks while others are added and the quotes change",
    now: result([4, 3], ["green", "new", "red"]),
    source: `${SOURCE.replaceAll('"', "'")} test("new", f);`,
    broken: GREEN,
  },
  { what: "a generated test breaks", now: result([2, 2], ["red", "row 1"]), broken: [`${FILE} > row 1`] },
  { what: "an unchanged file stops loading", now: result([0, 0], [], { unloaded: [FILE] }), broken: [FILE] },
  { what: "a red test is added", now: result([3, 2], ["new", "red"]), source: `${SOURCE} test("new", f);` },
  { what: "a red test is renamed", now: result([3, 1], ["pink"]), source: SOURCE.replace("red", "pink") },
  {
    what: "a red test takes a used title",
    now: result([3, 2], ["green", "red"]),
    source: `${SOURCE} test("green", f);`,
  },
  { what: "a red test is uncommented", now: result([3, 2], ["off", "red"]), source: SOURCE.replace("//", "") },
  { what: "a red test leaves its suite", before: result([3, 1], ["suite > red"]), now: result([3, 1], ["red"]) },
  { what: "a red row is added to a table in another file", now: result([3, 2], ["red", "row 3"]) },
  { what: "a skipped test is turned on", before: result([2, 1, 1], ["red"]), now: result([2, 2], ["green", "red"]) },
  {
    what: "a file comes to load",
    before: result([1, 0], [], { ran: [], unloaded: [FILE] }),
    now: result([0, 1], ["red"]),
  },
  { what: "a run gets further", before: result([1, 1], ["red"], { ran: [] }), now: result([2, 1], ["green"]) },
  { what: "a file is edited and stops loading", now: result([0, 0], [], { unloaded: [FILE] }), source: "import 'new'" },
])("with passing tests unnamed, $what", async ({ before = BEFORE, now, source = SOURCE, broken = [] }) => {
  expect(await inferBroken(before, now, async () => ({ before: SOURCE, now: source }))).toEqual(broken);
});

test.for([
  ["one of two tests of that name breaks", ["same", "same"], ["same"], ["same"]],
  ["a red test is added under the name of a green one", ["same"], ["same"], []],
])("%s", ([, passedBefore, passedNow, broken]) => {
  const before = { tests: { passed: passedBefore, failed: ["red"] } };
  expect(brokenTests(before, { tests: { passed: passedNow, failed: ["red", "same"] } })).toEqual(broken);
});
