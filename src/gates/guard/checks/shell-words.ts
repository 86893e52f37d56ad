// Expands the words of a shell script and evaluates its conditions, as far as that is possible without running it.
import type { TestExpression, Word, WordPart } from "unbash";

/** Returns the value of a variable, which is empty if the variable is not set. */
type Lookup = (name: string) => string;

/** Expansion keeps a substitution as it was written, so these characters mark a value that only a real run can tell. */
export const COMPUTED = /[$`]/;
/** These words expand to a list: an unquoted variable, the arguments, or an array. */
const SPLITS = /^(?:\$[\w@*]+|\$\{[^}]*\}|"\$(?:[@*]|\{(?:@|\w+\[@\])\})")$/;

export function expand(node: Word | WordPart, lookup: Lookup): string {
  if (node.type === "SimpleExpansion") return /[$!-]$/.test(node.text) ? node.text : lookup(node.text.slice(1));
  if (node.type === "ParameterExpansion" && !node.prefix) {
    const { operation, parameter } = node;
    const value = lookup(parameter);
    if (!operation) return value;
    if (operation.type !== "Default") return node.text;
    if (operation.operator.endsWith("+")) return value && expand(operation.operand, lookup);
    return value || (operation.operator.endsWith("?") ? node.text : expand(operation.operand, lookup));
  }
  const parts = node.type === "Word" || node.type === "DoubleQuoted" ? node.parts : undefined;
  return parts?.map((part) => expand(part, lookup)).join("") ?? ("value" in node ? node.value : node.text);
}

export function fieldsOf(word: Word, lookup: Lookup): string[] {
  return SPLITS.test(word.text) ? split(expand(word, lookup)) : [expand(word, lookup)];
}

export function split(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

export function testWords(expression: TestExpression): (Word | string)[] {
  if (expression.type === "TestUnary") return [expression.operator, expression.operand];
  if (expression.type === "TestBinary") return [expression.left, expression.operator, expression.right];
  return expression.type === "TestNot" ? ["!", ...testWords(expression.operand)] : [];
}

/** Returns the status of `test`, or null where it depends on files or on a command's output. */
export function compare(args: string[]): number | null {
  if (args.some((arg) => COMPUTED.test(arg))) return null;
  const [left = "", operator = "", right = ""] = args;
  if (left === "-z" || left === "-n") return Number((operator === "") !== (left === "-z"));
  if (/^(?:==?|-eq)$/.test(operator)) return Number(left !== right);
  if (/^(?:!=|-ne)$/.test(operator)) return Number(left === right);
  return operator === "-gt" ? Number(Number(left) <= Number(right)) : null;
}
