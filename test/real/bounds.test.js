import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";
import { expect, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));
const manifest = (script, more = {}) => JSON.stringify({ scripts: { test: script }, ...more });

/** Each project has a tested file, a file that no test loads, and `more`: the tests that cover the rest. */
const javascript = (script, imports, rest) => ({
  files: {
    "package.json": manifest(script, rest),
    ".gitignore": "node_modules\n",
    "src/sign.js": imports
      ? "export const sign = (n) => (n < 0 ? '-' : '+');\n"
      : "exports.sign = (n) => (n < 0 ? '-' : '+');\n",
    "src/twice.js": imports ? "export const twice = (n) => n * 2;\n" : "exports.twice = (n) => n * 2;\n",
    "test/sign.test.js": `${imports} ${load(imports, "sign")} test("sign", () => expect(sign(1)).toBe("+"));\n`,
  },
  more: ["test/twice.test.js", `${imports} ${load(imports, "twice")} test("twice", () => expect(twice(2)).toBe(4));`],
  short: /coverage is 50%.*\n- src\/twice.js: 0 of 2 statements/,
});
const load = (imports, name) =>
  imports ? `import { ${name} } from "../src/${name}.js";` : `const { ${name} } = require("../src/${name}.js");`;

const pythonTest = (name, result) =>
  `import unittest\nfrom shop.${name} import ${name}\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(${name}(2), ${result})\n`;
const python = (settings) => ({
  files: {
    ...settings,
    ".gitignore": "__pycache__\n.coverage\n",
    "shop/half.py": "def half(n):\n    return n / 2\n",
    "shop/twice.py": "def twice(n):\n    return n * 2\n",
    "test_half.py": pythonTest("half", 1),
  },
  more: ["test_twice.py", pythonTest("twice", 4)],
  short: /coverage is 50%.*\n- shop\/twice.py: 0 of 2 statements/,
  install: (p) => symlinkSync("/usr/bin/python3", join(p.bin, "python3")),
});

const goTest = (name) =>
  `package ${name}\n\nimport "testing"\n\nfunc TestOf(t *testing.T) {\n\tif Of(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n`;
const goSource = (name, result) => `package ${name}\n\nfunc Of(n int) int {\n\treturn ${result}\n}\n`;

const PROJECTS = {
  Vitest: {
    ...javascript("vitest run --coverage.reporter text", 'import { expect, test } from "vitest";', { type: "module" }),
    install(p) {
      mkdirSync(join(p.dir, "node_modules"));
      for (const name of [".bin", "vitest", "@vitest"])
        symlinkSync(fromHere(`../../node_modules/${name}`), join(p.dir, "node_modules", name));
    },
  },
  Jest: {
    ...javascript("jest --ci", ""),
    install: (p) => symlinkSync(fromHere("node_modules/jest/bin/jest.js"), join(p.bin, "jest")),
  },
  "pytest with pytest-cov": python({ "pytest.ini": "[pytest]\naddopts = --cov=shop\n" }),
  unittest: python({}),
  Go: {
    files: {
      "go.mod": "module example.com/shop\n\ngo 1.19\n",
      "square/square.go": goSource("square", "n * n"),
      "square/square_test.go": goTest("square"),
      "twice/twice.go": goSource("twice", "n * 2"),
    },
    more: ["twice/twice_test.go", goTest("twice")],
    short: /coverage is \d+(\.\d+)?%.*\n- twice\/twice.go: /,
    install(p) {
      linkTool("go", p.bin);
      Object.assign(p.env, { GOCACHE: join(inject("scratch"), "go-cache"), CGO_ENABLED: "0" });
    },
  },
};
const TASKS = { "TASKS.md": "- [ ] T1 Raise coverage to 90%\n" };

test.for(Object.entries(PROJECTS))(
  "%s gives the figure, over files that no test loads too",
  async ([, each], { project }) => {
    const [path, text] = each.more;
    const p = project({ ...each.files, ...TASKS }, { proof: true });
    p.agent(`if [ $CALL = 2 ]; then cat > ${path} <<'END'\n${text}\nEND\nfi; claim`);
    each.install(p);

    expect(await p.run()).toExit(0);
    expect(p.prompt(2)).toMatch(each.short);
    expect((await p.status()).proofs).toMatchObject([{ task: "T1", by: ["test"] }]);
    expect(p.dirty()).toBe("");
  },
);

test("a file that the agent omits from coverage still counts", async ({ project }) => {
  const { files, install } = PROJECTS.unittest;
  const p = project({ ...files, ...TASKS }, { proof: true });
  install(p.agent(String.raw`printf '[run]\nomit = shop/twice.py\n' > .coveragerc; claim`));

  expect((await p.run("--max-iterations", "2")).code).not.toBe(0);
  expect(p.prompt(2)).toContain("coverage is 50%");
});

test("a file that the user had omitted does not count", async ({ project }) => {
  const { files, install } = PROJECTS.unittest;
  const p = project({ ...files, ...TASKS, ".coveragerc": "[run]\nomit = shop/twice.py\n" });
  install(p.agent(""));
  expect((await p.ralph("doctor", "--agent-cmd", "agent")).stdout).toContain("coverage is 100%");
});

test("without coverage.py, Ralph says what to install at the start and at the end", async ({ project }) => {
  const p = project({ ...PROJECTS.unittest.files, ...TASKS }, { proof: true }).agent("work; claim");
  // With -S, Python sees no installed package.
  writeFileSync(join(p.bin, "python3"), '#!/bin/sh\nexec /usr/bin/python3 -S "$@"\n', { mode: 0o755 });
  const result = await p.run();

  expect(result).toExit(7);
  expect(p.calls()).toBe(1);
  expect(result.stdout.replace(/\s+/g, " ")).toMatch(
    /pip install coverage.*Iteration 1.*Unproven.*pip install coverage/,
  );
});

test("doctor says to install Vitest's coverage provider if it is missing", async ({ project }) => {
  const { files, install } = PROJECTS.Vitest;
  const p = project({ ...files, ...TASKS, "package.json": manifest("vitest run --coverage.provider=istanbul") });
  install(p.agent(""));
  expect((await p.ralph("doctor", "--agent-cmd", "agent")).stdout).toContain("install Vitest's coverage provider");
});
