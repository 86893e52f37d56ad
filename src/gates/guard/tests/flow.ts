import { isAmong } from "../names.ts";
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
import { constantTruth } from "./constant-truth.ts";
import { exitsWell, IF, isAssertingIf, rethrows, swallows } from "./failure.ts";

/** The levels go from best to worst. A failure in `swallowed` code is caught, and so fails nothing. */
const LEVELS = ["runs", "maybe", "swallowed", "never"] as const;
export type Reachability = (typeof LEVELS)[number];

export interface Place {
  reachability: Reachability;
  bindings: Bindings;
}

/** A visitor returns false to keep the walk out of the node. */
export type Visitor = (node: Node, place: Place) => boolean;

const LOOP = /^(?:For|While)(?:Statement|Expression)$/;
const DEFERS = "setTimeout setImmediate setInterval";
const JUMPS = "ReturnStatement ReturnExpression Continue* Break*";
const MAY_HOLD_JUMP =
  "Block Body StatementGroup Expr*Statement WithStatement TryStatement IfStatement IfExpression CatchClause";
const NO_ITEMS = /^(?:\[\s*\]|\(\s*\)|range\(0\))$/;
const CATCHES_FAILURE = /(?:suppress|raises|assertRaises)\(\s*(?:AssertionError|BaseException)|suppress\(\s*Exception/;

export function worse(a: Reachability, b: Reachability): Reachability {
  return LEVELS.indexOf(a) > LEVELS.indexOf(b) ? a : b;
}

export function better(a: Reachability, b: Reachability): Reachability {
  return worse(a, b) === a ? b : a;
}

export function isFunction(node: Node | undefined): boolean {
  return node !== undefined && (FUNCTION.test(node.type) || DEFINITION.test(node.type));
}

/** Visits each node with its reachability. A named function is skipped, since it runs only where it is used. */
export function walk(node: Node, place: Place, visit: Visitor): void {
  if (isFunction(definedBy(node)?.[1]) || !visit(node, place)) return;
  if (!BLOCK.test(node.type)) {
    const reachabilityOf = childReachability(node, place.bindings);
    for (const each of node.children)
      walk(each, { ...place, reachability: worse(place.reachability, reachabilityOf(each)) }, visit);
    return;
  }
  let { reachability } = place;
  const bindings = enter(node, place.bindings);
  for (const statement of node.children) {
    walk(statement, { reachability, bindings }, visit);
    reachability = worse(reachability, reachabilityAfter(statement, bindings));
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

/** The function gives the reachability of each of a node's children, provided that the node runs. */
type ChildReachability = (inner: Node) => Reachability;

function childReachability(node: Node, bindings: Bindings): ChildReachability {
  const [first] = partsOf(node);
  const isTernary = node.type === "ConditionalExpression" && node.text.includes("?");
  if (IF.test(node.type) || node.type === "WhileStatement" || isTernary) return ofBranches(node, bindings);
  if (node.type === "BinaryExpression") return ofOperands(node, bindings);
  if (CALL.test(node.type)) return ofCall(node);
  if (LOOP.test(node.type) && NO_ITEMS.test(loopedOver(node)?.text ?? "")) return () => "never";
  if (node.type === "TryStatement" && swallows(node)) return (inner) => (inner === first ? "swallowed" : "runs");
  if (node.type === "WithStatement" && CATCHES_FAILURE.test(first?.text ?? "")) return () => "swallowed";
  return () => "runs";
}

function ofBranches(node: Node, bindings: Bindings): ChildReachability {
  const [parts, condition] = [partsOf(node), conditionOf(node)];
  const holds = condition && constantTruth(condition, bindings);
  const branches = parts.slice(condition ? parts.indexOf(condition) + 1 : 1).filter(({ type }) => type !== "LogicOp");
  // With a second branch, one of the two runs.
  const unsure = node.type === "WhileStatement" || branches.length > 1 ? "runs" : "maybe";
  return (inner) => {
    if (!branches.includes(inner)) return "runs";
    if (holds === undefined) return unsure;
    return holds === (inner === branches[0]) ? "runs" : "never";
  };
}

function ofOperands({ children: [left, operator] }: Node, bindings: Bindings): ChildReachability {
  if (!left || !operator || !isAmong(operator.text, "&& || and or")) return () => "runs";
  const holds = constantTruth(left, bindings);
  const sure = holds === isAmong(operator.text, "&& and") ? "runs" : "never";
  const right = holds === undefined ? "maybe" : sure;
  return (inner) => (inner === left ? "runs" : right);
}

function ofCall(call: Node): ChildReachability {
  const name = dotted(call);
  const [callee, args] = partsOf(call);
  const expectsError = isAmong(name, "*.throws *.rejects *.toThrow*") && !/not\.\w+$/.test(name);
  if (expectsError || name.endsWith("catch_unwind")) return () => "swallowed";
  if (isAmong(name, DEFERS) && !/\b(?:done|resolve|end)\b/.test(call.text)) return () => "maybe";
  const isCaught =
    name.endsWith(".catch") && args && !rethrows(args) && !isAmong(dotted(args.children[0]), "done reject");
  return (inner) => (isCaught && inner === callee ? "swallowed" : "runs");
}

function partsOf({ children }: Node): Node[] {
  return children.filter(({ type }) => /^[A-Z]/.test(type));
}

export function conditionOf(node: Node): Node | undefined {
  const [first, second] = partsOf(node);
  // Go may have a statement before the condition.
  return first?.type === "VarDecl" || first?.type === "Assignment" ? second : first;
}

/** Returns the collection that a loop or a `forEach` goes through. */
export function loopedOver(loop: Node): Node | undefined {
  if (CALL.test(loop.type)) return dotted(loop).endsWith(".forEach") ? loop.children[0]?.children[0] : undefined;
  if (!LOOP.test(loop.type)) return undefined;
  const header = child(loop, /^(?:ForOfSpec|ForInSpec|RangeClause)$/);
  return header ? header.children.at(-1) : child(loop, /^in$/) && loop.children.at(-2);
}

function reachabilityAfter(node: Node, bindings: Bindings): Reachability {
  if (isAmong(node.type, JUMPS) || exitsWell(node)) return "never";
  if (!isAmong(node.type, MAY_HOLD_JUMP) || isAssertingIf(node)) return "runs";
  const reachabilityOf = childReachability(node, bindings);
  const branches = node.children.filter(({ type }) => BLOCK.test(type) || type === "CatchClause");
  return node.children.reduce<Reachability>((reachability, part) => {
    const after = reachabilityOf(part) === "never" ? "runs" : reachabilityAfter(part, bindings);
    if (after === "runs") return reachability;
    const isSure = reachabilityOf(part) !== "maybe" && branches.length < 2;
    return worse(reachability, isSure ? after : "maybe");
  }, "runs");
}
