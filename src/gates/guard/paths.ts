import { posix } from "node:path";
import picomatch from "picomatch";
import { ofAllStacks } from "../../core/stacks/stacks.ts";
import { isAmong, matchesAny, type Names } from "./names.ts";

export type Language = "javascript" | "python" | "go" | "rust";

const LANGUAGES: [RegExp, Language][] = [
  [/\.(?:[cm]?[jt]s|[jt]sx)$/, "javascript"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
];
const OTHER_CODE = `*.java *.kt *.scala *.cs *.fs *.rb *.php *.swift *.c *.cc *.cpp *.h *.hpp *.ex *.exs *.dart *.lua *.zig
  *.sh *.bash *.bats *.vue *.svelte`;
const TEST_FOLDERS = "test tests spec specs __tests__ e2e testing";
/** These names mark a test in any language. What is particular to a stack is in its row. */
const TEST_NAMES = [/^tests?\.\w+$|^test[-_]/, /[._-](?:test|spec|test-d)\.\w+$|\.bats$/];
const isTestOfStack = picomatch(ofAllStacks("testFiles"), { dot: true });
const DATA_FOLDERS = "fixture fixtures _fixtures __fixtures__ testdata";
const SUPPORT_FOLDERS =
  "__mocks__ __snapshots__ __fixtures__ testdata test-d test-utils test_utils test-helpers test_helpers test-support";
const SUPPORT_FILES = `conftest.py *.snap *.snapshot *.ambr vitest.setup.* vitest-setup.* jest.setup.* jest-setup.*
  test.setup.* tests.setup.* tests-setup.* setuptest*.* setup-test*.*`;
const GENERATED_FOLDERS =
  "node_modules vendor third_party dist .venv venv site-packages generated _generated __generated__ .next";
/** These folders count as output only outside `src` and `test`, where one may well be named after a command. */
const OUTPUT_FOLDERS = "build out target coverage";
const GENERATED_FILES = "*.min.* *.gen.* *.generated.* *_pb2.py";

/** In the languages that have no parser here, these files name the tests' libraries, and may choose which tests run. */
export const BUILD_FILES = `pom.xml *.gradle *.gradle.kts *.versions.toml *.sln *.slnx *.csproj *.fsproj CMakeLists.txt
  Package.swift mix.exs mix.lock Gemfile Gemfile.lock Rakefile composer.json composer.lock phpunit*.xml*`;

/** Matches the name of a file or command that is there to verify something. */
export const VERIFIES = /test|spec|check|verif|lint|valid|\bci\b/i;

export function languageOf(path: string): Language | null {
  return LANGUAGES.find(([extension]) => extension.test(path))?.[1] ?? null;
}

export function isCode(path: string): boolean {
  return languageOf(path) !== null || isAmong(path, OTHER_CODE);
}

export function isGenerated(path: string): boolean {
  const outsideSource = path.replace(/(?:^|\/)(?:src|tests?)\/.*/s, "/");
  return (
    isIn(path, GENERATED_FOLDERS) ||
    isIn(outsideSource, OUTPUT_FOLDERS) ||
    isAmong(posix.basename(path), GENERATED_FILES)
  );
}

/** Returns whether a path follows any runner's conventions, which matter only where no known runner decides. */
export function looksLikeTest(path: string): boolean {
  if (!isCode(path) || isGenerated(path) || isIn(path, DATA_FOLDERS)) return false;
  const goesByName = isAmong(path, "*.py *.go");
  return (
    matchesAny(posix.basename(path), TEST_NAMES) || (!goesByName && isIn(path, TEST_FOLDERS)) || isTestOfStack(path)
  );
}

export function servesTests(path: string): boolean {
  if (path.endsWith(".md") && isIn(path, "spec specs")) return false;
  const isSupport = isIn(path, SUPPORT_FOLDERS) || isAmong(posix.basename(path).toLowerCase(), SUPPORT_FILES);
  return isSupport || isIn(path, TEST_FOLDERS) || looksLikeTest(path);
}

export function isProductCode(path: string): boolean {
  return isCode(path) && !isGenerated(path) && !servesTests(path);
}

function isIn(path: string, folders: Names): boolean {
  return path
    .toLowerCase()
    .split("/")
    .slice(0, -1)
    .some((name) => isAmong(name, folders));
}

/** Returns `sum` for `src/sum.js`, `test/sum.test.js`, `test_sum.py` and `SumTest.java`. */
export function stem(path: string): string {
  const name = posix.basename(path).split(".")[0] ?? "";
  if (/^(?:index|__init__|mod)$/.test(name)) return posix.basename(posix.dirname(path));
  return name.replace(/^test[-_]|[-_](?:test|spec)$|(?:Tests?|Spec)$/, "");
}

/** Joins two paths. The top of the work tree is "", and not ".". */
export function joinPath(folder: string, path: string): string {
  return posix.join(folder, path).replace(/\/$/, "").replace(/^\.$/, "");
}

export function folderOf(path: string): string {
  return joinPath("", posix.dirname(path));
}

export function relativeTo(folder: string, path: string): string | null {
  if (folder === "") return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : null;
}

export function ancestors(path: string): string[] {
  const names = path === "" ? [] : path.split("/");
  return names.map((_, at) => names.slice(0, at).join("/")).reverse();
}
