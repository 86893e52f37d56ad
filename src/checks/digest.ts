import type { CheckResult } from "../core/checks.ts";
import { clip, inert } from "../core/text.ts";
import { readTestName } from "./test-names.ts";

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
/** Colours can take up most of a line. */
const RAW_LINE_LENGTH = 2000;
const EXCERPT_LENGTH = 2400;
/** What lesser lines may take of it, beside a report. */
const LESSER_LENGTH = 500;
const LAST_LINES = 12;
const MOST_TEST_NAMES = 20_000;

interface Line {
  number: number;
  text: string;
}

/** Boils a check's output down, line by line and in flat memory, to what tells of a failure. */
export class Digest {
  readonly #reports = new Passages({ before: 3, after: 16 });
  readonly #failures = new Passages({ before: 1, after: 6 });
  readonly #hints = new Passages({ before: 1, after: 6 });
  readonly #last: Line[] = [];
  readonly #passed = new Set<string>();
  readonly #failed = new Set<string>();
  #lines = 0;

  add(raw: string): void {
    const text = clip(inert(raw.slice(0, RAW_LINE_LENGTH)).trimEnd(), LINE_LENGTH);
    if (NOISE.test(text)) return;
    const line = { number: this.#lines++, text };
    const test = readTestName(text);
    const names = test?.passed ? this.#passed : this.#failed;
    if (test && names.size < MOST_TEST_NAMES) names.add(test.name);

    if (test?.passed) {
      for (const passages of [this.#reports, this.#failures, this.#hints]) passages.end();
    } else {
      this.#reports.add(line, () => REPORT.test(text));
      this.#failures.add(line, () => test !== null || EXCEPTION.test(text));
      this.#hints.add(line, () => TROUBLE.test(text) && !NO_TROUBLE.test(text));
    }
    if (this.#last.push(line) > LAST_LINES) this.#last.shift();
  }

  result(): Pick<CheckResult, "excerpt" | "tests"> {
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
    return { excerpt: excerpt.join("\n"), tests: { passed: [...this.#passed], failed: [...this.#failed] } };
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
