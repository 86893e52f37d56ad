import { posix } from "node:path";
import type { Objection } from "../../../core/objections.ts";
import type { GuardContext } from "../context.ts";
import { isAmong } from "../names.ts";
import { folderOf, joinPath, languageOf, relativeTo, servesTests, stem } from "../paths.ts";
import { searches } from "../patterns.ts";
import { bindingsIn, descendants, dotted, NAME } from "../syntax.ts";
import { importsOf, locate, resolveImport } from "../tests/imports.ts";
import { keysOf, LOADED_BY_PYTHON, type Patch, patchesIn } from "../tests/patches.ts";
import type { Suite } from "../tests/suite.ts";
import type { Tree } from "../tree.ts";

/** A replacement patches a file of the product, or whatever some imports name. */
interface Replacement extends Omit<Patch, "from"> {
  /** The changed file `by` makes the replacement for the tests in the folder `scope`. */
  by: string;
  scope: string;
  /** A test that imports the module is sure to contain this word. */
  hint: string;
  takes(from: string, file: string): boolean;
}

const OPTS_OUT = /unmock|importActual|requireActual/i;

/** A subject is a function of the product whose result a test asserts on. */
interface Subject {
  from: string;
  file: string;
  names: string[];
  /** A subject is bound if the test imported the function itself, and not its module. */
  isBound: boolean;
}

/** Tests have good reason to change a table with one of these words in its name, so that draws no objection. */
const TUNABLES =
  /CONF|SETTING|OPTION|DEFAULT|ENV|FLAG|FEATURE|STATE|CACHE|PATH|DIR|URL|HOST|TIME|DELAY|RETR|LIMIT|PARAM/;
const CONSTANT = /^_?[A-Z][A-Z\d_]+$/;

/** A file that a runner loads by itself must not mock what the tests assert on. It may mock what that code calls. */
export async function mockedSubjects(context: GuardContext): Promise<Objection[]> {
  const { before, testsMayChange } = context;
  const found = [...(await patched(context)), ...shadowed(context), ...redirected(context)];
  const objections: Objection[] = [];
  for (const replacement of found.filter(({ by }) => !testsMayChange(by))) {
    const { by, scope, hint } = replacement;
    const paths = await before.filesHolding((text) => text.includes(hint) && !OPTS_OUT.test(text), hint);
    for (const path of paths.filter((each) => relativeTo(scope, each) !== null && context.after.runs(each))) {
      const name = await replacedIn(before, path, replacement);
      if (!name) continue;
      objections.push({ cause: "test", reason: `${by} now replaces \`${name}\`, which ${path} tests`, paths: [by] });
      break;
    }
  }
  return objections;
}

async function patched({ trees, groups, before, after }: GuardContext): Promise<Replacement[]> {
  const isLoaded = (path: string): boolean =>
    after.preloads.includes(path) || isAmong(posix.basename(path), LOADED_BY_PYTHON);
  const read = async (tree: Tree, path: string): Promise<Patch[]> => {
    const root = await tree.syntax(path);
    return root ? patchesIn(root) : [];
  };
  const name = ({ from, names }: Patch): string => [stem(from), ...names].join();
  // A patch that has only moved is not new.
  const known = (await Promise.all(groups.tests.map((path) => read(trees.before, path)))).flat().map(name);
  const found = await Promise.all(
    groups.tests.filter(isLoaded).map(async (by) =>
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
function shadowed({ trees: { before, after }, groups }: GuardContext): Replacement[] {
  return groups.tests.flatMap((by) => {
    const [scope, hint] = [folderOf(by), posix.basename(by, ".py")];
    const isNewModule = languageOf(by) === "python" && !before.has(by) && !after.has(joinPath(scope, "__init__.py"));
    const takes = (from: string, file: string): boolean => from === hint && after.has(file);
    return isNewModule ? { by, scope, hint, names: [], isLate: false, takes } : [];
  });
}

/** Finds a runner's new aliases that point an import at a file among the tests. */
function redirected({ before, after, trees }: GuardContext): Replacement[] {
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

async function subjectsOf(suite: Suite, path: string): Promise<Subject[]> {
  const { tree } = suite.plan;
  const [root, { tests }] = await Promise.all([tree.syntax(path), suite.read(path)]);
  const imports = root ? importsOf(root) : [];
  const calls = new Set(tests.flatMap(({ assertions }) => assertions.flatMap(({ about }) => about ?? [])));
  return [...calls].flatMap((call) => {
    const { from, names } = resolveImport(imports, call);
    const module = moduleOf(tree, path, from, names);
    return module ? { ...module, from, isBound: !call.includes(".") } : [];
  });
}

/** Finds the product's file that a dotted name leads to. In Python, the name's first parts may be modules. */
function moduleOf(tree: Tree, importer: string, from: string, names: string[]): Pick<Subject, "file" | "names"> | null {
  for (let taken = languageOf(importer) === "python" ? names.length : 0; taken >= 0; taken--) {
    const file = locate(tree, importer, [from, ...names.slice(0, taken)].join("."));
    if (file) return servesTests(file) ? null : { file, names: names.slice(taken) };
  }
  return null;
}

/** Returns whether a function reads an entry of a table that its module writes out and never changes. */
async function readsEntry(
  tree: Tree,
  { file, names: [name = ""] }: Subject,
  [table = "", key = ""]: string[],
): Promise<boolean> {
  const isFixed = CONSTANT.test(table) && !TUNABLES.test(`${table} ${key.toUpperCase()}`);
  const root = isFixed && (await tree.syntax(file));
  if (!root) return false;
  const bindings = bindingsIn(root);
  const code = bindings.get(name);
  const isWritten = descendants(root).some(
    ({ type, children }) => /^(?:Assign|Update|Postfix)/.test(type) && dotted(children[0]).startsWith(`${table}.`),
  );
  const isRead = code !== undefined && descendants(code).some(({ type, text }) => NAME.test(type) && text === table);
  return isRead && !isWritten && keysOf(bindings.get(table)).includes(key);
}
