import type { Edit } from "../../../core/edits.ts";
import { definedBy, type Node, nameOf, shape, undecorated } from "../../guard/syntax.ts";
import { isTestItem } from "../../guard/tests/rust.ts";
import { replace } from "./spoiler.ts";

const COLLECTION =
  /^(?:(?:Array|Object|Tuple|Set|Unary|Reference)Expression|UnaryExp|TypedLiteral|LiteralValue|Element|Property)$/;
const OPPOSITES: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };

/** Changes the literals in the top-level constants that a change added or altered. */
export function spoilConstants(before: Node | null, after: Node): [name: string, edits: Edit[]][] {
  const old = new Map(before ? constantsIn(before) : []);
  return constantsIn(after).flatMap(([name, value]): [string, Edit[]][] => {
    const was = old.get(name);
    // A compiler checks the length of an array, and that the cases of a switch differ.
    const isChecked = after.type === "SourceFile" && new RegExp(`(?:[[;] ?|case .*)\\b${name}[\\]:,]`).test(after.text);
    if ((was && shape(was) === shape(value)) || isChecked || name.startsWith("__all")) return [];
    const edits = valuesIn(value).flatMap(spoilLiteral);
    return edits.length > 0 ? [[name, edits]] : [];
  });
}

function constantsIn(root: Node): [name: string, value: Node][] {
  return root.children
    .filter((statement) => !isTestItem(statement) && !statement.hasError)
    .map((statement) => (statement.type === "AttributeItem" && statement.children.at(-1)) || undecorated(statement))
    .flatMap((statement) => (/^(?:Const|Var)Decl$/.test(statement.type) ? statement.children : statement))
    .flatMap((node): [string, Node][] => {
      const exported = /^(?:module\.)?exports\.(\w+)\s*=/.exec(node.text)?.[1];
      const name = exported ?? (node.type === "ConstSpec" ? nameOf(node) : definedBy(node)?.[0]);
      const value = (exported ? node.children[0] : node)?.children.at(-1);
      return name && value ? [[name, value]] : [];
    });
}

/** Lists the leaves of a value, without the keys of its maps. */
function valuesIn(node: Node): Node[] {
  const { type, text, children } = node;
  if (type === "DictionaryExpression") return children.filter((_, at) => at % 2 === 1).flatMap(valuesIn);
  if (text.startsWith("Object.freeze(")) return children.at(-1)?.children.flatMap(valuesIn) ?? [];
  if (type === "BinaryExpression" && children[1]?.text === "as") return children.slice(0, 1).flatMap(valuesIn);
  // In Rust, the second part of `[0; 4]` is a length.
  if (!COLLECTION.test(type) || /^\[[^\]]*;/.test(text)) return [node];
  return (type === "Property" ? children.slice(-1) : children).flatMap(valuesIn);
}

function spoilLiteral(node: Node): Edit[] {
  const { type, text } = node;
  let spoiled = text;
  if (/^Bool/.test(type)) spoiled = OPPOSITES[text] ?? text;
  // A number gets smaller where it can, so that it still fits its type.
  else if (/^(?:Number|Integer|Float)$/.test(type) && !/^0\w/.test(text))
    spoiled = text.replace(/^\d[\d_]*/, (digits) => {
      const value = BigInt(digits.replaceAll("_", ""));
      return String(value > 1n ? value - 1n : value + 1n);
    });
  else if (type === "String" && /^["'`][^\\{%]*$/.test(text))
    spoiled = text.replace(/[\p{L}\d]/gu, (letter) =>
      /\d/.test(letter) ? String((Number(letter) % 9) + 1) : letter === "x" ? "y" : "x",
    );
  return spoiled === text ? [] : [replace(node, spoiled)];
}
