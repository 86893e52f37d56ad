import { isAmong } from "../names.ts";
import {
  ASSIGNMENT,
  argumentsOf,
  CALL,
  child,
  descendants,
  dotted,
  type Node,
  properties,
  stringValue,
} from "../syntax.ts";
import { walk } from "./flow.ts";
import { importsOf, resolveImport } from "./imports.ts";

/** A patch replaces something in another module. */
export interface Patch {
  /** The module is spelt as an import would name it. */
  from: string;
  /** These names lead to the replaced value, as in `["UNITS", "h"]`. An empty list means the whole module. */
  names: string[];
  /** A late patch comes after the tests' imports, and so misses a name that they took from the module. */
  isLate: boolean;
}

export const LOADED_BY_PYTHON = "conftest.py __init__.py";
export const MOCKS_MODULE = "vi.mock vi.doMock jest.mock jest.doMock mock.module t.mock.module";
const SETS_MEMBER = "setattr *.setattr *.setitem *patch.object Object.defineProperty sinon.stub";
const SETS_MEMBERS = "Object.assign *patch.dict";
const PYTHON_HOOKS = "pytest_configure pytest_sessionstart pytest_runtest_setup";
export const KEEPS_ORIGINAL = /\bwraps\s*=|importActual|importOriginal|requireActual|spy:/;

/** Lists what a file always replaces for every test: as it loads, in a hook, or in an automatic fixture. */
export function patchesIn(root: Node): Patch[] {
  const imports = importsOf(root);
  const patches: Patch[] = [];
  const search = (code: Node, isLate: boolean): void =>
    walk(code, { reachability: "runs", bindings: new Map() }, (node, { reachability }) => {
      if (reachability !== "runs") return false;
      if (node.type === "CallExpression" && isAmong(dotted(node), MOCKS_MODULE)) patches.push(...mocksOf(node));
      for (const target of targetsOf(node)) {
        const { from, names } = resolveImport(imports, target.replace(".prototype.", "."));
        if (from === "sys" && names[0] === "modules")
          patches.push({ from: names.slice(1).join("."), names: [], isLate });
        else if (target.includes(".")) patches.push({ from, names, isLate });
      }
      return true;
    });
  search(root, false);
  for (const statement of root.children) {
    const definition = child(statement, /^FunctionDefinition$/) ?? statement;
    const isHook = isAmong(definition.children[1]?.text ?? "", PYTHON_HOOKS);
    const body = (isHook || statement.children.some(isAutomatic)) && child(definition, /^Body$/);
    if (body) search(body, !isHook);
  }
  return patches;
}

export function isAutomatic({ type, text }: Node): boolean {
  return type === "Decorator" && /autouse\s*=\s*True/.test(text);
}

function mocksOf(call: Node): Patch[] {
  const [module, factory] = argumentsOf(call);
  const from = dotted(
    module?.type === "String" ? module : descendants(module ?? call).find(({ type }) => type === "String"),
  );
  if (!KEEPS_ORIGINAL.test(call.text)) return [{ from, names: [], isLate: false }];
  const keys = descendants(factory ?? call).flatMap(properties);
  return keys
    .filter(([, value]) => !/^\w+\.fn\([\w.]+\)$/.test(value.text))
    .map(([key]) => ({ from, names: [key], isLate: false }));
}

/** Lists what a node assigns to or patches, as dotted names. */
export function targetsOf(node: Node): string[] {
  if (ASSIGNMENT.test(node.type)) return [dotted(node.children[0])];
  if (!CALL.test(node.type) || KEEPS_ORIGINAL.test(node.text)) return [];
  const name = dotted(node);
  // A spy replaces nothing until it is told what to do.
  const isToldSpy = /^(?:vi|jest)\.spyOn\.mock(?:Impl|Ret|Res)\w+$/.test(name);
  const [first, second, third] = argumentsOf(isToldSpy ? node.children[0]?.children[0] : node);
  if (first?.type === "String") return isAmong(name, "patch *.patch *.setattr") ? [stringValue(first)] : [];
  if (isToldSpy || isAmong(name, SETS_MEMBER) || (name.endsWith("mock.method") && third)) {
    return second?.type === "String" ? [`${dotted(first)}.${stringValue(second)}`] : [];
  }
  if (name.endsWith(".update")) return keysOf(first).map((key) => name.replace(/update$/, key));
  return isAmong(name, SETS_MEMBERS) ? keysOf(second).map((key) => `${dotted(first)}.${key}`) : [];
}

export function keysOf(table: Node | undefined): string[] {
  if (table?.type !== "DictionaryExpression") return properties(table).map(([key]) => key);
  return table.children.filter((_, at) => at % 2 === 0).map(dotted);
}
