import { dirname } from "node:path";
import { MAKEFILES, parseMakefile } from "../guard/checks/make.ts";
import { ProjectFiles } from "./project-files.ts";

export interface Detected {
  stacks: string[];
  /** The checks are ordered with builds first and tests last. */
  checks: string[];
}

const ROLES = ["build", "typecheck", "lint", "test"] as const;
type Commands = Partial<Record<(typeof ROLES)[number], string>>;

interface Stack {
  name: string;
  /** An agent may run these programs, which are the stack's runtime and package tools. */
  tools: string[];
  /** Whether the commands are conventional and not the project's own, so that a Makefile's target replaces them. */
  guessed: boolean;
  /** Returns null when the project does not use this stack. */
  detect(files: ProjectFiles): Commands | null;
}

const VENV_PYTHONS = [".venv/bin/python", "venv/bin/python"];

/** Tests run with `-v` where that is what names the ones that pass, so that a red suite still shows a newly broken one. */
const STACKS: Stack[] = [
  { name: "node", tools: ["node", "npm", "npx", "pnpm", "yarn", "bun", "bunx", "tsc"], guessed: false, detect: node },
  { name: "rust", tools: ["cargo", "rustc", "rustfmt"], guessed: true, detect: rust },
  {
    name: "go",
    tools: ["go", "gofmt"],
    guessed: true,
    detect: (files) =>
      files.has("go.mod") ? { build: "go build ./...", lint: "go vet ./...", test: "go test ./... -v" } : null,
  },
  {
    name: "python",
    tools: ["python", "python3", "pip", "pip3", "uv", "poetry", "pytest", "ruff", "mypy", ...VENV_PYTHONS],
    guessed: true,
    detect: python,
  },
  { name: "make", tools: ["make"], guessed: false, detect: make },
];

/** These names are in the order in which a project runs them. */
const GENERATORS = ["generate", "codegen", "gen", "build"];

export function detect(cwd: string): Detected {
  const files = new ProjectFiles(cwd);
  const found = STACKS.flatMap((stack) => {
    const commands = stack.detect(files);
    return commands ? [{ stack, commands }] : [];
  });
  const makefile = found.find(({ stack }) => stack.name === "make")?.commands;
  const checks = ROLES.flatMap((role) =>
    found.flatMap(({ stack, commands }) => (stack.guessed && makefile?.[role] ? [] : (commands[role] ?? []))),
  );
  return { stacks: found.map(({ stack }) => stack.name), checks };
}

/** Lists the programs that an agent needs. A project that began with no stack may come to use any. */
export function stackTools(atStart: string[], now: string[]): string[] {
  const isNew = atStart.every((name) => name === "make");
  return STACKS.filter(({ name }) => isNew || atStart.includes(name) || now.includes(name)).flatMap(
    ({ tools }) => tools,
  );
}

