import type { Parser, TreeCursor } from "@lezer/common";
import { type Language, languageOf } from "./paths.ts";

/** A node leaves out what a formatter may change: comments, punctuation and grouping brackets. */
export interface Node {
  type: string;
  text: string;
  from: number;
  children: Node[];
  /** The flag is set if the parser could not read some part of the node, so that its bounds may be wrong. */
  hasError?: boolean;
}

const PARSERS: Record<Language, (path: string) => Promise<Parser>> = {
  javascript: async (path) => {
    // In a `.ts` file, `<T>` is never a tag.
    const dialect = /ts$/.test(path) ? "ts" : /tsx$/.test(path) ? "ts jsx" : "jsx";
    return (await import("@lezer/javascript")).parser.configure({ dialect });
  },
  python: async () => (await import("@lezer/python")).parser,
  go: async () => (await import("@lezer/go")).parser,
  rust: async () => (await import("@lezer/rust")).parser,
};
const STRING = /^(?:String|TemplateString|FormatString|RawString)$/;
const PUNCTUATION = /^[\s()[\]{},;:.\\]*$/;
/** Deeper than this, a node is kept as text, so that no walk can overflow the stack. */
const MAX_DEPTH = 300;

/** The grammar lacks this valid Python: a `yield` with no value, `with … as (a, b):` and `with … as a.b:`. */
const UNKNOWN_FORMS = /\byield(?=[ \t]*(?:[#)]|$))|(?<=\bas )(?:\([\w, *]*\)|\w+(?:\.\w+)+)(?=[:,])/gm;
/** Each function rewrites valid code that a grammar lacks. It keeps the length, so that every position stays valid. */
const PARSABLE: Record<Language, (source: string) => string> = {
  // The grammar lacks the type parameters of an async arrow function.
  javascript: (source) => source.replace(/(?<=\basync ?)<[^()\n]*>(?=\()/g, (form) => " ".repeat(form.length)),
  python: (source) => source.replace(UNKNOWN_FORMS, (form) => "_".repeat(form.length)),
  // The grammar does not end a statement at the end of a line after `true`, `false` or `nil`.
  go: (source) => source.replace(/(?<=\b(?:true|false|nil))(?:(\n)\s| (?= *\/\/))/g, ";$1"),
  rust: (source) => source,
};
const BEFORE_DEFINITION = /(?<=\n\n)(?=@|def |async def |class )/;

export async function parse(path: string, source: string): Promise<Node | null> {
  const language = languageOf(path);
  if (!language) return null;
  const parser = await PARSERS[language](path);
  const parsable = PARSABLE[language];
  const tree = parser.parse(parsable(source));
  if (language !== "python" || !hasErrors(tree.cursor())) return convert(tree.cursor(), source, 0, 0);
  // After a line that it cannot read, the parser loses the indentation of the rest of the file.
  let end = 0;
  const children = source.split(BEFORE_DEFINITION).flatMap((text) => {
    end += text.length;
    return convert(parser.parse(parsable(text)).cursor(), text, end - text.length, 0).children;
  });
  return { type: tree.type.name, text: source, from: 0, children };
}

function hasErrors(cursor: TreeCursor): boolean {
  while (cursor.next()) if (cursor.type.isError) return true;
  return false;
}

/** `source` is the text that was parsed, which begins at `start` in its file. */
function convert(cursor: TreeCursor, source: string, start: number, depth: number): Node {
  const { name, from, to } = cursor;
  const node: Node = {
    type: STRING.test(name) ? "String" : name,
    text: source.slice(from, to),
    from: start + from,
    children: [],
  };
  if (node.type === "String" || depth > MAX_DEPTH || !cursor.firstChild()) return node;
  let end = from;
  // The grammars leave some operators out of the tree.
  const addGap = (until: number): void => {
    const text = source.slice(end, until).trim();
    if (!PUNCTUATION.test(text)) node.children.push({ type: "Token", text, from: start + end, children: [] });
  };
  do {
    addGap(cursor.from);
    end = cursor.to;
    const child = convert(cursor, source, start, depth + 1);
    if (cursor.type.isError || child.hasError) node.hasError = true;
    if (!isLayout(child)) node.children.push(child);
  } while (cursor.nextSibling());
  cursor.parent();
  addGap(to);
  const [only, more] = node.children;
  return /^ParenthesizedExpr/.test(name) && only && !more ? only : node;
}

function isLayout({ type, text, children }: Node): boolean {
  const isDocstring = type === "ExpressionStatement" && children.length === 1 && children[0]?.type === "String";
  return type.endsWith("Comment") || isDocstring || (!/^[A-Z]/.test(type) && type !== "..." && PUNCTUATION.test(text));
}

/** Returns a string that is equal for code that differs only in layout. */
export function shape(node: Node): string {
  if (node.type === "String") return JSON.stringify(stringValue(node));
  if (node.type === "PropertyDefinition") return JSON.stringify(node.text);
  if (node.children.length === 0) return PUNCTUATION.test(node.text) ? `${node.type}()` : node.text.trim();
  return `${node.type}(${node.children.map(shape).join(" ")})`;
}

export function stringValue({ text }: Node): string {
  return text.replace(/^[a-zA-Z]*#*("""|'''|["'`])(.*)\1#*$/s, "$2").replace(/\\(["'`])/g, "$1");
}

export function descendants(node: Node, found: Node[] = []): Node[] {
  found.push(node);
  for (const each of node.children) descendants(each, found);
  return found;
}

export function around(node: Node, at: number): Node[] {
  const inner = node.children.find(({ from, text }) => from <= at && at < from + text.length);
  return [node, ...(inner ? around(inner, at) : [])];
}

export function endOf({ from, text }: Node): number {
  return from + text.length;
}

export function child(node: Node | undefined, type: RegExp): Node | undefined {
  return node?.children.find((each) => type.test(each.type));
}

export const CALL = /^(?:CallExpression|CallExpr|MacroInvocation|TaggedTemplateExpression)$/;
export const MEMBER = /^(?:MemberExpression|SelectorExpr|FieldExpression|ScopedIdentifier)$/;
export const NAME = /^(?:VariableName|Identifier)$/;
export const BLOCK = /^(?:Script|SourceFile|Block|Body)$/;
export const LITERAL = /^(?:String|Number|Integer|Float|Boolean|BooleanLiteral|Bool|None|null|Nil|RegExp|Char|Rune)$/;
export const FUNCTION = /^(?:ArrowFunction|FunctionExpression|LambdaExpression|FunctionLiteral|ClosureExpression)$/;
export const DEFINITION = /^(?:FunctionDeclaration|FunctionDefinition|FunctionDecl|FunctionItem)$/;
export const ASSIGNMENT = /^(?:AssignmentExpression|AssignStatement|UpdateStatement)$/;

/** Returns `expect.not.toBe` for `expect(a).not.toBe(b)`. */
export function dotted(node: Node | undefined): string {
  if (!node) return "";
  if (CALL.test(node.type)) return dotted(node.children[0]);
  if (MEMBER.test(node.type)) return `${dotted(node.children[0])}.${dotted(node.children.at(-1))}`;
  if (node.type === "String") return stringValue(node);
  if (node.type === "Subscript") return dotted(node.children[0]);
  return node.children.length === 0 || node.type === "ScopeIdentifier" ? node.text : "";
}

export function argumentsOf(call: Node | undefined): Node[] {
  return child(call, /^(?:ArgList|Arguments|ParenthesizedTokens)$/)?.children ?? [];
}

/** Lists the calls of a chain such as `a(1).b(2)`, from the first. */
export function callsOf(node: Node | undefined): Node[] {
  if (!node || !(CALL.test(node.type) || MEMBER.test(node.type))) return [];
  return [...callsOf(node.children[0]), ...(CALL.test(node.type) ? [node] : [])];
}

export function nameOf(definition: Node | undefined): string {
  return child(definition, /^(?:VariableDefinition|VariableName|DefName|BoundIdentifier)$/)?.text ?? "";
}

/** Lists the entries of a JavaScript object. A shorthand's value is its name. */
export function properties(object: Node | undefined): [key: string, value: Node][] {
  if (object?.type !== "ObjectExpression") return [];
  return object.children.flatMap(({ children }): [string, Node][] => {
    const [key, value] = [children[0], children.at(-1)];
    return key && value ? [[dotted(key), key === value ? { ...value, type: "VariableName" } : value]] : [];
  });
}

/** Returns the definition inside an `export`, or under its decorators. */
export function undecorated(statement: Node): Node {
  const isWrapped = statement.type === "ExportDeclaration" || statement.type === "DecoratedStatement";
  return (isWrapped && statement.children.at(-1)) || statement;
}

export function definedBy(node: Node): [name: string, value: Node] | null {
  if (DEFINITION.test(node.type)) return [nameOf(node), node];
  if (!/^(?:VariableDeclaration|AssignStatement|VarDecl|VarSpec|LetDeclaration|ConstItem)$/.test(node.type))
    return null;
  const value = node.children.at(-1);
  return value && nameOf(node) && value.text !== nameOf(node) ? [nameOf(node), value] : null;
}

export type Bindings = Pick<ReadonlyMap<string, Node>, "get">;

/** Maps each name inside a node to its value. Scopes are merged, and the outermost definition wins. */
export function bindingsIn(root: Node): Map<string, Node> {
  const bindings = new Map<string, Node>();
  for (let level = [root]; level.length > 0; level = level.flatMap(({ children }) => children)) {
    for (const [name, value] of new Map(level.map(definedBy).filter((each) => each !== null))) {
      if (!bindings.has(name)) bindings.set(name, value);
    }
  }
  return bindings;
}

export function resolve(node: Node, bindings: Bindings): Node {
  return (NAME.test(node.type) && bindings.get(node.text)) || node;
}
