import { count, oneLine } from "../../core/text.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";

/** `end` is the first offset after the range. */
export interface Range {
  start: number;
  end: number;
  /** A value that is a moved copy of another has the first of those here. */
  origin?: object;
}

export interface Scalar extends Range {
  kind: "scalar";
  /** Numbers and booleans keep their spelling, since the id `1.10` is not `1.1`. The text of null is empty. */
  text: string;
}

export interface Sequence extends Range {
  kind: "sequence";
  /** A flow sequence is in brackets, as every sequence is in JSON. */
  flow: boolean;
  /** `from` is the offset of an item's dash, or else of its start. */
  items: { from: number; value: Value }[];
}

export interface Mapping extends Range {
  kind: "mapping";
  flow: boolean;
  pairs: Pair[];
  /** YAML's `<<` brings in these pairs. They are written elsewhere, so they can be overridden but not edited. */
  inherited: Pair[];
}

export interface Pair {
  key: Scalar;
  value: Value;
}

/** A value of JSON or YAML keeps the offsets of everything in it, so that it can be edited in place. */
export type Value = Scalar | Sequence | Mapping;

/** A parser returns null for a text that holds no value, and throws a `ParseError` for one that is not valid. */
export type Parser = (text: string) => Value | null;

const LITERAL = /^(?:true|false|-?(?:0|[1-9]\d*))$/;

export class ParseError extends Error {
  readonly offset: number;
  readonly fix: string;

  constructor(offset: number, cause: string, fix: string) {
    super(cause);
    this.offset = offset;
    this.fix = fix;
  }
}

export function tryParse<T>(read: () => T): T | ParseError {
  try {
    return read();
  } catch (error) {
    if (error instanceof ParseError) return error;
    throw error;
  }
}

/** Copies a value to other offsets. */
export function moved(value: Value, place: (offset: number) => number): Value {
  const start = place(value.start);
  const end = place(value.end);
  const origin = value.origin ?? value;
  if (value.kind === "scalar") return { kind: "scalar", text: value.text, start, end, origin };
  const { flow } = value;
  if (value.kind === "sequence") {
    const items = value.items.map((item) => ({ from: place(item.from), value: moved(item.value, place) }));
    return { kind: "sequence", flow, items, start, end, origin };
  }
  const move = (pair: Pair): Pair => ({ key: moved(pair.key, place) as Scalar, value: moved(pair.value, place) });
  return {
    kind: "mapping",
    flow,
    pairs: value.pairs.map(move),
    inherited: value.inherited.map(move),
    start,
    end,
    origin,
  };
}

export function quoted(text: string): string {
  return `"${oneLine(text, 60)}"`;
}

/** Normalises a key, so that `dependsOn`, `depends_on` and `Depends on` are one name. */
export function nameOf(text: string): string {
  return /^[a-z]*$/.test(text) ? text : text.toLowerCase().replace(/[\s_'’-]/g, "");
}

/** Finds a pair by the earliest of these names that any pair has. */
export function findPair(pairs: readonly Pair[], names: readonly string[]): Pair | undefined {
  const present = pairs.map(({ key }) => nameOf(key.text));
  for (const name of names) if (present.includes(name)) return pairs[present.indexOf(name)];
  return undefined;
}

export function textOf(pair: Pair | undefined): string {
  return pair?.value.kind === "scalar" ? pair.value.text.trim() : "";
}

/** Parsers disagree on which of two equal keys counts. */
export function refuseRepeatedKeys(pairs: readonly Pair[]): void {
  const seen = new Set<string>();
  for (const { key } of pairs) {
    if (seen.has(key.text))
      throw new ParseError(key.start, `the key ${quoted(key.text)} is repeated`, "Keep one of them.");
    seen.add(key.text);
  }
}

export function tooManyValues(): OverLimit {
  return new OverLimit(`has more than ${count(LIMITS.values, "value")}`);
}

export function tooDeep(offset: number): ParseError {
  return new ParseError(offset, `this is nested more than ${LIMITS.listDepth} deep`, "Flatten it.");
}

export function asProse(pairs: readonly Pair[]): string[] {
  return pairs.flatMap(({ key, value }) => {
    const lines = linesOf(value);
    if (lines.length === 0) return [];
    return bullet(
      value.kind === "scalar" && lines.length === 1 ? [`${key.text}: ${lines[0]}`] : [`${key.text}:`, ...lines],
    );
  });
}

/** Renders a value as one line of JSON, which is also valid wherever YAML takes a value. */
export function asJson(value: Value): string {
  if (value.kind === "scalar") return LITERAL.test(value.text) ? value.text : JSON.stringify(value.text);
  if (value.kind === "sequence") return `[${value.items.map((item) => asJson(item.value)).join(", ")}]`;
  return `{${value.pairs.map((pair) => `${JSON.stringify(pair.key.text)}: ${asJson(pair.value)}`).join(", ")}}`;
}

function linesOf(value: Value): string[] {
  if (value.kind === "mapping") return asProse(value.pairs);
  if (value.kind === "sequence") return value.items.flatMap((item) => bullet(linesOf(item.value)));
  return value.text.trim() === "" ? [] : value.text.trim().split(/\r\n?|\n/);
}

function bullet(lines: string[]): string[] {
  return lines.map((line, at) => (at === 0 ? `- ${line}` : `  ${line}`.trimEnd()));
}
