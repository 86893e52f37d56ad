import { isAmong } from "../names.ts";
import { argumentsOf, type Bindings, dotted, type Node, resolve } from "../syntax.ts";
import { isFunction } from "./flow.ts";
import { EXPECTED_TO_FAIL, type Off, offWhen, SKIPPED, SOMETIMES_SKIPPED, UNCOLLECTED } from "./model.ts";
import { type Table, tableOf } from "./parts.ts";
import { truth } from "./truth.ts";

/** What decorators and marks do to a test. */
export interface Decoration {
  off: Off | null;
  marks: string[];
  tables: Table[];
}

const EXCUSES_TEST = /\bskip|except\b[^:]*:\s*(?:pass|return)|return lambda[^:]*: None/;

/** Of a decorator, or an item of `pytestmark`. `originals` has what its module calls each imported name. */
export function decoration(expression: Node, bindings: Bindings, originals: Map<string, string>): Decoration {
  const written = writtenName(expression);
  const alias = bindings.get(written);
  const name = (alias && dotted(alias)) || originals.get(written) || written;
  const [first, second] = [expression, alias].flatMap(argumentsOf);
  const last = name.split(".").at(-1) ?? "";
  const marks = /\bmark\./.test(name) ? [last] : [];
  if (last === "parametrize" && second)
    return { off: null, marks, tables: [tableOf(resolve(second, bindings), bindings)] };
  if (isAmong(last, "skipif skipIf skipUnless")) {
    const holds = first && first.type !== "String" ? truth(first, bindings) : undefined;
    return { off: offWhen(holds, last !== "skipUnless", SKIPPED), marks, tables: [] };
  }
  return { off: offBy(last, alias), marks, tables: [] };
}

function writtenName(expression: Node): string {
  if (expression.type !== "Decorator") return dotted(expression);
  return expression.children.flatMap(({ type, text }) => (type === "VariableName" ? text : [])).join(".");
}

/** `definition` is the decorator's own, where the tests have it. */
function offBy(name: string, definition: Node | undefined): Off | null {
  if (name === "skip") return SKIPPED;
  if (isAmong(name, "xfail expectedFailure")) return EXPECTED_TO_FAIL;
  if (isAmong(name, "fixture property nottest")) return UNCOLLECTED;
  return definition && isFunction(definition) && EXCUSES_TEST.test(definition.text) ? SOMETIMES_SKIPPED : null;
}
