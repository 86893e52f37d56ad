import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.js";

const testOf = (name, sum) => `import calc\n\ndef test_${name}():\n    assert calc.add(1, ${sum - 1}) == ${sum}\n`;

test("`ralph verify` leads an editable install outside the project to each side's own source", async ({ project }) => {
  const p = project({
    ".gitignore": "__pycache__\n",
    "src/calc/__init__.py": "def add(a, b):\n    return a - b\n",
    "tests/test_zero.py": testOf("zero", 1),
  });
  symlinkSync("/usr/bin/python3", join(p.bin, "python3"));
  p.sh(`python3 -m venv --without-pip --system-site-packages ../venv
    for folder in ../venv/lib/*/site-packages; do echo "$PWD/src" > "$folder/calc.pth"; done`);
  p.write({ "src/calc/__init__.py": "def add(a, b):\n    return a + b\n", "tests/test_two.py": testOf("two", 3) });
  p.sh("git add -A && git commit -qm 'Mend add'");
  const result = await p.ralph("verify", "HEAD^", "--check", `${p.base}/venv/bin/python -m pytest -q`);
  expect(result).toExit(0);
  expect(result.stdout).toMatch(/test_two.*\nProven by test/);
  expect(p.git("status", "--porcelain", "--ignored")).toBe("");
});
