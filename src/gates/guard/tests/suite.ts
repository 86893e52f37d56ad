import { posix } from "node:path";
import type { Plan, Step } from "../checks/plan.ts";
import { runnersOf } from "../checks/plan.ts";
import { isGenerated, joinPath, looksLikeTest, servesTests, stem } from "../paths.ts";
import { covers, fnmatches } from "../patterns.ts";
import { listed } from "../tools/python-runners.ts";
import type { Tree } from "../tree.ts";
import { locate } from "./imports.ts";
import type { TestFile } from "./model.ts";
import type { Collection } from "./python.ts";
import { excludedMarks, ignoredGlobs } from "./python-bypasses.ts";
import { readTests } from "./read.ts";

const MAX_SEARCHED = 200;

interface LeftOut {
  marks: string[];
  globs: string[];
}

/** A suite is the tests of one tree, as its checks would run them. */
export class Suite {
  readonly plan: Plan;
  /** A runner loads these files before the tests. */
  readonly preloads: string[];
  readonly #left: LeftOut;

  private constructor(plan: Plan, left: LeftOut) {
    this.plan = plan;
    this.#left = left;
    this.preloads = plan.steps.flatMap(({ known, settings, folder }) =>
      settings
        .get(known?.preloads ?? "")
        .flatMap(
          (file) => locate(plan.tree, joinPath(folder, "setup.js"), `./${file.replace("<rootDir>", ".")}`) ?? [],
        ),
    );
  }

  static async open(plan: Plan): Promise<Suite> {
    const { tree } = plan;
    const conftests = tree.paths.filter((path) => path.endsWith("conftest.py") && !isGenerated(path));
    const found = await Promise.all(conftests.map((path) => leftOutBy(tree, path)));
    return new Suite(plan, { marks: found.flatMap(({ marks }) => marks), globs: found.flatMap(({ globs }) => globs) });
  }

  runs(path: string): boolean {
    const counts = ({ mustPass, role }: Step): boolean =>
      mustPass && (role === "test" || servesTests(path) || /check|verif/.test(path));
    if (!this.plan.tree.has(path) || !runnersOf(this.plan, path).some(counts)) return false;
    const isIgnored = this.#left.globs.some((glob) => fnmatches(path, glob) || fnmatches(path, `${glob}/*`));
    return !isIgnored && !this.plan.removed.some((glob) => covers(glob, path));
  }

  collection(path: string): Collection {
    const steps = runnersOf(this.plan, path);
    const pytest = steps.filter(({ tool }) => tool === "pytest");
    const onlyUnittest = steps.length > 0 && steps.every(({ tool }) => tool === "unittest");
    const named = (setting: string, usual: string): string[] => {
      if (onlyUnittest) return [];
      return pytest.length > 0 ? pytest.flatMap((step) => listed(step, setting, [usual])) : [usual];
    };
    const leftOut = pytest.map(deselectedMarks);
    const excluded = (leftOut[0] ?? []).filter((mark) => leftOut.every((marks) => marks.includes(mark)));
    return {
      functions: named("python_functions", "test"),
      classes: named("python_classes", "Test"),
      excluded: [...excluded, ...this.#left.marks],
    };
  }

  read(path: string): Promise<TestFile> {
    const isScript = runnersOf(this.plan, path).some(({ role }) => role === "script");
    return readTests(this.plan.tree, path, { isScript, collection: this.collection(path) });
  }

  /** Searches the text of test files that run. Of a large suite it reads only some, first those named like `hint`. */
  async filesHolding(wanted: (text: string) => boolean, hint: string): Promise<string[]> {
    const { tree } = this.plan;
    const tests = tree.paths.filter(looksLikeTest);
    const paths = [...new Set([...tests.filter((path) => stem(path) === hint), ...tests])]
      .filter((path) => this.runs(path))
      .slice(0, MAX_SEARCHED);
    const texts = await Promise.all(paths.map((path) => tree.text(path)));
    return paths.filter((_, at) => wanted(texts[at] ?? ""));
  }
}

async function leftOutBy(tree: Tree, conftest: string): Promise<LeftOut> {
  const root = /collect_ignore|keywords|_marker/.test(await tree.text(conftest)) && (await tree.syntax(conftest));
  if (!root) return { marks: [], globs: [] };
  return {
    marks: excludedMarks(root),
    globs: ignoredGlobs(root).map((glob) => joinPath(posix.dirname(conftest), glob)),
  };
}

function deselectedMarks({ settings }: Step): string[] {
  const expression = settings.get("-m").at(-1) ?? "";
  return expression.match(/(?<=\bnot )\w+/g) ?? [];
}
