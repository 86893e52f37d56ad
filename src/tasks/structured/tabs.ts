import { countBelow } from "./offsets.ts";
import { asJson } from "./render.ts";
import { ParseError, type Parser, type Range, tryParse, type Value } from "./tree.ts";

const WIDTHS = [2, 4, 8];
const INDENT = /^[ \t]+/gm;

/** YAML forbids tabs as indentation. Ralph accepts them if every usual width that parses gives the same value. */
export function readWithTabs(text: string, read: Parser): Value | null {
  const strict = tryParse(() => read(text));
  if (!(strict instanceof ParseError)) return strict;
  const firstTab = text.search(/^ *\t[ \t]*\S/m);
  if (firstTab < 0) throw strict;

  const results = WIDTHS.map((width) => tryParse(() => readAtWidth(text, width, read)));
  const valid = results.filter((result): result is Value => result !== null && !(result instanceof ParseError));
  if (new Set(valid.map((value) => asJson(value))).size === 1) return valid[0] ?? null;
  // An error that is the same at every width is not caused by the tabs.
  const [error] = results;
  if (
    error instanceof ParseError &&
    results.every((each) => each instanceof ParseError && each.offset === error.offset)
  ) {
    throw new ParseError(error.offset, error.message, `${error.fix} Indent with spaces: YAML forbids tabs.`);
  }
  throw new ParseError(
    firstTab,
    "YAML forbids tabs as indentation, and how wide these are is unclear",
    "Indent with spaces.",
  );
}

function readAtWidth(text: string, width: number, read: Parser): Value | null {
  const added: number[] = [];
  const spaced = text.replace(INDENT, (indent, offset: number) => {
    const columns = [...indent].reduce((column, blank) => column + (blank === "\t" ? width - (column % width) : 1), 0);
    const start = offset + added.length;
    for (let extra = 0; extra < columns - indent.length; extra++) added.push(start + extra);
    return " ".repeat(columns);
  });
  const back = (offset: number): number => offset - countBelow(added, offset);
  const value = tryParse(() => read(spaced));
  if (value instanceof ParseError) throw new ParseError(back(value.offset), value.message, value.fix);
  return value && moved(value, back);
}

function moved<T extends Value>(value: T, back: (offset: number) => number): T {
  const range: Range = { start: back(value.start), end: back(value.end) };
  if (value.kind === "scalar") return { ...value, ...range };
  if (value.kind === "sequence") {
    return {
      ...value,
      ...range,
      items: value.items.map((item) => ({ from: back(item.from), value: moved(item.value, back) })),
    };
  }
  const [pairs, inherited] = [value.pairs, value.inherited].map((each) =>
    each.map((pair) => ({ key: moved(pair.key, back), value: moved(pair.value, back) })),
  );
  return { ...value, ...range, pairs, inherited };
}
