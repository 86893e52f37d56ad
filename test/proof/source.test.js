import { describe, expect, test } from "vitest";
import { findUnwrittenBodies } from "../../src/gates/guard/placeholders.ts";
import { changedRustParts, oldSourceWithNewTests } from "../../src/gates/proof/source/rust-tests.ts";
import { checksValue, testsIn, testsNamed } from "../../src/gates/proof/source/tests.ts";
import { findUnwrittenCode } from "../../src/gates/proof/source/unwritten.ts";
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

const HANDLER = 'package a\nfunc f(w W) { http.Error(w, "not implemented", http.StatusNotImplemented) }';

test.each([
  ["a.go", 'package a\nfunc f() (int, error) {\n\treturn 0, errors.New("not implemented")\n}', [2]],
  ["a.go", "package a\nfunc f() error { return ErrNotImplemented }", [2]],
  ["a.rs", "fn f() -> Result<u8, E> { Err(E::Unimplemented) }", [1]],
  ["a.js", 'const f = () => Promise.reject(new Error("Not yet implemented"));', [1]],
  ["a.js", 'function f(done) { log("f"); done(new Error("not implemented")) }', [1]],
  ["a.js", 'function f() {\n  throw new Error("Not implemented");\n}', [2]],
  ["a.py", "def f():\n    return NotImplemented\n", [1]],
  ["a.go", HANDLER, [2]],
  ["a.go", HANDLER, [], "Answer PUT with 501"],
  ["a.py", "class A:\n    def __add__(self, other):\n        return NotImplemented\n", []],
  [
    "a.go",
    'package a\nfunc f(k int) error {\n\tif k > 0 { return g() }\n\treturn errors.New("not implemented")\n}',
    [],
  ],
  ["a.go", "package a\nfunc skips(e error) bool { return errors.Is(e, ErrNotImplemented) }", []],
  ["a.js", 'class NotImplemented extends Error { constructor() { super("Not implemented") } }', []],
  ["a.rs", "trait T { fn f() -> Result<u8, E> { Err(E::Unimplemented) } }", []],
  ["old.js", '\nconst old = (a) => "not implemented";', []],
])("the code that gives up in %s, %j, is on lines %j", async (...[path, text, lines, task = "Do it."]) => {
  const trees = await change({ "old.js": 'const old = () => "not implemented";' }, { [path]: text });
  expect((await findUnwrittenCode(trees, [path], task)).map(({ line }) => line)).toEqual(lines);
});

test("the examples that Cargo runs from a function's documentation are tests", async () => {
  const example = (kind, code, name) => `/// Text.\n/// \`\`\`${kind}\n/// ${code}\n/// \`\`\`\npub fn ${name}() {}\n`;
  const text =
    example("", "assert_eq!(a(), 1);", "a") + example("rust", "b();", "b") + example("no_run", "assert!(c());", "c");
  const tests = await testsIn((await change({}, { "a.rs": text })).after, ["a.rs"]);
  expect(tests.map((each) => `${each.title} ${checksValue(each)}`)).toEqual(["a true", "b false"]);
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
