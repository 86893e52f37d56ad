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
import { enter, type Fate, isFunction, walk } from "./flow.ts";
import { importsOf } from "./imports.ts";
import {
  EXPECTED_TO_FAIL,
  gravest,
  makeTest,
  type Off,
  SKIPPED,
  SOMETIMES_SKIPPED,
  type Source,
  skippedBy,
  type Test,
  type TestFile,
  UNCOLLECTED,
} from "./model.ts";
import { type Table, tableOf } from "./parts.ts";
import { isAutomatic } from "./patches.ts";
import { pythonTricks } from "./python-tricks.ts";
import { truth } from "./truth.ts";

/** What the project's runner takes for a test: prefixes or globs, as pytest has them. */
export interface Collection {
  functions: string[];
  classes: string[];
  /** Marks whose tests are left out. */
  barred: string[];
}

interface Decoration {
  off: Off | null;
  marks: string[];
  tables: Table[];
}

interface Scope extends Decoration {
  suites: string[];
  isTestCase: boolean;
}

const SETUP = "setUp setUpClass setUpModule asyncSetUp setup setup_method setup_class setup_module setup_function";
const EXCUSES_TEST = /\bskip|except\b[^:]*:\s*(?:pass|return)|return lambda[^:]*: None/;

/** Tests of pytest and unittest. */
export function readPython(source: Source, collection: Collection): TestFile {
  const { path, root } = source;
  const bodies = new Bodies();
  const everywhere = bindingsIn(root);
  const bindings = enter(root, { get: (name) => [everywhere.get(name)].find(isFunction) ?? source.imported.get(name) });
  const originals = new Map(importsOf(root).map(({ name, original }) => [name, original]));
  const classes = descendants(root).filter(({ type }) => type === "ClassDefinition");
  const basesOf = (node: Node): string[] => argumentsOf(node).map(dotted);
  const isNamed = (name: string, patterns: string[]): boolean =>
    patterns.some((each) => name.startsWith(each) || matches(name, each));
  const tests: Test[] = [];

  function decorate(expressions: Node[], outer: Scope): Scope {
    const found = expressions.map((each) => decoration(each, bindings, originals));
    return {
      ...outer,
      off: gravest(outer.off, ...found.map(({ off }) => off)),
      marks: [...outer.marks, ...found.flatMap(({ marks }) => marks)],
      tables: [...outer.tables, ...found.flatMap(({ tables }) => tables)],
    };
  }

  function search(block: Node, outer: Scope): void {
    const members = membersOf(block, bindings);
    const assigned = new Map(
      block.children.flatMap(({ type, children }) =>
        type === "AssignStatement" && children[0] ? [[dotted(children[0]), children.at(-1)] as const] : [],
      ),
    );
    const marked = assigned.get("pytestmark");
    const setups = members.filter(
      ({ node, decorators }) => isAmong(nameOf(node), SETUP) || decorators.some(isAutomatic),
    );
    const scope = decorate(
      !marked ? [] : /^(?:Array|Tuple)Expression$/.test(marked.type) ? marked.children : [marked],
      outer,
    );
    scope.off = gravest(
      scope.off,
      assigned.get("__test__")?.text === "False" ? UNCOLLECTED : null,
      assigned.has("__unittest_skip__") ? SKIPPED : null,
      ...[block, ...setups.map(({ node }) => node)].map((code) =>
        skippedBy(bodies.read(code === block ? withoutMembers(block) : code, bindings).skips),
      ),
    );
    for (const [at, { node, decorators, fate }] of members.entries()) {
      const name = nameOf(node);
      const isReplaced =
        members.slice(at + 1).some((later) => nameOf(later.node) === name && later.fate === "runs") ||
        (assigned.get(name)?.from ?? 0) > node.from ||
        assigned.get(`${name}.__test__`)?.text === "False" ||
        block.children.some(
          ({ type, children }) => type === "DeleteStatement" && children.some(({ text }) => text === name),
        );
      const inner = decorate(decorators, scope);
      inner.off = gravest(
        inner.off,
        isReplaced ? { how: "overridden by a later definition", always: true } : null,
        fate === "never" ? UNCOLLECTED : fate === "maybe" ? SOMETIMES_SKIPPED : null,
      );
      if (node.type === "ClassDefinition") {
        const body = child(node, /^Body$/) ?? node;
        const isTestCase = basesOf(node).some((base) => /Test|Case|Base|Mixin/.test(base));
        const isInherited = classes.some((other) => basesOf(other).includes(name));
        const hasConstructor = body.children.some((each) => /^__(?:init|new)__$/.test(nameOf(each)));
        const isCollected = isTestCase || isInherited || (isNamed(name, collection.classes) && !hasConstructor);
        search(body, {
          ...inner,
          suites: [...scope.suites, name],
          isTestCase: isTestCase || isInherited,
          off: gravest(inner.off, isCollected ? null : UNCOLLECTED),
        });
      } else if (/^_*test|test$/i.test(name) || isNamed(name, collection.functions)) {
        const isCollected = scope.isTestCase ? name.startsWith("test") : isNamed(name, collection.functions);
        const barred = inner.marks.find((mark) => collection.barred.includes(mark));
        const off = gravest(
          inner.off,
          isCollected ? null : UNCOLLECTED,
          barred ? { how: `left out by its mark "${barred}"`, always: true } : null,
        );
        const test = makeTest(bodies, {
          path,
          title: name,
          suites: scope.suites,
          code: node,
          bindings,
          off,
          marks: inner.marks,
          tables: inner.tables,
        });
        // A generator's body never starts.
        if (child(node, /^Body$/)?.children.some(({ text }) => /^yield\b/.test(text))) test.off = UNCOLLECTED;
        tests.push(test);
      }
    }
  }

  search(root, { suites: [], isTestCase: false, off: null, marks: [], tables: [] });
  return { tests, tricks: pythonTricks(source) };
}

