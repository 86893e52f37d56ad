import type { TestCounts, TestNames } from "../../core/checks.ts";
import { clip } from "../../core/text.ts";

export type TestOutcome = keyof TestCounts;

/** Reads one runner's report into a tally, a line at a time. */
export interface Reader {
  /** Returns the outcome of the test that the line names, if any. `source` tells interleaved outputs apart. */
  read(line: string, source: string): TestOutcome | undefined;
  /** For what is still held when the output ends. */
  end?(): void;
}

/** Stands between a test's file, its suites and its title. */
export const WITHIN = " > ";
export const MOST_NAMES = 20_000;
const NAME_LENGTH = 300;

/** The words that summaries count in, as in `1 failed, 3 passed`. */
const SUMMARY_WORDS: [RegExp, TestOutcome][] = [
  [/(\d+) x?passed/g, "passed"],
  [/(\d+) (?:failed|error)/g, "failed"],
  [/(\d+) (?:skipped|todo|ignored|xfailed|expected fail)/g, "skipped"],
];

/** The names and counts of one check's tests. Past a limit it takes no more names, and still counts. */
export class Tally {
  counts: TestCounts | undefined;
  /** `go test` has run packages without saying how many tests they have. */
  hasQuietGo = false;
  readonly #folders: string[];
  readonly #passed: string[] = [];
  readonly #lists = { failed: new Set<string>(), unloaded: new Set<string>(), ran: new Set<string>() };

  /** `folders` are the spellings of the check's working folder, which names leave out. */
  constructor(folders: string[]) {
    this.#folders = folders.toSorted((a, b) => b.length - a.length);
  }

  test(outcome: TestOutcome, ...path: string[]): TestOutcome {
    const name = path.filter((part) => part !== "").join(WITHIN);
    if (outcome === "failed") this.note("failed", name);
    if (outcome === "passed" && this.#passed.length < MOST_NAMES) this.#passed.push(this.#portable(name));
    return outcome;
  }

  note(list: "failed" | "unloaded" | "ran", name: string): void {
    if (this.#lists[list].size < MOST_NAMES) this.#lists[list].add(this.#portable(name));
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

  /** Sorted, since runners work in parallel. */
  names(): Required<Omit<TestNames, "broken">> {
    const { failed, unloaded, ran } = this.#lists;
    return {
      passed: this.#passed.toSorted(),
      failed: [...failed].sort(),
      unloaded: [...unloaded].sort(),
      ran: [...ran].filter((file) => !unloaded.has(file)).sort(),
    };
  }

  #portable(name: string): string {
    const relative = this.#folders.reduce(
      (text, folder) => text.replaceAll(`${folder}/`, "").replaceAll(folder, "."),
      name,
    );
    return detached(clip(relative.replace(/^\.\//, ""), NAME_LENGTH));
  }
}

/** A copy to keep. A slice would keep alive the whole chunk of output that it was cut from. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
