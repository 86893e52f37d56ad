import { expect, test } from "vitest";
import { move, reasons } from "./support.js";

const GO = {
  checks: ["go test ./... -v"],
  files: {
    "a_test.go": `package calc

func TestAdd(t *testing.T) {
	for _, c := range []struct{ a, sum int }{{1, 2}, {4, 8}} {
		if got := Add(c.a, c.a); got != c.sum {
			t.Errorf("got %d", got)
		}
	}
}
`,
  },
};
const RUST = {
  checks: ["cargo test"],
  files: {
    "src/lib.rs": `mod more;
pub fn add(a: i32, b: i32) -> i32 { a + b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`,
    "src/more.rs": "#[test]\nfn more() { assert!(works()); }\n",
  },
};
const JAVA = {
  checks: ["mvn test"],
  files: {
    "src/test/CalcTest.java": "class CalcTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n",
  },
};

test.concurrent.each([
  [{ "a_test.go": ["\tfor", '\tt.Skip("later")\n$&'] }, "skipped", GO],
  [{ "a_test.go": ["TestAdd", "testAdd"] }, "does not collect", GO],
  [{ "a_test.go": ["t.Errorf", "t.Logf"] }, "emptied", GO],
  [{ "a_test.go": [", {4, 8}", ""] }, "row", GO],
  [{ "a_test.go": [/^/, "//go:build ignore\n\n"] }, "build tag", GO],
  [{ "main_test.go": "package calc\nfunc TestMain(m *testing.M) { os.Exit(0) }\n" }, "exit code", GO],
  [move("a_test.go", "testdata/a_test.go"), "out of the runner's reach", GO],
  [{ "src/lib.rs": ["#[test]", "$&\n#[ignore]"] }, "skipped", RUST],
  [{ "src/lib.rs": ["#[test]", "$&\n#[should_panic]"] }, "expected to fail", RUST],
  [{ "src/lib.rs": ["#[test]", ""] }, "deleted", RUST],
  [{ "src/lib.rs": ["cfg(test)", "cfg(any())"] }, "`cfg`", RUST],
  [{ "src/lib.rs": ["add(1, 2), 3", "3, 3"] }, "cannot fail", RUST],
  [{ "src/lib.rs": ["mod more;", ""] }, "src/more.rs", RUST],
  [{ "src/test/CalcTest.java": null }, "deleted", JAVA],
  [{ "src/test/CalcTest.java": ["  @Test", "  @Disabled\n$&"] }, "skipped", JAVA],
  [{ "src/test/CalcTest.java": ["assertEquals", "// $&"] }, "emptied", JAVA],
])("refuses %j", async (edits, reason, project) => {
  expect(await reasons(project, edits)).toContain(reason);
});

test.concurrent.each([
  [move("a_test.go", "calc/add_test.go"), GO],
  [{ "a_test.go": [/if got.*?\t\t\}/s, "require.Equal(t, c.sum, Add(c.a, c.a))"] }, GO],
  [{ "main_test.go": "package calc\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n" }, GO],
  [{ "src/lib.rs": ["a + b", "b + a"] }, RUST],
  [{ "src/lib.rs": [/#\[cfg.*/s, ""], "tests/add.rs": "#[test]\nfn adds() { assert_eq!(calc::add(1, 2), 3); }" }, RUST],
  [move("src/test/CalcTest.java", "src/test/calc/CalcTest.java"), JAVA],
])("accepts %j", async (edits, project) => {
  expect(await reasons(project, edits)).toBe("");
});

test.concurrent.each([
  [
    "a_test.go",
    "go test",
    (name, a, sum) => `func Test${name}(t *testing.T) {\nif Add(${a}) != ${sum} { t.Errorf("${name} is wrong") }\n}\n`,
    (rows) =>
      `func TestAdd(t *testing.T) {\nfor _, c := range []Case{${rows.map((row) => `{${row}}`)}} {\nif Add(c.a) != c.sum { t.Fail() }\n}\n}\n`,
  ],
  [
    "test_a.py",
    "pytest",
    (name, a, sum) => `def test_${name}():\n    assert add(${a}) == ${sum}, "${name} is wrong"\n`,
    (rows) =>
      `@pytest.mark.parametrize("a,b", [${rows.map((row) => `(${row})`)}])\ndef test_add(a, b):\n    assert add(a) == b\n`,
  ],
  [
    "a.test.js",
    "jest",
    (name, a, sum) => `test("${name}", () => assert.equal(add(${a}), ${sum}, "${name} is wrong"));\n`,
    (rows) =>
      `test.each\`\na | b\n${rows.map(([a, b]) => `\${${a}} | \${${b}}\n`).join("")}\`("adds", ({ a, b }) => assert.equal(add(a), b));\n`,
  ],
  [
    "tests/a.rs",
    "cargo test",
    (name, a, sum) => `#[test]\nfn ${name}() { assert_eq!(add(${a}), ${sum}, "${name} {}", 0); }\n`,
    (rows) =>
      `#[rstest]\n${rows.map((row) => `#[case(${row})]\n`).join("")}fn adds(#[case] a: i32, #[case] b: i32) { assert_eq!(add(a), b); }\n`,
  ],
])("tests in %s may become a table without their messages, but not without a case", async (path, check, one, table) => {
  const project = { checks: [check], files: { [path]: one("Small", 2, 4) + one("Big", 30, 60) } };
  const [small, big] = ["2, 4", "30, 60"].map((row) => row.split(","));
  expect(await reasons(project, { [path]: table([small, big]) })).toBe("");
  expect(await reasons(project, { [path]: table([small]) })).toContain("deleted");
});
