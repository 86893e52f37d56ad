import { appendFileSync, closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { Tail } from "./lines.ts";

const HEAD_BYTES = 8 * 1024 * 1024;
const TAIL_LENGTH = 512 * 1024;

/** A file of lines that keeps the start and the end of a flood, with a note of the cut between them. */
export class CappedLog {
  readonly #file: number;
  readonly #tail = new Tail(TAIL_LENGTH);
  #bytes = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, "w");
  }

  /** Takes one or more whole lines, with no newline at the end. */
  write(lines: string): void {
    if (this.#bytes >= HEAD_BYTES) {
      this.#tail.add(lines);
      return;
    }
    this.#bytes += Buffer.byteLength(lines) + 1;
    appendFileSync(this.#file, `${lines}\n`);
  }

  close(): void {
    const { dropped } = this.#tail;
    const note = dropped > 0 ? `[ralph: log cut here, ${dropped} characters left out]\n` : "";
    const tail = this.#tail.text();
    try {
      if (tail) appendFileSync(this.#file, `${note}${tail}\n`);
    } finally {
      closeSync(this.#file);
    }
  }
}
