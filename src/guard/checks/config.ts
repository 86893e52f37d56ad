import {
  ASSIGNMENT,
  type Bindings,
  bindingsIn,
  descendants,
  dotted,
  LITERAL,
  type Node,
  properties,
  resolve,
  stringValue,
} from "../syntax.ts";
import type { Tree } from "../tree.ts";

/** A tool's flags and settings in one flat form: `coverage.thresholds.lines` is `["80"]`. */
export type Settings = Map<string, string[]>;

const MAX_DEPTH = 24;

export function set(settings: Settings, key: string, ...values: string[]): void {
  settings.set(key, [...(settings.get(key) ?? []), ...values]);
}

/** The same key for `--fail-under`, `fail_under` and `failUnder`. */
export function keyed(name: string): string {
  return name.replace(/[-_]/g, "").toLowerCase();
}

export function valuesOf(settings: Settings, key: RegExp): string[] {
  return [...settings].flatMap(([name, values]) => (key.test(keyed(name)) ? values : []));
}

/** Null where the file lacks the section. A file that does not parse holds nothing: its tool will say why. */
export async function readConfig(tree: Tree, path: string, section = ""): Promise<Settings | null> {
  const all: Settings = new Map();
  const root = await tree.syntax(path);
  if (root) flattenModule(root, all);
  else flatten(await readData(path, await tree.text(path)).catch(() => null), "", all, 0);
  if (section === "") return all;
  const inside = [...all].filter(([key]) => key.startsWith(`${section}.`));
  return inside.length === 0 ? null : new Map(inside.map(([key, values]) => [key.slice(section.length + 1), values]));
}

async function readData(path: string, text: string): Promise<unknown> {
  if (path.endsWith("ignore")) return { ignorepatterns: text.split("\n").filter((line) => /^[^#\s]/.test(line)) };
  if (path.endsWith(".toml")) return (await import("smol-toml")).parse(text);
  if (/\.(?:ini|cfg|coveragerc|flake8|npmrc)$|pylintrc$/.test(path)) return readIni(text);
  if (/\.jsonc?$/.test(path) || /^\s*[{/]/.test(text))
    return (await import("jsonc-parser/lib/esm/main.js")).parse(text);
  return (await import("yaml")).parse(text, { logLevel: "error" });
}

function readIni(text: string): Record<string, string[]> {
  const data: Record<string, string[]> = Object.create(null);
  let [section, values]: [string, string[]] = ["", []];
  for (const line of text.split("\n").filter((each) => /^\s*[^#;\s]/.test(each))) {
    const header = /^\[(.*)\]/.exec(line)?.[1];
    const [, key, value = ""] = /^([^\s=:][^=:]*)[=:](.*)/.exec(line) ?? [];
    if (header) section = `${header.replaceAll(":", ".")}.`;
    else {
      if (key) data[section + key.trim()] = values = [];
      values.push(...[(key ? value : line).trim()].filter(Boolean));
    }
  }
  return data;
}

function flatten(data: unknown, key: string, into: Settings, depth: number): void {
  if (data === null || data === undefined || depth > MAX_DEPTH) return;
  if (typeof data !== "object") set(into, key, String(data));
  for (const [name, value] of typeof data === "object" ? Object.entries(data) : []) {
    flatten(value, Array.isArray(data) ? key : join(key, name), into, depth + 1);
  }
}

/** The literal values in what a JavaScript file exports. Nothing is run. */
function flattenModule(root: Node, into: Settings): void {
  const bindings: Bindings = bindingsIn(root);
  const open = new Set<Node>();
  const visit = (reference: Node, key: string): void => {
    const node = resolve(reference, bindings);
    if (open.has(node) || open.size > MAX_DEPTH) return;
    open.add(node);
    if (LITERAL.test(node.type))
      set(into, key, node.type === "String" ? stringValue(node).replaceAll("\\\\", "\\") : node.text);
    else if (node.type === "ObjectExpression") {
      for (const [name, value] of properties(node)) visit(value, name === "..." ? key : join(key, name));
    } else if (dotted(node) === "globalIgnores" && node.children[1]) visit(node.children[1], "ignores");
    else if (!/^(?:MemberExpression|UnaryExpression|BinaryExpression)$/.test(node.type) || node.text.includes("{")) {
      for (const each of node.children) visit(each, key);
    }
    open.delete(node);
  };
  for (const node of descendants(root)) {
    const isExport = ASSIGNMENT.test(node.type)
      ? dotted(node.children[0]) === "module.exports"
      : /^export\s+default/.test(node.text) && node.type === "ExportDeclaration";
    if (isExport) visit(node.children.at(-1) ?? node, "");
  }
}

function join(key: string, name: string): string {
  return key === "" ? name : `${key}.${name}`;
}
