import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { styled } from "../text/terminal.ts";
import { type Input, isPrintable } from "./keyboard.ts";
import { type Row, widthOf } from "./rows.ts";

const EDITING_KEYS = /^(?:backspace|delete|left|right|home|end)$/;
const EDITING_CONTROLS = /^[abefkuw]$/;

export function isEdit(input: Input): boolean {
  if ("pasted" in input) return true;
  const { name = "", ctrl } = input.key;
  return isPrintable(input.key) || EDITING_KEYS.test(name) || (ctrl === true && EDITING_CONTROLS.test(name));
}

/** Holds one line of text, which readline edits and the screen draws. */
export class Editor {
  readonly #reader = createInterface({ input: new PassThrough(), terminal: true, historySize: 0, prompt: "" });

  get text(): string {
    return this.#reader.line;
  }

  take(input: Input): void {
    if (!isEdit(input)) return;
    if ("pasted" in input) this.#reader.write(input.pasted);
    else this.#reader.write(input.key.sequence ?? "", input.key);
  }

  view(width: number): { row: Row; cursor: number } {
    const { line, cursor } = this.#reader;
    const before = [...line.slice(Math.max(0, cursor - 2 * width), cursor)].slice(-width);
    while (before.length > 0 && widthOf([before.join("")]) > width - 4) before.shift();
    const left = [styled("bold", before.join("").length < cursor ? "›…" : "› "), before.join("")];
    return { row: [...left, line.slice(cursor, cursor + width)], cursor: widthOf(left) };
  }
}
