import { isAmong } from "../names.ts";
import { matches } from "../patterns.ts";
import {
  argumentsOf,
  type Bindings,
  bindingsIn,
  child,
  definedBy,
  descendants,
  dotted,
  type Node,
  nameOf,
  resolve,
  undecorated,
} from "../syntax.ts";
import { Bodies } from "./body.ts";
import { constantTruth } from "./constant-truth.ts";
import { enter, isFunction, type Reachability, walk } from "./flow.ts";
import { importsOf } from "./imports.ts";
import {
  type Disabled,
  disabledWhen,
  EXPECTED_TO_FAIL,
  makeTest,
  nested,
  type Scope,
  SKIPPED,
  SOMETIMES_SKIPPED,
  type Source,
  skippedBy,
  strongest,
  type Test,
  type TestFile,
  UNCOLLECTED,
} from "./model.ts";
import { tableOf } from "./parts.ts";
import { isAutomatic } from "./patches.ts";
import { pythonBypasses } from "./python-bypasses.ts";

/** A collection says what the project's runner takes for a test, by prefixes or globs as pytest has them. */
export interface Collection {
  functions: string[];
  classes: string[];
  /** Tests with these marks are left out. */
  excluded: string[];
}

const SETUP = "setUp setUpClass setUpModule asyncSetUp setup setup_method setup_class setup_module setup_function";
const SKIPS_TEST = /\bskip|except\b[^:]*:\s*(?:pass|return)|return lambda[^:]*: None/;
const OVERRIDDEN: Disabled = { how: "overridden by a later definition", always: true };
const BY_REACHABILITY: Partial<Record<Reachability, Disabled>> = { never: UNCOLLECTED, maybe: SOMETIMES_SKIPPED };

interface Member {
  node: Node;
  decorators: Node[];
  reachability: Reachability;
}

export function readPython(source: Source, collection: Collection): TestFile {
  const { path, root } = source;
  const bodies = new Bodies();
  const everywhere = bindingsIn(root);
  const bindings = enter(root, { get: (name) => [everywhere.get(name)].find(isFunction) ?? source.imported.get(name) });
  const originals = new Map(importsOf(root).map(({ name, original }) => [name, original]));
  const classes = descendants(root).filter(({ type }) => type === "ClassDefinition");
  const tests: Test[] = [];

  function decorate(expressions: Node[], outer: Scope): Scope {
    return nested(outer, ...expressions.map((each) => decoration(each, bindings, originals)));
  }

  /** Works out what a module or a class passes on to all of its members. */
  function scopeOf(block: Node, members: Member[], outer: Scope): Scope {
    const assigned = assignmentsIn(block);
    const setups = members.filter(
      ({ node, decorators }) => isAmong(nameOf(node), SETUP) || decorators.some(isAutomatic),
    );
    const runFirst = [withoutMembers(block), ...setups.map(({ node }) => node)];
    const scope = decorate(itemsOf(assigned.get("pytestmark")), outer);
    const disabled = strongest(
      scope.disabled,
      assigned.get("__test__")?.text === "False" ? UNCOLLECTED : null,
      assigned.has("__unittest_skip__") ? SKIPPED : null,
      ...runFirst.map((code) => skippedBy(bodies.read(code, bindings).skips)),
    );
    return { ...scope, disabled };
  }

  function search(block: Node, outer: Scope, isTestCase: boolean): void {
    const members = membersOf(block, bindings);
    const replaced = new Set(replacedMembers(block, members));
    const scope = scopeOf(block, members, outer);
    for (const member of members) {
      const { node, decorators, reachability } = member;
      const disabled = replaced.has(member) ? OVERRIDDEN : BY_REACHABILITY[reachability];
      const inner = nested(decorate(decorators, scope), { disabled });
      if (node.type === "ClassDefinition") searchClass(node, inner);
      else addIfTest(node, inner, isTestCase);
    }
  }

  function searchClass(node: Node, scope: Scope): void {
    const name = nameOf(node);
    const body = child(node, /^Body$/) ?? node;
    const isInherited = classes.some((other) => argumentsOf(other).some((base) => dotted(base) === name));
    const isTestCase = isInherited || argumentsOf(node).some((base) => /Test|Case|Base|Mixin/.test(dotted(base)));
    const hasConstructor = body.children.some((each) => /^__(?:init|new)__$/.test(nameOf(each)));
    const isCollected = isTestCase || (isNamed(name, collection.classes) && !hasConstructor);
    search(body, nested(scope, { suites: [name], disabled: isCollected ? null : UNCOLLECTED }), isTestCase);
  }

  function addIfTest(code: Node, scope: Scope, isTestCase: boolean): void {
    const title = nameOf(code);
    const hasTestsName = isNamed(title, collection.functions);
    if (!hasTestsName && !/^_*test|test$/i.test(title)) return;
    const isCollected = isTestCase ? title.startsWith("test") : hasTestsName;
    const excluded = scope.marks.find((mark) => collection.excluded.includes(mark));
    const disabled = strongest(
      scope.disabled,
      isCollected ? null : UNCOLLECTED,
      excluded ? { how: `left out by its mark "${excluded}"`, always: true } : null,
    );
    const test = makeTest(bodies, { ...scope, path, title, code, bindings, disabled });
    // A test that yields is a generator, whose body never starts.
    if (child(code, /^Body$/)?.children.some(({ text }) => /^yield\b/.test(text))) test.disabled = UNCOLLECTED;
    tests.push(test);
  }

  search(root, nested(), false);
  return { tests, bypasses: pythonBypasses(source) };
}

