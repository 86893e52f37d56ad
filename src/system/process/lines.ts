import type { Readable } from "node:stream";

const KEPT_OF_LONG_LINE = 2000;

/**
 * Delivers a stream as batches of lines, in flat memory: a line longer than `maxLength` keeps only its two ends.
 * Returns the function that delivers an unfinished last line.
 */
export function readLines(stream: Readable, maxLength: number, deliver: (lines: string[]) => void): () => void {
  let pending = "";
  let head: string | null = null;
  const finish = (end: string): string => {
    const line = head === null ? pending + end : `${head} [long line cut] ${(pending + end).slice(-KEPT_OF_LONG_LINE)}`;
    pending = "";
    head = null;
    return line;
  };

  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    const rest = lines.pop() ?? "";
    if (lines[0] !== undefined) {
      lines[0] = finish(lines[0]);
      deliver(lines);
    }
    pending += rest;
    if (pending.length > (head === null ? maxLength : KEPT_OF_LONG_LINE)) {
      head ??= pending.slice(0, KEPT_OF_LONG_LINE);
      pending = pending.slice(-KEPT_OF_LONG_LINE);
    }
  });
  return () => {
    if (pending !== "") deliver([finish("")]);
  };
}

/** Keeps the last lines of a text, up to a total length. The very last line is kept whatever its length. */
export class Tail {
  readonly #capacity: number;
  #parts: string[] = [];
  #first = 0;
  #length = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  add(part: string): void {
    this.#parts.push(part);
    this.#length += part.length + 1;
    while (this.#length > this.#capacity && this.#first < this.#parts.length - 1) {
      const length = (this.#parts[this.#first]?.length ?? 0) + 1;
      this.#parts[this.#first++] = "";
      this.#length -= length;
    }
    if (this.#first > this.#parts.length / 2) {
      this.#parts = this.#parts.slice(this.#first);
      this.#first = 0;
    }
  }

  text(): string {
    return this.#parts.slice(this.#first).join("\n");
  }
}
