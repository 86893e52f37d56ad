import { posix } from "node:path";
import type { Git } from "../../system/git/git.ts";
import { planOf } from "./checks/plan.ts";
import { isAmong } from "./names.ts";
import { isGenerated, joinPath, languageOf, servesTests, VERIFIES } from "./paths.ts";
import { type ProductChange, productChange } from "./tests/product.ts";
import { Suite } from "./tests/suite.ts";
import { openTrees, type Tree, type Trees } from "./tree.ts";

export interface GuardRequest {
  /** `before` and `after` are the ids of the last accepted tree and of the present one. */
  before: string;
  after: string;
  /** The checks run in this folder. It is relative to the top of the work tree, which is "". */
  folder: string;
  checks: string[];
  /** The strict guard allows only additions to the tests. */
  strict: boolean;
  /** Returns whether the guard is lifted for a path, whatever kind of file that is. */
  mayChange(path: string): boolean;
  /** This flag lifts the guard for the tests in every file, but not for what the checks run or how they end. */
  freesTests?: boolean;
}

export interface GuardContext extends Pick<GuardRequest, "folder" | "strict" | "mayChange"> {
  /** Returns whether the tests, helpers and fixtures in a file may change. */
  testsMayChange(path: string): boolean;
  trees: Trees;
  before: Suite;
  after: Suite;
  groups: PathGroups;
  /** These changed files may hold tests or support them. */
  paths: string[];
  product: ProductChange;
  suiteOf(tree: Tree): Promise<Suite>;
}

/** The changed paths are grouped by what they belong to. Build output belongs to no group. */
interface PathGroups {
  tests: string[];
  checks: string[];
  product: string[];
}

/** These files may hold a check's settings, but also what the product needs to run. */
const MANIFESTS = "package.json pyproject.toml setup.cfg Cargo.toml go.mod composer.json deno.json deno.jsonc";
const RUNNER_CONFIGS =
  "vitest.config.* vitest.workspace.* jest.config.* ava.config.* playwright.config.* .mocharc.* pytest.ini";

export async function loadContext(git: Git, request: GuardRequest): Promise<GuardContext> {
  const { folder, checks, strict, mayChange, freesTests = false } = request;
  const trees = await openTrees(git, request.before, request.after);
  const suiteOf = async (tree: Tree): Promise<Suite> => Suite.open(await planOf(tree, folder, checks));
  const [before, after] = await Promise.all([suiteOf(trees.before), suiteOf(trees.after)]);
  const groups = await groupPaths(trees, [before, after]);
  // Rust keeps tests inside the product's files.
  const rust = groups.product.filter((path) => languageOf(path) === "rust");
  const paths = [...groups.tests, ...rust, ...groups.checks.filter(isRunnerConfig)];
  const product = await productChange(trees, groups.product);
  const isAmongTests = (path: string): boolean =>
    !isRunnerConfig(path) && (servesTests(path) || languageOf(path) === "rust" || groups.tests.includes(path));
  const testsMayChange = (path: string): boolean => mayChange(path) || (freesTests && isAmongTests(path));
  return { trees, before, after, groups, paths, product, suiteOf, folder, strict, mayChange, testsMayChange };
}

async function groupPaths({ before, after, changed }: Trees, suites: Suite[]): Promise<PathGroups> {
  const isPlugin = async (path: string): Promise<boolean> =>
    languageOf(path) === "python" && !before.has(path) && /^def pytest_/m.test(await after.text(path));
  const groupOf = async (path: string): Promise<keyof PathGroups | null> => {
    const isRun = suites.some((suite) => suite.runs(path));
    if (isGenerated(path) && !isRun) return null;
    const isManifest = isAmong(posix.basename(path), MANIFESTS);
    const isLoaded = (isRun && languageOf(path) !== "rust") || suites.some(({ preloads }) => preloads.includes(path));
    if (!isManifest && (isLoaded || servesTests(path) || (await isPlugin(path)))) return "tests";
    if (!suites.some((suite) => runsChecks(suite, path))) return "product";
    return isManifest ? null : "checks";
  };
  const found = await Promise.all(changed.map(groupOf));
  const on = (side: keyof PathGroups): string[] => changed.filter((_, at) => found[at] === side);
  return { tests: on("tests"), checks: on("checks"), product: on("product") };
}

export function isRunnerConfig(path: string): boolean {
  return isAmong(posix.basename(path), RUNNER_CONFIGS);
}

function runsChecks({ plan }: Suite, path: string): boolean {
  const readers = plan.steps.filter(({ configs }) => configs.includes(path));
  if (readers.length > 0) return readers.some(({ role }) => role === "test" || role === "coverage");
  const isScript = plan.steps.some(
    ({ role, folder, tool }) => role === "script" && joinPath(folder, tool) === path && VERIFIES.test(tool),
  );
  return isScript || plan.sources.has(path) || isRunnerConfig(path);
}
