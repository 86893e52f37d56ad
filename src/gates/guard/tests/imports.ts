import { ancestors, folderOf, joinPath, languageOf } from "../paths.ts";
import { argumentsOf, child, dotted, type Node, stringValue } from "../syntax.ts";
import type { Tree } from "../tree.ts";

export interface Import {
  /** The importing file calls it `name`, and its module calls it `original`. */
  name: string;
  original: string;
  from: string;
}

export function importsOf(root: Node): Import[] {
  return root.children.flatMap((statement) => {
    if (statement.type === "ImportStatement") return pythonImports(statement.text);
    const from = statement.type === "ImportDeclaration" ? child(statement, /^String$/) : required(statement);
    if (!from) return [];
    const clause = statement.text.replace(/^\w+\s+(?:type\s+)?|\s*(?:=|\bfrom\b)[^{}]*$/g, "");
    const [, whole = "", group = ""] = /^([^{]*)(?:\{(.*)\})?/s.exec(clause) ?? [];
    const main = /(\w+)[\s,]*$/.exec(whole)?.[1];
    return [...(main ? [{ name: main, original: "default" }] : []), ...renamed(group)].map((each) => ({
      ...each,
      from: stringValue(from),
    }));
  });
}

/** Returns the name in `const a = require("name")` or `const a = require("name").b`. */
function required(statement: Node): Node | undefined {
  const value = statement.children.at(-1);
  const call = value?.type === "MemberExpression" ? value.children[0] : value;
  return dotted(call) === "require" ? argumentsOf(call)[0] : undefined;
}

/** Finds the module that a dotted name comes from, and the names that lead from there to the value. */
export function resolveImport(imports: Import[], name: string): { from: string; names: string[] } {
  const [head = "", ...rest] = name.split(".");
  const { from, original } = imports.find((each) => each.name === head) ?? { from: head, original: head };
  const isModule = original === from || (original === "default" && rest.length > 0);
  return { from, names: isModule ? rest : [original, ...rest] };
}

export function assertNames(root: Node): Set<string> {
  const imports = importsOf(root).filter(({ from }) => /^(?:node:)?assert(?:\/strict)?$/.test(from));
  return new Set(imports.map(({ name }) => name));
}

function pythonImports(text: string): Import[] {
  const [, from, list = ""] = /^(?:from\s+(\S+)\s+)?import\s(.*)/s.exec(text) ?? [];
  return renamed(list.replace(/#.*|[()]/g, "")).map((each) => ({ ...each, from: from ?? each.original }));
}

function renamed(list: string): Omit<Import, "from">[] {
  return list.split(",").flatMap((item) => {
    const [original = "", name = original] = item.trim().split(/\s+as\s+|\s*:\s*/);
    return original ? { name, original } : [];
  });
}

export function locate(tree: Tree, importer: string, from: string): string | undefined {
  const folder = folderOf(importer);
  if (languageOf(importer) === "python") {
    const name = from.replace(/^\.+/, "").replaceAll(".", "/");
    return [folder, ...ancestors(folder).flatMap((each) => [each, joinPath(each, "src")]), "src"]
      .flatMap((base) => [`${name}.py`, `${name}/__init__.py`].map((end) => joinPath(base, end)))
      .find((path) => tree.has(path));
  }
  if (!from.startsWith(".")) return undefined;
  const base = joinPath(folder, from);
  return [
    base,
    base.replace(/js$/, "ts"),
    ...[".js", ".ts", ".mjs", ".cjs", ".tsx", "/index.js", "/index.ts"].map((end) => base + end),
  ].find((path) => tree.has(path));
}
