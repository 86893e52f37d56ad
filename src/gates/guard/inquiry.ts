import type { Git } from "../../system/git/git.ts";
import { planOf } from "./checks/plan.ts";
import { languageOf, servesTests } from "./paths.ts";
import { groupPaths, isRunnerConfig, type PathGroups } from "./sides.ts";
import { type ProductChange, productChange } from "./tests/product.ts";
import { Suite } from "./tests/suite.ts";
import { openTrees, type Tree, type Trees } from "./tree.ts";

export interface Request {
  /** `before` and `after` are the ids of the last accepted tree and of the present one. */
  before: string;
  after: string;
  /** The checks run in this folder. It is relative to the top of the work tree, which is "". */
  folder: string;
  /** These are the shell commands that must pass. */
  checks: string[];
  /** The strict guard allows only additions to the tests. */
  strict: boolean;
  /** Whether the guard is lifted for a path, whatever kind of file that is. */
  mayChange(path: string): boolean;
  /** Lifts the guard for the tests in every file, but not for what the checks run or how they end. */
  freesTests?: boolean;
}

/** The context holds all that the guard has read about one change. */
export interface GuardContext extends Pick<Request, "folder" | "strict" | "mayChange"> {
  /** Whether the tests, helpers and fixtures in a file may change. */
  testsMayChange(path: string): boolean;
  trees: Trees;
  before: Suite;
  after: Suite;
  groups: PathGroups;
  /** These changed files may hold tests or support them. */
  paths: string[];
  product: ProductChange;
  /** Works out what the same checks would run in another tree. */
  suiteOf(tree: Tree): Promise<Suite>;
}

export async function loadContext(git: Git, request: Request): Promise<GuardContext> {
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
