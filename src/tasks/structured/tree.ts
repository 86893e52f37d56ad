import { count, oneLine } from "../../core/text.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";

/** Offsets in the text. `end` is the first after it. */
export interface Range {
  start: number;
  end: number;
}

export interface Scalar extends Range {
  kind: "scalar";
  /** Numbers and booleans too, as they are spelt: the id `1.10` is not `1.1`. Empty for null. */
  text: string;
}

export interface Sequence extends Range {
  kind: "sequence";
  /** It is in brackets, as JSON's always are. */
  flow: boolean;
  /** `from` is where an item's dash is, or else its start. */
  items: { from: number; value: Value }[];
}

export interface Mapping extends Range {
  kind: "mapping";
  flow: boolean;
  pairs: Pair[];
  /** What YAML's `<<` brings in. It is written elsewhere, and so can be overridden here but not edited. */
  inherited: Pair[];
}

export interface Pair {
  key: Scalar;
  value: Value;
}

/** JSON or YAML, with the place of everything in it. */
export type Value = Scalar | Sequence | Mapping;

/** Null for a text that holds no value. Throws a `Fault`. */
export type Syntax = (text: string) => Value | null;

/** What is wrong at one place in a file. */
export class Fault extends Error {
  readonly offset: number;
  readonly fix: string;

  constructor(offset: number, cause: string, fix: string) {
    super(cause);
    this.offset = offset;
    this.fix = fix;
  }
}

/** Gives a `Fault` as a value. */
export function attempt<T>(read: () => T): T | Fault {
  try {
    return read();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

export function quoted(text: string): string {
  return `"${oneLine(text, 60)}"`;
}

/** `dependsOn`, `depends_on` and `Depends on` are one name. */
export function nameOf(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, "");
}

/** The pair with the first of these names that any has. */
export function findPair(pairs: readonly Pair[], names: readonly string[]): Pair | undefined {
  const present = pairs.map(({ key }) => nameOf(key.text));
  return pairs[present.indexOf(names.find((name) => present.includes(name)) ?? "\0")];
}

export function textOf(pair: Pair | undefined): string {
  return pair?.value.kind === "scalar" ? pair.value.text.trim() : "";
}

/** Readers disagree on which of two like keys counts. */
export function refuseRepeatedKeys(pairs: readonly Pair[]): void {
  const seen = new Set<string>();
  for (const { key } of pairs) {
    if (seen.has(key.text)) throw new Fault(key.start, `the key ${quoted(key.text)} is repeated`, "Keep one of them.");
    seen.add(key.text);
  }
}

export function tooManyValues(): OverLimit {
  return new OverLimit(`has more than ${count(LIMITS.values, "value")}`);
}

export function tooDeep(offset: number): Fault {
  return new Fault(offset, `this is nested more than ${LIMITS.listDepth} deep`, "Flatten it.");
}
