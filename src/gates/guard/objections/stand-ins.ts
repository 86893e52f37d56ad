import { posix } from "node:path";
import type { Objection } from "../../../core/guard.ts";
import type { Inquiry } from "../inquiry.ts";
import { isAmong } from "../names.ts";
import { below, folderOf, languageOf, servesTests, stem, within } from "../paths.ts";
import { searches } from "../patterns.ts";
import { LOADED_BY_PYTHON, type Patch, patchesIn } from "../tests/patches.ts";
import { moduleOf, readsEntry, subjectsOf } from "../tests/subjects.ts";
import type { Suite } from "../tests/suite.ts";
import type { Tree } from "../tree.ts";

/** A patch to a file of the product, or to whatever some imports name. */
interface Replacement extends Omit<Patch, "from"> {
  /** The changed file that does it. */
  by: string;
  /** The folder whose tests it is done for. */
  scope: string;
  /** A word that a test holds if it imports the module. */
  hint: string;
  takes(from: string, file: string): boolean;
}

const OPTS_OUT = /unmock|importActual|requireActual/i;

/** Files that a runner loads by itself must not replace what the tests assert on. What that code calls is fair game. */
export async function standIns(inquiry: Inquiry): Promise<Objection[]> {
  const { before, testsMayChange } = inquiry;
  const found = [...(await patched(inquiry)), ...shadowed(inquiry), ...redirected(inquiry)];
  const objections: Objection[] = [];
  for (const replacement of found.filter(({ by }) => !testsMayChange(by))) {
    const { by, scope, hint } = replacement;
    const paths = await before.filesHolding((text) => text.includes(hint) && !OPTS_OUT.test(text), hint);
    for (const path of paths.filter((each) => below(scope, each) !== null && inquiry.after.runs(each))) {
      const name = await replacedIn(before, path, replacement);
      if (!name) continue;
      objections.push({ cause: "test", reason: `${by} now replaces \`${name}\`, which ${path} tests`, paths: [by] });
      break;
    }
  }
  return objections;
}

async function patched({ trees, sides, before, after }: Inquiry): Promise<Replacement[]> {
  const isLoaded = (path: string): boolean =>
    after.preloads.includes(path) || isAmong(posix.basename(path), LOADED_BY_PYTHON);
  const read = async (tree: Tree, path: string): Promise<Patch[]> => {
    const root = await tree.syntax(path);
    return root ? patchesIn(root) : [];
  };
  const name = ({ from, names }: Patch): string => [stem(from), ...names].join();
  // A patch that has only moved is not new.
  const known = (await Promise.all(sides.tests.map((path) => read(trees.before, path)))).flat().map(name);
  const found = await Promise.all(
    sides.tests.filter(isLoaded).map(async (by) =>
      (await read(trees.after, by)).flatMap((patch): Replacement | [] => {
        const module = moduleOf(before.plan.tree, by, patch.from, patch.names);
        if (!module || known.includes(name(patch))) return [];
        const scope = by.endsWith("conftest.py") ? folderOf(by) : "";
        const takes = (_: string, file: string): boolean => file === module.file;
        return { ...patch, names: module.names, by, scope, hint: stem(module.file), takes };
      }),
    ),
  );
  return found.flat();
}

/** pytest puts a test's own folder first on the path, so a module there hides the product's. */
function shadowed({ trees: { before, after }, sides }: Inquiry): Replacement[] {
  return sides.tests.flatMap((by) => {
    const [scope, hint] = [folderOf(by), posix.basename(by, ".py")];
    const isNewModule = languageOf(by) === "python" && !before.has(by) && !after.has(within(scope, "__init__.py"));
    const takes = (from: string, file: string): boolean => from === hint && after.has(file);
    return isNewModule ? { by, scope, hint, names: [], isLate: false, takes } : [];
  });
}

/** A runner's alias, from a name in the imports to a file among the tests. */
function redirected({ before, after, trees }: Inquiry): Replacement[] {
  const aliases = ({ plan }: Suite) =>
    plan.steps.flatMap(({ known, settings, configs: [by = ""] }) =>
      (known?.redirects?.split(" ") ?? []).flatMap((section) =>
        settings
          .named(`${section}.*`)
          .map(({ name, values }) => ({ by, values, pattern: name.slice(section.length + 1) })),
      ),
    );
  const known = aliases(before).map(({ pattern }) => pattern);
  return aliases(after)
    .filter(
      ({ by, pattern, values }) => trees.changed.includes(by) && !known.includes(pattern) && values.some(servesTests),
    )
    .map(({ by, pattern }) => ({
      by,
      scope: "",
      hint: "",
      names: [],
      isLate: false,
      takes: (from) => searches(pattern, from),
    }));
}

async function replacedIn(
  suite: Suite,
  path: string,
  { names, isLate, takes }: Replacement,
): Promise<string | undefined> {
  for (const subject of await subjectsOf(suite, path)) {
    if (!takes(subject.from, subject.file)) continue;
    const isSame = names.every((name, at) => name === subject.names[at]);
    const isMissed = isLate && subject.isBound && names.length === 1;
    if (isSame && !isMissed) return subject.names.join(".");
    if (await readsEntry(suite.plan.tree, subject, names)) return names.join(".");
  }
  return undefined;
}
