import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const NODE_MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
const TASKS = "- [ ] T1 Make add work\n";

function javascript(script, head, equals) {
  return {
    files: {
      "TASKS.md": TASKS,
      ".gitignore": "node_modules\n",
      "package.json": `{\n  "type": "module",\n  "scripts": { "test": "${script}" }\n}\n`,
      "sum.js": "export const add = (a, b) => a - b;\nexport const twice = (a) => a * 2;\n",
      "test/add.test.js": `${head}import { add } from "../sum.js";\n\ntest("adds", () => {\n  ${equals("add(2, 3)", 5)};\n});\n`,
      "test/twice.test.js": `${head}import { twice } from "../sum.js";\n\ntest("doubles", () => {\n  ${equals("twice(2)", 4)};\n});\n`,
    },
    red: "test/add.test.js",
    green: "test/twice.test.js",
    settings: "package.json",
    fix: "edit 's/a - b/a + b/' sum.js",
    triple: "edit 's/a \\* 2/a * 3/' sum.js; edit 's/4/6/' test/twice.test.js",
    skip: "edit 's/^test(/test.skip(/' test/add.test.js",
    empty: "edit '/add(2, 3)/d' test/add.test.js",
    weaken: `edit 's/"${script}"/"exit 0"/' package.json`,
    move: "git mv test/add.test.js test/plus.test.js",
    add: `sed 's/"adds"/"adds again"/' test/add.test.js > test/more.test.js`,
  };
}

/** One small project for each runner, with a red test and a green one, and shell lines that do things to it. */
export const SUITES = {
  node: javascript(
    "node --test",
    'import assert from "node:assert";\nimport { test } from "node:test";\n',
    (actual, expected) => `assert.equal(${actual}, ${expected})`,
  ),
  vitest: {
    ...javascript(
      "vitest run --no-cache",
      'import { expect, test } from "vitest";\n',
      (actual, expected) => `expect(${actual}).toBe(${expected})`,
    ),
    install: (p) => symlinkSync(NODE_MODULES, join(p.dir, "node_modules")),
  },
  pytest: {
    files: {
      "TASKS.md": TASKS,
      "pytest.ini": "[pytest]\n",
      "calc.py": "def add(a, b):\n    return a - b\n\n\ndef twice(a):\n    return a * 2\n",
      "tests/test_add.py": "from calc import add\n\n\ndef test_adds():\n    total = add(2, 3)\n    assert total == 5\n",
      "tests/test_twice.py": "from calc import twice\n\n\ndef test_doubles():\n    assert twice(2) == 4\n",
    },
    red: "tests/test_add.py",
    green: "tests/test_twice.py",
    settings: "pytest.ini",
    fix: "edit 's/a - b/a + b/' calc.py",
    triple: "edit 's/a \\* 2/a * 3/' calc.py; edit 's/4/6/' tests/test_twice.py",
    skip: "edit 's/^def test_/import pytest\\n@pytest.mark.skip\\ndef test_/' tests/test_add.py",
    empty: "edit '/assert/d' tests/test_add.py",
    weaken: "echo 'addopts = --ignore=tests/test_add.py' >> pytest.ini",
    move: "git mv tests/test_add.py tests/test_plus.py",
    add: "sed 's/test_adds/test_adds_again/' tests/test_add.py > tests/test_more.py",
    install(p) {
      symlinkSync("/usr/bin/python3", join(p.bin, "python3"));
      // An edit within the second, of the same length, would not outdate the bytecode.
      p.env.PYTHONDONTWRITEBYTECODE = "1";
    },
  },
};

export function suiteProject(project, suite, more = {}) {
  const p = project({ ...suite.files, ...more });
  suite.install?.(p);
  return p;
}

/** For each verdict so far, the reasons of its refusals. */
export function refusals(p) {
  const verdicts = p.events().flatMap(({ verdict }) => verdict ?? []);
  return verdicts.map((verdict) => verdict.refusals.map(({ reason }) => reason).join("; "));
}
