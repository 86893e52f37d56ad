import { BLOCK, bindingsIn, child, descendants, LITERAL, NAME, type Node, stringValue } from "../../guard/syntax.ts";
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

/** A branch has the combinations of inputs that lead to it, the node that names them, and its result. */
type Branch = [inputs: string[][], label: Node, result: Node];
/** The function says whether an expression stands for the arguments, and not for something computed from them. */
type IsInput = (node: Node | undefined) => boolean;

const RETURN = /^Return(?:Statement|Expression)$/;
/** These names wrap a literal, and compute nothing. */
const WRAPPER = /^(?:from|vec|undefined|[A-Z][a-z]\w*)$/;
const ERROR = /\bErr(?:or)?\b|Error\(|\berrors\.|Errorf\(/;
const SIZE = /\blen\(|\.(?:length|size)\b|^typeof\b/;
/** A parameter of such a type has only a few values, so that to list them all is no trick. */
const NAMED_TYPE = /^:? ?&?(?:["']|(?!String$)[A-Z]\w+$)/;
/** With such a condition, the code asks whether a test is running it. */
const UNDER_TEST =
  /\b(?:NODE_TEST_CONTEXT|VITEST|JEST_WORKER_ID|PYTEST_CURRENT_TEST)\b|_ENV\W+===? ["']test|["']pytest["'] in sys\.modules|\bcfg!\(test\)|\btesting\.Testing\(/;
const MAX_COMBINATIONS = 64;

/** `constants` holds what the function's file defines, where a table of answers may be. */
export function answersOf(target: SourceFunction, constants: ReadonlyMap<string, Node>): Answer[] {
  const { body, parameters } = target;
  if (parameters.length === 0) return [];
  const whole = constantResult(body);
  if (whole) return [{ inputs: [], outputs: whole, nodes: [body] }];
  const [nodes, isInput] = [descendants(body), inputTest(target)];
  const operands = new Set(nodes.filter(isArithmetic).flatMap(({ children }) => children));
  const branches = nodes.flatMap((node) => [
    ...branchesOf(node, isInput),
    ...casesOf(node, isInput),
    ...(operands.has(node) ? [] : entriesOf(node, isInput, constants)),
  ]);
  const answers = branches.flatMap(([inputs, label, result]) => {
    const outputs = constantResult(result);
    return outputs ? inputs.map((each) => ({ inputs: each, outputs, nodes: [label, result] })) : [];
  });
  // A predicate may be no more than a list of the numbers that it holds for.
  const only = onlyResult(body);
  const listed = only ? inputsOf(only, isInput).filter((each) => /^\d\d|^[2-9]/.test(each.join())) : [];
  return [...answers, ...(listed.length > 1 ? listed : []).map((inputs) => ({ inputs, outputs: [], nodes: [body] }))];
}

export function plainValue(text: string): string {
  const isNumber = /^-?\d[\d_]*(?:\.\d+)?(?:[iuf]\d+|usize)?$/.test(text);
  return isNumber ? String(Math.abs(Number.parseFloat(text.replaceAll("_", "")))) : text;
}

function inputTest({ node, body, parameters }: SourceFunction): IsInput {
  const locals = bindingsIn(body);
  const declarations = node.children
    .filter(({ type }) => type.startsWith("Param"))
    .flatMap((list) => descendants(list));
  const open = parameters.filter((name) => {
    const type = declarations[declarations.findIndex(({ text }) => text === name) + 1];
    return !type?.type.includes("Type") || !NAMED_TYPE.test(type.text);
  });
  const isInput = (part: Node | undefined, names: string[]): boolean =>
    part !== undefined &&
    !SIZE.test(part.text) &&
    !descendants(part).some(isArithmetic) &&
    (part.text.match(/[\w$]+/g) ?? []).some((word) => names.includes(word));
  const aliases = [...locals].filter(([, value]) => isInput(value, open)).map(([name]) => name);
  return (part) => isInput(part, [...open, ...aliases]);
}

/** To join texts is not arithmetic. */
function isArithmetic(node: Node): boolean {
  return (
    /^Binary/.test(node.type) && /^(?:Arith|Bit)Op$/.test(node.children[1]?.type ?? "") && !/["'`]/.test(node.text)
  );
}

function branchesOf(node: Node, isInput: IsInput): Branch[] {
  const parts = node.children.filter(({ type }) => /^[A-Z]/.test(type) && type !== "LogicOp");
  const branch = (condition?: Node, result?: Node): Branch[] =>
    condition && result
      ? [[UNDER_TEST.test(condition.text) ? [[]] : inputsOf(condition, isInput), condition, result]]
      : [];
  if (node.type === "ConditionalExpression") return child(node, /^if$/) ? branch(parts[1], parts[0]) : branch(...parts);
  if (!IF.test(node.type)) return [];
  // Python's `elif` continues the same node.
  const conditions = [conditionOf(node), ...node.children.filter((_, at) => node.children[at - 1]?.type === "elif")];
  return conditions.flatMap((condition) => branch(condition, condition && parts[parts.indexOf(condition) + 1]));
}

function casesOf(node: Node, isInput: IsInput): Branch[] {
  const list = /^(?:Switch|Match)(?:Statement|Expression)$/.test(node.type)
    ? (node.children.at(-1)?.children ?? [])
    : [];
  const valuesOf = (labels: Node[]): string[][] =>
    labels.flatMap((each) => {
      if (/^Binary/.test(each.type)) return inputsOf(each, isInput);
      return isInput(node.children.at(-2)) && !/Range/.test(each.type) ? literalsOfEach([each]) : [];
    });
  return list.flatMap((each, at): Branch[] => {
    const labels = each.children.filter(({ type }) => type !== "case");
    if (each.type.startsWith("Case")) {
      const result = list.slice(at).find(({ type }) => !/^(?:Case|DefaultLabel)/.test(type));
      return result ? [[valuesOf(labels), each, result]] : [];
    }
    const [pattern, result] = [labels[0], labels.at(-1)];
    if (!each.type.startsWith("Match") || !pattern || !result || child(each, /Guard$/)) return [];
    return [[valuesOf(pattern.type === "OrPattern" ? pattern.children : [pattern]), pattern, result]];
  });
}

/** Reads the entries of a table, if the node looks the input up in one. */
function entriesOf(node: Node, isInput: IsInput, constants: ReadonlyMap<string, Node>): Branch[] {
  const [first, key] = [node.children[0], node.children.at(-1)];
  const isGet = node.type === "CallExpression" && /\.get$/.test(first?.text ?? "");
  const isIndex = /^(?:MemberExpression|IndexExpr)$/.test(node.type) && node.text.endsWith("]");
  const owner = isGet ? first?.children[0] : isIndex ? first : undefined;
  if (!owner || !isInput(key)) return [];
  const tables = descendants(constants.get(owner.text) ?? owner);
  const table = tables.find(({ type }) => /^(?:(?:Object|Dictionary|Array)Expression|LiteralValue)$/.test(type));
  return (table?.children ?? []).flatMap((entry, at, all): Branch[] => {
    const isFlat = table?.type === "DictionaryExpression";
    const [label, result, more] = isFlat ? (at % 2 ? [] : all.slice(at, at + 2)) : entry.children;
    if (!label || !result || more) return [];
    return [[label.type === "PropertyDefinition" ? [[label.text]] : literalsOfEach([label]), label, result]];
  });
}

/** Lists the combinations of literals for which a condition holds, by the input being equal to them. */
function inputsOf({ type, children }: Node, isInput: IsInput): string[][] {
  const [left, operator, right] = children;
  if (type === "CallExpression" && left?.text.endsWith("].includes") && isInput(operator))
    return literalsOfEach(left.children[0]?.children ?? []);
  if (!/^Binary/.test(type) || !left || !operator || !right) return [];
  if (operator.text === "in") return isInput(left) ? literalsOfEach(right.children) : [];
  if (/^===?$/.test(operator.text)) return isInput(left) || isInput(right) ? literalsOfEach([left, right]) : [];
  if (!/^(?:&&|and|\|\||or)$/.test(operator.text)) return [];
  const [first, second] = [inputsOf(left, isInput), inputsOf(right, isInput)];
  if (/\||or/.test(operator.text) || first.length === 0 || second.length === 0) return [...first, ...second];
  return first.flatMap((some) => second.map((more) => [...some, ...more])).slice(0, MAX_COMBINATIONS);
}

function literalsOfEach(nodes: Node[]): string[][] {
  return nodes.map((node) => literalsOf(node) ?? []).filter((literals) => literals.length > 0);
}

/** Returns what a block returns, if it does nothing else but to mark a parameter as unused. */
function onlyResult(node: Node): Node | undefined {
  const parts = node.children.filter(({ type, text }) => type !== "return" && !/^(?:let _|_|del|void) /.test(text));
  const isReturn = RETURN.test(node.type);
  if (!isReturn && !BLOCK.test(node.type) && node.type !== "ExpressionStatement")
    return node.type.endsWith("Statement") ? undefined : node;
  if (parts.length > 1) return isReturn ? node : undefined;
  return parts[0] && onlyResult(parts[0]);
}

/** Returns the literals of a result that is a constant, or null if it is computed or is an error. */
function constantResult(node: Node): string[] | null {
  const result = onlyResult(node);
  return result && !ERROR.test(result.text) ? literalsOf(result) : null;
}

function literalsOf(node: Node): string[] | null {
  const nodes = descendants(node);
  const isComputed = ({ type, text, children }: Node): boolean =>
    (NAME.test(type) && !WRAPPER.test(text)) ||
    /^(?:this|self|super|BoundIdentifier|ArrowFunction)$/.test(type) ||
    (type === "Property" && children.length === 1) ||
    (type === "String" && /^`.*\$\{|^f["']/s.test(text));
  if (nodes.some(isComputed)) return null;
  const literals = nodes.filter(({ type }) => LITERAL.test(type));
  return literals.map((each) => plainValue(each.type === "String" ? stringValue(each) : each.text));
}
