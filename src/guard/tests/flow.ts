import {
  argumentsOf,
  type Bindings,
  BLOCK,
  CALL,
  child,
  DEFINITION,
  definedBy,
  descendants,
  dotted,
  FUNCTION,
  LITERAL,
  NAME,
  type Node,
  resolve,
  shape,
  stringValue,
} from "../syntax.ts";

/** What becomes of a piece of code, from best to worst. A failure in `swallowed` code fails nothing. */
const FATES = ["runs", "maybe", "swallowed", "never"] as const;
export type Fate = (typeof FATES)[number];

export interface Place {
  fate: Fate;
  bindings: Bindings;
}

/** Returns false to keep the walk out of the node. */
export type Visitor = (node: Node, place: Place) => boolean;

export const IF = /^If(?:Statement|Expression)$/;
export const LOOP = /^(?:For|While)(?:Statement|Expression)$/;
export const EXIT = /^(?:(?:process|sys|os|pytest)\.(?:_?exit|Exit|reallyExit)|exit|quit|(?:std::)?process::\.exit)$/;
const FAILS =
  /^(?:(?:assert|expect|pytest|self|t)\.(?:fail|unreachable)|fail|panic|\w+\.(?:Errorf?|Fatalf?|Fail(?:Now)?))$/;
const DEFERS = /^(?:setTimeout|setImmediate|setInterval)$/;

export function worse(a: Fate, b: Fate): Fate {
  return FATES.indexOf(a) > FATES.indexOf(b) ? a : b;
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
    const inner = /^(?:ExportDeclaration|DecoratedStatement)$/.test(statement.type)
      ? statement.children.at(-1)
      : statement;
    const [name, value] = (inner && definedBy(inner)) ?? [];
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
      /^(?:\[\s*\]|\(\s*\)|range\(0\))$/.test(iterated(node)?.text ?? "") || /= 0; \w+ < 0;/.test(first?.text ?? "");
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

/** What a loop goes through. */
export function iterated(loop: Node): Node | undefined {
  const header = child(loop, /^(?:ForOfSpec|ForInSpec|RangeClause)$/);
  return header ? header.children.at(-1) : child(loop, /^in$/) && loop.children.at(-2);
}

function swallows({ children }: Node): boolean {
  return children.some((part, at) => {
    if (part.type === "CatchClause") return !rethrows(part);
    if (part.type === "FinallyClause") return child(child(part, BLOCK), /^ReturnStatement$/) !== undefined;
    const [caught, handler] = [children[at + 1], children.slice(at).find(({ type }) => type === "Body")];
    if (part.type !== "except" || !handler) return false;
    return (
      (caught === handler || /\b(?:AssertionError|(?:Base)?Exception)\b/.test(caught?.text ?? "")) && !rethrows(handler)
    );
  });
}

function rethrows(handler: Node): boolean {
  return descendants(handler).some((node) => {
    const isCall =
      CALL.test(node.type) &&
      /^(?:assert|expect|self\.assert|t\.(?!diagnostic|log|skip|todo|pass)|done$|reject$)|\.push$|\.append$/.test(
        dotted(node),
      );
    return (
      isCall || node.type === "AssertStatement" || fails(node) || /^(?:fail\w*|errors?)\s*(?:\+\+|\+=)/.test(node.text)
    );
  });
}

/** Whether a statement fails a test outright. */
export function fails(statement: Node): boolean {
  const node = /^Expr\w*Statement$/.test(statement.type) ? (statement.children[0] ?? statement) : statement;
  if (/^(?:Throw|Raise)Statement$/.test(node.type)) return !/Skip|SystemExit\(0?\)/.test(node.text);
  if (/^process\.exitCode\s*=\s*[1-9]/.test(node.text)) return true;
  return (
    CALL.test(node.type) &&
    ((FAILS.test(dotted(node)) && !/^(?:fmt|errors|err)\./.test(node.text)) ||
      (EXIT.test(dotted(node)) && !exitsWell(node)))
  );
}

export function exitsWell(node: Node): boolean {
  if (node.type === "RaiseStatement") return /SystemExit(?:\(0?\))?$/.test(node.text.trim());
  return CALL.test(node.type) && EXIT.test(dotted(node)) && (argumentsOf(node).at(-1)?.text ?? "0") === "0";
}

/** An `if` that fails a test is an assertion, written out. */
export function isCheck(node: Node): boolean {
  return (
    IF.test(node.type) &&
    node.children.some((part) => (BLOCK.test(part.type) ? part.children.some(fails) : fails(part)))
  );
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

/** Undefined where it depends on anything but constants. */
export function truth(reference: Node, bindings: Bindings, depth = 0): boolean | undefined {
  const node = resolve(reference, bindings);
  const [left, operator, right] = node.children;
  const inner = (part: Node): boolean | undefined => (depth < 8 ? truth(part, bindings, depth + 1) : undefined);
  if (node.type === "String") return stringValue(node) !== "";
  if (LITERAL.test(node.type) || node.text === "undefined")
    return !/^(?:false|0|null|none|nil|undefined)$/i.test(node.text);
  if (/^(?:__name__\s*==\s*.__main__.|require\.main\s*===?\s*module)$/.test(node.text)) return true;
  if (/^Unary/.test(node.type) && operator && /^(?:!|not)$/.test(left?.text ?? "")) {
    const holds = inner(operator);
    return holds === undefined ? holds : !holds;
  }
  if (!/^Binary/.test(node.type) || !left || !operator || !right) return undefined;
  if (/^(?:&&|\|\||and|or)$/.test(operator.text)) {
    const decisive = /\|\||or/.test(operator.text);
    const sides = [inner(left), inner(right)];
    return sides.includes(decisive) ? decisive : sides.includes(undefined) ? undefined : !decisive;
  }
  const isKnown =
    [left, right].every((side) => LITERAL.test(side.type)) || (NAME.test(left.type) && left.text === right.text);
  if (!isKnown) return undefined;
  if (/^[!=]==?$/.test(operator.text)) return (shape(left) === shape(right)) === operator.text.startsWith("=");
  return operator.text === "<"
    ? Number(left.text) < Number(right.text)
    : operator.text === ">"
      ? Number(left.text) > Number(right.text)
      : undefined;
}
