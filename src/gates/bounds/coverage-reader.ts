import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { CoverageMetric, Reading } from "../../core/measures.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { isGenerated } from "../guard/paths.ts";

/** A measure's command prints this before each report, followed by the folder at which the report's paths start. */
export const REPORT_HEADING = "Coverage report for ";

const LCOV_RECORD = /^(SF|FN|FNDA|DA|BRDA):(.*)$/;
/** Istanbul's `json-summary` has a line for each file. */
const SUMMARY_ROW = /^,(".+": \{"lines":.*\})\s*$/;
/** A block of a Go profile is `file:start,end statements count`. */
const GO_BLOCK = /^(.+\.go):([\d.,]+) (\d+) (\d+)$/;

type Summary = Record<string, Record<CoverageMetric, { total: number; covered: number }>>;

/** A part is a line, a branch, a function or a block of a file. Several reports may have the same one. */
type Parts = Map<string, { total: number; covered: number }>;

/** Adds up lcov reports, Istanbul's summaries and Go's profiles, over the project's source files alone. */
export class CoverageReader {
  readonly #metric: CoverageMetric;
  readonly #sources: Map<string, number>;
  readonly #hidden: string[];
  readonly #cwd: string;
  readonly #files = new Map<string, Parts>();
  #folder: string | null = null;
  /** An lcov report is at this file. Its `uncalled` lines are those on which a function begins that never ran. */
  #lcov = { name: "", starts: [] as string[], uncalled: new Set<string>() };

  constructor({ metric, sources, hidden = [] }: Extract<Reading, { kind: "coverage" }>, cwd: string) {
    this.#metric = metric;
    this.#sources = new Map(Object.entries(sources));
    this.#hidden = hidden;
    this.#cwd = realpathSync(cwd);
  }

  add(line: string): void {
    if (line.startsWith(REPORT_HEADING)) this.#folder = line.slice(REPORT_HEADING.length);
    if (this.#folder === null) return;
    const [, record, fields = ""] = LCOV_RECORD.exec(line) ?? [];
    if (record) this.#addLcov(record, fields);

    const [, file, block = "", statements, count] = GO_BLOCK.exec(line) ?? [];
    if (file) this.#count(file, block, Number(statements), count === "0" ? 0 : Number(statements));

    const row = SUMMARY_ROW.exec(line)?.[1];
    const summary: Summary | undefined = row && ignoringErrors(() => JSON.parse(`{${row}}`));
    for (const [name, { [this.#metric]: counts }] of Object.entries(summary ?? {}))
      this.#count(name, "", counts.total, counts.covered);
  }

  /** Returns the percentage, or the reason why there is none. */
  percent(): number | string {
    if (this.#folder === null) return "the tests gave no coverage report";
    const reported = [...this.#files.keys()];
    if (!reported.some((path) => this.#sources.has(path)) && reported.some(isGenerated))
      return "the tests run built files, and not the source";
    const rows = this.#rows();
    const sum = (field: "total" | "covered"): number => rows.reduce((all, row) => all + row[field], 0);
    return sum("total") === 0 ? 100 : (100 * sum("covered")) / sum("total");
  }

  /** Describes the files that miss the most. */
  leastCovered(most: number): string[] {
    return this.#rows()
      .filter(({ total, covered }) => covered < total)
      .sort((a, b) => b.total - b.covered - (a.total - a.covered))
      .slice(0, most)
      .map(({ path, total, covered }) =>
        this.#files.has(path) ? `${path}: ${covered} of ${total} ${this.#metric}` : `${path}: no test measures it`,
      );
  }

  #rows(): { path: string; total: number; covered: number }[] {
    return Array.from(this.#sources, ([path, lines]) => {
      const unloaded = { total: this.#countsLines() ? lines : Math.min(lines, 1), covered: 0 };
      const row = { path, total: 0, covered: 0 };
      for (const { total, covered } of this.#files.get(path)?.values() ?? [unloaded]) {
        row.total += total;
        row.covered += covered;
      }
      return row;
    });
  }

  #countsLines(): boolean {
    return this.#metric === "lines" || this.#metric === "statements";
  }

  #addLcov(record: string, fields: string): void {
    const [first = "", second = "", third, fourth] = fields.split(",");
    const { name, starts, uncalled } = this.#lcov;
    if (record === "SF") {
      this.#lcov = { name: fields, starts: [], uncalled: new Set() };
      this.#count(fields, "", 0, 0);
    } else if (record === "FN") {
      starts.push(first);
    } else if (record === "FNDA") {
      const start = starts.shift() ?? "";
      // Node counts a line as run if any of it ran, so a function on one line would be covered by its mere import.
      if (first === "0" && !second.startsWith("anonymous_")) uncalled.add(start);
      if (this.#metric === "functions") this.#count(name, `${start} ${second}`, 1, Number(first !== "0"));
    } else if (record === "DA" && this.#countsLines()) {
      this.#count(name, first, 1, Number(second !== "0" && !uncalled.has(first)));
    } else if (record === "BRDA" && this.#metric === "branches") {
      this.#count(name, `${first} ${second} ${third}`, 1, Number(Number(fourth) > 0));
    }
  }

  #count(name: string, part: string, total: number, covered: number): void {
    const path = relative(this.#cwd, resolve(this.#cwd, this.#folder ?? "", name));
    if (this.#hidden.includes(path)) return;
    const parts: Parts = this.#files.get(path) ?? new Map();
    this.#files.set(path, parts);
    if (covered >= (parts.get(part)?.covered ?? 0)) parts.set(part, { total, covered });
  }
}
