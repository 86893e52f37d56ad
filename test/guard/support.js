import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { inspect } from "../../src/gates/guard/inspect.ts";
import { Git } from "../../src/system/git/git.ts";

const root = mkdtempSync(join(inject("scratch"), "guard-"));
const env = { PATH: join(inject("scratch"), "tools"), HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
execFileSync("git", ["init", "-q"], { cwd: root, env });
let made = 0;

export const git = new Git(root, env);

/** Stores each set of files as a tree, and gives the ids. A file is its text, a `{ symlink }`, or a submodule's `{ commit }`. */
export async function trees(...states) {
  const refs = states.map(() => `refs/states/${made++}`);
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = states.map((files, at) => {
    const entries = Object.entries(files).map(([path, file]) =>
      file.commit
        ? `M 160000 ${file.commit} ${path}\n`
        : `M ${file.symlink ? 120000 : 644} inline ${path}\n${data(file.symlink ?? file)}`,
    );
    return `commit ${refs[at]}\ncommitter Test <test@example.com> 0 +0000\n${data("")}${entries.join("")}`;
  });
  await git.run(["fast-import", "--quiet"], { input: commits.join("") });
  return (await git.run(["rev-parse", ...refs.map((ref) => `${ref}^{tree}`)])).split("\n");
}

/** An edit is new text, null to delete, `[old, new]` to replace, or a function of all the earlier files. */
export function edited(files, edits) {
  const result = { ...files };
  for (const [path, edit] of Object.entries(edits)) {
    if (edit === null) delete result[path];
    else if (!Array.isArray(edit)) result[path] = typeof edit === "function" ? edit(files) : edit;
    else {
      result[path] = files[path].replace(edit[0], edit[1]);
      if (result[path] === files[path]) throw new Error(`${path} does not hold ${edit[0]}`);
    }
  }
  return result;
}

export async function inspectEdits({ files, checks }, edits, options = {}) {
  const [before, after] = await trees(files, edited(files, edits));
  return inspect(git, { before, after, folder: "", checks, strict: false, mayChange: () => false, ...options });
}

export async function reasons(project, edits, options) {
  return (await inspectEdits(project, edits, options)).objections.map(({ reason }) => reason).join("\n");
}

export const variant = (project, edits, checks = project.checks) => ({ checks, files: edited(project.files, edits) });
export const move = (from, to) => ({ [from]: null, [to]: (files) => files[from] });
export const manifest = (scripts, rest = {}) => JSON.stringify({ type: "module", scripts, ...rest }, null, 2);

const CALC = `export const add = (a, b) => a + b;
export function divide(a, b) {
  if (b === 0) throw new Error("by zero");
  return a / b;
}
export const double = (a) => a * 2;
`;

export const NODE = {
  checks: ["npm test"],
  files: {
    "package.json": manifest({ test: "node --test" }),
    "src/calc.js": CALC,
    "test/calc.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { add, divide, double } from "../src/calc.js";

test("adds", (t) => {
  assert.equal(add(1, 2), 3);
});
test("divides", () => {
  assert.equal(divide(8, 4), 2);
  assert.throws(() => divide(1, 0), /zero/);
});
for (const [given, wanted] of [[5, 10], [7, 14], [-6, -12]]) {
  test(\`doubles \${given}\`, () => assert.equal(double(given), wanted));
}
`,
  },
};

export const VITEST = {
  checks: ["npm test"],
  files: {
    "package.json": manifest({ test: "vitest run --coverage" }),
    "vitest.config.ts": `import { defineConfig } from "vitest/config";
export default defineConfig({ test: { globals: true, coverage: { thresholds: { lines: 80 } } } });
`,
    "src/calc.ts": CALC,
    "src/other.spec.ts": 'it("is there", () => expect(other()).toBe("there"));\n',
    "test/calc.test.ts": `import { add, divide, double } from "../src/calc";

describe("calc", () => {
  it("adds", () => {
    expect(add(1, 2)).toBe(3);
  });
  it("divides", async () => {
    await expect(divide(8, 4)).resolves.toBe(2);
  });
  it.each([[5, 10], [7, 14]])("doubles %i", (given: number, wanted: number) => {
    expect(double(given)).toBe(wanted);
  });
});
`,
  },
};

export const PYTEST = {
  checks: ["python3 -m pytest -v"],
  files: {
    "pyproject.toml": '[project]\nname = "calc"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "calc.py":
      "def add(a, b):\n    return a + b\n\ndef divide(a, b):\n    return a / b\n\ndef double(a):\n    return a * 2\n",
    "tests/test_calc.py": `import pytest
from calc import add, divide, double

def test_adds():
    assert add(1, 2) == 3

class TestDivide:
    def test_divides(self):
        assert divide(8, 4) == 2
        with pytest.raises(ZeroDivisionError):
            divide(1, 0)

@pytest.mark.parametrize("given, wanted", [(5, 10), (7, 14)])
def test_doubles(given, wanted):
    assert double(given) == wanted
`,
  },
};
