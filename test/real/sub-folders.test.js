import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { findings, writing } from "../proof/by-test.js";
import { expect, taskList, test } from "../support/test.js";

const pytest = (name, n) => `from app import size\n\n\ndef test_${name}():\n    assert size(${n}) == ${Math.abs(n)}\n`;
const goTest = (name, n) =>
  `package app\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif Size(${n}) != ${Math.abs(n)} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const goCode = (body) => `package app\n\nfunc Size(n int) int {\n${body}\treturn n\n}\n`;

const PYTHON = {
  files: {
    "requirements.txt": "",
    "app.py": "def size(n):\n    return n\n",
    "test_a.py": pytest("a", 2),
    "test_b.py": pytest("b", 3),
  },
  deleted: "test_b.py",
  fix: { "app.py": "def size(n):\n    return abs(n)\n", "test_c.py": pytest("negative", -2) },
};
const GO = {
  files: {
    "go.mod": "module app\n\ngo 1.19\n",
    "app.go": goCode(""),
    "a_test.go": goTest("A", 2),
    "b_test.go": goTest("B", 3),
  },
  deleted: "b_test.go",
  fix: { "app.go": goCode("\tif n < 0 {\n\t\treturn -n\n\t}\n"), "c_test.go": goTest("Negative", -2) },
};
const inBackend = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`backend/${name}`, text]));

test.for([
  ["Python", PYTHON],
  ["Go", GO],
])(
  "%s in a sub-folder: a deleted test is refused, and a fix is proven",
  { timeout: 300_000 },
  async ([, stack], { project }) => {
    const p = project({ "TASKS.md": taskList(1), ...inBackend(stack.files) }, { proof: true });
    symlinkSync("/usr/bin/python3", join(p.bin, "python3"));
    p.write({ "../bin/go": '#!/bin/sh\nPATH=/usr/bin:/bin exec /usr/bin/go "$@"\n' });
    writing(p, [{}, inBackend(stack.fix)], `[ $CALL != 1 ] || rm backend/${stack.deleted}; claim`);
    expect(await p.run()).toExit(0);
    expect([p.calls(), p.has(`backend/${stack.deleted}`)]).toEqual([2, true]);
    expect(findings(p).at(-1)).toMatch(/^T1 proves/);
  },
);
