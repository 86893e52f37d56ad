import { countBelow } from "./places.ts";
import { asJson } from "./render.ts";
import { attempt, Fault, type Range, type Syntax, type Value } from "./tree.ts";

const WIDTHS = [2, 4, 8];
const INDENT = /^[ \t]+/gm;

/** YAML forbids tabs as indentation. They are read if every usual width that makes sense of them makes the same. */
export function readWithTabs(text: string, read: Syntax): Value | null {
  const strict = attempt(() => read(text));
  if (!(strict instanceof Fault)) return strict;
  const firstTab = text.search(/^ *\t[ \t]*\S/m);
  if (firstTab < 0) throw strict;

  const readings = WIDTHS.map((width) => attempt(() => readAtWidth(text, width, read)));
  const sound = readings.filter((reading): reading is Value => reading !== null && !(reading instanceof Fault));
  if (new Set(sound.map((value) => asJson(value))).size === 1) return sound[0] ?? null;
  // A fault that is the same at every width is not the tabs'.
  const [fault] = readings;
  if (fault instanceof Fault && readings.every((each) => each instanceof Fault && each.offset === fault.offset)) {
    throw new Fault(fault.offset, fault.message, `${fault.fix} Indent with spaces: YAML forbids tabs.`);
  }
  throw new Fault(
    firstTab,
    "YAML forbids tabs as indentation, and how wide these are is unclear",
    "Indent with spaces.",
  );
}

function readAtWidth(text: string, width: number, read: Syntax): Value | null {
  const added: number[] = [];
  const spaced = text.replace(INDENT, (indent, offset: number) => {
    const columns = [...indent].reduce((column, blank) => column + (blank === "\t" ? width - (column % width) : 1), 0);
    const start = offset + added.length;
    for (let extra = 0; extra < columns - indent.length; extra++) added.push(start + extra);
    return " ".repeat(columns);
  });
  const back = (offset: number): number => offset - countBelow(added, offset);
  const value = attempt(() => read(spaced));
  if (value instanceof Fault) throw new Fault(back(value.offset), value.message, value.fix);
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
