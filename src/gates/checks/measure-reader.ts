import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { UsageError } from "../../core/errors.ts";
import { describeFigure, isWithinBounds, type Measure } from "../../core/measures.ts";
import { clip, inert, oneLine } from "../../core/text.ts";
import { readTextFile, withoutBom } from "../../system/files/text-file.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { CoverageReader } from "../bounds/coverage-reader.ts";

/** Shells, Python and npm print these lines when a program cannot start, which a pipe or `|| true` would hide. */
const COULD_NOT_START = new RegExp(
  [
    String.raw`^(?:\S*/)?(?:(?:ba|da|z)?sh|env|xargs|make(?:\[\d+\])?|\S+\.sh): .*: (?:(?:command )?not found|Permission denied|No such file or directory)$`,
    String.raw`^\S*python[\d.]*: (?:No module named|can't open file) `,
    "^npm (?:error|ERR!) (?:Missing script|could not determine executable|npx canceled|code E[A-Z\\d]+$)",
  ].join("|"),
);
/** A shell exits with these codes when it cannot run or find a program, and with 128 plus a signal's number. */
const NOT_STARTED = [126, 127];
const SIGNALLED = 128;
const NUMBER = /^[-+]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.))(?:\.\d+)?(?:e[-+]?\d+)?$/i;
/** `grep -c` exits with 1 when it has counted no line. */
const ENDS_IN_GREP_COUNT = /\bgrep(?: +-\S+)*? +(?:-[a-zA-Z]*c[a-zA-Z]*|--count) (?:'[^']*'|"[^"]*"|[^'";&|\n])*$/;
const LINES_SHOWN = 10;

type Figure = { value: number; fault?: string } | { value: null; fault: string };

/** Takes one measurement. Create it before the command starts, so that it can recognise a stale report. */
export class MeasureReader {
  readonly #measure: Measure;
  readonly #pattern: RegExp | null;
  readonly #report: { name: string; path: string; before: string | null } | null;
  readonly #coverage: CoverageReader | null;
  readonly #firstMatches: string[] = [];
  #matches = 0;
  #lastCapture: string | undefined;
  #startError: string | undefined;

  constructor(measure: Measure, cwd: string) {
    const { reading, report } = measure;
    const path = resolve(cwd, report ?? "");
    this.#measure = measure;
    this.#pattern = "pattern" in reading ? new RegExp(reading.pattern) : reading.kind === "last-line" ? /(\S.*)/ : null;
    this.#report = report === null ? null : { name: report, path, before: stamp(path) };
    this.#coverage = reading.kind === "coverage" ? new CoverageReader(reading, cwd) : null;
  }

