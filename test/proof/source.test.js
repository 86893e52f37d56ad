import { describe, expect, test } from "vitest";
import { findUnwrittenBodies } from "../../src/gates/guard/placeholders.ts";
import { changedRustParts, oldSourceWithNewTests } from "../../src/gates/proof/source/rust-tests.ts";
import { checksValue, testsIn, testsNamed } from "../../src/gates/proof/source/tests.ts";
import { change, go, js, py, rs } from "./source-support.js";

test.each([
  ["a.js", 'function f() {\n  throw new Error("Not implemented");\n}', [2]],
  ["a.py", "def f():\n    raise NotImplementedError\n", [2]],
  ["a.go", 'package a\nfunc f() { panic("not implemented") }', [2]],
  ["a.rs", "fn f() { todo!() }\n#[cfg(test)]\nmod tests { fn g() { unimplemented!() } }", [1]],
  ["a.js", "function f() {\n  // TODO: make it faster\n}", []],
  ["a.py", "class A(ABC):\n    def f(self):\n        raise NotImplementedError\n", []],
  ["a.test.js", 'const fake = () => { throw new Error("Not implemented") };', []],
  ["old.rs", "\n\nfn old() { todo!() }", []],
])("the unwritten bodies of %s, %j, are on lines %j", async (path, text, lines) => {
  const found = await findUnwrittenBodies(await change({ "old.rs": "fn old() { todo!() }" }, { [path]: text }));
  expect(found.map(({ line }) => line)).toEqual(lines);
});

describe("Rust's inline tests", () => {
  const tests = (name) => `#[cfg(test)] mod tests { #[test] fn ${name}() {} }`;

  test.each([
    [`fn a() {} ${tests("old")}`, `fn b() {} ${tests("new")}`, `fn a() {} ${tests("new")}`, true, true],
    ["fn a() {}", `/* The same. */ fn a() { } ${tests("new")}`, `fn a() {} ${tests("new")}`, true, false],
    [`fn a() {} ${tests("old")}`, `fn b() {} ${tests("old")}`, `fn a() {} ${tests("old")}`, false, true],
    [
      `mod m { fn a() {} ${tests("old")} }`,
      `mod m { fn a() {} ${tests("new")} }`,
      `mod m { fn a() {} ${tests("new")} }`,
      true,
      false,
    ],
    ["fn a() {}", "fn a() {} #[cfg(all(unix, test))] mod t;", "fn a() {} #[cfg(all(unix, test))] mod t;", true, false],
    ["fn a() {}", "fn a() {} #[cfg(not(test))] mod t;", "fn a() {}", false, true],
  ])("from %j to %j", async (before, after, mixed, tests, product) => {
    const trees = await change({ "a.rs": before }, { "a.rs": after });
    expect((await oldSourceWithNewTests(trees, "a.rs")).replace(/\s+/g, " ").trim()).toBe(mixed);
    expect(await changedRustParts(trees, "a.rs")).toEqual({ tests, product });
  });
});

test.each([
  [js("", "f(1)"), false],
  [js("", "expect(f(1)).toBeDefined(); assert.ok(true)"), false],
  [js("", "expect(f(1)).toBe(2)"), true],
  [py("", "assert isinstance(f(1), int)"), false],
  [go("", "if F(1) != 2 { t.Fail() }"), true],
  [rs("", "f(1);"), false],
  [{ "a.rs": "#[test] #[should_panic] fn t() { f(1); }" }, true],
])("whether the test in %j checks a value: %s", async (files, wanted) => {
  const { after, changed } = await change({}, files);
  expect(
    (
      await testsIn(
        after,
        changed.filter((path) => !/^a\.(?:ts|py|go)$/.test(path)),
      )
    ).map(checksValue),
  ).toEqual([wanted]);
});

test.each([
  ["a.test.js > sums > adds up", ["adds up"]],
  ["tests/test_a.py::TestA::test_add[1-2]", ["test_add"]],
  ["TestAdd/negative", ["TestAdd"]],
  ["doubles 21", ["doubles %i"]],
  ["test_address", []],
])("a runner's %j names %j", (name, titles) => {
  const tests = ["up", "adds up", "test_add", "TestAdd", "doubles %i"].map((title) => ({ title }));
  expect(testsNamed(tests, name).map(({ title }) => title)).toEqual(titles);
});
