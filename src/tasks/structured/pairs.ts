import { lineEnding } from "../common/lines.ts";
import { type Edit, gapBefore, insertion, lineEnd, lineStart, skipBack } from "./offsets.ts";
import type { Mapping, Pair } from "./tree.ts";

const LITERAL = /^(?:true|false|0|1)$/;

/** A mapping to edit, in the style of the text around it. */
export interface Target {
  text: string;
  mapping: Mapping;
  /** New pairs go after this one. */
  anchor: Pair;
}

/** `value` is one word. A pair that is only inherited is overridden. */
export function setPair(target: Target, pair: Pair, value: string): Edit {
  const { text, mapping } = target;
  if (!mapping.pairs.includes(pair)) return addPair(target, pair.key.text, value);
  const { start, end } = pair.value;
  const old = text.slice(start, end);
  const quote = /^["']/.exec(old)?.[0];
  const word = quote ? quote + value + quote : spell(target, value);
  const before = old === "" && text[start - 1] === ":" ? " " : "";
  const after = old === "" && text[start] === "#" ? " " : "";
  return { start, end, text: before + word + after };
}

export function addPair(target: Target, name: string, value: string): Edit {
  const { text, mapping, anchor } = target;
  const { key, value: last } = anchor;
  if (mapping.flow) {
    const colon = /^\s*:[ \t]?/.exec(text.slice(key.end, last.start))?.[0].replace(/^\s+/, "");
    const gap = gapBefore(text, key.start) || (colon === ":" ? "" : " ");
    return insertion(last.end, `,${gap}${spell(target, name)}${colon ?? ": "}${spell(target, value)}`);
  }
  const indent = text.slice(lineStart(text, key.start), key.start).replace(/\S/g, " ");
  return insertion(lineEnd(text, last.end), `${lineEnding(text)}${indent}${name}: ${value}`);
}

/** Removing a pair that `addPair` wrote gives back the same bytes. */
export function removePair(target: Target, pair: Pair): Edit {
  const { text } = target;
  const { pairs, flow } = target.mapping;
  const { key, value } = pair;
  const at = pairs.indexOf(pair);
  const before = skipBack(text, key.start, /\s/);
  const removal = (start: number, end: number): Edit => ({ start, end, text: "" });
  if (at < 0) return setPair(target, pair, "open");
  if (at === 0) return removal(key.start, pairs[1]?.key.start ?? value.end);
  if (!flow) return removal(key.start - gapBefore(text, key.start).length, lineEnd(text, value.end));
  if (text.slice(pairs[at - 1]?.value.end, before).trim() === ",") return removal(before - 1, value.end);
  return removal(key.start, pairs[at + 1]?.key.start ?? value.end);
}

/** Quotes a word if the keys are quoted, as in JSON. */
function spell({ text, anchor }: Target, word: string): string {
  return text[anchor.key.start] === '"' && !LITERAL.test(word) ? `"${word}"` : word;
}
