import {
  type Bindings,
  BLOCK,
  CALL,
  child,
  DEFINITION,
  definedBy,
  dotted,
  FUNCTION,
  LITERAL,
  type Node,
  undecorated,
} from "../syntax.ts";
import { exitsWell, IF, isCheck, rethrows, swallows } from "./failure.ts";
import { truth } from "./truth.ts";

/** What becomes of a piece of code, from best to worst. A failure in `swallowed` code fails nothing. */
const FATES = ["runs", "maybe", "swallowed", "never"] as const;
export type Fate = (typeof FATES)[number];

export interface Place {
  fate: Fate;
  bindings: Bindings;
}

/** Returns false to keep the walk out of the node. */
export type Visitor = (node: Node, place: Place) => boolean;

const LOOP = /^(?:For|While)(?:Statement|Expression)$/;
const DEFERS = /^(?:setTimeout|setImmediate|setInterval)$/;

export function worse(a: Fate, b: Fate): Fate {
  return FATES.indexOf(a) > FATES.indexOf(b) ? a : b;
}

export function better(a: Fate, b: Fate): Fate {
  return worse(a, b) === a ? b : a;
}

export function isFunction(node: Node | undefined): boolean {
  return node !== undefined && (FUNCTION.test(node.type) || DEFINITION.test(node.type));
}

/** Visits code with its fate. A named function is passed over: it runs only where it is used. */
export function walk(node: Node, place: Place, visit: Visitor): void {
  if (isFunction(definedBy(node)?.[1]) || !visit(node, place)) return;
  if (!BLOCK.test(node.type)) {
    const fateOf = fatesInside(node, place.bindings);
    for (const each of node.children) walk(each, { ...place, fate: worse(place.fate, fateOf(each)) }, visit);
    return;
  }
  let { fate } = place;
  const bindings = enter(node, place.bindings);
  for (const statement of node.children) {
    walk(statement, { fate, bindings }, visit);
    fate = worse(fate, fateAfter(statement, bindings));
  }
}

/** Adds what a block defines. A variable that starts as a literal may change, unless it is a constant. */
export function enter(block: Node, outer: Bindings): Bindings {
  const own = new Map<string, Node | undefined>();
  for (const statement of block.children) {
    const inner = undecorated(statement);
    const [name, value] = definedBy(inner) ?? [];
    if (!name || !value) continue;
    const isConstant = child(inner, /^const$/) !== undefined || name === name.toUpperCase();
    own.set(name, isConstant || !LITERAL.test(value.type) ? value : undefined);
  }
  return { get: (name) => (own.has(name) ? own.get(name) : outer.get(name)) };
}

function fatesInside(node: Node, bindings: Bindings): (inner: Node) => Fate {
  const parts = node.children.filter(({ type }) => /^[A-Z]/.test(type));
  const [first, second] = parts;
  if (
    IF.test(node.type) ||
    node.type === "WhileStatement" ||
    (node.type === "ConditionalExpression" && node.text.includes("?"))
  ) {
    const condition = conditionOf(node);
    const holds = condition && truth(condition, bindings);
    const at = condition ? parts.indexOf(condition) : 0;
    const branches = parts.slice(at + 1).filter(({ type }) => type !== "LogicOp");
    // With a second branch, one of the two runs.
    const unsure = node.type === "WhileStatement" || branches.length > 1 ? "runs" : "maybe";
    return (inner) => {
      if (!branches.includes(inner)) return "runs";
      return holds === undefined ? unsure : holds === (inner === branches[0]) ? "runs" : "never";
    };
  }
  if (node.type === "BinaryExpression" && first && /^(?:&&|\|\||and|or)$/.test(node.children[1]?.text ?? "")) {
    const holds = truth(first, bindings);
    const fate =
      holds === undefined ? "maybe" : holds === /&&|and/.test(node.children[1]?.text ?? "") ? "runs" : "never";
    return (inner) => (inner === first ? "runs" : fate);
  }
  if (LOOP.test(node.type)) {
    const isEmpty =
      /^(?:\[\s*\]|\(\s*\)|range\(0\))$/.test(loopedOver(node)?.text ?? "") || /= 0; \w+ < 0;/.test(first?.text ?? "");
    return () => (isEmpty ? "never" : "runs");
  }
  if (node.type === "TryStatement" && swallows(node)) return (inner) => (inner === first ? "swallowed" : "runs");
  if (
    node.type === "WithStatement" &&
    /(?:suppress|raises|assertRaises)\(\s*(?:AssertionError|BaseException)|suppress\(\s*Exception/.test(
      first?.text ?? "",
    )
  ) {
    return () => "swallowed";
  }
  if (CALL.test(node.type)) {
    const name = dotted(node);
    if (/(?<!not)\.(?:throws|rejects|toThrow\w*)$/.test(name)) return () => "swallowed";
    if (DEFERS.test(name) && !/\b(?:done|resolve|end)\b/.test(node.text)) return () => "maybe";
    const isCaught =
      name.endsWith(".catch") && second && !rethrows(second) && !/^\(\s*(?:done|reject)\s*\)$/.test(second.text);
    if (isCaught || /catch_unwind$/.test(name)) return (inner) => (inner === first || !isCaught ? "swallowed" : "runs");
  }
  return () => "runs";
}

export function conditionOf(node: Node): Node | undefined {
  const parts = node.children.filter(({ type }) => /^[A-Z]/.test(type));
  // Go may have a statement before the condition.
  return parts[0]?.type === "VarDecl" || parts[0]?.type === "Assignment" ? parts[1] : parts[0];
}

/** What a loop or a `forEach` goes through. */
export function loopedOver(loop: Node): Node | undefined {
  if (CALL.test(loop.type)) return dotted(loop).endsWith(".forEach") ? loop.children[0]?.children[0] : undefined;
  if (!LOOP.test(loop.type)) return undefined;
  const header = child(loop, /^(?:ForOfSpec|ForInSpec|RangeClause)$/);
  return header ? header.children.at(-1) : child(loop, /^in$/) && loop.children.at(-2);
}

/** The fate of what follows a statement. */
function fateAfter(node: Node, bindings: Bindings): Fate {
  if (/^(?:Return|Continue|Break)(?:Statement|Expression)$/.test(node.type) || exitsWell(node)) return "never";
  if (
    !/^(?:Block|Body|StatementGroup|(?:Expr\w*|With|Try|If)Statement|IfExpression|CatchClause)$/.test(node.type) ||
    isCheck(node)
  )
    return "runs";
  const fateOf = fatesInside(node, bindings);
  const branches = node.children.filter(({ type }) => BLOCK.test(type) || type === "CatchClause");
  return node.children.reduce<Fate>((fate, part) => {
    if (fateOf(part) === "never" || fateAfter(part, bindings) === "runs") return fate;
    const isSure = fateOf(part) !== "maybe" && branches.length < 2;
    return worse(fate, isSure ? fateAfter(part, bindings) : "maybe");
  }, "runs");
}
