import { expect, test } from "vitest";
import { findPlaceholders } from "../../src/gates/guard/placeholders.ts";
import { git, trees } from "./support.js";

async function found(earlier, files, known = []) {
  const [before, after] = await trees(earlier, files);
  return findPlaceholders(git, { before, after, known });
}

test.concurrent.each([
  ["a.js", 'function f() {\n  throw new Error("Not implemented");\n}'],
  ["a.ts", 'function f() {\n  throw new Error(\n    "not yet implemented",\n  );\n}'],
  ["a.js", "function f() {\n  // TODO: work it out\n}"],
  ["a.py", "def f():\n    raise NotImplementedError\n"],
  ["a.py", "def f():\n    pass # FIXME\n"],
  ["a.rs", "fn f() {\n    todo!()\n}"],
  ["a.rs", "fn f() {\n    unimplemented!()\n}"],
  ["a.go", 'package a; func f() {\n\tpanic("not implemented")\n}'],
  ["A.java", 'int f() {\n  throw new UnsupportedOperationException("TODO");\n}'],
])("finds the stub in %s: %j", async (path, text) => {
  expect(await found({}, { [path]: text })).toEqual([{ path, line: 2, text: text.split("\n")[1].trim() }]);
});

test.concurrent.each([
  ["a.py", "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n"],
  ["a.py", "class A(Protocol):\n    def f(self):\n        raise NotImplementedError\n"],
  ["a.py", "def f(kind):\n    if kind == 1:\n        raise NotImplementedError(kind)\n    return 2\n"],
  ["a.js", 'const marker = "// TODO";\nconst todo = [];'],
  ["a.js", 'if (!todo) throw new Error("No such todo");'],
  ["README.md", "<!-- TODO -->\n# TODO"],
  ["node_modules/a/a.js", "// TODO"],
])("finds none in %s: %j", async (path, text) => {
  expect(await found({}, { [path]: text })).toEqual([]);
});

test("an old stub that moves is not the run's, and a known one is followed until it goes", async () => {
  const known = [{ path: "a.js", line: 2, text: "// TODO: new" }];
  const earlier = { "a.js": "// TODO: old\n// TODO: new\n" };
  expect(await found(earlier, { "b.js": `\n\n${earlier["a.js"]}` }, known)).toEqual([
    { ...known[0], path: "b.js", line: 4 },
  ]);
  expect(await found(earlier, { ...earlier, "c.js": "" }, known)).toEqual(known);
  expect(await found(earlier, { "a.js": "// TODO: old\n" }, known)).toEqual([]);
});
