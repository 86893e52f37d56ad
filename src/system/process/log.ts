import { appendFileSync, closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";

const HEAD_BYTES = 8 * 1024 * 1024;
const TAIL_BYTES = 512 * 1024;

/** Writes lines to a file. Of a very long log it keeps the start and the end, with a note of the cut between them. */
export class CappedLog {
  readonly #file: number;
  #headBytes = 0;
  /** The tail is a ring of bytes. Strings kept this long would age into V8's old heap, which is seldom collected. */
  #tail: Buffer | undefined;
  #tailBytes = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, "w");
  }

  /** Takes one or more whole lines, with no newline at the end. */
  write(lines: string): void {
    let bytes = Buffer.from(`${lines}\n`);
    if (this.#headBytes < HEAD_BYTES) {
      this.#headBytes += bytes.length;
      appendFileSync(this.#file, bytes);
      return;
    }
    this.#tail ??= Buffer.alloc(TAIL_BYTES);
    while (bytes.length > 0) {
      const copied = bytes.copy(this.#tail, this.#tailBytes % TAIL_BYTES);
      this.#tailBytes += copied;
      bytes = bytes.subarray(copied);
    }
  }

  close(): void {
    try {
      if (this.#tail) appendFileSync(this.#file, this.#ending(this.#tail));
    } finally {
      closeSync(this.#file);
    }
  }

  #ending(ring: Buffer): Buffer {
    if (this.#tailBytes <= TAIL_BYTES) return ring.subarray(0, this.#tailBytes);
    const start = this.#tailBytes % TAIL_BYTES;
    const last = Buffer.concat([ring.subarray(start), ring.subarray(0, start)]);
    const whole = last.subarray(last.indexOf("\n") + 1);
    return Buffer.concat([
      Buffer.from(`[ralph: log cut here, ${this.#tailBytes - whole.length} bytes left out]\n`),
      whole,
    ]);
  }
}
