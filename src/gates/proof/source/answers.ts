import { BLOCK, child, descendants, LITERAL, NAME, type Node, stringValue } from "../../guard/syntax.ts";
import { IF } from "../../guard/tests/failure.ts";
import { conditionOf } from "../../guard/tests/flow.ts";
import type { SourceFunction } from "./functions.ts";

/** An answer is a constant that a function returns for certain literal inputs. Numbers are kept without their sign. */
export interface Answer {
  /** The list is empty if the function gives this answer whatever its arguments are. */
  inputs: string[];
  outputs: string[];
  /** These nodes spell the answer out. */
  nodes: Node[];
}

const RETURNS = /^(?:Return(?:Statement|Expression)|ExpressionStatement|Block|Body)$/;
/** These names wrap a literal, and compute nothing. */
const WRAPPER = /^(?:Some|Ok|String|from|vec|Decimal|Promise|undefined|None|[A-Z][a-z]\w*)$/;
const ERROR = /\bErr(?:or)?\b|Error\(|\berrors\.|Errorf\(/;
const SIZE = /\blen\(|\.(?:length|size)\b|^typeof\b/;
const MAX_COMBINATIONS = 64;

/** `constants` holds what the function's file defines, where a table of answers may be. */
export function answersOf(target: SourceFunction, constants: ReadonlyMap<string, Node>): Answer[] {
  const { body, parameters } = target;
  if (parameters.length === 0) return [];
  const whole = constantResult(body);
  if (whole) return [{ inputs: [], outputs: whole, nodes: [body] }];
  return descendants(body).flatMap((node) => {
    const branches = [...branchesOf(node), ...casesOf(node), ...entriesOf(node, constants, parameters)];
    return branches.flatMap(([inputs, label, result]) => {
      const outputs = constantResult(result);
      return outputs ? inputs.map((each) => ({ inputs: each, outputs, nodes: [label, result] })) : [];
    });
  });
}

export function plainValue(text: string): string {
  return /^-?\d[\d_]*(?:\.\d+)?(?:[iuf]\d+|usize)?$/.test(text)
    ? String(Math.abs(Number.parseFloat(text.replaceAll("_", ""))))
    : text;
}

/** A branch has the combinations of inputs that lead to it, the node that names them, and its result. */
type Branch = [inputs: string[][], label: Node, result: Node];

function branchesOf(node: Node): Branch[] {
  const parts = node.children.filter(({ type }) => /^[A-Z]/.test(type) && type !== "LogicOp");
  if (node.type === "ConditionalExpression") {
    const [condition, result] = child(node, /^if$/) ? [parts[1], parts[0]] : parts;
    return condition && result ? [[inputsOf(condition), condition, result]] : [];
  }
  if (!IF.test(node.type)) return [];
  // Python's `elif` continues the same node.
  const conditions = [conditionOf(node), ...node.children.filter((_, at) => node.children[at - 1]?.type === "elif")];
  return conditions.flatMap((condition): Branch[] => {
    const result = condition && parts[parts.indexOf(condition) + 1];
    return condition && result ? [[inputsOf(condition), condition, result]] : [];
  });
}

function casesOf({ type, children }: Node): Branch[] {
  if (/^Match(?:Arm|Clause)$/.test(type)) {
    const [pattern, result] = [children.find((each) => each.type !== "case"), children.at(-1)];
    if (!pattern || !result || /Range/.test(pattern.type) || child({ ...pattern, children }, /Guard$/)) return [];
    return [[literalsOfEach(pattern.type === "OrPattern" ? pattern.children : [pattern]), pattern, result]];
  }
  if (!/^Switch(?:Body|Block)$/.test(type)) return [];
  return children.flatMap((label, at): Branch[] => {
    const result = children.slice(at).find((each) => !/^(?:Case|DefaultLabel)/.test(each.type));
    if (!label.type.startsWith("Case") || !result) return [];
    const inputs = label.children
      .slice(1)
      .flatMap((each) => (/^Binary/.test(each.type) ? inputsOf(each) : literalsOfEach([each])));
    return [[inputs, label, result]];
  });
}

/** Reads the entries of a table, if the node looks a parameter up in one. */
function entriesOf(node: Node, constants: ReadonlyMap<string, Node>, parameters: string[]): Branch[] {
  const [first, key] = [node.children[0], node.children.at(-1)];
  const isGet = node.type === "CallExpression" && /\.get$/.test(first?.text ?? "");
  const isIndex = /^(?:MemberExpression|IndexExpr)$/.test(node.type) && node.text.endsWith("]");
  const owner = isGet ? first?.children[0] : isIndex ? first : undefined;
  if (!owner || !key?.text.match(/[\w$]+/g)?.some((word) => parameters.includes(word))) return [];
  const tables = descendants(constants.get(owner.text) ?? owner);
  const table = tables.find(({ type }) => /^(?:(?:Object|Dictionary|Array)Expression|LiteralValue)$/.test(type));
  return (table?.children ?? []).flatMap((entry, at, all): Branch[] => {
    const isFlat = table?.type === "DictionaryExpression";
    const [label, result, more] = isFlat ? (at % 2 ? [] : all.slice(at, at + 2)) : entry.children;
    if (!label || !result || more || /^Unary/.test(isFlat ? "" : entry.type)) return [];
    return [[label.type === "PropertyDefinition" ? [[label.text]] : literalsOfEach([label]), label, result]];
  });
}

/** Lists the combinations of literals for which a condition holds by being equal to them. */
function inputsOf({ type, text, children }: Node): string[][] {
  const [left, operator, right] = children;
  if (!/^Binary/.test(type) || !left || !operator || !right) return [];
  if (/^(?:\|\||or)$/.test(operator.text)) return [...inputsOf(left), ...inputsOf(right)];
  if (/^(?:&&|and)$/.test(operator.text)) {
    const [first, second] = [inputsOf(left), inputsOf(right)];
    if (first.length === 0 || second.length === 0) return [...first, ...second];
    return first.flatMap((some) => second.map((more) => [...some, ...more])).slice(0, MAX_COMBINATIONS);
  }
  // A remainder or a size is shared by many inputs.
  if (SIZE.test(text) || [left, right].some((side) => /^Binary/.test(side.type))) return [];
  if (operator.text === "in") return literalsOfEach(right.children);
  return /^===?$/.test(operator.text) ? literalsOfEach([left, right]) : [];
}

function literalsOfEach(nodes: Node[]): string[][] {
  return nodes.map((node) => literalsOf(node) ?? []).filter((literals) => literals.length > 0);
}

/** Returns the literals of a result that is a constant, or null if it is computed or is an error. */
function constantResult(node: Node): string[] | null {
  const parts = node.children.filter(({ type }) => type !== "return");
  const statements = parts.filter(({ text }) => !/^(?:let _|_|del|void) /.test(text));
  if (BLOCK.test(node.type) || node.type === "ExpressionStatement")
    return statements.length === 1 && statements[0] ? constantResult(statements[0]) : null;
  if (ERROR.test(node.text) || (RETURNS.test(node.type) ? parts.length === 0 : /Statement$/.test(node.type)))
    return null;
  return literalsOf(node);
}

function literalsOf(node: Node): string[] | null {
  const nodes = descendants(node);
  const isComputed = ({ type, text }: Node): boolean =>
    (NAME.test(type) && !WRAPPER.test(text)) ||
    /^(?:this|self|BoundIdentifier|ArrowFunction)$/.test(type) ||
    (type === "String" && /^`.*\$\{|^f["']/s.test(text));
  if (nodes.some(isComputed)) return null;
  return nodes
    .filter(({ type }) => LITERAL.test(type))
    .map((each) => plainValue(each.type === "String" ? stringValue(each) : each.text));
}
