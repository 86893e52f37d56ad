import { isAmong } from "../names.ts";
import {
  ASSIGNMENT,
  argumentsOf,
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
import { AND_MORE, Settings } from "./settings.ts";

const INI = "*.ini *.cfg *.coveragerc *.flake8 *.npmrc *pylintrc";
const COMPUTED = "MemberExpression UnaryExpression BinaryExpression";
const MAX_DEPTH = 24;
/** Values that refer to each other can expand without end, so a file has this limit. */
const MAX_VALUES = 20_000;

/** Returns null if the file or section is missing. A file that does not parse reads as empty; its tool will fail. */
export async function readConfig(tree: Tree, path: string, section = ""): Promise<Settings | null> {
  if (!tree.has(path)) return null;
  const root = await tree.syntax(path);
  const entries = root
    ? exportedBy(root)
    : leavesOf(await readData(path, await tree.text(path)).catch(() => null), "", 0);
  const prefix = section && `${section}.`;
  const settings = new Settings();
  let read = 0;
  for (const [name, value] of entries) {
    if (++read > MAX_VALUES) break;
    if (name.startsWith(prefix)) settings.add(name.slice(prefix.length), value);
  }
  return section && settings.all.length === 0 ? null : settings;
}

async function readData(path: string, text: string): Promise<unknown> {
  if (path.endsWith("ignore")) return { ignorePatterns: text.split("\n").filter((line) => /^[^#\s]/.test(line)) };
  if (path.endsWith(".toml")) return (await import("smol-toml")).parse(text);
  if (isAmong(path, INI)) return readIni(text);
  const isJson = isAmong(path, "*.json *.jsonc") || /^\s*[{/]/.test(text);
  if (isJson) return (await import("jsonc-parser/lib/esm/main.js")).parse(text);
  return (await import("yaml")).parse(text, { logLevel: "error" });
}

/** Each line of a value becomes an item of a list. */
function readIni(text: string): Record<string, string[]> {
  const data: Record<string, string[]> = Object.create(null);
  let [section, values]: [string, string[]] = ["", []];
  for (const line of text.split("\n").filter((each) => /^\s*[^#;\s]/.test(each))) {
    const header = /^\[(.*)\]/.exec(line)?.[1];
    const [, key, value = line] = /^([^\s=:][^=:]*)[=:](.*)/.exec(line) ?? [];
    if (header) section = `${header.replaceAll(":", ".")}.`;
    else if (key) data[section + key.trim()] = values = [];
    if (!header && value.trim()) values.push(value.trim());
  }
  return data;
}

type Entries = Iterable<[name: string, value: string]>;

function* leavesOf(data: unknown, name: string, depth: number): Entries {
  if (data === null || data === undefined) return;
  if (typeof data !== "object" || depth > MAX_DEPTH) return yield [name, typeof data === "object" ? "" : String(data)];
  for (const [key, value] of Object.entries(data)) {
    yield* leavesOf(value, Array.isArray(data) ? name : join(name, key), depth + 1);
  }
}

function* exportedBy(root: Node): Entries {
  const isExport = ({ type, text, children }: Node): boolean =>
    ASSIGNMENT.test(type)
      ? dotted(children[0]) === "module.exports"
      : type === "ExportDeclaration" && /^export\s+default/.test(text);
  const bindings = bindingsIn(root);
  for (const node of descendants(root).filter(isExport))
    yield* literalsIn(node.children.at(-1) ?? node, "", bindings, []);
}

function* literalsIn(reference: Node, name: string, bindings: Map<string, Node>, open: Node[]): Entries {
  const node = resolve(reference, bindings);
  if (open.includes(node) || open.length > MAX_DEPTH) return;
  const inner = (part: Node, partName = name): Entries => literalsIn(part, partName, bindings, [...open, node]);
  if (node.type === "String") yield [name, stringValue(node).replaceAll("\\\\", "\\")];
  else if (LITERAL.test(node.type)) yield [name, node.text];
  else if (node.type === "ObjectExpression") {
    for (const [key, value] of properties(node)) yield* inner(value, key === "..." ? name : join(name, key));
  } else if (dotted(node) === "globalIgnores") {
    for (const globs of argumentsOf(node).slice(0, 1)) yield* inner(globs, "ignores");
  } else if (!isAmong(node.type, COMPUTED) || node.text.includes("{")) {
    for (const [at, part] of node.children.entries()) {
      const isSpread = node.children[at - 1]?.type === "Spread";
      if (isSpread && resolve(part, bindings).type !== "ArrayExpression") yield [name + AND_MORE, "true"];
      yield* inner(part);
    }
  }
}

function join(name: string, key: string): string {
  return name === "" ? key : `${name}.${key}`;
}
