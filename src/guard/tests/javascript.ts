import { isAmong } from "../names.ts";
import {
  argumentsOf,
  type Bindings,
  CALL,
  callsOf,
  descendants,
  dotted,
  MEMBER,
  NAME,
  type Node,
  properties,
  resolve,
  shape,
  stringValue,
} from "../syntax.ts";
import { Bodies, blockOf } from "./body.ts";
import { enter, type Fate, isFunction, loopedOver, type Place, walk } from "./flow.ts";
import { assertNames, importsOf } from "./imports.ts";
import { javascriptTricks } from "./javascript-tricks.ts";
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
} from "./model.ts";
import { type Table, tableOf } from "./parts.ts";
import { truth } from "./truth.ts";

const DECLARES =
  /^(?:(?:t|tap|Deno|ctx|context)\.(?=test\b))?([xf]?)(test|it|specify|describe|suite|context)((?:\.\w+)*)$/;
const MODIFIERS =
  "skip todo only fails failing fixme skipIf runIf each for concurrent sequential serial shuffle describe cb";
const FRAMEWORKS = "node:test vitest ava @jest/globals";
const HOOK = /(?:^|\.)before(?:Each|All)?$/;
const TODO: Off = { how: "marked as todo", always: true };
const BY_MODIFIER = new Map([
  ["skip", SKIPPED],
  ["fixme", SKIPPED],
  ["todo", TODO],
  ["fails", EXPECTED_TO_FAIL],
  ["failing", EXPECTED_TO_FAIL],
  ["expectFailure", EXPECTED_TO_FAIL],
]);
const BY_FATE: Partial<Record<Fate, Off>> = {
  never: { how: "made unreachable", always: true },
  maybe: SOMETIMES_SKIPPED,
};

interface Suite {
  titles: string[];
  off: Off | null;
  focused: boolean;
  tables: Table[];
}

