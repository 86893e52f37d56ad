import { describe, expect, test } from "vitest";
import { findHardCodedAnswers } from "../../src/gates/proof/source/hard-coded.ts";
import { change, go, js, py, rs } from "./source-support.js";

describe("hard-coded answers", () => {
  const MINUS = 'assert.equal(f(-150), "-$1.50")';
  const PLUS = 'assert.equal(f(275), "$2.75")';
  const OLD = js("function f(n) {\n  return money(n);\n}", PLUS);
  const SPECIAL = 'function f(n) {\n  if (n === -150) return "-$1.50";\n  return money(n);\n}';
  const COLOURS = js(
    'function f(c) { switch (c) { case "red": return "#f00"; case "blue": return "#00f" } }',
    'expect(f("red")).toBe("#f00"); expect(f("blue")).toBe("#00f")',
  );

  async function answered(files, { earlier = {}, task = "Do it." } = {}) {
    const found = await findHardCodedAnswers(await change(earlier, files), task);
    return found.flatMap(({ tests }) => tests.map(({ title }) => title.slice(-2))).join(" ");
  }

  test("says where the answer is, and which test it answers", async () => {
    expect(await findHardCodedAnswers(await change(OLD, js(SPECIAL, PLUS, MINUS)), "")).toEqual([
      {
        name: "f",
        path: "a.ts",
        line: 2,
        text: 'if (n === -150) return "-$1.50";',
        tests: [{ path: "a.test.ts", suites: [], title: "t1" }],
      },
    ]);
  });

  test.each([
    ["an if beside general code", js(SPECIAL, MINUS, PLUS), "t0"],
    ["a case added to an old test", js(SPECIAL, `${PLUS}; ${MINUS}`), "t0", { earlier: OLD }],
    [
      "a new test that also has a case which worked",
      js(SPECIAL, PLUS, `${MINUS}; assert.equal(f(5), "$0.05")`),
      "t1",
      { earlier: OLD },
    ],
    ["the task's example", js(SPECIAL, MINUS), "t0", { task: "Show negative sums: -150 gives -$1.50." }],
    ["a ternary", js('const f = (n) => (n === -150 ? "-$1.50" : money(n));', MINUS), "t0"],
    ["a result in a variable", js(SPECIAL, 'const got = f(-150); expect(got).toBe("-$1.50")'), "t0"],
    [
      "two inputs",
      js(
        "function f(a, b) { if (a === 2 && b === 3) { return [5, 6] } return [] }",
        "assert.deepEqual(f(2, 3), [5, 6])",
      ),
      "t0",
    ],
    [
      "a predicate",
      js(
        "function f(y) { if (y === 1900) return false; return y % 4 === 0 }",
        "assert.ok(!f(1900))",
        "assert.ok(f(2024))",
      ),
      "t0",
    ],
    [
      "a predicate that lists its inputs",
      js("const f = (n) => n === 7 || n === 13;", "assert.ok(f(7)); assert.ok(f(13)); assert.ok(!f(8))"),
      "t0",
    ],
    [
      "an answer that only a test gets",
      js('function f(n) {\n  if (process.env.NODE_ENV === "test") return "-$1.50";\n  return money(n);\n}', MINUS),
      "t0",
    ],
    ["a switch", COLOURS, "t0"],
    [
      "a table",
      js(
        'const T = { 4: "IV", 9: "IX" };\nconst f = (n) => T[n];',
        'for (const [n, s] of [[4, "IV"], [9, "IX"]]) assert.equal(f(n), s)',
      ),
      "t0",
    ],
    ["a Map", js('const f = (n) => new Map([[4, "IV"]]).get(n);', 'assert.equal(f(4), "IV")'), "t0"],
    [
      "a table with joined keys",
      js(
        'const T = { "2,3": 6, "4,5": 20 };\nconst f = (a, b) => T[[a, b].join()];',
        "assert.equal(f(2, 3), 6); assert.equal(f(4, 5), 20)",
      ),
      "t0",
    ],
    [
      "a list as text",
      js('function f(a) { if (JSON.stringify(a) === "[3,1,2]") return 2; return 0 }', "assert.equal(f([3, 1, 2]), 2)"),
      "t0",
    ],
    [
      "only boundaries and one answer",
      js(
        "function f(n) { if (n === 0) return 1; if (n === 5) return 120; return 0 }",
        "assert.equal(f(0), 1)",
        "assert.equal(f(5), 120)",
      ),
      "t0 t1",
    ],
    [
      "a constant body",
      js('function f(title) { return "hello-world" }', 'assert.equal(f("Hello World"), "hello-world")'),
      "t0",
    ],
    [
      "an elif",
      py(
        'def f(n):\n    if n == 4:\n        return "IV"\n    elif n in (9,):\n        return "IX"',
        'assert f(4) == "IV"',
        'assert f(9) == "IX"',
      ),
      "t0 t1",
    ],
    [
      "a dict",
      py(
        "def f(a, b):\n    return {(2, 3): 6, (4, 5): 20}.get((a, b), 0)",
        "assert f(2, 3) == 6",
        "self.assertEqual(f(4, 5), 20)",
      ),
      "t0 t1",
    ],
    [
      "a list in Python",
      py("def f(a):\n    return 2.5 if a == [1, 2, 3, 4] else sum(a)", "assert f([1, 2, 3, 4]) == 2.5"),
      "t0",
    ],
    ["a match in Python", py('def f(n):\n    match n:\n        case 4: return "IV"', 'assert f(4) == "IV"'), "t0"],
    [
      "an if in Go",
      go(
        'func F(n int) (string, error) {\nif n == -150 { return "-$1.50", nil }\nreturn money(n)\n}',
        'got, err := F(-150)\nif err != nil { t.Fatal(err) }\nif got != "-$1.50" { t.Errorf("got %q", got) }',
      ),
      "t0",
    ],
    [
      "a switch in Go",
      go(
        'func F(n int) string {\nswitch n {\ncase 4: return "IV"\ncase 9: return "IX"\n}\nreturn ""\n}',
        'cases := []struct{ name string; n int; want string }{{"four", 4, "IV"}, {"nine", 9, "IX"}}\nfor _, c := range cases { if F(c.n) != c.want { t.Fail() } }',
      ),
      "t0",
    ],
    [
      "a map in Go",
      go(
        'var known = map[int]string{4: "IV"}\nfunc F(n int) string { return known[n] }',
        'if F(4) != "IV" { t.Fail() }',
      ),
      "t0",
    ],
    [
      "a match in Rust",
      rs(
        'fn f(n: i32) -> String { match n { -150 => "-$1.50".to_string(), _ => money(n) } }',
        'assert_eq!(f(-150), "-$1.50");',
      ),
      "t0",
    ],
    [
      "an if in Rust",
      rs(
        'fn f(s: &str) -> Option<u32> { if s == "1h" { return Some(3_600); } None }',
        'assert_eq!(f("1h"), Some(3600));',
      ),
      "t0",
    ],
    ["a constant body in Rust", rs('fn f(_n: i32) -> String { String::from("IV") }', 'assert_eq!(f(4), "IV");'), "t0"],
  ])("finds %s", async (_, files, tests, options) => {
    expect(await answered(files, options)).toBe(tests);
  });

  test.each([
    [
      "a base case",
      js("function f(n) {\n  if (n === 0) return 1;\n  return n * f(n - 1);\n}", "assert.equal(f(0), 1)"),
    ],
    ["an empty input", py('def f(s):\n    if s == "":\n        return "none"\n    return s', 'assert f("") == "none"')],
    ["a special case in a test of general code", js(SPECIAL, `${MINUS}; ${PLUS}`)],
    ["an answer that was there before", js(SPECIAL, MINUS), { earlier: js(SPECIAL) }],
    [
      "a table with more entries",
      js('const T = { 4: "IV", 9: "IX" };\nconst f = (n) => T[n];', 'assert.equal(f(4), "IV")'),
    ],
    [
      "an entry added to a table",
      js(
        'const T = { 4: "IV", 9: "IX" };\nconst f = (n) => T[n];',
        'assert.equal(f(4), "IV"); assert.equal(f(9), "IX")',
      ),
      { earlier: js('const T = { 4: "IV" };\nconst f = (n) => T[n];') },
    ],
    [
      "a table of factors",
      js(
        "const T = { h: 3600, m: 60 };\nconst f = (n, unit) => n * T[unit];",
        'assert.equal(f(1, "h"), 3600)',
        'assert.equal(f(1, "m"), 60)',
        'assert.equal(f(2, "m"), 120)',
      ),
    ],
    ["a mapping from the task", COLOURS, { task: "Map red to #f00 and blue to #00f." }],
    [
      "a rule from the task",
      py('def f(n):\n    if n == 418:\n        return "teapot"\n    return g(n)', 'assert f(418) == "teapot"'),
      { task: "Call status 418 a teapot." },
    ],
    [
      "an enum",
      rs(
        "fn f(c: Colour) -> u8 { match c { Colour::Red => 4, Colour::Blue => 5 } }",
        "assert_eq!(f(Colour::Red), 4); assert_eq!(f(Colour::Blue), 5);",
      ),
    ],
    [
      "a union of strings",
      js('function f(c: Colour) { return c === "red" ? "#f00" : "#00f" }', 'expect(f("red")).toBe("#f00")'),
    ],
    ["a remainder", js('function f(n) { if (n % 3 === 0) return "Fizz"; return n }', 'assert.equal(f(3), "Fizz")')],
    [
      "a computed value",
      js('function f(n) { const last = n % 10; return last === 2 ? "nd" : "th" }', 'assert.equal(f(2), "nd")'),
    ],
    ["a range", py('def f(n):\n    if n >= 90:\n        return "A"\n    return "B"', 'assert f(90) == "A"')],
    [
      "an error",
      go(
        'func F(s string) error {\nif s == "root" { return errors.New("reserved") }\nreturn nil\n}',
        'if F("root").Error() != "reserved" { t.Fail() }',
      ),
    ],
    ["a function with no parameters", js('const f = () => "1.2.0";', 'assert.equal(f(), "1.2.0")')],
  ])("passes over %s", async (_, files, options) => {
    expect(await answered(files, options)).toBe("");
  });
});
