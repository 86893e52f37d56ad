import { child, endOf, type Node, nameOf, shape } from "../../guard/syntax.ts";
import { isTestItem } from "../../guard/tests/rust.ts";
import type { Trees } from "../../guard/tree.ts";
import { applyEdits, type Edit, insert, replace } from "./spoiler.ts";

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
    ...tests.map(({ text }) => insert(end, `\n${text}\n`)),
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
