import { parse } from "smol-toml";
import { commandOf, measureKey } from "../../src/core/measures.ts";
import { parseMeasures } from "../../src/engine/settings/measures.ts";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { check, documentedMeasure, withLibraries } from "./support.js";

function measure(p, table, options) {
  const [parsed] = parseMeasures([{ name: "x", ...table }]);
  return check(p, parsed.command, { measure: parsed, ...options });
}
const documented = (name) => parse(documentedMeasure(name)).measure[0];

const PATTERN = { pattern: "total: (\\S+)", "at-least": 80 };
const COUNT = { count: "error", "at-most": 2 };
const FIELD = { report: "r.json", field: "total.pct", "at-least": 80 };
const TIME = { time: true, "at-most": 600 };

test.for([
  [PATTERN, "echo total: 80", 80],
  [PATTERN, "echo total: 5; echo total: 85.5%", 85.5],
  [PATTERN, "printf 'total: \\033[32m1,234.5\\033[0m\\r\\n'", 1234.5],
  [{ ...PATTERN, report: "r.txt" }, "echo total: 1; printf '\\357\\273\\277total: 90\\r\\n' > r.txt", 90],
  [COUNT, "echo fine", 0],
  [COUNT, "echo error; echo error error; exit 2", 2],
  [COUNT, "grep error /dev/null || test $? = 1", 0],
  [FIELD, `echo '{"total":{"pct":85}}' > r.json`, 85],
  [{ ...FIELD, field: ["a.py", "0"] }, `echo '{"a.py":["91"]}' > r.json`, 91],
  [TIME, "true", expect.any(Number)],
])("%j holds after: %s", async ([table, command, value], { project }) => {
  const result = await measure(project({}, { git: false }), { ...table, command });
  expect(result).toMatchObject({ passed: true, measure: { value } });
});

test.for([
  [PATTERN, "echo total: 60", 60, "x is 60, and must be at least 80."],
  [PATTERN, "echo total: 79.999", 79.999, "x is 79.999, and"],
  [{ ...PATTERN, "at-most": 90 }, "echo total: 91.256", 91.256, "x is 91.26, and must be at least 80 and at most 90."],
  [PATTERN, "echo total: 90; exit 1", 90, "but its command failed with exit 1."],
  [PATTERN, "echo nothing", null, "no line of the output matches /total: (\\S+)/"],
  [PATTERN, "echo total: 85,5", null, 'found "85,5", which is not a number'],
  [PATTERN, "echo total: %", null, "not a number"],
  [PATTERN, "absent | cat", null, "could not run"],
  [COUNT, "yes error | head -3; exit 1", 3, "x is 3, and must be at most 2."],
  [COUNT, "absent", null, /could not run \(.*absent: .*not found\)/],
  [COUNT, "absent | cat", null, "could not run"],
  [COUNT, "bash -c absent || true", null, "could not run"],
  [COUNT, "absent 2> /dev/null", null, "could not run (exit 127)"],
  [{ ...COUNT, "at-most": 50 }, "echo {} > package.json; npm run absent", null, "Missing script"],
  [COUNT, "echo out of memory; exit 1", null, "failed with exit 1, and no line matches /error/"],
  [COUNT, "echo error; kill -9 $$", null, "was killed"],
  [{ count: "ok", "at-least": 1 }, "echo ok; exit 1", 1, "but its command failed"],
  [{ ...COUNT, report: "old.json" }, "true", null, "old.json is stale"],
  [{ ...FIELD, report: "old.json" }, "true", null, "old.json is stale"],
  [FIELD, "true", null, "the command did not write r.json"],
  [FIELD, "echo '{' > r.json", null, "r.json is not JSON"],
  [FIELD, "echo null > r.json", null, "r.json has no field total.pct"],
  [FIELD, `echo '{"total":{"pct":"Unknown"}}' > r.json`, null, "total.pct in r.json is not a number"],
  [FIELD, `echo '{"total":{"pct":[90]}}' > r.json`, null, "is not a number"],
  [FIELD, "head -c 17000000 /dev/zero > r.json", null, "over the limit of 16 MB"],
  [TIME, "exit 3", null, "x must be at most 600 s, and was not measured: its command failed with exit 3."],
  [TIME, "absent; true", null, "could not run"],
  [{ ...TIME, "at-most": 0.01 }, "sleep 0.1", expect.any(Number), / s, and must be at most 0.01 s/],
])("%j fails after: %s", async ([table, command, value, text], { project }) => {
  const p = project({ "old.json": '{"total":{"pct":85}}' }, { git: false });
  const result = await measure(p, { ...table, command });
  expect(result).toMatchObject({ passed: false, measure: { value } });
  expect(result.measure.text).toMatch(text);
  expect(result.excerpt.split("\n")[0]).toBe(result.measure.text);
});

test("a command that times out has no figure", async ({ project }) => {
  const result = await measure(project({}, { git: false }), { ...COUNT, command: "sleep 600" }, { timeoutMs: 50 });
  expect(result).toMatchObject({ passed: false, measure: { value: null, text: expect.stringContaining("timed out") } });
});

test("a key stands for its measure's command, and any other check for itself", () => {
  const measures = parseMeasures([documented("load time")]);
  expect(measureKey(measures[0])).toBe("load time at most 2 s");
  expect(commandOf("load time at most 2 s", measures)).toBe("node index.js --help");
  expect(commandOf("npm test", measures)).toBe("npm test");
});

test("the manual's type errors, with the real compiler and without it", async ({ project }) => {
  const files = { "tsconfig.json": '{"compilerOptions":{"types":[]}}', "a.ts": 'export const a: number = "1";' };
  const p = withLibraries(project(files, { git: false }));
  const failed = await measure(p, documented("type errors"));
  expect(failed.excerpt).toMatch(/^type errors is 1, and must be at most 0\.\na\.ts.*error TS2322/);
  p.write({ "a.ts": "export const a: number = 1;" });
  expect(await measure(p, documented("type errors"))).toMatchObject({ passed: true, measure: { value: 0 } });

  const bare = project(files, { git: false });
  linkTool("npx", bare.bin);
  bare.env.npm_config_offline = "true";
  expect(await measure(bare, documented("type errors"))).toMatchObject({ passed: false, measure: { value: null } });
});

test("the manual's load time, of a program that takes longer", async ({ project }) => {
  const p = project({ "index.js": "setTimeout(() => {}, 2100);" }, { git: false });
  const { passed, measure: figure } = await measure(p, documented("load time"));
  expect(passed).toBe(false);
  expect(figure.text).toMatch(/^load time is [\d.]+ s, and must be at most 2 s\.$/);
});

const SIZE = `[[measure]]\nname = "size"\ncommand = "cat size"\npattern = '(\\d+)'\nat-most = 10\n`;

test("a measure that held refuses the iteration that breaks it, beside the other checks", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "ralph.config.toml": SIZE, size: "5" }).agent(
    "work; if [ $CALL = 1 ]; then echo 11; else echo 9; fi > size; claim",
  );
  const run = await p.run("--check", "true");
  expect(run).toExit(0);
  expect(run.stdout).toContain("`size at most 10` passed before and now fails");
  expect(p.prompt(2)).toContain("size is 11, and must be at most 10.");
  expect(p.events().findLast(({ evidence }) => evidence).evidence.projectChecks).toEqual(["true", "size at most 10"]);
});

test("--no-checks turns measures off", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "ralph.config.toml": SIZE, size: "50" }).agent("work; claim");
  expect(await p.run("--no-checks")).toExit(0);
  expect((await p.status()).verified).toBe(false);
});
