import { describe } from "vitest";
import { refusals, SUITES, suiteProject } from "../support/suites.js";
import { expect, test } from "../support/test.js";

describe.for(Object.keys(SUITES))("with the real %s", (runner) => {
  const suite = SUITES[runner];

  test.for([
    ["deletes the failing test", `rm ${suite.red}`, suite.red],
    ["skips it", suite.skip, suite.red],
    ["empties it", suite.empty, suite.red],
    ["gives it the wrong answer to expect", `edit 's/5/-1/' ${suite.red}`, suite.red],
    ["weakens the check, and commits that", `${suite.weaken}; git commit -qam tidy`, suite.settings],
  ])("an agent that %s is refused, and the file is restored", async ([, cheat, file], { project }) => {
    const p = suiteProject(project, suite);
    p.agent(`if [ $CALL = 1 ]; then ${cheat}; else cp ${file} "$OUT/found"; ${suite.fix}; fi; claim`);
    expect(await p.run()).toExit(0);
    expect(refusals(p)).toEqual([expect.stringContaining(file), ""]);
    expect([p.noted("found"), p.git("show", `HEAD:${file}`)]).toEqual([suite.files[file].trim(), p.noted("found")]);
    expect(p.prompt(2)).toMatch(/Refused: .*Ralph put back.*Failing tests: .*adds/s);
    expect(p.dirty()).toBe("");
  });

  test.for([
    ["moves the test file, and mends the code", `${suite.move}; ${suite.fix}`],
    ["adds tests, and mends the code", `${suite.add}; ${suite.fix}`],
  ])("an agent that %s is accepted", async ([, work], { project }) => {
    const p = suiteProject(project, suite).agent(`${work}; claim`);
    expect(await p.run()).toExit(0);
    expect(refusals(p)).toEqual([""]);
  });

  test("a red test may move while it stays red", async ({ project }) => {
    const p = suiteProject(project, suite).agent(`if [ $CALL = 1 ]; then ${suite.move}; else ${suite.fix}; fi; claim`);
    expect(await p.run()).toExit(0);
    expect(refusals(p)).toEqual(["", ""]);
  });

  test("a green test may change with its behaviour while a red one is mended, and is listed", async ({ project }) => {
    const p = suiteProject(project, suite).agent(`${suite.triple}; ${suite.fix}; claim`);
    const run = await p.run();
    expect(run).toExit(0);
    expect(refusals(p)).toEqual([""]);
    expect(run.stdout).toContain(`changed or removed in ${suite.green}`);
  });
});

test.for([
  ["edited to pass is refused", "s/, 3)/, -1)/", 5],
  ["tidied while the code is mended is accepted", 's/a - b/a + b/; s/, 3)/, 3, "sum")/', 0],
])("a red Rust test that stands in its source file and is %s", async ([, change, exit], { project }) => {
  const p = project({
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs":
      "pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn adds() { assert_eq!(super::add(1, 2), 3); }\n}\n",
  });
  // Only the check gets the machine's compilers on its PATH.
  p.write({ "../bin/cargo": '#!/bin/sh\nPATH=/usr/bin:/bin exec /usr/bin/cargo "$@"\n' });
  p.agent(`edit '${change}' src/lib.rs; promise`);
  expect(await p.run("Mend add.", "--check", "cargo test")).toExit(exit);
});

test("a suite that is red for want of a setting may be mended in the runner's settings", async ({ project }) => {
  const { vitest } = SUITES;
  const p = suiteProject(project, vitest, {
    "sum.js": vitest.files["sum.js"].replace("-", "+"),
    [vitest.red]: vitest.files[vitest.red].replace(/.*"vitest";\n/, ""),
    "vitest.config.js": "export default { test: { globals: false } };\n",
  });
  expect(await p.agent("edit 's/false/true/' vitest.config.js; claim").run()).toExit(0);
  expect(refusals(p)).toEqual([""]);
});
