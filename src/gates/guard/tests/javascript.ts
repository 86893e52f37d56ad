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
import { constantTruth } from "./constant-truth.ts";
import { enter, isFunction, loopedOver, type Place, type Reachability, walk } from "./flow.ts";
import { assertNames, importsOf } from "./imports.ts";
import { javascriptBypasses } from "./javascript-bypasses.ts";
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
} from "./model.ts";
import { tableOf } from "./parts.ts";

const HOOK = /(?:^|\.)before(?:Each|All)?$/;
const HOLDS_SUBTESTS = /\.test\(|\b(?:it|test)\(/;
const EXCLUDED_BY_ONLY: Disabled = { how: "shut out by an `only` on another test", always: true };

/** A declaration is one call such as `test.skip("title", …)` or `describe.each(rows)("title", …)`. */
interface Declaration extends Omit<Scope, "suites"> {
  title: string;
  isSuite: boolean;
  /** The code is undefined for a test that is only a title. */
  code: Node | undefined;
  firstArgument: Node;
}

const DECLARES =
  /^(?:(?:t|tap|Deno|ctx|context)\.(?=test\b))?([xf]?)(test|it|specify|describe|suite|context)((?:\.\w+)*)$/;
const MODIFIERS =
  "skip todo only fails failing fixme skipIf runIf each for concurrent sequential serial shuffle describe cb";
const FRAMEWORKS = "node:test vitest ava @jest/globals";
const EMPTIED: Disabled = { how: "emptied", always: true };
const TODO: Disabled = { how: "marked as todo", always: true };
const BY_MODIFIER = new Map([
  ["skip", SKIPPED],
  ["fixme", SKIPPED],
  ["todo", TODO],
  ["fails", EXPECTED_TO_FAIL],
  ["failing", EXPECTED_TO_FAIL],
  ["expectFailure", EXPECTED_TO_FAIL],
]);
const BY_REACHABILITY: Partial<Record<Reachability, Disabled>> = {
  never: { how: "made unreachable", always: true },
  maybe: SOMETIMES_SKIPPED,
};

export function readJavaScript(source: Source): TestFile {
  const { path, root } = source;
  const bodies = new Bodies(assertNames(root));
  const originals = frameworkNames(root);
  const tests: Test[] = [];
  const parents: Test[] = [];
  const focused = new Set<Test>();
  const entered = new Set<Node>();
  const skipIn = (code: Node, bindings: Bindings): Disabled | null => skippedBy(bodies.read(code, bindings).skips);
  const isInFile = ({ text, from }: Node): boolean => root.text.startsWith(text, from);

  function search(code: Node, start: Place, outer: Scope): void {
    const block = blockOf(code);
    const ownSkip = outer.suites.length > 0 && /^\s*\{?\s*this\.skip\(/.test(block.text) ? SKIPPED : null;
    const disabled = strongest(outer.disabled, ownSkip, ...hooksIn(block).map((hook) => skipIn(hook, start.bindings)));
    const scope = { ...outer, disabled };
    walk(block, start, (node, place) => {
      const rows = node === code ? undefined : loopedOver(node);
      if (rows) {
        search(node.children.at(-1) ?? node, place, nested(scope, { tables: [tableOf(rows, place.bindings)] }));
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
    const scope = nested(outer, declaration, { suites: [title] });
    const known = tests.length;
    if (code) entered.add(code);
    if (code && (isSuite || HOLDS_SUBTESTS.test(code.text))) {
      const disabled = isSuite ? scope.disabled : strongest(scope.disabled, skipIn(code, bindings));
      search(code, { reachability: "runs", bindings }, { ...scope, disabled });
    }
    if (isSuite) return;
    const isParent = tests.length > known;
    const own = code && isParent ? withoutSubtests(blockOf(code)) : (code ?? firstArgument);
    const test = makeTest(bodies, { ...scope, suites: outer.suites, path, title, code: own, bindings });
    if (isParent) {
      if (test.assertions.length > 0) parents.push(test);
      return;
    }
    tests.push(test);
    if (scope.marks.includes("only")) focused.add(test);
  }

  const bindings = enter(root, source.imported);
  search(root, { reachability: "runs", bindings }, nested());
  // A function that is exported may declare tests for another file.
  for (const code of exportedFunctions(root))
    if (!entered.has(code)) search(code, { reachability: "runs", bindings }, nested());
  for (const test of tests)
    if (focused.size > 0 && !focused.has(test)) test.disabled = strongest(test.disabled, EXCLUDED_BY_ONLY);
  const bypasses = javascriptBypasses(source, tests.length > 0);
  if (tests.length === 0) tests.push(makeTest(bodies, { kind: "script", path, title: "", code: root, bindings }));
  return { tests, parents, bypasses };
}

function withoutSubtests(block: Node): Node {
  return { ...block, children: block.children.filter(({ text }) => !HOLDS_SUBTESTS.test(text)) };
}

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

/** Returns null for a call that declares no test and no suite. `originals` are the file's `frameworkNames`. */
function declarationOf(
  call: Node,
  { reachability, bindings }: Place,
  originals: Map<string, string>,
): Declaration | null {
  const { name, isSure } = declaredBy(call, bindings, originals);
  const [, prefix, word = "", chain = ""] = DECLARES.exec(name) ?? [];
  const modifiers = chain.split(".").slice(1);
  const args = argumentsOf(call);
  const [firstArgument] = args;
  if (!word || !modifiers.every((each) => isAmong(each, MODIFIERS)) || !firstArgument) return null;
  const values = args.map((arg) => resolve(arg, bindings));
  const code = values.findLast(isFunction) ?? args.slice(1).findLast(({ type }) => CALL.test(type) || NAME.test(type));
  if (!code && firstArgument.type !== "String") return null;

  const options = values.flatMap(properties);
  const earlierCalls = callsOf(call).slice(0, -1);
  const hasOnlyOption = options.some(([key, value]) => key === "only" && constantTruth(value, bindings) !== false);
  return {
    title: titleOf(firstArgument),
    isSuite: /describe|suite|context/.test(word + chain),
    code,
    firstArgument,
    disabled: strongest(
      prefix === "x" ? SKIPPED : null,
      ...modifiers.map((each) => BY_MODIFIER.get(each)),
      ...conditionsOf(earlierCalls, options, bindings),
      BY_REACHABILITY[reachability],
      isSure ? null : SOMETIMES_SKIPPED,
      code ? null : EMPTIED,
    ),
    marks: prefix === "f" || modifiers.includes("only") || hasOnlyOption ? ["only"] : [],
    tables: earlierCalls
      .filter((each) => /\.(?:each|for)$/.test(dotted(each)))
      .map((each) => tableOf(argumentsOf(each)[0] ?? each.children[1] ?? each, bindings)),
  };
}

function titleOf(argument: Node): string {
  if (argument.type === "String") return stringValue(argument);
  return isFunction(argument) ? "" : shape(argument);
}

/** Maps each name that a file imports from a test framework to the framework's own name for it. */
function frameworkNames(root: Node): Map<string, string> {
  const imports = importsOf(root).filter(({ from }) => isAmong(from, FRAMEWORKS));
  const inFull = (name: string): string => (isAmong(name, "skip todo only") ? `test.${name}` : name);
  return new Map(imports.map(({ name, original }) => [name, original === "default" ? "test" : inFull(original)]));
}

/** Resolves aliases to a name such as `test.skip`. The name is not sure if a condition picks the function. */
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

/** Works out whether `skipIf(…)`, `runIf(…)` or an option such as `{ skip: … }` disables a test. */
function conditionsOf(chain: Node[], options: [string, Node][], bindings: Bindings): (Disabled | null)[] {
  const holds = (condition: Node | undefined): boolean | undefined => condition && constantTruth(condition, bindings);
  const byCalls = chain
    .filter((call) => dotted(call).endsWith("If"))
    .map((call) => disabledWhen(holds(argumentsOf(call)[0]), dotted(call).endsWith("skipIf"), SKIPPED));
  const byOptions = options.map(([key, value]) => {
    const disabled = BY_MODIFIER.get(key);
    return disabled ? disabledWhen(holds(value), true, disabled) : null;
  });
  return [...byCalls, ...byOptions];
}
