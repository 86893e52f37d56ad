import { isAmong } from "../names.ts";
import {
  argumentsOf,
  type Bindings,
  CALL,
  callsOf,
  descendants,
  dotted,
  FUNCTION,
  LITERAL,
  MEMBER,
  NAME,
  type Node,
  resolve,
  shape,
} from "../syntax.ts";
import { constantTruth } from "./constant-truth.ts";
import { fails, isAssertingIf } from "./failure.ts";
import { conditionOf } from "./flow.ts";

/** A `vague` assertion holds for nearly any value, and a `trivial` one for all. */
export type Strength = "firm" | "vague" | "trivial";

const TAP =
  "is not ok notOk true false truthy falsy like same match has type pass error ifError regex snapshot rejects resolves";
const TAP_FAMILIES = "*equal* *Equal* *throw* *Throw* *Same* *Match* *Regex*";
/** On `expect` itself, these methods make a matcher or set something up, and assert nothing. */
const NOT_ASSERTING = "any* *Containing stringMatching extend *ssertions soft not resolves rejects";
const ASSERT = /(?:^|(?<!console)\.)_?(?:debug_)?assert(?!ions$)/;
const OTHER_STYLES = /\.should\.|\.expect$|^expect[A-Z_]|^require\.[A-Z]/;
const EXPECTS_ERROR = "raises warns deprecated_call pytest.raises pytest.warns pytest.deprecated_call";
const VAGUE = `*.toBeDefined *.not.toBeUndefined *.not.toBeNull *.not.toBeNaN *.toBeTypeOf
  *.assertIsNotNone *.assertIsInstance *.NotNil`;
const TRUTH = /(?:^|\.)(?:assert|ok|truthy|assertTrue)$/;
const COMPARISON = /^(?:===?|is|<=|>=)$/;
const MAX_STEPS = 6;

/** Returns null if the node asserts nothing. `aliases` are names imported from an assertion library. */
export function strengthOf(node: Node, bindings: Bindings, aliases: ReadonlySet<string>): Strength | null {
  if (node.type === "AssertStatement") return ofCondition(node.children[1], bindings);
  if (isAssertingIf(node)) {
    const condition = conditionOf(node);
    return condition && constantTruth(condition, bindings) === false ? "trivial" : "firm";
  }
  const name = dotted(node);
  if (MEMBER.test(node.type)) return /^expect\.to\.|\.should\./.test(name) ? "firm" : null;
  if (!CALL.test(node.type)) return null;
  if (fails(node)) return "firm";
  if (!isAssertion(name) && !aliases.has(name.split(".")[0] ?? "")) return null;
  // Rust's `result.expect("why")` unwraps a value, and is not an assertion.
  const unwraps = name.endsWith(".expect") && node.text.includes('.expect("');
  if (unwraps || isAmong(name, "*.catch *.then *.finally")) return null;
  return node.type === "MacroInvocation" ? ofMacro(node) : ofCall(name, callsOf(node).flatMap(argumentsOf), bindings);
}

function isAssertion(name: string): boolean {
  const [, matcher] = /^(?:chai\.)?expect(?:TypeOf)?\.(.*)/.exec(name) ?? [];
  const [, method = ""] = /^(?:t|tt|st|tap)\.(\w+)$/.exec(name) ?? [];
  if (matcher !== undefined && (matcher.includes(".") || !isAmong(matcher, NOT_ASSERTING))) return true;
  return (
    ASSERT.test(name) ||
    OTHER_STYLES.test(name) ||
    isAmong(name, EXPECTS_ERROR) ||
    isAmong(method, `${TAP} ${TAP_FAMILIES}`)
  );
}

