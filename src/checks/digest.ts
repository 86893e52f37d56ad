import type { CheckResult } from "../core/checks.ts";
import { clip, inert } from "../core/text.ts";
import { readTestName } from "./test-names.ts";

const TROUBLE =
  /\b(?:not ok|fail(?:s|ed|ure|ures|ing)?|panic(?:ked)?|fatal|traceback|expected)\b|error\b|exception\b|assert|^E {3}|[✗✖×✕●]/i;
const NO_TROUBLE = /\b(?:0|no) (?:fail|error)|\bfail(?:ed|ures)?:? 0\b|^# Subtest:/i;
const NOISE = /node:internal|node:async_hooks|^\s*(?:duration_ms|failureType|type): |^\s*(?:---|\.\.\.)?\s*$/;
const LINE_LENGTH = 300;
const EXCERPT_LENGTH = 2400;
const LINES_AFTER_TROUBLE = 6;
const LAST_LINES = 12;
const MOST_TEST_NAMES = 20_000;

interface Line {
  number: number;
  text: string;
}

/** Boils a check's output down, line by line and in flat memory, to what tells of a failure. */
export class Digest {
  readonly #telling: Line[] = [];
  readonly #last: Line[] = [];
  readonly #passed = new Set<string>();
  readonly #failed = new Set<string>();
  #tellingLength = 0;
  #wanted = 0;
  #lines = 0;

  add(raw: string): void {
    const text = inert(clip(raw, LINE_LENGTH)).trimEnd();
    if (NOISE.test(text)) return;
    const line = { number: this.#lines++, text };
    const test = readTestName(text);
    const names = test?.passed ? this.#passed : this.#failed;
    if (test && names.size < MOST_TEST_NAMES) names.add(test.name);

    if (test?.passed) this.#wanted = 0;
    else if (this.#tellingLength < EXCERPT_LENGTH && TROUBLE.test(text) && !NO_TROUBLE.test(text)) {
      const previous = this.#last.at(-1);
      if (previous && previous !== this.#telling.at(-1)) this.#tell(previous);
      this.#wanted = 1 + LINES_AFTER_TROUBLE;
    }
    if (this.#wanted-- > 0 && this.#tellingLength < EXCERPT_LENGTH) this.#tell(line);
    if (this.#last.push(line) > LAST_LINES) this.#last.shift();
  }

  result(): Pick<CheckResult, "excerpt" | "tests"> {
    const lines = [...new Set([...this.#telling, ...this.#last])].sort((a, b) => a.number - b.number);
    const excerpt = lines.map(({ number, text }, at) =>
      number > (lines[at - 1]?.number ?? -1) + 1 ? `…\n${text}` : text,
    );
    return { excerpt: excerpt.join("\n"), tests: { passed: [...this.#passed], failed: [...this.#failed] } };
  }

  #tell(line: Line): void {
    this.#telling.push(line);
    this.#tellingLength += line.text.length + 1;
  }
}
