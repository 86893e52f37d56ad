import { isAmong } from "../names.ts";
import {
  argumentsOf,
  type Bindings,
  CALL,
  callsOf,
  dotted,
  MEMBER,
  NAME,
  type Node,
  properties,
  resolve,
  shape,
  stringValue,
} from "../syntax.ts";
import { type Fate, isFunction, type Place } from "./flow.ts";
import { importsOf } from "./imports.ts";
import { EXPECTED_TO_FAIL, gravest, type Off, offWhen, SKIPPED, SOMETIMES_SKIPPED } from "./model.ts";
import { type Table, tableOf } from "./parts.ts";
import { truth } from "./truth.ts";

/** What one call such as `test.skip("title", …)` or `describe.each(rows)("title", …)` says by itself. */
export interface Declaration {
  title: string;
  isSuite: boolean;
  /** Its function, or what stands for one. A test that has none is only a title. */
  code: Node | undefined;
  firstArgument: Node;
  off: Off | null;
  focused: boolean;
  tables: Table[];
}

const DECLARES =
  /^(?:(?:t|tap|Deno|ctx|context)\.(?=test\b))?([xf]?)(test|it|specify|describe|suite|context)((?:\.\w+)*)$/;
const MODIFIERS =
  "skip todo only fails failing fixme skipIf runIf each for concurrent sequential serial shuffle describe cb";
const FRAMEWORKS = "node:test vitest ava @jest/globals";
const EMPTIED: Off = { how: "emptied", always: true };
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

/** Null for a call that declares no test and no suite. `originals` are the file's `frameworkNames`. */
export function declarationOf(
  call: Node,
  { fate, bindings }: Place,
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
  const hasOnlyOption = options.some(([key, value]) => key === "only" && truth(value, bindings) !== false);
  return {
    title: titleOf(firstArgument),
    isSuite: /describe|suite|context/.test(word + chain),
    code,
    firstArgument,
    off: gravest(
      prefix === "x" ? SKIPPED : null,
      ...modifiers.map((each) => BY_MODIFIER.get(each)),
      ...conditionsOf(earlierCalls, options, bindings),
      BY_FATE[fate],
      isSure ? null : SOMETIMES_SKIPPED,
      code ? null : EMPTIED,
    ),
    focused: prefix === "f" || modifiers.includes("only") || hasOnlyOption,
    tables: earlierCalls
      .filter((each) => /\.(?:each|for)$/.test(dotted(each)))
      .map((each) => tableOf(argumentsOf(each)[0] ?? each.children[1] ?? each, bindings)),
  };
}

function titleOf(argument: Node): string {
  if (argument.type === "String") return stringValue(argument);
  return isFunction(argument) ? "" : shape(argument);
}

/** What the framework calls each name that a file imports from it. */
export function frameworkNames(root: Node): Map<string, string> {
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
  const holds = (condition: Node | undefined): boolean | undefined => condition && truth(condition, bindings);
  const byCalls = chain
    .filter((call) => dotted(call).endsWith("If"))
    .map((call) => offWhen(holds(argumentsOf(call)[0]), dotted(call).endsWith("skipIf"), SKIPPED));
  const byOptions = options.map(([key, value]) => {
    const off = BY_MODIFIER.get(key);
    return off ? offWhen(holds(value), true, off) : null;
  });
  return [...byCalls, ...byOptions];
}
