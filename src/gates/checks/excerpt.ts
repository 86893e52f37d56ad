import { clip } from "../../core/text.ts";
import type { TestOutcome } from "./tally.ts";

/** How test runners and compilers open, or word, their account of one failure. */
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
/** Words that a failure may use. So do the logs of tests that pass. */
const TROUBLE = /\b(?:fail(?:s|ed|ure|ures|ing)?|panic|fatal|traceback|expected)\b|error\b|exception\b|assert|[✗✖×✕]/i;
const NO_TROUBLE = /\b(?:0|no) (?:fail|error)|\bfail(?:ed|ures)?:? 0\b/i;
const NOISE =
  /node:internal|node:async_hooks|^\s*(?:duration_ms|failureType|type|# Subtest): |^\s*(?:---|\.\.\.)?$|^=== RUN /;

const LINE_LENGTH = 300;
const EXCERPT_LENGTH = 2400;
/** What lesser lines may take of it, beside a report. */
const LESSER_LENGTH = 500;
const LAST_LINES = 12;

interface Line {
  number: number;
  text: string;
}

/** Boils a check's output down, line by line and in flat memory, to what tells of a failure. */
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
      this.#hints.add(line, () => TROUBLE.test(text) && !NO_TROUBLE.test(text));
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
      if (lines.length > 0) room = Math.min(room, LESSER_LENGTH);
    }
    const lines = [...chosen].sort((a, b) => a.number - b.number);
    const excerpt = lines.map(({ number, text }, at) =>
      number > (lines[at - 1]?.number ?? -1) + 1 ? `…\n${text}` : text,
    );
    return excerpt.join("\n");
  }
}

/** The first lines of one kind, each with the lines around it, up to the length of an excerpt. */
class Passages {
  readonly lines: Line[] = [];
  readonly #context: { before: number; after: number };
  /** Numbers aside, so that a warning which is repeated a thousand times is kept once. */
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

  /** What follows a passing test is about something else. */
  end(): void {
    this.#wanted = 0;
    this.#skipped = [];
  }

  #isNew({ text }: Line): boolean {
    const { size } = this.#seen;
    return this.#seen.add(text.replace(/\d+/g, "0")).size > size;
  }
}