function rust(files: ProjectFiles): Commands | null {
  if (!files.has("Cargo.toml")) return null;
  // In a workspace with a package at its root, Cargo takes only that one unless told otherwise.
  const scope = /^\s*\[workspace\b/m.test(files.read("Cargo.toml")) ? " --workspace" : "";
  return { build: `cargo build${scope}`, test: `cargo test${scope}` };
}

function node(files: ProjectFiles): Commands | null {
  if (!files.has("package.json")) return null;
  let manifest: { scripts?: Record<string, unknown>; packageManager?: unknown } | null;
  try {
    manifest = JSON.parse(files.read("package.json"));
  } catch {
    // A broken manifest must not pass for a project with no checks. This command fails, and says why.
    return { test: "npm test" };
  }
  const locks = { pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"], bun: ["bun.lock", "bun.lockb"] };
  const manager =
    /^(npm|pnpm|yarn|bun)@/.exec(String(manifest?.packageManager))?.[1] ??
    Object.entries(locks).find(([, names]) => files.has(...names))?.[0] ??
    "npm";
  const script = (...names: string[]): string | undefined => {
    const name = names.find((each) => isRealScript(manifest?.scripts?.[each]));
    // `bun test` is Bun's own runner, not the script.
    return name && (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`);
  };
  return {
    build: script("build"),
    typecheck: script("typecheck", "type-check", "check-types", "check:types"),
    lint: script("lint"),
    test: script("test"),
  };
}

function isRealScript(script: unknown): boolean {
  return typeof script === "string" && script.trim() !== "" && !/^echo .*no test specified/.test(script);
}

function python(files: ProjectFiles): Commands | null {
  const isProject = files.has("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini");
  const testFile = /^test_.*\.py$|_test\.py$/;
  const tests = isProject
    ? files.find(testFile, ".", 4)
    : [...files.find(testFile, ".", 0), ...files.find(testFile, "tests", 2), ...files.find(testFile, "test", 2)];
  if (!isProject && tests.length === 0) return null;

  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => files.read(name)).join("\n");
  const tool = files.has("uv.lock") ? "uv run " : files.has("poetry.lock") ? "poetry run " : "";
  const module = `${tool ? `${tool}python` : (VENV_PYTHONS.find((path) => files.has(path)) ?? "python3")} -m`;
  const wantsPytest = /pytest/.test(settings) || files.has("pytest.ini", "conftest.py");
  const runner = (!wantsPytest && unittestArguments(files, tests)) || "pytest";
  return {
    typecheck: /^\[(?:tool\.)?mypy/m.test(settings) || files.has("mypy.ini") ? `${module} mypy .` : undefined,
    lint: /^\[tool\.ruff/m.test(settings) || files.has("ruff.toml", ".ruff.toml") ? `${tool}ruff check .` : undefined,
    // With no tests, both runners fail.
    test: tests.length > 0 ? `${module} ${runner} -v` : undefined,
  };
}

/** Returns null unless unittest's discovery is sure to find every test, since it is silent about those it misses. */
function unittestArguments(files: ProjectFiles, tests: string[]): string | null {
  const [folder, ...others] = new Set(tests.map((path) => dirname(path)));
  const findable = tests.every((path) => /^(?:tests?\/)?test_\w*\.py$/.test(path));
  if (!folder || others.length > 0 || !findable) return null;
  const sources = tests.map((path) => files.read(path));
  if (!sources.every((source) => /TestCase/.test(source) && !/pytest|^def test/m.test(source))) return null;
  if (folder === ".") return "unittest discover";
  // In a package, tests may import each other by relative names, which needs the project as the top level.
  return `unittest discover -s ${folder}${files.has(`${folder}/__init__.py`) ? " -t ." : ""}`;
}

function make(files: ProjectFiles): Commands | null {
  const name = MAKEFILES.find((each) => files.has(each));
  if (!name) return null;
  const { rules } = parseMakefile(files.read(name));
  // Beside a folder named `test`, make says that the target is up to date, runs nothing, and exits 0.
  const isShadowed = (each: string): boolean => files.hasEntry(each) && !rules.get(".PHONY")?.needs.includes(each);
  const target = (...names: string[]): string | undefined =>
    names.filter((each) => rules.has(each)).map((each) => `make ${isShadowed(each) ? "-B " : ""}${each}`)[0];
  return {
    build: target("build"),
    typecheck: target("typecheck"),
    lint: target("lint"),
    test: target("test", "tests", "check"),
  };
}

/** Finds the scripts of `package.json` and the targets of the Makefile that write generated files. */
export function findGenerators(cwd: string): string[] {
  const files = new ProjectFiles(cwd);
  const [, scripts = ""] = files.read("package.json").split(/"scripts"\s*:/);
  const { rules } = parseMakefile(files.read("Makefile"));
  return GENERATORS.flatMap((name) => [
    ...(new RegExp(String.raw`"${name}"\s*:\s*"`).test(scripts) ? [`npm run --if-present ${name}`] : []),
    ...(rules.has(name) ? [`make ${name}`] : []),
  ]);
}
