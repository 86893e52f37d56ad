import { posix } from "node:path";
import type { Plan, Step } from "../checks/plan.ts";
import { runnersOf } from "../checks/reach.ts";
import { isGenerated, looksLikeTest, servesTests, stem, within } from "../paths.ts";
import { covers, fnmatches } from "../patterns.ts";
import { listed } from "../tools/pytest.ts";
import { locate } from "./imports.ts";
import type { TestFile } from "./model.ts";
import type { Collection } from "./python.ts";
import { barredMarks, ignoredGlobs } from "./python-tricks.ts";
import { readTests } from "./read.ts";

const MAX_SEARCHED = 200;

/** The tests of one state, as its checks would run them. */
export class Suite {
  readonly plan: Plan;
  /** The files that a runner loads before the tests. */
  readonly preloads: string[];
  /** What the conftest.py files leave out. */
  readonly #left: { marks: string[]; globs: string[] };

  private constructor(plan: Plan, left: { marks: string[]; globs: string[] }) {
    this.plan = plan;
    this.#left = left;
    this.preloads = plan.steps.flatMap(({ known, settings, folder }) =>
      settings
        .get(known?.preloads ?? "")
        .flatMap((file) => locate(plan.tree, within(folder, "setup.js"), `./${file.replace("<rootDir>", ".")}`) ?? []),
    );
  }

  static async open(plan: Plan): Promise<Suite> {
    const { tree } = plan;
    const conftests = tree.paths.filter((path) => path.endsWith("conftest.py") && !isGenerated(path));
    const found = await Promise.all(
      conftests.map(async (path) => {
        const root = /collect_ignore|keywords|_marker/.test(await tree.text(path)) && (await tree.syntax(path));
        return root
          ? [{ marks: barredMarks(root), globs: ignoredGlobs(root).map((glob) => within(posix.dirname(path), glob)) }]
          : [];
      }),
    );
    return new Suite(plan, {
      marks: found.flat().flatMap(({ marks }) => marks),
      globs: found.flat().flatMap(({ globs }) => globs),
    });
  }

  /** Whether a check that must pass runs the file. */
  runs(path: string): boolean {
    const counts = ({ gates, role }: Step): boolean =>
      gates && (role === "test" || servesTests(path) || /check|verif/.test(path));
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
    const leftOut = pytest.map(
      ({ settings }): string[] =>
        settings
          .get("-m")
          .at(-1)
          ?.match(/(?<=\bnot )\w+/g) ?? [],
    );
    const barred = (leftOut[0] ?? []).filter((mark) => leftOut.every((marks) => marks.includes(mark)));
    return {
      functions: named("python_functions", "test"),
      classes: named("python_classes", "Test"),
      barred: [...barred, ...this.#left.marks],
    };
  }

  read(path: string): Promise<TestFile> {
    const isScript = runnersOf(this.plan, path).some(({ role }) => role === "script");
    return readTests(this.plan.tree, path, { isScript, collection: this.collection(path) });
  }

  /** Test files that run, by their text. Of a large suite only some are searched, first those with a name like `hint`. */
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
