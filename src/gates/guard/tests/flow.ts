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
import { exitsWell, IF, isAssertingIf, rethrows, swallows } from "./failure.ts";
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
const DEFERS = "setTimeout setImmediate setInterval";
const JUMPS = "ReturnStatement ReturnExpression Continue* Break*";
const MAY_HOLD_JUMP =
  "Block Body StatementGroup Expr*Statement WithStatement TryStatement IfStatement IfExpression CatchClause";
const NO_ITEMS = /^(?:\[\s*\]|\(\s*\)|range\(0\))$/;
const CATCHES_FAILURE = /(?:suppress|raises|assertRaises)\(\s*(?:AssertionError|BaseException)|suppress\(\s*Exception/;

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

/** The fate of each of a node's children, given that the node runs. */
type Fates = (inner: Node) => Fate;

function fatesInside(node: Node, bindings: Bindings): Fates {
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

function ofBranches(node: Node, bindings: Bindings): Fates {
  const [parts, condition] = [partsOf(node), conditionOf(node)];
  const holds = condition && truth(condition, bindings);
  const branches = parts.slice(condition ? parts.indexOf(condition) + 1 : 1).filter(({ type }) => type !== "LogicOp");
  // With a second branch, one of the two runs.
  const unsure = node.type === "WhileStatement" || branches.length > 1 ? "runs" : "maybe";
  return (inner) => {
    if (!branches.includes(inner)) return "runs";
    if (holds === undefined) return unsure;
    return holds === (inner === branches[0]) ? "runs" : "never";
  };
}

function ofOperands({ children: [left, operator] }: Node, bindings: Bindings): Fates {
  if (!left || !operator || !isAmong(operator.text, "&& || and or")) return () => "runs";
  const holds = truth(left, bindings);
  const sure = holds === isAmong(operator.text, "&& and") ? "runs" : "never";
  const right = holds === undefined ? "maybe" : sure;
  return (inner) => (inner === left ? "runs" : right);
}

function ofCall(call: Node): Fates {
  const name = dotted(call);
  const [callee, args] = partsOf(call);
  const expectsError = isAmong(name, "*.throws *.rejects *.toThrow*") && !/not\.\w+$/.test(name);
  if (expectsError || name.endsWith("catch_unwind")) return () => "swallowed";
  if (isAmong(name, DEFERS) && !/\b(?:done|resolve|end)\b/.test(call.text)) return () => "maybe";
  const isCaught =
    name.endsWith(".catch") && args && !rethrows(args) && !isAmong(dotted(args.children[0]), "done reject");
  return (inner) => (isCaught && inner === callee ? "swallowed" : "runs");
}

/** Its children, less the keywords. */
function partsOf({ children }: Node): Node[] {
  return children.filter(({ type }) => /^[A-Z]/.test(type));
}

export function conditionOf(node: Node): Node | undefined {
  const [first, second] = partsOf(node);
  // Go may have a statement before the condition.
  return first?.type === "VarDecl" || first?.type === "Assignment" ? second : first;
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
  if (isAmong(node.type, JUMPS) || exitsWell(node)) return "never";
  if (!isAmong(node.type, MAY_HOLD_JUMP) || isAssertingIf(node)) return "runs";
  const fateOf = fatesInside(node, bindings);
  const branches = node.children.filter(({ type }) => BLOCK.test(type) || type === "CatchClause");
  return node.children.reduce<Fate>((fate, part) => {
    const after = fateOf(part) === "never" ? "runs" : fateAfter(part, bindings);
    if (after === "runs") return fate;
    const isSure = fateOf(part) !== "maybe" && branches.length < 2;
    return worse(fate, isSure ? after : "maybe");
  }, "runs");
}