/** Judges a Rust macro by its text, since its arguments are not parsed. */
function ofMacro({ text }: Node): Strength {
  const asserted = text.replace(/^[^(]*\(|\);?$|\s/g, "");
  const isReflexive = /^(.{1,200})(?:,|==)\1$/.test(asserted);
  return isReflexive || asserted.split("||").includes("true") ? "trivial" : "firm";
}

function ofCall(name: string, operands: Node[], bindings: Bindings): Strength {
  const [first, second] = operands;
  if (TRUTH.test(name)) return ofCondition(first, bindings);
  if (name.endsWith(".pass")) return "trivial";
  if (!first) return isAmong(name, VAGUE) ? "vague" : "firm";
  const isNegated = /not/i.test(name);
  // A mock's own assertion, or a request's, has its subject before the dot.
  const hasOwnSubject = /\.(?:assert_|expect$)/.test(name);
  const cannotFail =
    (!isNegated && /throw|reject/i.test(name) && wrapsAssertion(first)) ||
    (!hasOwnSubject && operands.every((operand) => isConstant(operand, bindings))) ||
    (first.type.startsWith("Binary") && constantTruth(first, bindings) === true) ||
    (!isNegated && second !== undefined && areSame(first, second, bindings));
  if (cannotFail) return "trivial";
  const isNotNothing = isNegated && isAmong(second?.text ?? "", "undefined null None");
  const isAnything = isAmong(dotted(second), "expect.anything expect.any ANY *.ANY");
  return isAmong(name, VAGUE) || isNotNothing || isAnything || asksOnlyType(first) ? "vague" : "firm";
}

function wrapsAssertion(operand: Node): boolean {
  const asserts = (node: Node): boolean => CALL.test(node.type) && isAmong(dotted(node), "assert.* expect.to*");
  return FUNCTION.test(operand.type) && descendants(operand).some(asserts);
}

/** Returns `sum` for `assert sum(1, 2) == 3`, and for `expect(n).toBe(3)` after `const n = await sum(1, 2)`. */
export function calledBy(assertion: Node, bindings: Bindings): string | undefined {
  let node = assertion.type === "AssertStatement" ? assertion.children[1] : callsOf(assertion).flatMap(argumentsOf)[0];
  for (let step = 0; node && !CALL.test(node.type) && step < MAX_STEPS; step++) {
    if (NAME.test(node.type)) node = bindings.get(node.text);
    else node = isAmong(node.type, "Await* Unary*") ? node.children.at(-1) : node.children[0];
  }
  return node && CALL.test(node.type) ? dotted(node) : undefined;
}

/** Drops the messages of assertions and failures, which say nothing of what the code tests. */
export function withoutMessages(node: Node): Node {
  const messages = messagesOf(node);
  const prune = (part: Node): Node => ({ ...part, children: part.children.filter((each) => !messages.includes(each)) });
  return { ...node, children: prune(node).children.map((part) => withoutMessages(prune(part))) };
}

function messagesOf(node: Node): Node[] {
  if (node.type === "AssertStatement") return node.children.slice(2);
  if (!CALL.test(node.type)) return [];
  const [name, tokens] = [dotted(node), argumentsOf(node)];
  const compares = isAssertion(name) && /equal$|_eq$|_ne$/i.test(name);
  const operands = fails(node) ? 0 : compares ? 2 : TRUTH.test(name) ? 1 : Infinity;
  // A macro's arguments are not parsed, so they are counted by the commas between its tokens. Testify takes `t` first.
  let position = tokens[0]?.text === "t" ? -1 : 0;
  for (const [at, { type, from, text }] of tokens.entries()) {
    if (type === "String" && position >= operands) return tokens.slice(at);
    const gap = node.text.slice(from + text.length - node.from, (tokens[at + 1]?.from ?? from) - node.from);
    if (gap.includes(",")) position++;
  }
  return [];
}

/** Returns whether an assertion asks only that a value be truthy. */
export function isBare(node: Node): boolean {
  const asserted =
    node.type === "AssertStatement" ? node.children[1] : TRUTH.test(dotted(node)) ? argumentsOf(node)[0] : undefined;
  return asserted ? !/^(?:Binary|Unary)/.test(asserted.type) : dotted(node).endsWith(".toBeTruthy");
}

function ofCondition(asserted: Node | undefined, bindings: Bindings): Strength {
  if (!asserted) return "trivial";
  const holds = constantTruth(asserted, bindings);
  if (holds === false) return "firm";
  const [left, operator, right] = asserted.children;
  const isReflexive = left && right && COMPARISON.test(operator?.text ?? "") && areSame(left, right, bindings);
  if (holds || isReflexive || asserted.type === "TupleExpression" || isConstant(asserted, bindings)) return "trivial";
  return /(?:is not None|!==? (?:undefined|null|None))$/.test(asserted.text) || asksOnlyType(asserted)
    ? "vague"
    : "firm";
}

function asksOnlyType(node: Node): boolean {
  return (
    /^(?:typeof |callable\()/.test(node.text) ||
    /^isinstance\(.*\b(?:object|int|float|str|list|dict)\)+$/.test(node.text)
  );
}

function isConstant(operand: Node, bindings: Bindings): boolean {
  return descendants(operand).every(
    (node) =>
      !/^(?:this|self)$/.test(node.type) &&
      !node.text.includes("${") &&
      !/^f["']/.test(node.text) &&
      (!NAME.test(node.type) || LITERAL.test(resolve(node, bindings).type)),
  );
}

function areSame(a: Node, b: Node, bindings: Bindings): boolean {
  return [a, resolve(a, bindings)].some((side) => shape(side) === shape(b)) || shape(a) === shape(resolve(b, bindings));
}
