import { expect, test } from "vitest";
import { inspect } from "../../src/gates/guard/inspect.ts";
import { findPlaceholders } from "../../src/gates/guard/placeholders.ts";
import { Git } from "../../src/system/git/git.ts";
import { edited, git, inspectEdits, manifest, NODE, reasons, trees, VITEST, variant } from "./support.js";

class UnlistedGit extends Git {
  files() {
    throw new Error("The whole repository was listed.");
  }
}

test.concurrent.each([
  { "README.md": "# Calc" },
  { "src/calc.ts": ["a + b", "b + a"] },
  { "src/new.py": "def f():\n    assert ready\n", "prd.json": "{}" },
])("%j is passed without a list of the repository", async (edits) => {
  const [before, after] = await trees(VITEST.files, edited(VITEST.files, edits));
  const unlisted = new UnlistedGit(git.root, git.env);
  const request = { before, after, folder: "", checks: VITEST.checks, strict: true, mayChange: () => false };
  expect(await inspect(unlisted, request)).toMatchObject({ objections: [], changedTests: [], testSide: [] });
  expect(await findPlaceholders(unlisted, { before, after, known: [] })).toEqual([]);
});

test("a file with a plain name matters once the settings name it", async () => {
  const project = variant(VITEST, { "vitest.config.ts": ["globals", 'setupFiles: ["./boot"], $&'], "boot.ts": "a();" });
  expect((await inspectEdits(project, { "boot.ts": "b();" })).testSide).toEqual(["boot.ts"]);
  const script = variant(NODE, { "package.json": manifest({ test: "bin/all" }), "bin/all": "node --test" });
  expect(await reasons(script, { "bin/all": "true" })).toContain("no longer runs");
});

test("so does one that holds tests", async () => {
  const project = variant(VITEST, {
    "vitest.config.ts": ["globals", 'include: ["src/*.eg.ts"], $&'],
    "src/calc.eg.ts": 'it("adds", () => expect(add(1, 2)).toBe(3));',
  });
  expect(await reasons(project, { "src/calc.eg.ts": null })).toContain("deleted");
});