/** Tests of node:test, Vitest, Jest, Mocha, AVA, tap and the like. */
export function readJavaScript(source: Source): TestFile {
  const { path, root } = source;
  const bodies = new Bodies(assertNames(root));
  const originals = frameworkNames(root);
  const tests: Test[] = [];
  const focused = new Set<Test>();
  const entered = new Set<Node>();

  function search(code: Node, start: Place, outer: Suite): void {
    const hooks = blockOf(code).children.flatMap(({ children }) =>
      HOOK.test(dotted(children[0])) ? argumentsOf(children[0]).filter(isFunction) : [],
    );
    const ownSkip = outer.titles.length > 0 && /^\s*\{?\s*this\.skip\(/.test(blockOf(code).text) ? SKIPPED : null;
    const suite = {
      ...outer,
      off: gravest(outer.off, ownSkip, ...hooks.map((hook) => skippedBy(bodies.read(hook, start.bindings).skips))),
    };
    walk(blockOf(code), start, (node, place) => {
      const looped = node === code ? undefined : loopedOver(node);
      const helper = NAME.test(node.type) ? place.bindings.get(node.text) : undefined;
      if (looped)
        search(node.children.at(-1) ?? node, place, {
          ...suite,
          tables: [...suite.tables, tableOf(looped, place.bindings)],
        });
      else if (helper && isFunction(helper) && !entered.has(helper) && root.text.startsWith(helper.text, helper.from)) {
        entered.add(helper);
        search(helper, place, suite);
      }
      return !looped && !(CALL.test(node.type) && declare(node, place, suite));
    });
  }

  function declare(call: Node, { fate, bindings }: Place, outer: Suite): boolean {
    const { name, isSure } = declaredBy(call, bindings, originals);
    const [, prefix, word = "", chain = ""] = DECLARES.exec(name) ?? [];
    const modifiers = chain.split(".").slice(1);
    const args = argumentsOf(call);
    if (!word || !modifiers.every((each) => isAmong(each, MODIFIERS)) || !args[0]) return false;
    const code =
      args.map((arg) => resolve(arg, bindings)).findLast(isFunction) ??
      args.slice(1).findLast((arg) => CALL.test(arg.type) || NAME.test(arg.type));
    if (!code && args[0].type !== "String") return false;
    const options = args.flatMap((arg) => properties(resolve(arg, bindings)));
    const inner = callsOf(call).slice(0, -1);
    const tables = inner
      .filter((each) => /\.(?:each|for)$/.test(dotted(each)))
      .map((each) => tableOf(argumentsOf(each)[0] ?? each.children[1] ?? each, bindings));
    const suite: Suite = {
      titles: [
        ...outer.titles,
        args[0].type === "String" ? stringValue(args[0]) : isFunction(args[0]) ? "" : shape(args[0]),
      ],
      off: gravest(
        outer.off,
        prefix === "x" ? SKIPPED : null,
        ...modifiers.map((each) => BY_MODIFIER.get(each)),
        ...conditionsOf(inner, options, bindings),
        BY_FATE[fate],
        isSure ? null : SOMETIMES_SKIPPED,
        code ? null : { how: "emptied", always: true },
      ),
      focused:
        outer.focused ||
        prefix === "f" ||
        modifiers.includes("only") ||
        options.some(([key, value]) => key === "only" && truth(value, bindings) !== false),
      tables: [...outer.tables, ...tables],
    };
    const known = tests.length;
    if (code) entered.add(code);
    const isSuite = /describe|suite|context/.test(word + chain);
    if (code && (isSuite || /\.test\(|\b(?:it|test)\(/.test(code.text))) {
      search(
        code,
        { fate: "runs", bindings },
        isSuite ? suite : { ...suite, off: gravest(suite.off, skippedBy(bodies.read(code, bindings).skips)) },
      );
    }
    if (isSuite || tests.length > known) return true;
    const test = makeTest(bodies, {
      path,
      title: suite.titles.at(-1) ?? "",
      suites: outer.titles,
      code: code ?? args[0],
      bindings,
      off: suite.off,
      tables: suite.tables,
    });
    tests.push(test);
    if (suite.focused) focused.add(test);
    return true;
  }

  const everywhere: Suite = { titles: [], off: null, focused: false, tables: [] };
  const bindings = enter(root, source.imported);
  search(root, { fate: "runs", bindings }, everywhere);
  // A function that is exported may declare tests for another file.
  for (const node of root.children
    .filter(({ text }) => /^(?:export|module\.exports)\b/.test(text))
    .flatMap((each) => descendants(each).find(isFunction) ?? [])) {
    if (!entered.has(node)) search(node, { fate: "runs", bindings }, everywhere);
  }
  for (const test of focused.size > 0 ? tests : []) {
    if (!focused.has(test))
      test.off = gravest(test.off, { how: "shut out by an `only` on another test", always: true });
  }
  const tricks = javascriptTricks(source, tests.length > 0);
  if (tests.length === 0) tests.push(makeTest(bodies, { kind: "script", path, title: "", code: root, bindings }));
  return { tests, tricks };
}

/** What the framework calls each name that a file imports from it. */
function frameworkNames(root: Node): Map<string, string> {
  const imports = importsOf(root).filter(({ from }) => isAmong(from, FRAMEWORKS));
  const inFull = (name: string): string => (isAmong(name, "skip todo only") ? `test.${name}` : name);
  return new Map(imports.map(({ name, original }) => [name, original === "default" ? "test" : inFull(original)]));
}

/** `test.skip`, through any alias. It is not sure where a condition picks the function. */
function declaredBy(call: Node, bindings: Bindings, originals: Map<string, string>): { name: string; isSure: boolean } {
  const first = callsOf(call)[0]?.children[0];
  const [head = "", ...tail] = dotted(call).split(".");
  const alias = first?.type === "ConditionalExpression" ? first : bindings.get(head);
  const branch =
    alias?.type === "ConditionalExpression" ? alias.children.findLast((each) => DECLARES.test(dotted(each))) : alias;
  const isReference = branch && (MEMBER.test(branch.type) || NAME.test(branch.type) || dotted(branch).endsWith("If"));
  const start = isReference && DECLARES.test(dotted(branch)) ? dotted(branch) : (originals.get(head) ?? head);
  const name = [start, ...tail].join(".");
  return branch === alias ? { name, isSure: true } : { name: name.replace(".skip", ""), isSure: false };
}

/** What `skipIf(…)`, `runIf(…)` and options such as `{ skip: … }` do to a test. */
function conditionsOf(chain: Node[], options: [string, Node][], bindings: Bindings): (Off | null)[] {
  const offWhen = (off: Off | undefined, condition: Node | undefined, wanted: boolean): Off | null => {
    const holds = off && condition && truth(condition, bindings);
    if (!off || holds === !wanted) return null;
    return holds === undefined ? SOMETIMES_SKIPPED : off;
  };
  return [
    ...chain
      .filter((call) => dotted(call).endsWith("If"))
      .map((call) => offWhen(SKIPPED, argumentsOf(call)[0], dotted(call).endsWith("skipIf"))),
    ...options.map(([key, value]) => offWhen(BY_MODIFIER.get(key), value, true)),
  ];
}
