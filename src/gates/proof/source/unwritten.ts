import { isProductCode } from "../../guard/paths.ts";
import { findUnwrittenBodies, isAbstract, NOT_IMPLEMENTED } from "../../guard/placeholders.ts";
import { around, BLOCK, descendants, type Node } from "../../guard/syntax.ts";
import type { Trees } from "../../guard/tree.ts";
import { fullName, functionsIn, type SourceFunction } from "./functions.ts";

const BRANCH = /^(?:If|Switch|Match|Conditional|Try|For|While)[A-Z]/;
const COMPARES = /[=!]=|\binstanceof\b|\bisinstance\(|\.Is\(|\bmatches!/;
const HTTP_ANSWER = /\b501\b|Status\w*(?:\.|::)?Not_?Implemented/i;
/** A longer result, such as a table or a page, has the words among other things. */
const MAX_RESULT = 200;

/**
 * Finds the new code that fails as "not implemented", by throwing or by giving no other answer. `taskText` may ask for
 * that as an answer over HTTP.
 */
export async function findUnwrittenCode(
  trees: Trees,
  paths: string[],
  taskText: string,
): Promise<{ path: string; line: number }[]> {
  const found: { path: string; line: number }[] = await findUnwrittenBodies(trees, paths);
  const isRequested = ({ body }: SourceFunction): boolean =>
    HTTP_ANSWER.test(body.text) && (HTTP_ANSWER.test(taskText) || NOT_IMPLEMENTED.test(taskText));
  for (const path of paths.filter(isProductCode)) {
    const [before, after] = await Promise.all([trees.before.syntax(path), trees.after.syntax(path)]);
    if (!after) continue;
    const old = before ? stubsIn(before).map(fullName) : [];
    for (const stub of stubsIn(after).filter((each) => !old.includes(fullName(each)) && !isRequested(each)))
      found.push({ path, line: after.text.slice(0, stub.node.from).split("\n").length });
  }
  return found;
}

function stubsIn(root: Node): SourceFunction[] {
  return functionsIn(root).filter((each) => alwaysGivesUp(each) && !isByDesign(each, root));
}

/** A statement that throws is left to the guard's own search, which knows more of its honest uses. */
function alwaysGivesUp({ body }: SourceFunction): boolean {
  const { text = "" } = (BLOCK.test(body.type) ? body.children.at(-1) : body) ?? {};
  const isResult = NOT_IMPLEMENTED.test(text) && !/^(?:throw|raise|panic|unimplemented)\b/.test(text);
  const isOneThing = text.length <= MAX_RESULT && !COMPARES.test(text);
  return isResult && isOneThing && !descendants(body).some(({ type }) => BRANCH.test(type));
}

/** Python's operators, the default methods of a trait and the code of the error itself rightly use these words. */
function isByDesign(target: SourceFunction, root: Node): boolean {
  return (
    /^__\w+__$/.test(target.name) ||
    NOT_IMPLEMENTED.test(fullName(target)) ||
    around(root, target.node.from).some((node) => node.type === "TraitItem" || isAbstract(node))
  );
}