  add(raw: string): void {
    // A progress bar redraws its line after a carriage return, and its digits must not join the number's.
    const line = inert(this.#measure.reading.kind === "last-line" ? (raw.trimEnd().split("\r").at(-1) ?? "") : raw);
    if (COULD_NOT_START.test(line)) this.#startError ??= oneLine(line, 150);
    if (!this.#report) this.#match(line);
    this.#coverage?.add(line);
  }

  judge(ran: CheckResult): CheckResult {
    const { value, fault } = this.#figure(ran);
    const text = describeFigure(this.#measure, value, fault);
    const passed = value !== null && !fault && isWithinBounds(this.#measure, value);
    const counted = this.#measure.reading.kind === "count" && value ? this.#firstMatches : [ran.excerpt];
    const details = this.#coverage && value !== null ? this.#coverage.leastCovered(LINES_SHOWN) : counted;
    return { ...ran, passed, measure: { value, text }, excerpt: [text, ...details].join("\n").trim() };
  }

  #figure({ exitCode, timedOut, ms }: CheckResult): Figure {
    const { reading, atLeast, command } = this.#measure;
    const unmeasured = (fault: string): Figure => ({ value: null, fault });
    const couldNotRun = unmeasured(`its command could not run (${this.#startError ?? `exit ${exitCode}`})`);
    if (timedOut) return unmeasured("its command timed out");
    if (exitCode === null || exitCode > SIGNALLED)
      return unmeasured(`its command was killed or crashed${exitCode ? ` (exit ${exitCode})` : ""}`);
    if (NOT_STARTED.includes(exitCode)) return couldNotRun;
    // A program that never starts prints no errors, and is quick about it.
    if (this.#startError && ["count", "time", "last-line"].includes(reading.kind)) return couldNotRun;

    const failure = exitCode === 0 ? undefined : `its command failed with exit ${exitCode}`;
    if (reading.kind === "time") return failure ? unmeasured(failure) : { value: ms / 1000 };
    const value = this.#read();
    if (typeof value === "string") {
      return this.#startError ? couldNotRun : unmeasured(failure ? `${failure}, and ${value}` : value);
    }
    if (reading.kind === "last-line" && value === 0 && exitCode === 1 && ENDS_IN_GREP_COUNT.test(command))
      return { value };
    if (reading.kind !== "count" || !failure) return { value, fault: failure };
    // A linter exits non-zero for the faults that it lists. Lines that are wanted, or none, explain no failure.
    if (value === 0) return unmeasured(`${failure}, and no line matches /${reading.pattern}/`);
    return atLeast === null ? { value } : { value, fault: failure };
  }

  /** Returns the number, or the reason why there is none. */
  #read(): number | string {
    if (this.#coverage) return this.#coverage.percent();
    const { reading } = this.#measure;
    const source = this.#report?.name ?? "the output";
    if (this.#report) {
      const now = stamp(this.#report.path);
      if (now === null) return `the command did not write ${source}`;
      if (now === this.#report.before) return `${source} is stale: the command did not write it this time`;
      try {
        const text = withoutBom(readTextFile(this.#report.path, source));
        if (reading.kind === "field") return readField(JSON.parse(text), reading.path, source);
        for (const line of inert(text).replace(/\n$/, "").split("\n")) this.#match(line);
      } catch (error) {
        if (error instanceof SyntaxError) return `${source} is not JSON`;
        if (error instanceof UsageError) return error.message.replace(/\.$/, "");
        throw error;
      }
    }
    if (reading.kind === "count") return this.#matches;
    const captured = this.#lastCapture ?? "";
    if (reading.kind === "last-line")
      return toNumber(captured) ?? `its last line, "${oneLine(captured, 40)}", is no number`;
    if (this.#matches === 0) return `no line of ${source} matches ${this.#pattern}`;
    return toNumber(captured) ?? `${this.#pattern} found "${oneLine(captured, 40)}", which is not a number`;
  }

  #match(line: string): void {
    const match = this.#pattern?.exec(line);
    if (!match) return;
    this.#lastCapture = match[1];
    if (this.#matches++ < LINES_SHOWN) this.#firstMatches.push(clip(line, 200));
  }
}

function readField(json: unknown, path: string[], source: string): number | string {
  const value = path.reduce<unknown>(
    (at, key) => (typeof at === "object" && at !== null ? Object.getOwnPropertyDescriptor(at, key)?.value : undefined),
    json,
  );
  if (value === undefined) return `${source} has no field ${path.join(".")}`;
  const isScalar = typeof value === "number" || typeof value === "string";
  return (isScalar ? toNumber(String(value)) : null) ?? `${path.join(".")} in ${source} is not a number`;
}

function toNumber(text: string): number | null {
  const digits = text.trim().replace(/ ?%$/, "");
  const value = Number(digits.replaceAll(",", ""));
  return NUMBER.test(digits) && Number.isFinite(value) ? value : null;
}

/** Returns a value that any write changes, whatever the clock says, or null for what is not a file. */
export function stamp(path: string): string | null {
  const stats = ignoringErrors(() => statSync(path, { bigint: true }));
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : null;
}
