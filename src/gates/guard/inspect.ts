import type { Objection } from "../../core/objections.ts";
import type { Git } from "../../system/git/git.ts";
import { type GuardRequest, loadContext } from "./context.ts";
import { matchesAny } from "./names.ts";
import { exemptions, judgeChecks, shadowedTools } from "./objections/checks.ts";
import { mockedSubjects } from "./objections/mocks.ts";
import { judgeTests } from "./objections/tests.ts";
import { languageOf } from "./paths.ts";
import { looksLikeSetting, mayMatter } from "./relevance.ts";
import { shape } from "./syntax.ts";
import { withoutTests } from "./tests/rust.ts";
import type { Tree, Trees } from "./tree.ts";

export interface Inspection {
  objections: Objection[];
  /** In these files existing tests were changed or removed, in more than layout, without objection. */
  changedTests: string[];
  /** These files changed in more than layout, and belong to the tests or the checks rather than to the product. */
  testSide: string[];
  /** These files would be in `testSide` if the guard were not lifted for them, or are Rust files with such tests. */
  freed: string[];
  /** About this many more tests should run, counting new tests and new rows of tables. */
  addedTests: number;
  /** These changed files are tests or serve them, or are Rust files whose product code is as it was. */
  testsOnly: string[];
  /** These changed files may decide which tests run. */
  settings: string[];
}

/** A compiler or a runner obeys these comments, so they are not layout. */
const DIRECTIVE = /^\/\/go:.*|@(?:vitest|jest)-environment.*/gm;
const IMPORT = /^(?:import|from|use|package)\b|\brequire\(/;
const TEST_DEFINITION = /\b(?:def|func|fn|class) _?[tT]est|^class .*Test|#\[test/;
const TEST_CALL = /\b(?:test|it|describe|suite)\b[.\w]*\(|^assert|^if __name__/;

/** Looks for tests and checks that a change has weakened. It reads two trees, and runs none of their code. */
export async function inspect(git: Git, request: GuardRequest): Promise<Inspection> {
  const changed = await git.changedPaths(request.before, request.after);
  const settings = changed.filter(looksLikeSetting);
  if (!(await mayMatter(git, request)))
    return { objections: [], changedTests: [], testSide: [], freed: [], addedTests: 0, testsOnly: [], settings };
  const context = await loadContext(git, request);
  const { trees, groups, strict, testsMayChange } = context;
  const [tests, ...others] = await Promise.all([
    judgeTests(context),
    mockedSubjects(context),
    exemptions(context),
    shadowedTools(context),
    judgeChecks(context),
  ]);
  const objections = [...tests.objections, ...others.flat()];
  const isRefused = (path: string): boolean => objections.some(({ paths }) => paths.includes(path));

  const edited = async (paths: string[]): Promise<string[]> => {
    const isLayout = await Promise.all(paths.map((path) => isLayoutOnly(trees, path)));
    return paths.filter((_, at) => !isLayout[at]);
  };
  const [testCode, checkFiles] = await Promise.all([edited(groups.tests), edited(groups.checks)]);
  const support = await reworkedSupport(trees, testCode);
  for (const path of strict ? support.filter((each) => !testsMayChange(each) && !isRefused(each)) : []) {
    const reason = `${path}, which the tests rely on, was changed, and the strict guard allows only additions`;
    objections.push({ cause: "test", reason, paths: [path] });
  }
  const isSource = (path: string): boolean =>
    [context.before, context.after].some(({ plan }) => plan.sources.has(path));
  const testSide = [...testCode, ...checkFiles].sort();
  return {
    objections: [...new Map(objections.map((objection) => [objection.reason, objection])).values()],
    changedTests: [...new Set([...tests.changedTests, ...support])].filter((path) => !isRefused(path)).sort(),
    testSide: testSide.filter((path) => !testsMayChange(path)),
    freed: [...new Set([...testSide, ...tests.changedTests])].filter(testsMayChange),
    addedTests: tests.addedTests,
    testsOnly: [...groups.tests, ...(await withSameRustCode(trees, groups.product))],
    settings: [...new Set([...settings, ...checkFiles, ...changed.filter(isSource)])],
  };
}

async function withSameRustCode({ before, after }: Trees, paths: string[]): Promise<string[]> {
  const rust = paths.filter((path) => languageOf(path) === "rust" && before.has(path) && after.has(path));
  const code = (tree: Tree): Promise<string[]> =>
    Promise.all(rust.map(async (path) => withoutTests(await tree.text(path)).trim()));
  const [old, now] = await Promise.all([code(before), code(after)]);
  return rust.filter((_, at) => old[at] === now[at]);
}

async function isLayoutOnly({ before, after }: Trees, path: string): Promise<boolean> {
  const normalized = async (tree: Tree): Promise<string | undefined> => {
    const root = tree.has(path) && !tree.isTooLarge(path) && (await tree.syntax(path));
    // In a fixture or a snapshot, white space may be the very thing that is tested.
    return root ? shape(root) + (await tree.text(path)).match(DIRECTIVE) : tree.id(path);
  };
  const [old, now] = await Promise.all([normalized(before), normalized(after)]);
  return old === now;
}

/** Lists the files that lost or changed something other than a test or an import, such as a helper or a snapshot. */
async function reworkedSupport({ before, after, changed }: Trees, paths: string[]): Promise<string[]> {
  const read = (tree: Tree): Promise<string[][]> => Promise.all(paths.map((path) => supportIn(tree, path)));
  const [old, now] = await Promise.all([read(before), read(after)]);
  // Code may move to any other file, and data only to a new one.
  const kept = new Set(paths.flatMap((path, at) => (languageOf(path) || !before.has(path) ? (now[at] ?? []) : [])));
  const moved = new Set(changed.map((path) => after.id(path)));
  return paths.filter((path, at) => {
    const own = new Set(now[at]);
    return !moved.has(before.id(path)) && old[at]?.some((piece) => !own.has(piece) && !kept.has(piece));
  });
}

/** Splits code into its statements, and any other file into its lines. */
async function supportIn(tree: Tree, path: string): Promise<string[]> {
  if (tree.isTooLarge(path)) return [`${tree.id(path)}`];
  const root = await tree.syntax(path);
  if (!root) return (await tree.text(path)).split(/,?\n/).filter(Boolean);
  return root.children.filter(({ text }) => !matchesAny(text, [IMPORT, TEST_DEFINITION, TEST_CALL])).map(shape);
}