interface Member {
  node: Node;
  decorators: Node[];
  fate: Fate;
}

/** The functions and classes that a block defines, also under `if`, `try` and `with`. */
function membersOf(block: Node, bindings: Bindings): Member[] {
  const members: Member[] = [];
  const add = (statement: Node, fate: Fate): void => {
    const node = undecorated(statement);
    if (/^(?:Function|Class)Definition$/.test(node.type))
      members.push({ node, decorators: statement.children.filter(({ type }) => type === "Decorator"), fate });
  };
  walk(block, { fate: "runs", bindings }, (node, { fate }) => {
    if (node === block || node.type === "Body")
      for (const statement of node.children) add(statement, fate === "swallowed" ? "runs" : fate);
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

function decoration(expression: Node, bindings: Bindings, originals: Map<string, string>): Decoration {
  const isDecorator = expression.type === "Decorator";
  const written = isDecorator
    ? expression.children
        .filter(({ type }) => type === "VariableName")
        .map(({ text }) => text)
        .join(".")
    : dotted(expression);
  const alias = bindings.get(written);
  const name = (alias && dotted(alias)) || originals.get(written) || written;
  const [first, second] = [expression, alias].flatMap(argumentsOf);
  const last = name.split(".").at(-1) ?? "";
  const found: Decoration = { off: null, marks: /\bmark\./.test(name) ? [last] : [], tables: [] };
  if (isAmong(last, "skipif skipIf skipUnless")) {
    const holds = first && first.type !== "String" ? truth(first, bindings) : undefined;
    found.off = holds === undefined ? SOMETIMES_SKIPPED : holds === (last !== "skipUnless") ? SKIPPED : null;
  } else if (last === "skip") found.off = SKIPPED;
  else if (isAmong(last, "xfail expectedFailure")) found.off = EXPECTED_TO_FAIL;
  else if (isAmong(last, "fixture property nottest")) found.off = UNCOLLECTED;
  else if (last === "parametrize" && second) found.tables.push(tableOf(resolve(second, bindings), bindings));
  else if (alias && isFunction(alias) && EXCUSES_TEST.test(alias.text)) found.off = SOMETIMES_SKIPPED;
  return found;
}
