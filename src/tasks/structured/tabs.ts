import { countBelow } from "./offsets.ts";
import { asJson } from "./render.ts";
import { ParseError, tryParse, type Value } from "./tree.ts";

const WIDTHS = [2, 4, 8];
const INDENT = /^[ \t]+/gm;

/** A parser that passes each offset in its value or its error through `original`, which gives the offset in the file. */
type StrictParser = (text: string, original: (offset: number) => number) => Value | null;

/** YAML forbids tabs as indentation. Ralph accepts them if every usual width that parses gives the same value. */
export function readWithTabs(text: string, read: StrictParser): Value | null {
  const strict = tryParse(() => read(text, (offset) => offset));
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

function readAtWidth(text: string, width: number, read: StrictParser): Value | null {
  const added: number[] = [];
  const spaced = text.replace(INDENT, (indent, offset: number) => {
    const columns = [...indent].reduce((column, blank) => column + (blank === "\t" ? width - (column % width) : 1), 0);
    const start = offset + added.length;
    for (let extra = 0; extra < columns - indent.length; extra++) added.push(start + extra);
    return " ".repeat(columns);
  });
  return read(spaced, (offset) => offset - countBelow(added, offset));
}
