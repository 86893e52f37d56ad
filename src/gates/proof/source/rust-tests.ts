import { applyEdits, type Edit, insertion } from "../../../core/edits.ts";
import { languageOf } from "../../guard/paths.ts";
import { child, endOf, type Node, nameOf, parse, shape } from "../../guard/syntax.ts";
import type { Test } from "../../guard/tests/model.ts";
import { isTestItem, readRust } from "../../guard/tests/rust.ts";
import type { Tree, Trees } from "../../guard/tree.ts";
import { replace } from "./spoiler.ts";

const DOCUMENTED_FUNCTION = /((?:^[ \t]*\/\/\/.*\n)+)(?:[ \t]*#\[.*\n)*[ \t]*(?:\w\S* )*fn (\w+)/gm;
const FENCED = /^```(.*)\n([\s\S]*?)^```/gm;

/** Reads the examples in the documentation of Rust functions, which Cargo runs as tests under the function's name. */
export async function docTestsIn(tree: Tree, paths: string[]): Promise<Test[]> {
  const tests: Test[] = [];
  for (const path of paths.filter((each) => languageOf(each) === "rust")) {
    const functions = [...(await tree.text(path)).matchAll(DOCUMENTED_FUNCTION)].flatMap(([, comment = "", name]) =>
      [...comment.replace(/^[ \t]*\/\/\/ ?(?:# )?/gm, "").matchAll(FENCED)]
        .filter(([, kind]) => kind === "" || kind === "rust")
        .map(([, , code]) => `#[test] fn ${name}() {\n${code}}`),
    );
    const root = functions.length > 0 ? await parse(path, functions.join("\n")) : null;
    if (root) tests.push(...readRust({ path, root, imported: new Map() }).tests);
  }
  return tests;
}

/** Returns a Rust file as it was before the work, but with the tests that it has now in place of its own. */
export async function oldSourceWithNewTests({ before, after }: Trees, path: string): Promise<string> {
  const [old, now] = await Promise.all([before.syntax(path), after.syntax(path)]);
  return applyEdits(await before.text(path), old && now ? swapTests(old, now, endOf(old)) : []);
}

/** Says which parts of a Rust file the work changed, apart from layout and comments. */
export async function changedRustParts(trees: Trees, path: string): Promise<{ tests: boolean; product: boolean }> {
  const [old, now] = await Promise.all([trees.before.syntax(path), trees.after.syntax(path)]);
  const differs = (part: (root: Node) => string): boolean => (old ? part(old) : "") !== (now ? part(now) : "");
  return {
    tests: differs((root) => testItems(root).map(shape).join()),
    product: differs((root) => withoutTestItems(root).children.map(shape).join()),
  };
}

function swapTests(old: Node, now: Node | undefined, end: number): Edit[] {
  const [oldModules, newModules] = [modulesIn(old), modulesIn(now)];
  const tests = now?.children.filter(isTestItem) ?? [];
  // A module that is new has no old source. Its tests cannot be kept, and they could not have passed.
  return [
    ...old.children.filter(isTestItem).map((item) => replace(item, "")),
    ...[...oldModules].flatMap(([name, list]) => swapTests(list, newModules.get(name), endOf(list) - 1)),
    ...tests.map(({ text }) => insertion(end, `\n${text}\n`)),
  ];
}

/** Maps the name of each inline module of the product to its list of items. */
function modulesIn(list: Node | undefined): Map<string, Node> {
  const modules = new Map<string, Node>();
  for (const statement of list?.children.filter((each) => !isTestItem(each)) ?? []) {
    const item = statement.type === "AttributeItem" ? statement.children.at(-1) : statement;
    const items = item?.type === "ModItem" && child(item, /^DeclarationList$/);
    if (items) modules.set(nameOf(item), items);
  }
  return modules;
}

function testItems(node: Node): Node[] {
  return isTestItem(node) ? [node] : node.children.flatMap(testItems);
}

function withoutTestItems(node: Node): Node {
  return { ...node, children: node.children.filter((each) => !isTestItem(each)).map(withoutTestItems) };
}
