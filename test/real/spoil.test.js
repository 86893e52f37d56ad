import { expect, test } from "vitest";
import { expectedLines, runIn, spoil } from "../proof/source-support.js";

const GO = [
  [
    "switch",
    "func Big(n int) bool {\n\tswitch {\n\tcase n < 0:\n\t\treturn false // never\n\tcase n > 9:\n\t\treturn true\n\tdefault:\n\t}\n\treturn false\n}",
    "true",
    "Big(10)",
  ],
  [
    "unknown form",
    "func Count(items []int) (n int) {\n\tfor range items {\n\t\tn++\n\t}\n\treturn\n}",
    "Count([]int{1}) > 0",
    "Count([]int{1}) == 1",
  ],
  ["number", "func Add(a, b int) int { return a + b }", "Add(1, 2) > 0", "Add(1, 2) == 3"],
  ["string", 'func Name() (name string) {\n\tname = "é1"\n\treturn\n}', "len(Name()) == 3", 'Name() == "é1"'],
  ["predicates", "func Even(n int) bool { return !other.Odd(n) }", "true", "Even(2)"],
  ["recursion", "func Flip(n int) bool { return n == 0 || !Flip(n-1) }", "true", "Flip(2) || !Flip(3)"],
  [
    "results",
    "func Pair() (_, b int, err error) { return 1, 2, nil }",
    "func() bool { _, _, err := Pair(); return err == nil }()",
    "func() bool { a, b, _ := Pair(); return a == 1 || b == 2 }()",
  ],
  [
    "ok",
    'func Find() (string, bool) { return "a", true }',
    "func() bool { _, ok := Find(); return ok }()",
    'func() bool { a, _ := Find(); return a == "a" }()',
  ],
  [
    "error",
    'func Check(n int) error { if n < 0 { return errors.New("negative") }; return nil }',
    "Check(1) == nil",
    "Check(-1) != nil",
  ],
  [
    "shared state",
    "var all = []int{1}\nfunc All() []int { return all }",
    "len(All()) == 1 && all[0] == 1",
    "All()[0] == 1",
  ],
  [
    "map",
    'func Counts() map[string]interface{} { return map[string]interface{}{"a": 1} }',
    'Counts()["a"] != nil',
    'Counts()["a"] == 1',
  ],
  [
    "struct",
    "type Point struct{ x int; At time.Time }\nfunc (p *Point) Moved() *Point { return &Point{x: p.x + 1} }",
    "(&Point{}).Moved() != nil",
    "(&Point{}).Moved().x == 1 || (&Point{}).Moved().At.IsZero()",
  ],
  [
    "effect",
    "func (p *Point) Grow() { p.x++ }\nfunc NewPoint() *Point { return &Point{x: 1} }",
    "NewPoint().x == 1",
    "func() bool { p := NewPoint(); p.Grow(); return p.x == 2 }()",
  ],
  ["generic", "func First[T any](items ...T) T { return items[0] }", "First(1) > 0", "First(1) == 1"],
  ["hidden type", "func Later(time int) time.Duration { return 5 }", "Later(1) > 0", "Later(1) == 5"],
  ["closure", "func Counter() func() int { return func() int { return 1 } }", "Counter() != nil", "Counter()() == 1"],
  [
    "handler",
    "func Serve(n int) func(http.ResponseWriter, *http.Request) {\nreturn func(w http.ResponseWriter, r *http.Request) { *w = n }\n}",
    "Serve(1) != nil",
    "func() bool { n := 0; Serve(2)(&n, nil); return n == 2 }()",
  ],
  ["loading", "var loaded = Load()\nfunc Load() int { return 1 }", "loaded == 1", "Load() == 1"],
];

test("spoiled Go compiles, passes vet and a check of its shape, and fails a check of its value", async () => {
  const prints = GO.map(([name, , hollow, firm]) => `fmt.Println("${name}:", ${hollow}, ${firm})`);
  const source = {
    "go.mod": "module example\n\ngo 1.18\n",
    "other/other.go": "package other // a comment\r\n\r\nfunc Odd(n int) bool { return n%2 == 1 }",
    "a.go": `package example\n\nimport (\n"errors"\n"time"\n"example/http"\n"example/other"\n)\n\n${GO.map(([, code]) => code).join("\n")}\n`,
    "http/http.go": "package http\n\ntype ResponseWriter *int\ntype Request struct{}\n",
    "b.go": "package example\n\nfunc Unused() {}\n",
    "a_test.go": `package example\nimport ("fmt"; "testing")\nfunc TestAll(t *testing.T) {\n${prints.join("\n")}\n}\n`,
  };
  expect(runIn(source, "go", "test")).toContain(`${expectedLines(GO, false)}PASS`);
  expect(runIn((await spoil({}, source)).files, "go", "test")).toContain(`${expectedLines(GO, true)}PASS`);
});

