import { isAmong } from "../names.ts";
import { matches } from "../patterns.ts";
import { argumentsOf, bindingsIn, child, descendants, dotted, type Node, nameOf } from "../syntax.ts";
import { Bodies } from "./body.ts";
import { enter, type Fate, isFunction } from "./flow.ts";
import { importsOf } from "./imports.ts";
import {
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
import { isAutomatic } from "./patches.ts";
import { type Decoration, decoration } from "./python-decorators.ts";
import { assignmentsIn, type Member, membersOf, replacedMembers, withoutMembers } from "./python-members.ts";
import { pythonTricks } from "./python-tricks.ts";

/** What the project's runner takes for a test: prefixes or globs, as pytest has them. */
export interface Collection {
  functions: string[];
  classes: string[];
  /** Marks whose tests are left out. */
  barred: string[];
}

interface Scope extends Decoration {
  suites: string[];
  isTestCase: boolean;
}

const SETUP = "setUp setUpClass setUpModule asyncSetUp setup setup_method setup_class setup_module setup_function";
const OVERRIDDEN: Off = { how: "overridden by a later definition", always: true };
const BY_FATE: Partial<Record<Fate, Off>> = { never: UNCOLLECTED, maybe: SOMETIMES_SKIPPED };

/** Tests of pytest and unittest. */
export function readPython(source: Source, collection: Collection): TestFile {
  const { path, root } = source;
  const bodies = new Bodies();
  const everywhere = bindingsIn(root);
  const bindings = enter(root, { get: (name) => [everywhere.get(name)].find(isFunction) ?? source.imported.get(name) });
  const originals = new Map(importsOf(root).map(({ name, original }) => [name, original]));
  const classes = descendants(root).filter(({ type }) => type === "ClassDefinition");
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

  /** What a module or a class does to all of its members. */
  function scopeOf(block: Node, members: Member[], outer: Scope): Scope {
    const assigned = assignmentsIn(block);
    const setups = members.filter(
      ({ node, decorators }) => isAmong(nameOf(node), SETUP) || decorators.some(isAutomatic),
    );
    const runFirst = [withoutMembers(block), ...setups.map(({ node }) => node)];
    const scope = decorate(itemsOf(assigned.get("pytestmark")), outer);
    const off = gravest(
      scope.off,
      assigned.get("__test__")?.text === "False" ? UNCOLLECTED : null,
      assigned.has("__unittest_skip__") ? SKIPPED : null,
      ...runFirst.map((code) => skippedBy(bodies.read(code, bindings).skips)),
    );
    return { ...scope, off };
  }

  function search(block: Node, outer: Scope): void {
    const members = membersOf(block, bindings);
    const replaced = new Set(replacedMembers(block, members));
    const scope = scopeOf(block, members, outer);
    for (const member of members) {
      const { node, decorators, fate } = member;
      const inner = decorate(decorators, scope);
      inner.off = gravest(inner.off, replaced.has(member) ? OVERRIDDEN : null, BY_FATE[fate]);
      if (node.type === "ClassDefinition") searchClass(node, inner);
      else addIfTest(node, inner);
    }
  }

  function searchClass(node: Node, scope: Scope): void {
    const name = nameOf(node);
    const body = child(node, /^Body$/) ?? node;
    const isInherited = classes.some((other) => basesOf(other).includes(name));
    const isTestCase = isInherited || basesOf(node).some((base) => /Test|Case|Base|Mixin/.test(base));
    const hasConstructor = body.children.some((each) => /^__(?:init|new)__$/.test(nameOf(each)));
    const isCollected = isTestCase || (isNamed(name, collection.classes) && !hasConstructor);
    const off = gravest(scope.off, isCollected ? null : UNCOLLECTED);
    search(body, { ...scope, suites: [...scope.suites, name], isTestCase, off });
  }

  function addIfTest(code: Node, { isTestCase, ...scope }: Scope): void {
    const title = nameOf(code);
    const hasTestsName = isNamed(title, collection.functions);
    if (!hasTestsName && !/^_*test|test$/i.test(title)) return;
    const isCollected = isTestCase ? title.startsWith("test") : hasTestsName;
    const barred = scope.marks.find((mark) => collection.barred.includes(mark));
    const off = gravest(
      scope.off,
      isCollected ? null : UNCOLLECTED,
      barred ? { how: `left out by its mark "${barred}"`, always: true } : null,
    );
    const test = makeTest(bodies, { ...scope, path, title, code, bindings, off });
    // A generator's body never starts.
    if (child(code, /^Body$/)?.children.some(({ text }) => /^yield\b/.test(text))) test.off = UNCOLLECTED;
    tests.push(test);
  }

  search(root, { suites: [], isTestCase: false, off: null, marks: [], tables: [] });
  return { tests, tricks: pythonTricks(source) };
}

function isNamed(name: string, patterns: string[]): boolean {
  return patterns.some((each) => name.startsWith(each) || matches(name, each));
}

function basesOf(definition: Node): string[] {
  return argumentsOf(definition).map(dotted);
}

/** Of a value that may be one thing, or a list of them. */
function itemsOf(value: Node | undefined): Node[] {
  if (!value) return [];
  return /^(?:Array|Tuple)Expression$/.test(value.type) ? value.children : [value];
}
