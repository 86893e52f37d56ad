import { detect, stackTools } from "../../src/gates/stacks/detect.ts";
import { expect, test } from "../support/test.js";

const manifest = (scripts, more) => ({ "package.json": JSON.stringify({ scripts, ...more }) });
const NODE = manifest({ test: "node --test", lint: "eslint ." });
const UNITTEST = "import unittest\nclass Sum(unittest.TestCase): pass\n";
const PYTEST = "def test_sum(): pass\n";

test.for([
  ["an empty folder", {}, []],
  [
    "npm, builds first",
    manifest({ test: "a", lint: "b", "type-check": "c", build: "d", start: "e" }),
    ["npm run build", "npm run type-check", "npm run lint", "npm test"],
  ],
  ["npm's placeholder", manifest({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ["scripts that are empty or not text", manifest({ test: " ", build: true }), []],
  ["no scripts", { "package.json": "null" }, []],
  ["a broken manifest", { "package.json": "{" }, ["npm test"]],
  ["a manifest with a BOM", { "package.json": `\ufeff${NODE["package.json"]}` }, ["npm run lint", "npm test"]],
  ["pnpm", { ...NODE, "pnpm-lock.yaml": "" }, ["pnpm run lint", "pnpm test"]],
  ["Yarn", { ...NODE, "yarn.lock": "" }, ["yarn run lint", "yarn test"]],
  ["Bun", { ...NODE, "bun.lock": "" }, ["bun run lint", "bun run test"]],
  ["a named manager", { ...manifest({ test: "a" }, { packageManager: "pnpm@9.0.0" }), "yarn.lock": "" }, ["pnpm test"]],
  ["Cargo", { "Cargo.toml": "" }, ["cargo build", "cargo test"]],
  [
    "a Cargo workspace",
    { "Cargo.toml": "[package]\n[workspace]\n" },
    ["cargo build --workspace", "cargo test --workspace"],
  ],
  ["a target that a folder hides", { Makefile: "test:\n\tfalse\n", "test/a": "" }, ["make -B test"]],
  ["a phony target", { Makefile: ".PHONY: all \\\n test\ntest:\n\tfalse\n", "test/a": "" }, ["make test"]],
  ["Go", { "go.mod": "" }, ["go build ./...", "go vet ./...", "go test ./... -v"]],
  ["Python with no tests", { "pyproject.toml": "", ".venv/lib/test_other.py": PYTEST }, []],
  ["a pytest file", { "sum_test.py": PYTEST }, ["python3 -m pytest -v"]],
  ["a unittest file", { "test_sum.py": UNITTEST }, ["python3 -m unittest discover -v"]],
  ["a unittest folder", { "tests/test_sum.py": UNITTEST }, ["python3 -m unittest discover -s tests -v"]],
  [
    "a unittest package",
    { "tests/test_sum.py": UNITTEST, "tests/__init__.py": "" },
    ["python3 -m unittest discover -s tests -t . -v"],
  ],
  ["tests that unittest would miss", { "test_a.py": UNITTEST, "test_b.py": PYTEST }, ["python3 -m pytest -v"]],
  ["pytest's settings", { "test_sum.py": UNITTEST, "pytest.ini": "" }, ["python3 -m pytest -v"]],
  ["a virtual environment", { "test_sum.py": PYTEST, ".venv/bin/python": "" }, [".venv/bin/python -m pytest -v"]],
  ["Poetry", { "pyproject.toml": "", "poetry.lock": "", "test_a.py": PYTEST }, ["poetry run python -m pytest -v"]],
  [
    "uv, mypy and Ruff",
    { "pyproject.toml": "[tool.mypy]\n[tool.ruff.lint]\n", "uv.lock": "", "src/sum/tests/test_sum.py": PYTEST },
    ["uv run python -m mypy .", "uv run ruff check .", "uv run python -m pytest -v"],
  ],
  ["a Makefile", { Makefile: "build lint: x\r\n\tcc\r\ncheck::\r\n" }, ["make build", "make lint", "make check"]],
  ["a Makefile with no such targets", { Makefile: ".PHONY: test\ntest := 1\n# lint:\nbuild-docs:\n\tbuild: x\n" }, []],
  ["a Makefile over a guess", { "Cargo.toml": "", Makefile: "test:\n" }, ["cargo build", "make test"]],
  ["two stacks", { ...NODE, "Cargo.toml": "" }, ["cargo build", "npm run lint", "npm test", "cargo test"]],
])("%s", ([, files, checks], { project }) => {
  expect(detect(project(files, { git: false }).dir).checks).toEqual(checks);
});

test("an agent gets the tools of the project's stacks, and in a new project those of every stack", () => {
  expect(stackTools(["go"], ["go", "make"])).toEqual(["go", "gofmt", "make"]);
  expect(stackTools([], ["go"])).toEqual(expect.arrayContaining(["npm", "cargo", "go", "python3", "make"]));
});
