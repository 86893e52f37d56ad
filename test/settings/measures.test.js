import { readConfigFile } from "../../src/engine/settings/config-file.ts";
import { expect, test } from "../support/test.js";

const read = (project, text) => readConfigFile(project({ "ralph.config.toml": text }, { git: false }).dir);

const HEAD = '[[measure]]\nname = "size"\ncommand = "make size"\n';
const GOOD = `${HEAD}pattern = '(\\d+) kB'\nat-most = 80\n`;
const reading = (lines) => `${HEAD}${lines}\nat-most = 80\n`;

test.for([GOOD, `\ufeff${GOOD.replaceAll("\n", "\r\n")}`])("%j", (text, { project }) => {
  const reading = { kind: "pattern", pattern: "(\\d+) kB" };
  expect(read(project, text).measure).toEqual([
    { name: "size", command: "make size", report: null, reading, atLeast: null, atMost: 80 },
  ]);
});

test("a run refuses a measure that has no bound and is not its objective", async ({ project }) => {
  const run = await project({ "ralph.config.toml": GOOD.replace("at-most = 80", "") }).run("Go.");
  expect(run).toExit(64);
  expect(run.stderr).toContain("has no bound");
});

test.for([
  [GOOD.replace("[[measure]]", "[measure]"), /double brackets.*\n.*\[\[measure\]\]/],
  [GOOD.replace("[[measure]]", "[measure.size]"), "double brackets"],
  [GOOD.replace("measure", "measures"), 'Did you mean "measure"?'],
  ['measure = "size"', "Open each measure with a line [[measure]]"],
  [GOOD.replace("at-most", "at_most"), /Measure "size" .* unknown key, "at_most".\nDid you mean "at-most"/],
  [GOOD.replace("at-most", "max"), "at-least, at-most"],
  [`${GOOD}max-iterations = 3`, "Move max-iterations above the first [[measure]]"],
  [GOOD.replace("80", '"80%"'), /cannot have at-most = "80%".\nGive a plain number/],
  [GOOD.replace("80", '"2s"'), "2 for 2 seconds"],
  [GOOD.replace("80", "nan"), "cannot have at-most = NaN"],
  [`${GOOD}at-least = 90`, "can never be at least 90 and at most 80"],
  [GOOD.replace('name = "size"', ""), "Measure 1 in ralph.config.toml has no name"],
  [GOOD.replace("make size", " "), "Give a shell command"],
  [GOOD + GOOD, 'two measures named "size"'],
  [reading(""), "does not say how to read its number"],
  [reading("count = 'a'\ntime = true"), "has both count and time"],
  [reading("time = 2"), "time = true, with the seconds in at-most"],
  [reading('time = true\nreport = "a"'), "has both time and report"],
  [reading('field = "a.b"'), "has a field but no report"],
  [reading("pattern = '(\\d+'"), /has a bad pattern: .*Unterminated group/],
  [reading("pattern = '\\d+'"), "has 0 groups"],
  [reading("pattern = '(a|b) (\\d+)'"), "has 2 groups"],
  [reading("count = '/error/i'"), "has slashes around its count"],
  [reading('count = "\\berror"'), "Put it in single quotes"],
  [reading('count = "\\d"'), "single quotes"],
])("the refusal of %j names its cause and the fix", ([text, cause], { project }) => {
  let refusal;
  try {
    read(project, text);
  } catch (error) {
    refusal = `${error.message}\n${error.fix}`;
  }
  expect(refusal).toMatch(cause);
});
