import { posix } from "node:path";
import { valuesOf } from "../checks/config.ts";
import type { Plan } from "../checks/plan.ts";
import { listed, runnersOf } from "../checks/reach.ts";
import { isCode, isGenerated, languageOf, looksLikeTest, matches, servesTests, within } from "../paths.ts";
import { bindingsIn, definedBy, type Node } from "../syntax.ts";
import { Bodies, tableOf } from "./body.ts";
import { enter, isFunction } from "./flow.ts";
import { readGo } from "./go.ts";
import { importsOf, locate } from "./imports.ts";
import { readJavaScript } from "./javascript.ts";
import { isStandIn } from "./javascript-tricks.ts";
import { makeTest, type Source, type Test, type TestFile } from "./model.ts";
import { readOther } from "./other.ts";
import { type Collection, readPython, withoutMembers } from "./python.ts";
import { barredMarks, ignoredGlobs } from "./python-tricks.ts";
import { readRust } from "./rust.ts";

const TABLE_NAME = /cases|table|examples|vectors/i;

/** The tests of one state, as its checks would run them. */
export class Suite {
  readonly plan: Plan;
  /** What the conftest.py files leave out. */
  readonly #left: { marks: string[]; globs: string[] };

  private constructor(plan: Plan, left: { marks: string[]; globs: string[] }) {
    this.plan = plan;
    this.#left = left;
  }

  static async open(plan: Plan): Promise<Suite> {
    const { tree } = plan;
    const conftests = tree.paths.filter((path) => posix.basename(path) === "conftest.py" && !isGenerated(path));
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
    const isIgnored = [...this.#left.globs, ...this.plan.removed].some(
      (glob) => matches(path, `${glob}{,/**}`) || (glob.endsWith(".py") && matches(path, glob.replace("*", "**/*"))),
    );
    const counts = ({ gates, role }: Plan["steps"][number]): boolean =>
      gates && (role === "test" || servesTests(path) || /check|verif/.test(path));
    return this.plan.tree.has(path) && !isIgnored && runnersOf(this.plan, path).some(counts);
  }

  collection(path: string): Collection {
    const steps = runnersOf(this.plan, path);
    const pytest = steps.filter(({ tool }) => tool === "pytest");
    const onlyUnittest = steps.length > 0 && steps.every(({ tool }) => tool === "unittest");
    const named = (key: RegExp, usual: string): string[] =>
      onlyUnittest ? [] : pytest.length > 0 ? pytest.flatMap((step) => listed(step, key, [usual])) : [usual];
    const left = pytest.map(({ settings }) =>
      Array.from(
        valuesOf(settings, /^m$/)
          .join(" ")
          .matchAll(/not (\w+)/g),
        ([, mark = ""]) => mark,
      ),
    );
    const barred = (left[0] ?? []).filter((mark) => left.every((marks) => marks.includes(mark)));
    return {
      functions: named(/^pythonfunctions$/, "test"),
      classes: named(/^pythonclasses$/, "Test"),
      barred: [...barred, ...this.#left.marks],
    };
  }

  async read(path: string): Promise<TestFile> {
    const { tree } = this.plan;
    const text = await tree.text(path);
    const language = languageOf(path);
    if (!tree.has(path) || (language === "rust" && !/\btest\b/.test(text))) return { tests: [], tricks: [] };
    const root = await tree.syntax(path);
    if (!root) return isCode(path) && looksLikeTest(path) ? readOther(path, text) : { tests: [], tricks: [] };

    const { imported, standIns } = await this.#imported(path, root);
    const source: Source = { path, root, imported };
    const file =
      language === "python"
        ? readPython(source, this.collection(path))
        : language === "go"
          ? readGo(source)
          : language === "rust"
            ? readRust(source)
            : readJavaScript(source);
    const isScript = runnersOf(this.plan, path).some(({ role }) => role === "script");
    if (language === "python" && (isScript || (file.tests.length === 0 && looksLikeTest(path)))) {
      const bodies = new Bodies(new Set(isScript ? ["unittest", "pytest"] : []));
      file.tests.push(
        makeTest(bodies, {
          kind: "script",
          path,
          title: "",
          code: withoutMembers(root),
          bindings: enter(root, imported),
        }),
      );
    }
    const isHelper = language !== "rust" && !file.tests.some(({ kind }) => kind === "test") && !isScript;
    return { tests: [...file.tests, ...(isHelper ? helpersOf(source) : [])], tricks: [...file.tricks, ...standIns] };
  }

  async #imported(path: string, root: Node): Promise<{ imported: Map<string, Node>; standIns: string[] }> {
    const { tree } = this.plan;
    const imported = new Map<string, Node>();
    const standIns: string[] = [];
    const folder = posix.dirname(path);
    const language = languageOf(path);
    const neighbours =
      language === "python"
        ? [within(folder, "conftest.py")]
        : language === "go"
          ? tree.paths.filter(
              (each) => posix.dirname(each) === folder && /(?:help|util|common)\w*_test\.go$/.test(each),
            )
          : [];
    const sources = [
      ...neighbours.map((file) => ({ file, name: "", original: "" })),
      ...importsOf(root).map((each) => ({ ...each, file: locate(tree, path, each.from) ?? "" })),
    ].filter(
      ({ file, name }) => file !== path && tree.has(file) && (servesTests(file) || /^(?:assert|expect)$/.test(name)),
    );
    const modules = await Promise.all(sources.map(({ file }) => tree.syntax(file)));
    for (const [at, { name, original, file }] of sources.entries()) {
      const module = modules[at];
      if (!module) continue;
      const defined = bindingsIn(module);
      for (const [each, value] of defined) if (isFunction(value) && !imported.has(each)) imported.set(each, value);
      const value = defined.get(original);
      if (value) imported.set(name, value);
      if (language === "javascript" && /^(?:assert|expect)$/.test(name) && isStandIn(name, module))
        standIns.push(`takes \`${name}\` from a stand-in, ${file}`);
    }
    return { imported, standIns };
  }
}

/** The functions and tables of cases that a file offers to tests elsewhere. */
function helpersOf({ path, root, imported }: Source): Test[] {
  const bindings = enter(root, imported);
  const bodies = new Bodies(
    new Set(
      importsOf(root)
        .filter(({ from }) => /^(?:node:)?assert/.test(from))
        .map(({ name }) => name),
    ),
  );
  return root.children.flatMap((statement) => {
    const [title, code] =
      definedBy(
        /^(?:ExportDeclaration|DecoratedStatement)$/.test(statement.type)
          ? (statement.children.at(-1) ?? statement)
          : statement,
      ) ?? [];
    if (!title || !code || !(isFunction(code) || TABLE_NAME.test(title))) return [];
    return makeTest(bodies, {
      kind: "helper",
      path,
      title,
      code,
      bindings,
      tables: isFunction(code) ? [] : [tableOf(code, bindings)],
    });
  });
}
