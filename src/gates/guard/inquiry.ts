import type { Git } from "../../system/git/git.ts";
import { planOf } from "./checks/plan.ts";
import { languageOf, servesTests } from "./paths.ts";
import { isRunnerConfig, type Sides, sidesOf } from "./sides.ts";
import { type ProductChange, productChange } from "./tests/product.ts";
import { Suite } from "./tests/suite.ts";
import { openTrees, type Tree, type Trees } from "./tree.ts";

export interface Request {
  /** The id of the last accepted tree. */
  before: string;
  /** The id of the tree now. */
  after: string;
  /** Where the checks run, from the top of the work tree, which is "". */
  folder: string;
  /** The shell commands that gate the run. */
  checks: string[];
  /** Allows only additions to the tests. */
  strict: boolean;
  /** Lifts the guard for a path, whatever that is. */
  mayChange(path: string): boolean;
  /** Lifts it for the tests in every file, but not for what the checks run or how they end. */
  freesTests?: boolean;
}

/** All that is known of one change. */
export interface Inquiry extends Pick<Request, "folder" | "strict" | "mayChange"> {
  /** Whether the tests, helpers and fixtures in a file may change. */
  testsMayChange(path: string): boolean;
  trees: Trees;
  before: Suite;
  after: Suite;
  sides: Sides;
  /** The changed files that may hold tests or serve them. */
  paths: string[];
  product: ProductChange;
  /** What the same checks would run in another tree. */
  suiteOf(tree: Tree): Promise<Suite>;
}

export async function openInquiry(git: Git, request: Request): Promise<Inquiry> {
  const { folder, checks, strict, mayChange, freesTests = false } = request;
  const trees = await openTrees(git, request.before, request.after);
  const suiteOf = async (tree: Tree): Promise<Suite> => Suite.open(await planOf(tree, folder, checks));
  const [before, after] = await Promise.all([suiteOf(trees.before), suiteOf(trees.after)]);
  const sides = await sidesOf(trees, [before, after]);
  // Rust keeps tests inside the product's files.
  const rust = sides.product.filter((path) => languageOf(path) === "rust");
  const paths = [...sides.tests, ...rust, ...sides.checks.filter(isRunnerConfig)];
  const product = await productChange(trees, sides.product);
  const isAmongTests = (path: string): boolean =>
    !isRunnerConfig(path) && (servesTests(path) || languageOf(path) === "rust" || sides.tests.includes(path));
  const testsMayChange = (path: string): boolean => mayChange(path) || (freesTests && isAmongTests(path));
  return { trees, before, after, sides, paths, product, suiteOf, folder, strict, mayChange, testsMayChange };
}
