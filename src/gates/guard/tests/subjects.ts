import { languageOf, servesTests } from "../paths.ts";
import { bindingsIn, descendants, dotted, NAME } from "../syntax.ts";
import type { Tree } from "../tree.ts";
import { importsOf, locate, reach } from "./imports.ts";
import { keysOf } from "./patches.ts";
import type { Suite } from "./suite.ts";

/** A function of the product's whose result a test asserts on. */
interface Subject {
  from: string;
  file: string;
  names: string[];
  /** The test took the function itself from the module, and not the module. */
  isBound: boolean;
}

/** Tables that tests have good reason to set. */
const KNOBS = /CONF|SETTING|OPTION|DEFAULT|ENV|FLAG|FEATURE|STATE|CACHE|PATH|DIR|URL|HOST|TIME|DELAY|RETR|LIMIT|PARAM/;
const CONSTANT = /^_?[A-Z][A-Z\d_]+$/;

export async function subjectsOf(suite: Suite, path: string): Promise<Subject[]> {
  const { tree } = suite.plan;
  const [root, { tests }] = await Promise.all([tree.syntax(path), suite.read(path)]);
  const imports = root ? importsOf(root) : [];
  const calls = new Set(tests.flatMap(({ assertions }) => assertions.flatMap(({ about }) => about ?? [])));
  return [...calls].flatMap((call) => {
    const { from, names } = reach(imports, call);
    const module = moduleOf(tree, path, from, names);
    return module ? { ...module, from, isBound: !call.includes(".") } : [];
  });
}

/** The product's file that some names lead to, and the names that are left. In Python the first may be modules. */
export function moduleOf(
  tree: Tree,
  importer: string,
  from: string,
  names: string[],
): Pick<Subject, "file" | "names"> | null {
  for (let taken = languageOf(importer) === "python" ? names.length : 0; taken >= 0; taken--) {
    const file = locate(tree, importer, [from, ...names.slice(0, taken)].join("."));
    if (file) return servesTests(file) ? null : { file, names: names.slice(taken) };
  }
  return null;
}

/** Whether a function reads an entry of a table of constants: one that its module writes out and never changes. */
export async function readsEntry(
  tree: Tree,
  { file, names: [name = ""] }: Subject,
  [table = "", key = ""]: string[],
): Promise<boolean> {
  const isFixed = CONSTANT.test(table) && !KNOBS.test(`${table} ${key.toUpperCase()}`);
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