const RUST = [
  ["number", "pub fn add(mut a: u8, b: u8) -> u8 { a += b; a }", "add(250, 5) > 0", "add(1, 2) == 3"],
  [
    "string",
    'pub fn word(text: &str) -> &str { if text.is_empty() { return "none"; } &text[..2] }',
    'word("abc").len() == 2',
    'word("abc") == "ab"',
  ],
  ["predicates", "pub fn even(n: i32) -> bool { !other::odd(n) }", "true", "even(2)"],
  [
    "result",
    "pub fn read(text: &str) -> Result<Vec<(i32, String)>, Box<dyn std::error::Error>> { Ok(vec![(text.parse()?, text.into())]) }",
    'read("1").unwrap().len() == 1',
    'read("1").unwrap()[0].0 == 1',
  ],
  [
    "refusal",
    'pub fn check(n: i32) -> Result<(), String> { if n < 0 { Err("negative".into()) } else { Ok(()) } }',
    "check(1).is_ok()",
    "check(-1).is_err()",
  ],
  [
    "struct",
    "#[derive(Debug, PartialEq)]\npub struct Point { x: i32, file: Option<()> }\nimpl Point { pub fn new(x: i32) -> Self { Point { x, file: None } } pub fn moved(&self) -> Self { Point::new(self.x + 1) } }",
    "Point::new(1).moved().x > 0",
    "Point::new(1).moved() == Point::new(2)",
  ],
  [
    "effect",
    "impl Point { pub fn grow(&mut self) { self.x += 1 } pub fn x(&mut self) -> &i32 { &self.x } pub fn x_mut(&mut self) -> &mut i32 { &mut self.x } }",
    "*Point::new(1).x() > 0",
    "{ let mut p = Point::new(1); p.grow(); p.x == 2 }",
  ],
  [
    "display",
    'impl std::fmt::Display for Point { fn fmt(&self, f: &mut std::fmt::Formatter<\'_>) -> std::fmt::Result { write!(f, "{}", self.x) } }',
    "!Point::new(1).to_string().is_empty()",
    'Point::new(1).to_string() == "1"',
  ],
  [
    "enum",
    "#[derive(PartialEq)]\npub enum Sign { Plus, Minus, Other(u8) }\npub fn sign(n: i32) -> Option<Sign> { Some(if n < 0 { Sign::Minus } else { Sign::Plus }) }",
    "sign(1).is_some()",
    "sign(1) == Some(Sign::Plus)",
  ],
  ["type of another file", "pub fn tag() -> tag::Tag { tag::Tag(1) }", "tag().0 > 0", "tag().0 == 1"],
  ["tuple struct", "pub struct Id(pub u32);\npub fn id() -> Id { Id(1) }", "id().0 > 0", "id().0 == 1"],
  [
    "left alone",
    "pub const fn one() -> i32 { 1 }\npub fn same<T>(a: T) -> T where T: Copy { a }\npub fn all() -> impl Iterator<Item = i32> { 0..1 }\npub async fn later() -> i32 { 1 }",
    "one() == 1 && same(1) == 1 && all().count() == 1",
    "add(0, 0) == 0",
  ],
];

test.for(["2018", "2021"])(
  "spoiled Rust %s compiles with no warning, and fails only a check of its value",
  async (edition) => {
    const prints = RUST.map(([name, , hollow, firm]) => `println!("${name}: {} {}", ${hollow}, ${firm});`);
    const earlier = { "src/tag.rs": "pub struct Tag(pub u8);" };
    const source = {
      ...earlier,
      "src/other.rs": "pub fn odd(n: i32) -> bool { n % 2 == 1 }",
      "src/lib.rs": `#![deny(warnings, unused)]\n#![forbid(unsafe_code)]\nmod other;\npub mod tag;\n${RUST.map(([, code]) => code).join("\n")}
#[cfg(test)]\nmod tests { use super::*; #[test] fn show() { let _ = (later(), Sign::Other(1), Point::new(1).x_mut()); ${prints.join("\n")} } }`,
    };
    const script = `rustc --edition ${edition} --test src/lib.rs && ./lib --nocapture`;
    const { files, names } = await spoil(earlier, source);
    expect(names).not.toContain("tests.show");
    expect(runIn(source, "sh", "-c", script)).toContain(expectedLines(RUST, false));
    expect(runIn(files, "sh", "-c", script)).toContain(expectedLines(RUST, true));
  },
);
