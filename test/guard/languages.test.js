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
