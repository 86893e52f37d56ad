import { argumentsOf, type Bindings, CALL, descendants, dotted, NAME, type Node } from "../syntax.ts";
import { Bodies, blockOf } from "./body.ts";
import { enter, isFunction, loopedOver, type Place, walk } from "./flow.ts";
import { assertNames } from "./imports.ts";
import { type Declaration, declarationOf, frameworkNames } from "./javascript-declarations.ts";
import { javascriptTricks } from "./javascript-tricks.ts";
import { gravest, makeTest, type Off, SKIPPED, type Source, skippedBy, type Test, type TestFile } from "./model.ts";
import { type Table, tableOf } from "./parts.ts";

const HOOK = /(?:^|\.)before(?:Each|All)?$/;
const HOLDS_SUBTESTS = /\.test\(|\b(?:it|test)\(/;
const SHUT_OUT: Off = { how: "shut out by an `only` on another test", always: true };

/** What the suites and loops around a test pass on to it. */
interface Scope {
  titles: string[];
  off: Off | null;
  focused: boolean;
  tables: Table[];
}

const WHOLE_FILE: Scope = { titles: [], off: null, focused: false, tables: [] };

/** Tests of node:test, Vitest, Jest, Mocha, AVA, tap and the like. */
export function readJavaScript(source: Source): TestFile {
  const { path, root } = source;
  const bodies = new Bodies(assertNames(root));
  const originals = frameworkNames(root);
  const tests: Test[] = [];
  const focused = new Set<Test>();
  const entered = new Set<Node>();
  const skipIn = (code: Node, bindings: Bindings): Off | null => skippedBy(bodies.read(code, bindings).skips);
  const isInFile = ({ text, from }: Node): boolean => root.text.startsWith(text, from);

  function search(code: Node, start: Place, outer: Scope): void {
    const block = blockOf(code);
    const ownSkip = outer.titles.length > 0 && /^\s*\{?\s*this\.skip\(/.test(block.text) ? SKIPPED : null;
    const off = gravest(outer.off, ownSkip, ...hooksIn(block).map((hook) => skipIn(hook, start.bindings)));
    const scope = { ...outer, off };
    walk(block, start, (node, place) => {
      const rows = node === code ? undefined : loopedOver(node);
      if (rows) {
        const tables = [...scope.tables, tableOf(rows, place.bindings)];
        search(node.children.at(-1) ?? node, place, { ...scope, tables });
        return false;
      }
      const helper = NAME.test(node.type) ? place.bindings.get(node.text) : undefined;
      if (helper && isFunction(helper) && !entered.has(helper) && isInFile(helper)) {
        entered.add(helper);
        search(helper, place, scope);
      }
      const declaration = CALL.test(node.type) ? declarationOf(node, place, originals) : null;
      if (declaration) declare(declaration, place.bindings, scope);
      return !declaration;
    });
  }

  /** A test that has subtests counts as a suite. */
  function declare(declaration: Declaration, bindings: Bindings, outer: Scope): void {
    const { title, isSuite, code, firstArgument } = declaration;
    const scope = nested(declaration, outer);
    const known = tests.length;
    if (code) entered.add(code);
    if (code && (isSuite || HOLDS_SUBTESTS.test(code.text))) {
      const off = isSuite ? scope.off : gravest(scope.off, skipIn(code, bindings));
      search(code, { fate: "runs", bindings }, { ...scope, off });
    }
    if (isSuite || tests.length > known) return;
    const { off, tables } = scope;
    const found = { path, title, suites: outer.titles, code: code ?? firstArgument, bindings, off, tables };
    const test = makeTest(bodies, found);
    tests.push(test);
    if (scope.focused) focused.add(test);
  }

  const bindings = enter(root, source.imported);
  search(root, { fate: "runs", bindings }, WHOLE_FILE);
  // A function that is exported may declare tests for another file.
  for (const code of exportedFunctions(root))
    if (!entered.has(code)) search(code, { fate: "runs", bindings }, WHOLE_FILE);
  for (const test of tests) if (focused.size > 0 && !focused.has(test)) test.off = gravest(test.off, SHUT_OUT);
  const tricks = javascriptTricks(source, tests.length > 0);
  if (tests.length === 0) tests.push(makeTest(bodies, { kind: "script", path, title: "", code: root, bindings }));
  return { tests, tricks };
}

function nested({ title, off, focused, tables }: Declaration, outer: Scope): Scope {
  return {
    titles: [...outer.titles, title],
    off: gravest(outer.off, off),
    focused: outer.focused || focused,
    tables: [...outer.tables, ...tables],
  };
}

/** The functions that run before a block's tests. */
function hooksIn(block: Node): Node[] {
  return block.children.flatMap(({ children: [call] }) =>
    HOOK.test(dotted(call)) ? argumentsOf(call).filter(isFunction) : [],
  );
}

function exportedFunctions(root: Node): Node[] {
  return root.children
    .filter(({ text }) => /^(?:export|module\.exports)\b/.test(text))
    .flatMap((statement) => descendants(statement).find(isFunction) ?? []);
}
