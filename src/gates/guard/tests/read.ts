import { posix } from "node:path";
import { isAmong } from "../names.ts";
import { isCode, joinPath, type Language, languageOf, looksLikeTest, servesTests } from "../paths.ts";
import { bindingsIn, definedBy, type Node, undecorated } from "../syntax.ts";
import type { Tree } from "../tree.ts";
import { Bodies } from "./body.ts";
import { enter, isFunction } from "./flow.ts";
import { readGo } from "./go.ts";
import { assertNames, importsOf, locate } from "./imports.ts";
import { readJavaScript } from "./javascript.ts";
import { isStub } from "./javascript-bypasses.ts";
import { makeTest, type Source, type Test, type TestFile } from "./model.ts";
import { readOther } from "./other-languages.ts";
import { tableOf } from "./parts.ts";
import { type Collection, readPython, withoutMembers } from "./python.ts";
import { readRust } from "./rust.ts";

interface Running {
  /** A script is a file that the checks run by itself, with no runner. */
  isScript: boolean;
  collection: Collection;
}

const READERS = { javascript: readJavaScript, python: readPython, go: readGo, rust: readRust };
const GO_HELPERS = "*help*_test.go *util*_test.go *common*_test.go";
const TABLE_NAME = /cases|table|examples|vectors/i;

/** Reading the tests costs more than parsing them. The key in the inner map has all else that the reading depends on. */
const readings = new WeakMap<Node, Map<string, TestFile>>();

export async function readTests(tree: Tree, path: string, running: Running): Promise<TestFile> {
  const [text, language] = [await tree.text(path), languageOf(path)];
  const nothing: TestFile = { tests: [], bypasses: [] };
  if (!tree.has(path) || (language === "rust" && !/\b(?:rs)?test(?:_case)?\b/.test(text))) return nothing;
  const root = await tree.syntax(path);
  if (!root || !language) return isCode(path) && looksLikeTest(path) ? readOther(path, text) : nothing;

  const { imported, stubs, ids } = await importedBy(tree, path, root);
  const key = JSON.stringify([running, ids]);
  const known = readings.get(root) ?? new Map<string, TestFile>();
  const { tests, parents = [], bypasses } = known.get(key) ?? testsOf({ path, root, imported }, language, running);
  readings.set(root, known.set(key, { tests, parents, bypasses }));
  // Callers tell tests apart by their identity, so each gets its own.
  const copy = (test: Test): Test => ({ ...test });
  return { tests: tests.map(copy), parents: parents.map(copy), bypasses: [...bypasses, ...stubs] };
}

function testsOf(source: Source, language: Language, { isScript, collection }: Running): TestFile {
  const { path, root, imported } = source;
  const { tests, parents = [], bypasses } = READERS[language](source, collection);
  if (language === "python" && (isScript || (tests.length === 0 && looksLikeTest(path)))) {
    const bodies = new Bodies(new Set(isScript ? ["unittest", "pytest"] : []));
    const bindings = enter(root, imported);
    tests.push(makeTest(bodies, { kind: "script", path, title: "", code: withoutMembers(root), bindings }));
  }
  const isHelper = language !== "rust" && !isScript && !tests.some(({ kind }) => kind === "test");
  return { tests: [...tests, ...(isHelper ? helpersOf(source) : [])], parents, bypasses };
}

/** Collects the definitions that a file takes from the tests' other files. `ids` has the paths and versions of those. */
async function importedBy(
  tree: Tree,
  path: string,
  root: Node,
): Promise<{ imported: Map<string, Node>; stubs: string[]; ids: string[] }> {
  const isAssertion = (name: string): boolean => languageOf(path) === "javascript" && isAmong(name, "assert expect");
  const sources = [
    ...neighboursOf(tree, path).map((file) => ({ file, name: "", original: "" })),
    ...importsOf(root).map((each) => ({ ...each, file: locate(tree, path, each.from) ?? "" })),
  ].filter(({ file, name }) => file !== path && tree.has(file) && (servesTests(file) || isAssertion(name)));
  const modules = await Promise.all(sources.map(({ file }) => tree.syntax(file)));
  const imported = new Map<string, Node>();
  const stubs: string[] = [];
  for (const [at, { name, original, file }] of sources.entries()) {
    const module = modules[at];
    if (!module) continue;
    const defined = bindingsIn(module);
    for (const [each, value] of defined) if (isFunction(value) && !imported.has(each)) imported.set(each, value);
    const value = defined.get(original);
    if (value) imported.set(name, value);
    if (isAssertion(name) && isStub(name, module)) stubs.push(`takes \`${name}\` from a stand-in, ${file}`);
  }
  return { imported, stubs, ids: sources.map(({ file, name }) => `${tree.id(file)} ${name} ${file}`) };
}

/** Lists the files whose definitions a test can use without an import. */
function neighboursOf(tree: Tree, path: string): string[] {
  const folder = posix.dirname(path);
  if (languageOf(path) === "python") return [joinPath(folder, "conftest.py")];
  if (languageOf(path) !== "go") return [];
  return tree.paths.filter((each) => posix.dirname(each) === folder && isAmong(posix.basename(each), GO_HELPERS));
}

/** Lists the functions and tables of cases that a file offers to tests elsewhere. */
function helpersOf({ path, root, imported }: Source): Test[] {
  const bindings = enter(root, imported);
  const bodies = new Bodies(assertNames(root));
  return root.children.flatMap((statement) => {
    const [title, code] = definedBy(undecorated(statement)) ?? [];
    if (!title || !code || !(isFunction(code) || TABLE_NAME.test(title))) return [];
    const tables = isFunction(code) ? [] : [tableOf(code, bindings)];
    return makeTest(bodies, { kind: "helper", path, title, code, bindings, tables });
  });
}
