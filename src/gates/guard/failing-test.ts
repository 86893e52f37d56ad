import { type Language, languageOf } from "./paths.ts";

const FAILING_TESTS: Record<Language, (serial: number) => string> = {
  javascript: () => `const ralphMustFail = () => {
  throw new Error("This test must fail.");
};
if (typeof test === "function") test("must fail", ralphMustFail);
else if (typeof it === "function") it("must fail", ralphMustFail);
else ralphMustFail();`,
  // Both pytest and unittest collect such a class, whatever names their settings look for.
  python: () => `
class RalphMustFail(__import__("unittest").TestCase):
    def test_must_fail(self):
        self.fail()`,
  go: (serial) => `func TestRalphMustFail${serial}(t *testing.T) {\n\tt.Fail()\n}`,
  rust: () => "#[test]\nfn ralph_must_fail() {\n    panic!();\n}",
};

/** Appends a failing test, whose name `serial` makes unique. Returns null for a language that has no parser here. */
export function withFailingTest(path: string, text: string, serial: number): string | null {
  const language = languageOf(path);
  return language && `${text.trimEnd()}\n\n${FAILING_TESTS[language](serial)}\n`;
}
