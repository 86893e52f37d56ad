/**
 * Takes the echo of a prompt out of an agent's output, as the lines arrive. An echo is a stretch that repeats the
 * prompt from its first line on. It may be cut short, and its lines may have a prefix or another ending.
 */
export class EchoFilter {
  readonly #prompt: string[];
  readonly #pass: (line: string) => void;
  /** A line that merely ends with the prompt's first line is held here until the next shows whether it is an echo. */
  #first: string | null = null;
  #matched = 0;

  constructor(prompt: string, pass: (line: string) => void) {
    this.#prompt = prompt.split("\n").flatMap((line) => line.trim() || []);
    this.#pass = pass;
  }

  add(line: string): void {
    const text = line.trim();
    const expected = this.#prompt[this.#matched];
    if (expected !== undefined && text.endsWith(expected)) {
      this.#first = this.#matched++ === 0 && text !== expected ? line : null;
      if (this.#matched === this.#prompt.length) this.end();
    } else if (this.#matched === 0) {
      this.#pass(line);
    } else if (!/^[>|]*$/.test(text)) {
      this.end();
      this.add(line);
    }
  }

  end(): void {
    if (this.#first !== null) this.#pass(this.#first);
    this.#first = null;
    this.#matched = 0;
  }
}
