import { showsAny } from "./names.ts";
import { languageOf } from "./paths.ts";
import { shape } from "./syntax.ts";
import type { Tree, Trees } from "./tree.ts";

/** Comments that a compiler or a runner obeys. */
const DIRECTIVE = /^\/\/go:.*|@(?:vitest|jest)-environment.*/gm;
const IMPORT = /^(?:import|from|use|package)\b|\brequire\(/;
const TEST_DEFINITION = /\b(?:def|func|fn|class) _?[tT]est|^class .*Test|#\[test/;
const TEST_CALL = /\b(?:test|it|describe|suite)\b[.\w]*\(|^assert|^if __name__/;

export async function isLayoutOnly({ before, after }: Trees, path: string): Promise<boolean> {
  const essence = async (tree: Tree): Promise<string | undefined> => {
    const root = tree.has(path) && !tree.isTooLarge(path) && (await tree.syntax(path));
    // In a fixture or a snapshot, white space may be the very thing that is tested.
    return root ? shape(root) + (await tree.text(path)).match(DIRECTIVE) : tree.id(path);
  };
  const [old, now] = await Promise.all([essence(before), essence(after)]);
  return old === now;
}

/** Files in which something other than a test or an import has gone or changed: a helper, a fixture, a snapshot. */
export async function reworkedSupport({ before, after, changed }: Trees, paths: string[]): Promise<string[]> {
  const read = (tree: Tree): Promise<string[][]> => Promise.all(paths.map((path) => supportIn(tree, path)));
  const [old, now] = await Promise.all([read(before), read(after)]);
  // Code may move to any other file, and data only to a new one.
  const kept = new Set(paths.flatMap((path, at) => (languageOf(path) || !before.has(path) ? (now[at] ?? []) : [])));
  const moved = new Set(changed.map((path) => after.id(path)));
  return paths.filter((path, at) => {
    const own = new Set(now[at]);
    return !moved.has(before.id(path)) && old[at]?.some((piece) => !own.has(piece) && !kept.has(piece));
  });
}

/** The statements of code, or the lines of anything else. */
async function supportIn(tree: Tree, path: string): Promise<string[]> {
  if (tree.isTooLarge(path)) return [`${tree.id(path)}`];
  const root = await tree.syntax(path);
  if (!root) return (await tree.text(path)).split(/,?\n/).filter(Boolean);
  return root.children.filter(({ text }) => !showsAny(text, [IMPORT, TEST_DEFINITION, TEST_CALL])).map(shape);
}
