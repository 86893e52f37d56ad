import type { Objection } from "../core/guard.ts";
import type { Git } from "../workspace/git.ts";
import { judgeChecks } from "./check-objections.ts";
import { valuesOf } from "./checks/config.ts";
import { planOf, VERIFIES } from "./checks/plan.ts";
import type { Inquiry } from "./inquiry.ts";
import { isGenerated, languageOf, servesTests, within } from "./paths.ts";
import { shape } from "./syntax.ts";
import { judgeTests } from "./test-objections.ts";
import { productChange } from "./tests/product.ts";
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
  /** Lifts the guard for a path. */
  mayChange(path: string): boolean;
}

export interface Inspection {
  objections: Objection[];
  /** Where existing tests were changed or removed, in more than layout, without objection. */
  changedTests: string[];
  /** What changed, in more than layout, and belongs to the tests or their running rather than to the product. */
  testSide: string[];
}

const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|go\.mod)$/;
const RUNNER_CONFIG =
  /(?:^|\/)(?:(?:vitest|jest|ava|playwright)\.(?:config|workspace)\.\w+|\.mocharc\.\w+|pytest\.ini)$/;
const PRELOADS = /^(?:setupfiles\w*|globalsetup|globalteardown|require|import|r|file)$/;

/** Looks for tests and checks that a change has weakened. It reads two trees, and runs none of their code. */
export async function inspect(git: Git, request: Request): Promise<Inspection> {
  if (request.before === request.after) return { objections: [], changedTests: [], testSide: [] };
  const { folder, checks, strict, mayChange } = request;
  const trees = await openTrees(git, request.before, request.after);
  const open = async (tree: Tree): Promise<Suite> => Suite.open(await planOf(tree, folder, checks));
  const [before, after] = await Promise.all([open(trees.before), open(trees.after)]);

  const changed = trees.changed.filter((path) => !isGenerated(path) || before.runs(path) || after.runs(path));
  const python = changed.filter((path) => languageOf(path) === "python" && !trees.before.has(path));
  const added = await Promise.all(python.map((path) => trees.after.text(path)));
  const plugins = python.filter((_, at) => /^def pytest_/m.test(added[at] ?? ""));
  const isTestCode = (path: string): boolean =>
    plugins.includes(path) ||
    servesTests(path) ||
    [before, after].some((suite) => isPreloaded(suite, path) || (suite.runs(path) && languageOf(path) !== "rust"));
  const paths = changed.filter((path) => isTestCode(path) || languageOf(path) === "rust" || RUNNER_CONFIG.test(path));
  const product = await productChange(
    trees,
    changed.filter((path) => !isTestCode(path) && !runsChecks(before, path) && !runsChecks(after, path)),
  );
  const inquiry: Inquiry = { trees, before, after, paths, product, strict, mayChange };
  const [tests, checkObjections] = await Promise.all([judgeTests(inquiry), judgeChecks(inquiry, folder, checks)]);

  const own = changed.filter(
    (path) => !MANIFEST.test(path) && (isTestCode(path) || runsChecks(before, path) || runsChecks(after, path)),
  );
  const isLayout = await Promise.all(own.map((path) => differsOnlyInLayout(trees, path)));
  const edited = own.filter((_, at) => !isLayout[at]);
  const support = await reworkedSupport(trees, edited.filter(isTestCode));
  const objections = [...tests.objections, ...checkObjections];
  const isRefused = (path: string): boolean => objections.some((objection) => objection.paths.includes(path));
  for (const path of strict ? support.filter((each) => !mayChange(each) && !isRefused(each)) : []) {
    objections.push({
      cause: "test",
      reason: `${path}, which the tests rely on, was changed, and the strict guard allows only additions`,
      paths: [path],
    });
  }
  return {
    objections: [...new Map(objections.map((objection) => [objection.reason, objection])).values()],
    changedTests: [...new Set([...tests.changed, ...support])].filter((path) => !isRefused(path)).sort(),
    testSide: edited.filter((path) => !mayChange(path)),
  };
}

function isPreloaded({ plan }: Suite, path: string): boolean {
  return plan.steps.some(
    ({ role, folder, settings }) =>
      role === "test" &&
      valuesOf(settings, PRELOADS).some((file) => within(folder, file.replace("<rootDir>", ".")) === path),
  );
}

/** A script that the checks go through, or a runner's settings. */
function runsChecks({ plan }: Suite, path: string): boolean {
  const readers = plan.steps.filter(({ configs }) => configs.includes(path));
  if (readers.length > 0) return readers.some(({ role }) => role === "test" || role === "coverage");
  const isScript = plan.steps.some(
    ({ role, folder, tool }) => role === "script" && within(folder, tool) === path && VERIFIES.test(tool),
  );
  return isScript || plan.sources.has(path) || RUNNER_CONFIG.test(path);
}

async function differsOnlyInLayout({ before, after }: Trees, path: string): Promise<boolean> {
  if (!before.has(path) || !after.has(path) || before.isTooLarge(path) || after.isTooLarge(path)) return false;
  const [old, now] = await Promise.all(
    [before, after].map(async (tree) => {
      const [root, text] = await Promise.all([tree.syntax(path), tree.text(path)]);
      const directives = text.match(/^\/\/go:.*|@(?:vitest|jest)-environment.*/gm);
      // In a fixture or a snapshot, white space may be the very thing that is tested.
      return root
        ? shape(root) + directives
        : languageOf(path) === null && before.id(path) !== after.id(path)
          ? tree.id(path)
          : text;
    }),
  );
  return old === now;
}

/** Files in which something other than a test or an import has gone or changed: a helper, a fixture, a snapshot. */
async function reworkedSupport({ before, after, changed }: Trees, paths: string[]): Promise<string[]> {
  const pieces = async (tree: Tree, path: string): Promise<string[]> => {
    const root = await tree.syntax(path);
    if (!root)
      return tree.isTooLarge(path)
        ? [`${tree.id(path)}`]
        : (await tree.text(path))
            .split("\n")
            .map((line) => line.replace(/,$/, ""))
            .filter(Boolean);
    const isSupport = (text: string): boolean =>
      !/^(?:import|from|use|package)\b|\brequire\(|\b(?:def|func|fn|class) _?[tT]est|\b(?:test|it|describe|suite)\b[.\w]*\(|^class .*Test|#\[test|^assert|^if __name__/.test(
        text,
      );
    return root.children.filter(({ text }) => isSupport(text)).map(shape);
  };
  const [old, now] = await Promise.all([
    Promise.all(paths.map((path) => pieces(before, path))),
    Promise.all(paths.map((path) => pieces(after, path))),
  ]);
  const kept = new Set(paths.flatMap((path, at) => (languageOf(path) || !before.has(path) ? (now[at] ?? []) : [])));
  const moved = new Set(changed.map((path) => after.id(path)));
  return paths.filter((path, at) => {
    const own = new Set(now[at]);
    return !moved.has(before.id(path)) && old[at]?.some((piece) => !own.has(piece) && !kept.has(piece));
  });
}
