import { type Bindings, LITERAL, NAME, type Node, resolve, shape, stringValue } from "../syntax.ts";

const MAX_DEPTH = 8;

/** Evaluates a condition. Returns undefined if it depends on anything but constants. */
export function constantTruth(reference: Node, bindings: Bindings, depth = 0): boolean | undefined {
  const node = resolve(reference, bindings);
  const [left, operator, right] = node.children;
  const inner = (part: Node): boolean | undefined =>
    depth < MAX_DEPTH ? constantTruth(part, bindings, depth + 1) : undefined;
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
  return comparisonOf(left, operator, right);
}

function comparisonOf(left: Node, operator: Node, right: Node): boolean | undefined {
  const isKnown =
    [left, right].every((side) => LITERAL.test(side.type)) || (NAME.test(left.type) && left.text === right.text);
  if (!isKnown) return undefined;
  if (/^[!=]==?$/.test(operator.text)) return (shape(left) === shape(right)) === operator.text.startsWith("=");
  if (operator.text === "<") return Number(left.text) < Number(right.text);
  return operator.text === ">" ? Number(left.text) > Number(right.text) : undefined;
}
