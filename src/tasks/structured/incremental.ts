// A change to a long list touches few of its items. The parser is given the text without the others, and those are then
// put back into its result.
import { LIMITS } from "../common/limits.ts";
import { childrenOf } from "./entries.ts";
import { moved, ParseError, type Parser, type Sequence, tryParse, type Value } from "./tree.ts";

type Item = Sequence["items"][number];

interface Reading {
  text: string;
  root: Value | null;
}

/** A value takes at least two characters, so no shorter text is over a limit that its cut version is within. */
const LONGEST_TEXT = 2 * LIMITS.values;
/** A code fence around the data is read with the title above it. */
const FENCE = /^```/m;

/** `hasLinkedItems` says whether one item of a text may affect how another is read. */
export function incrementally(read: Parser, hasLinkedItems?: (text: string) => boolean): Parser {
  let last: Reading | null = null;
  return (text) => {
    const mayCut = text.length < LONGEST_TEXT && !FENCE.test(text) && !hasLinkedItems?.(text);
    const root = (mayCut && last && readChange(read, last, text)) || read(text);
    last = mayCut ? { text, root } : null;
    return root;
  };
}

/** Returns null if the whole text must be read. */
function readChange(read: Parser, old: Reading, text: string): Value | null {
  const list = old.root && longestList(old.root);
  if (!list) return null;
  const growth = text.length - old.text.length;
  const shortest = Math.min(text.length, old.text.length);
  let [start, end] = [0, old.text.length];
  while (start < shortest && text[start] === old.text[start]) start++;
  while (end > start && end + growth > start && text[end + growth - 1] === old.text[end - 1]) end--;

  // The first and last items stay, and so does one on each side of the change. Each cut then joins two item starts.
  const { items } = list;
  const above = items.filter(({ from }) => from < start).slice(1, -1);
  const below = items.filter(({ from }) => from >= end).slice(1, -1);
  const spanOf = (cut: Item[], shift: number, otherwise: number): [number, number] => {
    const next = cut[0] && items[items.indexOf(cut[0]) + cut.length];
    return cut[0] && next ? [cut[0].from + shift, next.from + shift] : [otherwise, otherwise];
  };
  const [[a, b], [c, d]] = [spanOf(above, 0, 0), spanOf(below, growth, text.length)];
  if (above.length + below.length === 0) return null;
  const short = tryParse(() => read(text.slice(0, a) + text.slice(b, c) + text.slice(d)));
  if (!short || short instanceof ParseError) return null;

  const secondCut = c - (b - a);
  const root = moved(short, (offset) => offset + (offset >= a ? b - a : 0) + (offset >= secondCut ? d - c : 0));
  const now = listsIn(root).find((each) => each.start === list.start && each.flow === list.flow);
  const putBack = (cut: Item[], before: number): boolean => {
    const at = now?.items.findIndex(({ from }) => from === before) ?? -1;
    if (now && at >= 0) now.items = [...now.items.slice(0, at), ...cut, ...now.items.slice(at)];
    return cut.length === 0 || at >= 0;
  };
  const shift = (offset: number): number => offset + growth;
  const shifted =
    growth === 0 ? below : below.map(({ from, value }) => ({ from: shift(from), value: moved(value, shift) }));
  return putBack(above, b) && putBack(shifted, d) ? root : null;
}

function longestList(root: Value): Sequence | undefined {
  return listsIn(root).sort((a, b) => b.items.length - a.items.length)[0];
}

/** Returns the lists that are in no other list. */
function listsIn(value: Value): Sequence[] {
  return value.kind === "sequence" ? [value] : childrenOf(value).flatMap(listsIn);
}
