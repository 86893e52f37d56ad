import type { TestCounts, TestNames } from "../../core/checks.ts";
import { clip } from "../../core/text.ts";

export type TestOutcome = keyof TestCounts;

/**
 * A reader parses one runner's output into `TestResults`, a line at a time. It returns the outcome of the test that the
 * line names, if any. `source` tells interleaved outputs apart.
 */
export type Reader = (line: string, source: string) => TestOutcome | undefined;

/** This separator stands between a test's file, its suites and its title. */
export const NAME_SEPARATOR = " > ";
export const MAX_NAMES = 20_000;
const NAME_LENGTH = 300;

const SUMMARY_WORDS: [RegExp, TestOutcome][] = [
  [/(\d+) x?passed/g, "passed"],
  [/(\d+) (?:failed|error)/g, "failed"],
  [/(\d+) (?:skipped|todo|ignored|xfailed|expected fail)/g, "skipped"],
];

/** Collects the names and counts of one check's tests. Past a limit it takes no more names, but still counts. */
export class TestResults {
  counts: TestCounts | undefined;
  /** The flag is set if `go test` has run packages without saying how many tests they have. */
  hasQuietGo = false;
  /** A reader adds a function here to record whatever it still holds when the output ends. */
  readonly atEnd: (() => void)[] = [];
  readonly #folders: string[];
  readonly #passed: string[] = [];
  readonly #lists = { failed: new Set<string>(), unloaded: new Set<string>(), ran: new Set<string>() };

  /** `folders` are the spellings of the check's working folder, which names leave out. */
  constructor(folders: string[]) {
    this.#folders = folders.toSorted((a, b) => b.length - a.length);
  }

  test(outcome: TestOutcome, ...path: string[]): TestOutcome {
    const name = path.filter((part) => part !== "").join(NAME_SEPARATOR);
    if (outcome === "failed") this.note("failed", name);
    if (outcome === "passed" && this.#passed.length < MAX_NAMES) this.#passed.push(this.#relativeName(name));
    return outcome;
  }

  note(list: "failed" | "unloaded" | "ran", name: string): void {
    keep(this.#lists[list], this.#relativeName(name));
  }

  count(outcome: TestOutcome, amount = 1): void {
    this.counts ??= { passed: 0, failed: 0, skipped: 0 };
    this.counts[outcome] += amount;
  }

  countSummary(summary: string): void {
    this.count("passed", 0);
    for (const [word, outcome] of SUMMARY_WORDS) {
      for (const [, amount] of summary.matchAll(word)) this.count(outcome, Number(amount));
    }
  }

  /** The names are sorted, since runners work in parallel. */
  names(): Required<Omit<TestNames, "broken">> {
    const { failed, unloaded, ran } = this.#lists;
    return {
      passed: this.#passed.toSorted(),
      failed: [...failed].sort(),
      unloaded: [...unloaded].sort(),
      ran: [...ran].filter((file) => !unloaded.has(file)).sort(),
    };
  }

  #relativeName(name: string): string {
    const relative = this.#folders.reduce(
      (text, folder) => text.replaceAll(`${folder}/`, "").replaceAll(folder, "."),
      name,
    );
    return detached(clip(relative.replace(/^\.\//, ""), NAME_LENGTH));
  }
}

export function keep(names: Set<string>, name: string | false | undefined): void {
  if (name && names.size < MAX_NAMES) names.add(detached(name));
}

/** Copies a string, since a slice would keep alive the whole chunk of output that it was cut from. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
