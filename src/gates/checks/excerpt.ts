import { clip } from "../../core/text.ts";
import type { TestOutcome } from "./test-results.ts";

/** Test runners and compilers use these lines in their report of a failure. */
const REPORT = new RegExp(
  [
    String.raw`^\s*not ok \d+(?!.*# TODO)`,
    String.raw`^\s*(?:--- )?FAIL\b(?!\s+\S+$)`,
    String.raw`^ERROR: \w+ \(`,
    String.raw`^\s*● (?!Console$)`,
    "^E {3}",
    String.raw`^\s*AssertionError\b`,
    " panicked at |^panic: ",
    String.raw`\berror(?: TS\d+|\[E\d+\]):|:\d+: error\b|^\S+\.go:\d+:\d+: `,
  ].join("|"),
);
const EXCEPTION = /^[\s#]*[\w.]*(?:Error|Exception)(?: \[\w+\])?: /;
/** A failure may use these words, but so may the log of a test that passes. */
const FAILURE_WORDS =
  /\b(?:fail(?:s|ed|ure|ures|ing)?|panic|fatal|traceback|expected)\b|error\b|exception\b|assert|[✗✖×✕]/i;
const NO_FAILURES = /\b(?:0|no) (?:fail|error)|\bfail(?:ed|ures)?:? 0\b/i;
const NOISE =
  /node:internal|node:async_hooks|^\s*(?:duration_ms|failureType|type|# Subtest): |^\s*(?:---|\.\.\.)?$|^=== RUN /;

const LINE_LENGTH = 300;
const EXCERPT_LENGTH = 2400;
/** Once a better kind of line is in the excerpt, the other kinds get only this much room. */
const SECONDARY_LENGTH = 500;
const LAST_LINES = 12;

interface Line {
  number: number;
  text: string;
}

/** Reduces a check's output to the lines that explain a failure, one line at a time and in constant memory. */
export class Excerpt {
  readonly #reports = new Passages({ before: 3, after: 16 });
  readonly #failures = new Passages({ before: 1, after: 6 });
  readonly #hints = new Passages({ before: 1, after: 6 });
  readonly #last: Line[] = [];
  #lines = 0;

  /** `outcome` is that of the test that the line names, if it names one. */
  add(whole: string, outcome?: TestOutcome): void {
    const text = clip(whole, LINE_LENGTH);
    if (NOISE.test(text)) return;
    const line = { number: this.#lines++, text };
    if (outcome === "passed") {
      for (const passages of [this.#reports, this.#failures, this.#hints]) passages.end();
    } else {
      this.#reports.add(line, () => REPORT.test(text));
      this.#failures.add(line, () => outcome === "failed" || EXCEPTION.test(text));
      this.#hints.add(line, () => FAILURE_WORDS.test(text) && !NO_FAILURES.test(text));
    }
    if (this.#last.push(line) > LAST_LINES) this.#last.shift();
  }

  text(): string {
    const chosen = new Set(this.#last);
    let room = EXCERPT_LENGTH;
    for (const { lines } of [this.#reports, this.#failures, this.#hints]) {
      for (const line of lines) {
        if (room <= 0) break;
        if (!chosen.has(line)) room -= line.text.length + 1;
        chosen.add(line);
      }
      if (lines.length > 0) room = Math.min(room, SECONDARY_LENGTH);
    }
    const lines = [...chosen].sort((a, b) => a.number - b.number);
    const excerpt = lines.map(({ number, text }, at) =>
      number > (lines[at - 1]?.number ?? -1) + 1 ? `…\n${text}` : text,
    );
    return excerpt.join("\n");
  }
}

/** Keeps the first lines of one kind, each with the lines around it, up to the length of an excerpt. */
class Passages {
  readonly lines: Line[] = [];
  readonly #context: { before: number; after: number };
  /** Lines are compared without their numbers, so that a warning which is repeated many times is kept once. */
  readonly #seen = new Set<string>();
  #skipped: Line[] = [];
  #wanted = 0;
  #length = 0;

  constructor(context: { before: number; after: number }) {
    this.#context = context;
  }

  add(line: Line, isOfKind: () => boolean): void {
    if (this.#length >= EXCERPT_LENGTH) return;
    if (isOfKind() && this.#isNew(line)) this.#wanted = 1 + this.#context.after;
    this.#skipped.push(line);
    if (this.#wanted > 0) {
      this.#wanted--;
      for (const kept of this.#skipped.splice(0)) {
        this.lines.push(kept);
        this.#length += kept.text.length + 1;
      }
    } else if (this.#skipped.length > this.#context.before) {
      this.#skipped.shift();
    }
  }

  /** Ends the current passage, since the lines after a passing test are about something else. */
  end(): void {
    this.#wanted = 0;
    this.#skipped = [];
  }

  #isNew({ text }: Line): boolean {
    const { size } = this.#seen;
    return this.#seen.add(text.replace(/\d+/g, "0")).size > size;
  }
}
