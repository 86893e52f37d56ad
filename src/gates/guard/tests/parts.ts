import { isAmong } from "../names.ts";
import {
  argumentsOf,
  type Bindings,
  descendants,
  dotted,
  LITERAL,
  NAME,
  type Node,
  resolve,
  shape,
  stringValue,
} from "../syntax.ts";

/** A part is a piece of a test, with the names and values in it. */
export interface Part {
  shape: string;
  words: ReadonlySet<string>;
}

/** A table is the rows of a test's cases, or null if they cannot be read. */
export type Table = Part[] | null;

const LISTS = "ArrayExpression TupleExpression SetExpression ObjectExpression LiteralValue BracketedTokens";
const NAMING =
  "VariableName PropertyName PropertyDefinition FieldName TypeName Identifier FieldIdentifier TypeIdentifier JSXIdentifier";
const FRAMEWORK_WORDS = `assert* expect* *equal* *Equal* throws* Fatal* Errorf t test it describe each self pytest mark parametrize
  raises subTest vi jest ok not is rejects resolves plan end done`;
const LANGUAGE_WORDS = `console log print len length str int list dict forEach map push then undefined
  JSON Object Array String Number Promise Math
  Error TypeError RangeError SyntaxError ValueError KeyError IndexError RuntimeError ZeroDivisionError`;
const USUAL_NAMES = "error err result actual got want value name";
const USUAL_VALUES = "= =true =false =null =True =False =None =nil";
const SKIPPED_ROW = /^pytest\.param\(.*\b(?:skip|xfail)/s;
const MATCHER = /^to[A-Z]/;
const MAX_WORDS = 2000;
const MAX_DEPTH = 5;

export function tableOf(reference: Node, bindings: Bindings, depth = 0): Table {
  const node = resolve(reference, bindings);
  const [first, last] = [node.children[0], node.children.at(-1)];
  const inner = (part: Node | undefined): Table =>
    part && depth < MAX_DEPTH ? tableOf(part, bindings, depth + 1) : null;
  if (isAmong(node.type, LISTS)) {
    const rows = node.children.map((item, at): Table => {
      if (item.type === "Spread" || SKIPPED_ROW.test(item.text)) return [];
      return node.children[at - 1]?.type === "Spread" ? inner(item) : [partOf(item)];
    });
    return rows.includes(null) ? null : rows.flatMap((some) => some ?? []);
  }
  if (node.type === "String" && node.text.includes("|")) {
    return node.text
      .split("\n")
      .filter((line) => line.includes("${"))
      .map(rowOfText);
  }
  if (/\.(?:filter|slice)$/.test(dotted(node))) return inner(first?.children[0]) && [];
  if (last?.type === "Subscript" && last.text.includes(":")) return inner(first) && [];
  if (/^(?:Object\.(?:entries|values)|enumerate)$/.test(dotted(node))) return inner(argumentsOf(node)[0]);
  if (/^(?:TypedLiteral|MacroInvocation|ReferenceExpression)$/.test(node.type)) return inner(last);
  return node.children[1]?.text === "as" ? inner(first) : null;
}

export function partOf(node: Node): Part {
  return { shape: shape(node), words: wordsOf(node) };
}

export function partOfText(text: string): Part {
  return { shape: text.replace(/\s/g, ""), words: new Set(text.match(/\w+/g)) };
}

/** Reads a row that is not parsed: a line of a template, as Jest's tables have, or a Rust attribute. */
export function rowOfText(line: string): Part {
  const { shape, words } = partOfText(line);
  const values = Array.from(line.matchAll(/"([^"]*)"|'([^']*)'|(-?\d[\d.]*)/g), ([, ...texts]) => `=${texts.join("")}`);
  return { shape, words: new Set([...values, ...words]) };
}

/** Collects the code's names, and its values with a `=` in front. With bindings, it follows names to their values. */
export function wordsOf(code: Node, bindings?: Bindings, words = new Set<string>()): Set<string> {
  for (const node of descendants(code)) {
    if (node.type === "String") words.add(`=${stringValue(node)}`);
    else if (LITERAL.test(node.type) || /^-\d+$/.test(node.text)) words.add(`=${node.text}`);
    else if (isAmong(node.type, NAMING) && !words.has(node.text)) {
      words.add(node.text);
      const value = NAME.test(node.type) && bindings?.get(node.text);
      if (value && words.size < MAX_WORDS) wordsOf(value, bindings, words);
    }
  }
  return words;
}

export function isValue(word: string): boolean {
  return word.startsWith("=");
}

export function isSignificant(word: string): boolean {
  if (isValue(word)) return !isAmong(word, USUAL_VALUES);
  return !MATCHER.test(word) && ![FRAMEWORK_WORDS, LANGUAGE_WORDS, USUAL_NAMES].some((names) => isAmong(word, names));
}

export function significant(words: Iterable<string>): string[] {
  return [...words].filter(isSignificant);
}
