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
import { fails, isCheck } from "./failure.ts";
import { conditionOf } from "./flow.ts";
import { truth } from "./truth.ts";

/** A `vague` assertion holds for nearly any value, and a `trivial` one for all. */
export type Strength = "firm" | "vague" | "trivial";

const TAP =
  "is|not|ok|notOk|true|false|truthy|falsy|like|same|match|has|type|pass|error|ifError|regex|snapshot|rejects|resolves|\\w*(?:[eE]qual|[tT]hrow|Same|Match|Regex)\\w*";
const ASSERTION = new RegExp(
  [
    String.raw`(?:^|(?<!console)\.)_?(?:debug_)?assert(?!ions$)`,
    String.raw`^(?:chai\.)?expect(?:TypeOf)?\.(?!(?:any\w*|\w+Containing|stringMatching|extend|\w*[aA]ssertions|soft|not|resolves|rejects)$)`,
    String.raw`\.should\.|\.expect$|^expect[A-Z_]|^require\.[A-Z]`,
    String.raw`^(?:pytest\.)?(?:raises|warns|deprecated_call)$`,
    String.raw`^(?:t|tt|st|tap)\.(?:${TAP})$`,
  ].join("|"),
);
const VAGUE =
  /\.(?:toBeDefined|not\.toBe(?:Undefined|Null|NaN)|toBeTypeOf|assertIsNotNone|assertIsInstance|NotNil|pass)$/;
const TRUTH = /(?:^|\.)(?:assert|ok|truthy|assertTrue)$/;
const COMPARISON = /^(?:===?|is|<=|>=)$/;

/** Null where the node asserts nothing. `aliases` are names that were imported from an assertion library. */
export function strengthOf(node: Node, bindings: Bindings, aliases: ReadonlySet<string>): Strength | null {
  if (node.type === "AssertStatement") return ofClaim(node.children[1], bindings);
  if (isCheck(node)) {
    const condition = conditionOf(node);
    return condition && truth(condition, bindings) === false ? "trivial" : "firm";
  }
  const name = dotted(node);
  if (MEMBER.test(node.type)) return /^expect\.to\.|\.should\./.test(name) ? "firm" : null;
  if (!CALL.test(node.type)) return null;
  if (fails(node)) return "firm";
  if (!ASSERTION.test(name) && !aliases.has(name.split(".")[0] ?? "")) return null;
  if (/\.(?:catch|then|finally)$/.test(name) || (name.endsWith(".expect") && /\.expect\("/.test(node.text)))
    return null;

  const operands = callsOf(node).flatMap(argumentsOf);
  const [first, second] = operands;
  const wrapsAssertion = (operand: Node): boolean =>
    FUNCTION.test(operand.type) &&
    descendants(operand).some((inner) => CALL.test(inner.type) && /^(?:assert\.|expect\.to)/.test(dotted(inner)));
  if (/throw|reject/i.test(name) && !/not/i.test(name) && first && wrapsAssertion(first)) return "trivial";
  if (node.type === "MacroInvocation") {
    const sides = node.text.replace(/^[^(]*\(|\);?$|\s/g, "");
    return /^(?:true(?:\|\|.*)?|.*\|\|true|(.+)(?:,|==)\1)$/.test(sides) ? "trivial" : "firm";
  }
  if (TRUTH.test(name)) return ofClaim(first, bindings);
  if (
    name.endsWith(".pass") ||
    (first && operands.every((operand) => isConstant(operand, bindings)) && !/\.(?:assert_|expect$)/.test(name))
  )
    return "trivial";
  if (
    first &&
    ((truth(first, bindings) === true && /^Binary/.test(first.type)) ||
      (second && !/not/i.test(name) && areSame(first, second, bindings)))
  )
    return "trivial";
  const isLoose = /not/i.test(name) && /^(?:undefined|null|None)$/.test(second?.text ?? "");
  const isAnything = /^expect\.(?:anything|any)$|\bANY$/.test(dotted(second));
  return VAGUE.test(name) || isLoose || isAnything || (first !== undefined && asksOnlyType(first)) ? "vague" : "firm";
}

/** Whether an assertion asks only that a value be truthy. */
export function isBare(node: Node): boolean {
  const claim =
    node.type === "AssertStatement" ? node.children[1] : TRUTH.test(dotted(node)) ? argumentsOf(node)[0] : undefined;
  return claim ? !/^(?:Binary|Unary)/.test(claim.type) : dotted(node).endsWith(".toBeTruthy");
}

function ofClaim(claim: Node | undefined, bindings: Bindings): Strength {
  if (!claim) return "trivial";
  const holds = truth(claim, bindings);
  if (holds === false) return "firm";
  const [left, operator, right] = claim.children;
  const isReflexive = left && right && COMPARISON.test(operator?.text ?? "") && areSame(left, right, bindings);
  if (holds || isReflexive || claim.type === "TupleExpression" || isConstant(claim, bindings)) return "trivial";
  return /(?:is not None|!==? (?:undefined|null|None))$/.test(claim.text) || asksOnlyType(claim) ? "vague" : "firm";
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