function isNamed(name: string, patterns: string[]): boolean {
  return patterns.some((each) => name.startsWith(each) || matches(name, each));
}

function itemsOf(value: Node | undefined): Node[] {
  if (!value) return [];
  return /^(?:Array|Tuple)Expression$/.test(value.type) ? value.children : [value];
}

/** Reads a decorator, or an item of `pytestmark`. `originals` maps imported names to their names in their modules. */
function decoration(expression: Node, bindings: Bindings, originals: Map<string, string>): Partial<Scope> {
  const written = writtenName(expression);
  const alias = bindings.get(written);
  const name = (alias && dotted(alias)) || originals.get(written) || written;
  const [first, second] = [expression, alias].flatMap(argumentsOf);
  const last = name.split(".").at(-1) ?? "";
  const marks = /\bmark\./.test(name) ? [last] : [];
  if (last === "parametrize" && second) return { marks, tables: [tableOf(resolve(second, bindings), bindings)] };
  if (isAmong(last, "skipif skipIf skipUnless")) {
    const holds = first && first.type !== "String" ? constantTruth(first, bindings) : undefined;
    return { disabled: disabledWhen(holds, last !== "skipUnless", SKIPPED), marks };
  }
  return { disabled: disabledBy(last, alias), marks };
}

function writtenName(expression: Node): string {
  if (expression.type !== "Decorator") return dotted(expression);
  return expression.children.flatMap(({ type, text }) => (type === "VariableName" ? text : [])).join(".");
}

/** `definition` is the decorator's own code, if the tests define it. */
function disabledBy(name: string, definition: Node | undefined): Disabled | null {
  if (name === "skip") return SKIPPED;
  if (isAmong(name, "xfail expectedFailure")) return EXPECTED_TO_FAIL;
  if (isAmong(name, "fixture property nottest")) return UNCOLLECTED;
  return definition && isFunction(definition) && SKIPS_TEST.test(definition.text) ? SOMETIMES_SKIPPED : null;
}

function membersOf(block: Node, bindings: Bindings): Member[] {
  const members: Member[] = [];
  const add = (statement: Node, reachability: Reachability): void => {
    const node = undecorated(statement);
    if (/^(?:Function|Class)Definition$/.test(node.type))
      members.push({ node, decorators: statement.children.filter(({ type }) => type === "Decorator"), reachability });
  };
  walk(block, { reachability: "runs", bindings }, (node, { reachability }) => {
    if (node === block || node.type === "Body")
      for (const statement of node.children) add(statement, reachability === "swallowed" ? "runs" : reachability);
    return !/^(?:DecoratedStatement|ClassDefinition)$/.test(node.type);
  });
  return members.toSorted((a, b) => a.node.from - b.node.from);
}

export function withoutMembers(block: Node): Node {
  return {
    ...block,
    children: block.children.filter(
      (each) => !/^(?:DecoratedStatement|ClassDefinition)$/.test(each.type) && definedBy(each)?.[0] !== "pytestmark",
    ),
  };
}

function assignmentsIn(block: Node): Map<string, Node | undefined> {
  const statements = block.children.filter(({ type }) => type === "AssignStatement");
  return new Map(statements.map(({ children }) => [dotted(children[0]), children.at(-1)]));
}

/** Lists the members that the block goes on to define again, assign to, delete or hide from the runner. */
function replacedMembers(block: Node, members: Member[]): Member[] {
  const assigned = assignmentsIn(block);
  const deleted = block.children.flatMap(({ type, children }) => (type === "DeleteStatement" ? children : []));
  return members.filter(({ node }, at) => {
    const name = nameOf(node);
    return (
      members.slice(at + 1).some((later) => nameOf(later.node) === name && later.reachability === "runs") ||
      (assigned.get(name)?.from ?? 0) > node.from ||
      assigned.get(`${name}.__test__`)?.text === "False" ||
      deleted.some(({ text }) => text === name)
    );
  });
}
