import { child, descendants, dotted, type Node, nameOf, shape } from "../../guard/syntax.ts";
import { isTestItem } from "../../guard/tests/rust.ts";

/** A function or method of the product. The functions that are nested in it count as part of it. */
export interface SourceFunction {
  name: string;
  /** `owner` is the name of the class or type that a method belongs to, and is otherwise empty. */
  owner: string;
  node: Node;
  /** `parent` holds the function's decorators or attributes, if it has any. */
  parent: Node;
  body: Node;
  /** The list leaves out `self`. */
  parameters: string[];
}

const FUNCTION =
  /^(?:Function(?:Declaration|Definition|Expression|Decl|Item)|Method(?:Declaration|Decl)|ArrowFunction|LambdaExpression)$/;
const OWNER = /^(?:Class(?:Declaration|Definition|Expression)|ImplItem|TraitItem|ModItem)$/;
const NAME = /^(?:Variable(?:Definition|Name)|(?:Private)?PropertyDefinition|DefName|FieldName|BoundIdentifier)$/;

export function functionsIn(parent: Node, owner = "", found: SourceFunction[] = []): SourceFunction[] {
  for (const [at, node] of parent.children.entries()) {
    if (isTestItem(node)) continue;
    const body = bodyOf(node);
    if (!body) functionsIn(node, OWNER.test(node.type) ? ownerName(node) : owner, found);
    // A function that is called where it stands wraps a module, and so do those that it is given.
    else if (isModuleWrapper(node, parent)) functionsIn(body, owner, found);
    else {
      const name = (node.type !== "ArrowFunction" && child(node, NAME)?.text) || nameBefore(parent, at);
      const receiver = node.type === "MethodDecl" ? /(\w+)(?:\[.*\])?\)$/.exec(node.children[1]?.text ?? "") : null;
      found.push({ name, owner: receiver?.[1] ?? owner, node, parent, body, parameters: parametersOf(node) });
    }
  }
  return found;
}

/** Lists the functions that a change added or altered. A change of layout or comments alters nothing. */
export function changedFunctions(before: Node | null, after: Node): SourceFunction[] {
  const key = (each: SourceFunction): string => `${fullName(each)} ${shape(each.node)}`;
  const old = new Set(before ? functionsIn(before).map(key) : []);
  return functionsIn(after).filter((each) => !old.has(key(each)));
}

export function fullName({ owner, name }: SourceFunction): string {
  return [owner, name || "(anonymous)"].filter(Boolean).join(".");
}

/** Lists the nodes of a body, without those of the functions that are nested in it. */
export function ownNodes(node: Node): Node[] {
  return [node, ...node.children.flatMap((each) => (bodyOf(each) ? [] : ownNodes(each)))];
}

/** Returns whether a JavaScript or Python function has a result, and not only an effect. */
export function hasResult({ node, body }: SourceFunction): boolean {
  if (!/^(?:Block|Body)$/.test(body.type) || child(node, /^Star$/)) return true;
  return ownNodes(body).some(
    ({ type, text }) =>
      (type === "ReturnStatement" && !/^return\s*(?:None|undefined)?;?$/.test(text)) || /^yield\b/.test(text),
  );
}

function bodyOf(node: Node): Node | undefined {
  if (!FUNCTION.test(node.type) && !(node.type === "Property" && child(node, /^ParamList$/))) return undefined;
  return /^(?:Arrow|Lambda)/.test(node.type) ? node.children.at(-1) : child(node, /^(?:Block|Body)$/);
}

function isModuleWrapper(node: Node, parent: Node): boolean {
  const isCalled = /^(?:Call|Member)Expression$/.test(parent.type) && parent.children[0] === node;
  return isCalled || (parent.type === "ArgList" && node.text.includes("use strict"));
}

function ownerName(node: Node): string {
  return nameOf(node) || (node.children.findLast(({ type }) => /Type(?:Identifier)?$/.test(type))?.text ?? "");
}

/** Returns the name that an anonymous function is assigned to. */
function nameBefore(parent: Node, at: number): string {
  const target = parent.children.slice(0, at).findLast(({ type }) => NAME.test(type) || type === "MemberExpression");
  return dotted(target).split(".").at(-1) ?? "";
}

function parametersOf(node: Node): string[] {
  const lists = node.children.filter(({ type }) => /^Param(?:List|eters)$/.test(type));
  const list = lists[node.type === "MethodDecl" ? 1 : 0]?.children ?? [];
  return list
    .flatMap((part) => (part.type.startsWith("Type") ? [] : descendants(part)))
    .filter(({ type, text }) => NAME.test(type) && text !== "self" && text !== "cls")
    .map(({ text }) => text);
}
