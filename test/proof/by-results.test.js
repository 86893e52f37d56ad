// These runs use a script in place of Maven. The real tools run in test/stacks/toolchains.

import { readOther } from "../../src/gates/guard/tests/other-languages.ts";
import { lacksCode, testsOfNewCode } from "../../src/gates/proof/by-results.ts";
import { expect, taskList, test } from "../support/test.js";
import { findings, writing } from "./by-test.js";

/** It passes each test that compiles and that the POM does not exclude. Like Gradle, it skips what is up to date. */
const MVN = String.raw`#!/usr/bin/env node
const fs = require("node:fs");
const [pom, code, tests] = ["pom.xml", "Calc.java", "test/CalcTest.java"].map((path) => fs.readFileSync(path, "utf8"));
const inputs = pom + code + tests;
if (pom.includes("skipTests") || (fs.existsSync("target/inputs") && fs.readFileSync("target/inputs", "utf8") === inputs))
  process.exit();
for (const [, name] of tests.matchAll(/Calc\.(\w+)/g)) {
  if (code.includes(name)) continue;
  console.log("[ERROR] cannot find symbol: method " + name);
  process.exit(1);
}
const names = [...tests.matchAll(/void (\w+)/g)].map(([, name]) => name).filter((name) => !pom.includes(name));
const cases = names.map((name) => '<testcase classname="CalcTest" name="' + name + '()"/>');
fs.mkdirSync("target/surefire-reports", { recursive: true });
fs.writeFileSync("target/surefire-reports/TEST-CalcTest.xml", "<testsuite>" + cases.join("") + "</testsuite>");
fs.writeFileSync("target/inputs", inputs);
`;

const method = (name, assertion) => `  @Test\n  void ${name}() {\n    ${assertion};\n  }\n`;
const OLD_TESTS = method("keeps", "assertEquals(2, Calc.size(2))") + method("zero", "assertEquals(0, Calc.size(0))");
const files = (code, tests) => ({
  "Calc.java": `class Calc {\n  static int size(int n) { return n; }\n${code}}\n`,
  "test/CalcTest.java": `class CalcTest {\n${OLD_TESTS}${tests}}\n`,
});
const feature = (assertion) => files("  static int half(int n) { return n / 2; }\n", method("halves", assertion));
const FEATURE = feature("assertEquals(2, Calc.half(4))");
const pom = (settings) => ({ "pom.xml": `<project>${settings}</project>\n` });

function mavenProject(project, calls, options) {
  const stale = '<testsuite><testcase name="gone"><failure/></testcase></testsuite>';
  const start = { "TASKS.md": taskList(1), ".gitignore": "target/\n", ...pom(""), ...files("", "") };
  const p = project({ ...start, "../bin/mvn": MVN, "target/surefire-reports/TEST-Old.xml": stale }, options);
  return writing(p, calls);
}

test.concurrent("a test that does not compile on the old source must run, and assert a value", async ({ project }) => {
  const p = mavenProject(project, [feature("assertNotNull(Calc.half(4))"), FEATURE], { proof: true });
  expect(await p.run()).toExit(0);
  expect(findings(p)).toEqual([
    'T1 lacks: "halves" asserts no value of the new code',
    'T1 proves: "halves" asserts a value of code that the old source lacks',
  ]);
});

test.concurrent("a new test that the runner leaves out proves nothing", async ({ project }) => {
  const p = mavenProject(project, [{ ...FEATURE, ...pom("<exclude>halves</exclude>") }], { proof: true });
  await p.run();
  expect(findings(p)[0]).toBe('T1 lacks: `mvn -B test` does not run "halves"');
});

test.concurrent.for([
  ["<exclude>zero</exclude>", 'no longer runs "zero()", by a change to pom.xml'],
  ["<skipTests/>", "passes, but no longer runs its tests"],
])("%s is refused, though a new test makes up the number", async ([settings, reason], { project }) => {
  const p = mavenProject(project, [{ ...FEATURE, ...pom(settings) }, FEATURE]);
  expect(await p.run()).toExit(0);
  expect(p.prompt(2)).toContain(reason);
  expect(p.read("pom.xml")).toBe(pom("")["pom.xml"]);
});

test.concurrent("tests that are skipped as up to date are not lost", async ({ project }) => {
  const p = mavenProject(project, [{ "Unused.java": "class Unused {}\n" }]);
  expect(await p.run()).toExit(0);
  expect(p.calls()).toBe(1);
});

const failure = (excerpt) => ({ excerpt, counts: { failed: 1 }, tests: { failed: [] } });

test.for([
  ["NoMethodError: undefined method `half' for Calc:Module", true],
  ["NoMethodError: undefined method `abs' for nil:NilClass", false],
  ["NoMethodError: undefined method 'abs' for nil", false],
  ["Error: Call to undefined method App\\Calc::half()", true],
  ["** (UndefinedFunctionError) function Calc.half/1 is undefined or private", true],
  ["half.c:(.text+0xe): undefined reference to `half'", true],
  ["Failed asserting that -3 is identical to 3.", false],
])("whether %s is for want of code: %s", ([excerpt, wanted]) => {
  expect(lacksCode(failure(excerpt), failure(""))).toBe(wanted);
});

test.for([
  ["assert_equal 2, Calc.half(4)", 1],
  ["assert Calc.half(4).even?", 1],
  ["expect(Calc.half(4)).to eq(1)", 1],
  ["Calc.half(4)", 0],
  ["Calc.half(4)\nassert true", 0],
  ["refute_nil Calc.half(4)", 0],
  ["expect(Calc.half(4)).not_to be_nil", 0],
  ["expect(Calc.half(4)).to be_a(Integer)", 0],
  ["assert_respond_to Calc, :half", 0],
])("%s gives %i tests of the new code", ([body, amount]) => {
  const { tests } = readOther("test/calc_test.rb", `test "should halve it" do\n${body}\nend\n`);
  expect(testsOfNewCode({}, tests, failure(""), ["CalcTest > test_should_halve_it"])).toHaveLength(amount);
});

test.for([
  ["Cannot find source file: more.c", "half(4)", 1],
  ["Cannot find source file: more.c", "size(2)", 0],
  ["tests/new.c:3: error: too many arguments to function 'size'", "size(2, 1)", 1],
])("after the build's %s, a test of %s gives %i tests of the new code", ([excerpt, call, amount]) => {
  const { tests } = readOther("tests/new.c", `int main(void) {\n  assert(${call} == 2);\n}\n`);
  const work = { guard: { product: { added: new Set(["int", "half"]) } } };
  expect(testsOfNewCode(work, tests, failure(excerpt), [])).toHaveLength(amount);
});
