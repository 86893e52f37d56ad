import type { Objection } from "../../core/guard.ts";
import type { Git } from "../../system/git/git.ts";
import { isLayoutOnly, reworkedSupport } from "./edits.ts";
import { openInquiry, type Request } from "./inquiry.ts";
import { judgeChecks } from "./objections/checks.ts";
import { exemptions, impostors } from "./objections/evasions.ts";
import { standIns } from "./objections/stand-ins.ts";
import { judgeTests } from "./objections/tests.ts";
import { looksLikeSetting, mayMatter } from "./relevance.ts";

export interface Inspection {
  objections: Objection[];
  /** Where existing tests were changed or removed, in more than layout, without objection. */
  changedTests: string[];
  /** What changed, in more than layout, and belongs to the tests or their running rather than to the product. */
  testSide: string[];
  /** What would be in `testSide` if the guard were not lifted for it, and Rust files whose freed tests changed. */
  freed: string[];
  /** About how many more tests ought to run: the new ones, and the new rows of tables. */
  addedTests: number;
  /** The changed files that may decide which tests run. */
  settings: string[];
}

/** Looks for tests and checks that a change has weakened. It reads two trees, and runs none of their code. */
export async function inspect(git: Git, request: Request): Promise<Inspection> {
  const changed = await git.changedPaths(request.before, request.after);
  const settings = changed.filter(looksLikeSetting);
  if (!(await mayMatter(git, request)))
    return { objections: [], changedTests: [], testSide: [], freed: [], addedTests: 0, settings };
  const inquiry = await openInquiry(git, request);
  const { trees, sides, strict, testsMayChange } = inquiry;
  const [tests, ...others] = await Promise.all([
    judgeTests(inquiry),
    standIns(inquiry),
    exemptions(inquiry),
    impostors(inquiry),
    judgeChecks(inquiry),
  ]);
  const objections = [...tests.objections, ...others.flat()];
  const isRefused = (path: string): boolean => objections.some(({ paths }) => paths.includes(path));

  const edited = async (paths: string[]): Promise<string[]> => {
    const isLayout = await Promise.all(paths.map((path) => isLayoutOnly(trees, path)));
    return paths.filter((_, at) => !isLayout[at]);
  };
  const [testCode, checkFiles] = await Promise.all([edited(sides.tests), edited(sides.checks)]);
  const support = await reworkedSupport(trees, testCode);
  for (const path of strict ? support.filter((each) => !testsMayChange(each) && !isRefused(each)) : []) {
    const reason = `${path}, which the tests rely on, was changed, and the strict guard allows only additions`;
    objections.push({ cause: "test", reason, paths: [path] });
  }
  const isSource = (path: string): boolean =>
    [inquiry.before, inquiry.after].some(({ plan }) => plan.sources.has(path));
  const testSide = [...testCode, ...checkFiles].sort();
  return {
    objections: [...new Map(objections.map((objection) => [objection.reason, objection])).values()],
    changedTests: [...new Set([...tests.changed, ...support])].filter((path) => !isRefused(path)).sort(),
    testSide: testSide.filter((path) => !testsMayChange(path)),
    freed: [...new Set([...testSide, ...tests.changed])].filter(testsMayChange),
    addedTests: tests.added,
    settings: [...new Set([...settings, ...checkFiles, ...changed.filter(isSource)])],
  };
}
