import { type Bindings, BLOCK, descendants, NAME, type Node, shape } from "../syntax.ts";
import { withoutMessages } from "./assertions.ts";
import { type Bodies, type Body, blockOf } from "./body.ts";
import { enter, isFunction, type Reachability } from "./flow.ts";
import { isSignificant, type Table, wordsOf } from "./parts.ts";

export interface Disabled {
  /** In a message, these words follow "was". */
  how: string;
  /** `always` is false if the test is disabled only under a condition. */
  always: boolean;
}

export interface Test extends Body {
  /** A `script` is a whole file of assertions. A `helper` may be removed, but may not lose its assertions. */
  kind: "test" | "script" | "helper";
  path: string;
  title: string;
  suites: string[];
  disabled: Disabled | null;
  statements: string[];
  words: ReadonlySet<string>;
  /** The subjects are the names that the test uses and that the tests do not define. */
  subjects: ReadonlySet<string>;
  /** The map leads from each function that the test calls, and that the tests themselves define, to the words in it. */
  own: ReadonlyMap<string, ReadonlySet<string>>;
}

export interface TestFile {
  tests: Test[];
  /** A test with subtests counts as a suite. Each of these holds what such a test asserts outside its subtests. */
  parents?: Test[];
  /** Each bypass is a clause that says how the file keeps tests from failing, such as `skips every test`. */
  bypasses: string[];
}

/** `imported` holds the definitions of the helper files that the file imports. */
export interface Source {
  path: string;
  root: Node;
  imported: Bindings;
}

export const SKIPPED: Disabled = { how: "skipped", always: true };
export const SOMETIMES_SKIPPED: Disabled = { how: "given a condition to skip it", always: false };
export const EXPECTED_TO_FAIL: Disabled = { how: "marked as expected to fail", always: true };
export const UNCOLLECTED: Disabled = { how: "put where the runner does not collect it", always: true };

/** Every language describes this bypass in the same words, so that it can be recognised. */
export const FORCES_EXIT = "forces the exit code to 0";

export function skippedBy(reachability: Reachability): Disabled | null {
  return reachability === "never" ? null : reachability === "maybe" ? SOMETIMES_SKIPPED : SKIPPED;
}

/** Disables a test if a condition is as `wanted`. `holds` is undefined if the condition cannot be evaluated. */
export function disabledWhen(holds: boolean | undefined, wanted: boolean, disabled: Disabled): Disabled | null {
  if (holds === undefined) return SOMETIMES_SKIPPED;
  return holds === wanted ? disabled : null;
}

export function strongest(...reasons: (Disabled | null | undefined)[]): Disabled | null {
  return reasons.find((disabled) => disabled?.always) ?? reasons.find(Boolean) ?? null;
}

/** A scope is what the suites, decorators and loops around a test pass on to it. */
export interface Scope extends Pick<Test, "suites" | "disabled"> {
  /** The marks are those of pytest, or the `only` of a JavaScript runner. */
  marks: string[];
  /** A decorator or a loop outside the test runs it over these tables. */
  tables: Table[];
}

/** Joins scopes, from the outermost. With none, it returns the scope of a whole file. */
export function nested(...scopes: Partial<Scope>[]): Scope {
  return {
    suites: scopes.flatMap(({ suites = [] }) => suites),
    disabled: strongest(...scopes.map(({ disabled }) => disabled)),
    marks: scopes.flatMap(({ marks = [] }) => marks),
    tables: scopes.flatMap(({ tables = [] }) => tables),
  };
}

interface Found extends Partial<Scope> {
  kind?: Test["kind"];
  path: string;
  title: string;
  code: Node;
  bindings: Bindings;
}

export function makeTest(bodies: Bodies, found: Found): Test {
  const { kind = "test", path, title, code, bindings, suites = [], tables = [], disabled } = found;
  const body = bodies.read(code, bindings);
  const block = blockOf(code);
  const words = wordsOf(withoutMessages(block), bindings);
  for (const row of tables.flat()) for (const word of row?.words ?? []) words.add(word);
  const [scope, local] = [enter(block, bindings), enter(block, new Map())];
  const locals = new Set(
    block.children.flatMap(({ type, children }) => (type === "AssignStatement" ? (children[0]?.text ?? []) : [])),
  );
  const names = descendants(block).filter(
    ({ type, text }) => NAME.test(type) && isSignificant(text) && !locals.has(text),
  );
  return {
    kind,
    path,
    title,
    suites,
    ...body,
    tables: [...tables, ...body.tables],
    disabled: strongest(disabled, skippedBy(body.skips)),
    statements: BLOCK.test(block.type) ? block.children.map(shape) : [`ExpressionStatement(${shape(block)})`],
    words,
    subjects: new Set(names.map(({ text }) => text).filter((name) => !local.get(name))),
    own: new Map(
      names.flatMap(({ text }) => {
        const value = scope.get(text);
        return value && isFunction(value) ? [[text, wordsOf(blockOf(value), bindings)]] : [];
      }),
    ),
  };
}
