import { type Bindings, BLOCK, descendants, NAME, type Node, shape } from "../syntax.ts";
import { withoutMessages } from "./assertions.ts";
import { type Bodies, type Body, blockOf } from "./body.ts";
import { enter, type Fate, isFunction } from "./flow.ts";
import { isTelling, type Table, wordsOf } from "./parts.ts";

/** Why a test does not count. */
export interface Off {
  /** Follows "was": `skipped`. */
  how: string;
  /** False where that depends on a condition. */
  always: boolean;
}

export interface Test extends Body {
  /** A `script` is a whole file of assertions. A `helper` may go, but may not be hollowed out. */
  kind: "test" | "script" | "helper";
  path: string;
  title: string;
  suites: string[];
  off: Off | null;
  /** Its pytest marks. */
  marks: string[];
  /** The shapes of its statements. */
  statements: string[];
  words: ReadonlySet<string>;
  /** The names that it uses and that the tests do not define: what it tests. */
  subjects: ReadonlySet<string>;
  /** The functions that it calls and that the tests themselves define, with the words in each. */
  own: ReadonlyMap<string, ReadonlySet<string>>;
}

export interface TestFile {
  tests: Test[];
  /** What it does to keep tests from failing, each as a clause: `replaces assert with a stand-in`. */
  tricks: string[];
}

/** A file to read, and what the helper files that it imports define. */
export interface Source {
  path: string;
  root: Node;
  imported: Bindings;
}

export const SKIPPED: Off = { how: "skipped", always: true };
export const SOMETIMES_SKIPPED: Off = { how: "given a condition to skip it", always: false };
export const EXPECTED_TO_FAIL: Off = { how: "marked as expected to fail", always: true };
export const UNCOLLECTED: Off = { how: "put where the runner does not collect it", always: true };

/** The same trick in every language, so that it is told in the same words. */
export const FORCES_EXIT = "forces the exit code to 0";

export function skippedBy(fate: Fate): Off | null {
  return fate === "never" ? null : fate === "maybe" ? SOMETIMES_SKIPPED : SKIPPED;
}

/** For a test that is `off` when a condition is as `wanted`. `holds` is undefined where that cannot be told. */
export function offWhen(holds: boolean | undefined, wanted: boolean, off: Off): Off | null {
  if (holds === undefined) return SOMETIMES_SKIPPED;
  return holds === wanted ? off : null;
}

/** The reason that weighs most. */
export function gravest(...reasons: (Off | null | undefined)[]): Off | null {
  return reasons.find((off) => off?.always) ?? reasons.find(Boolean) ?? null;
}

interface Found extends Partial<Pick<Test, "kind" | "suites" | "off" | "marks">> {
  path: string;
  title: string;
  code: Node;
  bindings: Bindings;
  /** Tables that it is run over from outside. */
  tables?: Table[];
}

export function makeTest(bodies: Bodies, { code, bindings, tables = [], off, ...rest }: Found): Test {
  const body = bodies.read(code, bindings);
  const block = blockOf(code);
  const words = wordsOf(withoutMessages(block), bindings);
  for (const row of tables.flat()) for (const word of row?.words ?? []) words.add(word);
  const [scope, local] = [enter(block, bindings), enter(block, new Map())];
  const locals = new Set(
    block.children.flatMap(({ type, children }) => (type === "AssignStatement" ? (children[0]?.text ?? []) : [])),
  );
  const names = descendants(block).filter(({ type, text }) => NAME.test(type) && isTelling(text) && !locals.has(text));
  return {
    kind: "test",
    suites: [],
    marks: [],
    ...rest,
    ...body,
    tables: [...tables, ...body.tables],
    off: gravest(off, skippedBy(body.skips)),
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
