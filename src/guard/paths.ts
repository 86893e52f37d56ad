import { posix } from "node:path";
import picomatch from "picomatch";

export type Language = "javascript" | "python" | "go" | "rust";

const LANGUAGES: [RegExp, Language][] = [
  [/\.(?:[cm]?[jt]s|[jt]sx)$/, "javascript"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
];
const OTHER_CODE = /\.(?:java|kt|scala|cs|fs|rb|php|swift|c|cc|cpp|h|hpp|exs?|dart|lua|zig|sh|bash|bats|vue|svelte)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|e2e|testing)\//i;
const SUPPORT_FOLDER =
  /(?:^|\/)(?:__mocks__|__snapshots__|__fixtures__|testdata|test[-_](?:utils|helpers|support|d))\//;
const TEST_NAME =
  /(?:^|\/)(?:tests?\.\w+|test[-_][^/]+|[^/]+[._-](?:test|spec|test-d)\.\w+|[^/]+(?:Tests?|Spec)\.(?:java|kt|scala|cs|php|swift)|[^/]+\.bats)$/;
const SUPPORT_NAME =
  /(?:^|\/)(?:conftest\.py|(?:vitest|jest|tests?)[.-]setup\.\w+|setup-?[tT]ests?\.\w+|[^/]+\.(?:snap|snapshot|ambr))$/;
const GENERATED =
  /(?:^|\/)(?:node_modules|vendor|third_party|dist|build|out|target|coverage|\.?venv|site-packages|_*generated_*|\.next)\/|\.(?:min|gen|generated)\.\w+$|_pb2\.py$/;

export function languageOf(path: string): Language | null {
  return LANGUAGES.find(([extension]) => extension.test(path))?.[1] ?? null;
}

export function isCode(path: string): boolean {
  return languageOf(path) !== null || OTHER_CODE.test(path);
}

/** Build output, or someone else's code. */
export function isGenerated(path: string): boolean {
  // A folder of tests may well be named after the `build` command that they test.
  return GENERATED.test(path.replace(/(^|\/)(tests?|src)\/(?:.*\/)?(?:build|coverage|target|out)\//, "$1$2/"));
}

/** By the conventions of any runner. It decides only where no known runner does. */
export function looksLikeTest(path: string): boolean {
  if (!isCode(path) || isGenerated(path) || /(?:^|\/)_*(?:fixtures?|testdata)_*\//.test(path)) return false;
  return TEST_NAME.test(path) || (TEST_FOLDER.test(path) && !/\.(?:py|go)$/.test(path));
}

/** A test, or a helper, fixture or snapshot. */
export function servesTests(path: string): boolean {
  if (/(?:^|\/)specs?\/.*\.md$/i.test(path)) return false;
  return looksLikeTest(path) || [TEST_FOLDER, SUPPORT_FOLDER, SUPPORT_NAME].some((pattern) => pattern.test(path));
}

/** `sum`, for `src/sum.js`, `test/sum.test.js`, `test_sum.py` and `SumTest.java`. */
export function stem(path: string): string {
  const name = posix.basename(path).split(".")[0] ?? "";
  if (/^(?:index|__init__|mod)$/.test(name)) return posix.basename(posix.dirname(path));
  return name.replace(/^test[-_]|[-_](?:test|spec)$|(?:Tests?|Spec)$/, "");
}

/** From the top of the work tree, which is "". */
export function within(folder: string, path: string): string {
  return posix.join(folder, path).replace(/\/$/, "").replace(/^\.$/, "");
}

const MAX_GLOB = 1000;
const matchers = new Map<string, (path: string) => boolean>();

export function matches(path: string, glob: string): boolean {
  if (glob === "" || glob.length > MAX_GLOB) return false;
  const matcher = matchers.get(glob) ?? picomatch(glob, { dot: true });
  matchers.set(glob, matcher);
  return matcher(path);
}

/** Whether a file, folder or glob, as typed on a command line, takes in a path. */
export function covers(pattern: string, path: string): boolean {
  const clean = within("", pattern);
  return clean === "" || path === clean || matches(path, clean) || matches(path, `${clean}/**`);
}

/** A pattern that is not a regular expression matches nothing. */
export function searches(pattern: string, path: string): boolean {
  try {
    return new RegExp(pattern.replace("<rootDir>", "^")).test(`/${path}`) || new RegExp(pattern).test(path);
  } catch {
    return false;
  }
}
