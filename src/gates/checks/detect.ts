import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfAble } from "../../system/files/inspect.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { MAKEFILES, parseMakefile } from "../guard/checks/make.ts";

export interface Detected {
  stacks: string[];
  checks: string[];
}

const ROLES = ["build", "typecheck", "lint", "test"] as const;
type Commands = Partial<Record<(typeof ROLES)[number], string>>;
type Manifest = { scripts?: Record<string, unknown>; packageManager?: unknown };

interface Stack {
  name: string;
  /** An agent may run these programs, which are the stack's runtime and package tools. */
  tools: string[];
  /** Guessed commands are conventional and not the project's own, so a Makefile's target replaces them. */
  guessed: boolean;
  detect(cwd: string): Commands | null;
}

const SKIPPED = /^(?:\.|node_modules$|venv$|env$|site-packages$|vendor$|target$|build$|dist$|__pycache__$)/;
const VENV_PYTHONS = [".venv/bin/python", "venv/bin/python"];

/** Tests run with `-v` where that is what names the ones that pass, so that a red suite still shows a newly broken one. */
const STACKS: Stack[] = [
  { name: "node", tools: ["node", "npm", "npx", "pnpm", "yarn", "bun", "bunx", "tsc"], guessed: false, detect: node },
  { name: "rust", tools: ["cargo", "rustc", "rustfmt"], guessed: true, detect: rust },
  {
    name: "go",
    tools: ["go", "gofmt"],
    guessed: true,
    detect: (cwd) =>
      has(cwd, "go.mod") ? { build: "go build ./...", lint: "go vet ./...", test: "go test ./... -v" } : null,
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
  const found = STACKS.flatMap((stack) => {
    const commands = stack.detect(cwd);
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

function rust(cwd: string): Commands | null {
  if (!has(cwd, "Cargo.toml")) return null;
  // In a workspace with a package at its root, Cargo takes only that one unless told otherwise.
  const scope = /^\s*\[workspace\b/m.test(read(cwd, "Cargo.toml")) ? " --workspace" : "";
  return { build: `cargo build${scope}`, test: `cargo test${scope}` };
}

function node(cwd: string): Commands | null {
  if (!has(cwd, "package.json")) return null;
  const manifest: Manifest | null | undefined = ignoringErrors(() => JSON.parse(read(cwd, "package.json")));
  // A broken manifest must not pass for a project with no checks. This command fails, and says why.
  if (manifest === undefined) return { test: "npm test" };
  const locks = { pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"], bun: ["bun.lock", "bun.lockb"] };
  const manager =
    /^(npm|pnpm|yarn|bun)@/.exec(String(manifest?.packageManager))?.[1] ??
    Object.entries(locks).find(([, names]) => has(cwd, ...names))?.[0] ??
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

function python(cwd: string): Commands | null {
  const isProject = has(cwd, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini");
  const tests = isProject
    ? findTests(cwd, ".", 4)
    : [...findTests(cwd, ".", 0), ...findTests(cwd, "tests", 2), ...findTests(cwd, "test", 2)];
  if (!isProject && tests.length === 0) return null;

  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => read(cwd, name)).join("\n");
  const tool = has(cwd, "uv.lock") ? "uv run " : has(cwd, "poetry.lock") ? "poetry run " : "";
  const module = `${tool ? `${tool}python` : (VENV_PYTHONS.find((path) => has(cwd, path)) ?? "python3")} -m`;
  const wantsPytest = /pytest/.test(settings) || has(cwd, "pytest.ini", "conftest.py");
  const runner = (!wantsPytest && unittestArguments(cwd, tests)) || "pytest";
  return {
    typecheck: /^\[(?:tool\.)?mypy/m.test(settings) || has(cwd, "mypy.ini") ? `${module} mypy .` : undefined,
    lint: /^\[tool\.ruff/m.test(settings) || has(cwd, "ruff.toml", ".ruff.toml") ? `${tool}ruff check .` : undefined,
    // Both runners fail when they find no tests, so a project without tests gets no test check.
    test: tests.length > 0 ? `${module} ${runner} -v` : undefined,
  };
}

function findTests(cwd: string, folder: string, depth: number): string[] {
  return (ignoringErrors(() => readdirSync(join(cwd, folder), { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return /^test_.*\.py$|_test\.py$/.test(entry.name) ? [path] : [];
    return depth > 0 && !SKIPPED.test(entry.name) ? findTests(cwd, path, depth - 1) : [];
  });
}

/** Returns null unless unittest's discovery is sure to find every test, since it is silent about those it misses. */
function unittestArguments(cwd: string, tests: string[]): string | null {
  const [folder, ...others] = new Set(tests.map((path) => dirname(path)));
  const findable = tests.every((path) => /^(?:tests?\/)?test_\w*\.py$/.test(path));
  if (!folder || others.length > 0 || !findable) return null;
  const sources = tests.map((path) => read(cwd, path));
  if (!sources.every((source) => /TestCase/.test(source) && !/pytest|^def test/m.test(source))) return null;
  if (folder === ".") return "unittest discover";
  // In a package, tests may import each other by relative names, which needs the project as the top level.
  return `unittest discover -s ${folder}${has(cwd, `${folder}/__init__.py`) ? " -t ." : ""}`;
}

function make(cwd: string): Commands | null {
  const name = MAKEFILES.find((each) => has(cwd, each));
  if (!name) return null;
  const { rules } = parseMakefile(read(cwd, name));
  // Beside a folder named `test`, make says that the target is up to date, runs nothing, and exits 0.
  const isShadowed = (each: string): boolean =>
    existsSync(join(cwd, each)) && !rules.get(".PHONY")?.needs.includes(each);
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
  const [, scripts = ""] = read(cwd, "package.json").split(/"scripts"\s*:/);
  const { rules } = parseMakefile(read(cwd, "Makefile"));
  return GENERATORS.flatMap((name) => [
    ...(new RegExp(String.raw`"${name}"\s*:\s*"`).test(scripts) ? [`npm run --if-present ${name}`] : []),
    ...(rules.has(name) ? [`make ${name}`] : []),
  ]);
}

function has(cwd: string, ...names: string[]): boolean {
  return names.some((name) => ignoringErrors(() => statSync(join(cwd, name)).isFile()));
}

/** A file that cannot be read counts as empty. */
function read(cwd: string, name: string): string {
  return withoutBom(readIfAble(join(cwd, name)).toString());
}
