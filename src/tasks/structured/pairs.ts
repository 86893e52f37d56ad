import { lineEnding } from "../common/lines.ts";
import { type Edit, gapBefore, insertion, lineEnd, lineStart, skipBack } from "./offsets.ts";
import type { Mapping, Pair } from "./tree.ts";

const LITERAL = /^(?:true|false|0|1)$/;

/** Collects edits of one mapping, in the style of the text around it. `addPair` and `removePair` undo each other. */
export class PairEditor {
  readonly edits: Edit[] = [];
  readonly #text: string;
  readonly #mapping: Mapping;
  /** New pairs go after this one. */
  readonly #anchor: Pair;

  constructor(text: string, mapping: Mapping, anchor: Pair) {
    this.#text = text;
    this.#mapping = mapping;
    this.#anchor = anchor;
  }

  /** `value` is one word. A pair that is only inherited is overridden. */
  set(pair: Pair, value: string): void {
    if (!this.#mapping.pairs.includes(pair)) {
      this.addPair(pair.key.text, value);
      return;
    }
    const { start, end } = pair.value;
    const old = this.#text.slice(start, end);
    const quote = /^["']/.exec(old)?.[0];
    const word = quote ? quote + value + quote : this.#spell(value);
    const before = old === "" && this.#text[start - 1] === ":" ? " " : "";
    const after = old === "" && this.#text[start] === "#" ? " " : "";
    this.edits.push({ start, end, text: before + word + after });
  }

  addPair(name: string, value: string): void {
    const text = this.#text;
    const { key, value: last } = this.#anchor;
    const colon = /^\s*:[ \t]?/.exec(text.slice(key.end, last.start))?.[0].replace(/^\s+/, "");
    if (this.#mapping.flow) {
      const gap = gapBefore(text, key.start) || (colon === ":" ? "" : " ");
      this.edits.push(insertion(last.end, `,${gap}${this.#spell(name)}${colon ?? ": "}${this.#spell(value)}`));
    } else {
      const indent = text.slice(lineStart(text, key.start), key.start).replace(/\S/g, " ");
      this.edits.push(insertion(lineEnd(text, last.end), `${lineEnding(text)}${indent}${name}: ${value}`));
    }
  }

  removePair(pair: Pair): void {
    const text = this.#text;
    const { pairs, flow } = this.#mapping;
    const { key, value } = pair;
    const at = pairs.indexOf(pair);
    const before = skipBack(text, key.start, /\s/);
    const remove = (start: number, end: number): void => void this.edits.push({ start, end, text: "" });
    if (at < 0) this.set(pair, "open");
    else if (at === 0) remove(key.start, pairs[1]?.key.start ?? value.end);
    else if (!flow) remove(key.start - gapBefore(text, key.start).length, lineEnd(text, value.end));
    else if (text.slice(pairs[at - 1]?.value.end, before).trim() === ",") remove(before - 1, value.end);
    else remove(key.start, pairs[at + 1]?.key.start ?? value.end);
  }

  /** Quotes a word if the keys are quoted, as in JSON. */
  #spell(word: string): string {
    return this.#text[this.#anchor.key.start] === '"' && !LITERAL.test(word) ? `"${word}"` : word;
  }
}
