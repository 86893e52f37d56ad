import { applyEdits, type Edit } from "../../../core/edits.ts";
import { isAmong } from "../../guard/names.ts";
import { isProductCode, type Language, languageOf } from "../../guard/paths.ts";
import { CALL, descendants, dotted, type Node } from "../../guard/syntax.ts";
import type { Trees } from "../../guard/tree.ts";
import { spoilConstants } from "./constants.ts";
import { changedFunctions, fullName, functionsIn, type SourceFunction } from "./functions.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import type { SpoiledFile, Spoiler } from "./spoiler.ts";

export interface Spoiled {
  /** The map leads from a path to its new text. It may hold a Rust crate's root that the work did not change. */
  files: Map<string, string>;
  /** The list names what was spoiled. If it is empty, a run of the tests can show nothing. */
  names: string[];
}

interface ChangedFile extends SpoiledFile {
  before: Node | null;
  spoiler: Spoiler;
}

const SPOILERS: Record<Language, Spoiler> = { javascript, python, go, rust };
const CONSTRUCTORS = "constructor __init__ __post_init__ New New* new default";
const COMPARISONS = "equals __eq__ __ne__ Equal Equals eq ne";

/**
 * Rewrites the functions that the work added or changed, so that each gives a different value of the same type and
 * shape. Only the outermost call into them is spoiled: two spoilings cannot cancel out, and no spoiled function is
 * handed a wrong value by another. `trees` must be whole trees, as `openTrees` gives them.
 */
export async function spoilChanges(trees: Trees, paths = trees.changed): Promise<Spoiled> {
  const changed = (await Promise.all(paths.filter(isProductCode).map((path) => readChange(trees, path)))).flat();
  // Tests build and compare their expected values with constructors, comparisons and constants. Spoiling those as
  // well would make a wrong result look right, so they are spoiled only if there is nothing else.
  const isPrimary = ({ name }: SourceFunction): boolean => !isAmong(name, `${CONSTRUCTORS} ${COMPARISONS}`);
  const primary = changed.map((file) => ({ ...file, functions: file.functions.filter(isPrimary) }));
  const hasPrimary = primary.some(({ functions }) => functions.length > 0);
  const files = (hasPrimary ? primary : changed).filter(({ functions }) => functions.length > 0);

  const names = files.flatMap(({ functions }) => functions.map(fullName));
  const edits = new Map<string, Edit[]>();
  const add = (path: string, more: Edit[]): void => void edits.set(path, [...(edits.get(path) ?? []), ...more]);
  for (const spoiler of Object.values(SPOILERS)) {
    const own = files.filter((file) => file.spoiler === spoiler);
    for (const [path, more] of await spoiler.support(own, trees.after)) add(path, more);
    for (const { path, functions } of own) for (const each of functions) add(path, spoiler.spoil(each, path));
  }
  for (const { path, before, root } of hasPrimary ? [] : changed) {
    for (const [name, more] of spoilConstants(before, root)) {
      names.push(name);
      add(path, more);
    }
  }
  const spoiled: Spoiled = { files: new Map(), names };
  for (const [path, all] of edits) spoiled.files.set(path, applyEdits(await trees.after.text(path), all));
  return spoiled;
}

async function readChange(trees: Trees, path: string): Promise<ChangedFile[]> {
  const [before, root] = await Promise.all([trees.before.syntax(path), trees.after.syntax(path)]);
  const language = languageOf(path);
  // A file that is not UTF-8 could not be written back as it was.
  if (!root || !language || root.text.includes("\uFFFD")) return [];
  const spoiler = SPOILERS[language];
  const setUp = calledByConstructors(root);
  const functions = changedFunctions(before, root).filter(
    (each) =>
      hasSureBounds(each, root) &&
      spoiler.spoil(each, path).length > 0 &&
      !(setUp.has(each.name) && spoiler.isSkipped(each)),
  );
  return [{ path, before, root, functions, spoiler }];
}

/** The grammars lack some rare forms. One in a body does no harm, if the body still ends where its layout says. */
function hasSureBounds({ node, body }: SourceFunction, { text }: Node): boolean {
  if (!node.hasError) return true;
  if (node.children.some((part) => part !== body && part.hasError)) return false;
  const indentation = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", node.from) + 1, node.from))?.[0];
  const closing = `\n${indentation}}`;
  return body.type === "Body" || (body.text.endsWith(closing) && body.text.split(closing).length === 2);
}

/** To skip what a constructor calls would leave an object half built. */
function calledByConstructors(root: Node): Set<string | undefined> {
  const constructors = functionsIn(root).filter(({ name }) => isAmong(name, CONSTRUCTORS));
  const calls = constructors.flatMap(({ body }) => descendants(body)).filter(({ type }) => CALL.test(type));
  return new Set(calls.map((call) => dotted(call).split(".").at(-1)));
}
