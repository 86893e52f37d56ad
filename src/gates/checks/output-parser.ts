import { createReadStream, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { type CheckResult, type TestNames, titleOf, total } from "../../core/checks.ts";
import { inert, oneLine } from "../../core/text.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { Excerpt } from "./excerpt.ts";
import { cargoReader } from "./runners/cargo.ts";
import { formatReader } from "./runners/format-reader.ts";
import { FORMATS } from "./runners/formats.ts";
import { goReader, unwrapGoEvent } from "./runners/go.ts";
import { jestReader } from "./runners/jest.ts";
import { nodeReader } from "./runners/node.ts";
import { pytestReader, unittestReader } from "./runners/python.ts";
import { rspecReader } from "./runners/rspec.ts";
import { vitestReader } from "./runners/vitest.ts";
import { detached, type Reader, type TestOutcome, TestResults } from "./test-results.ts";

/** One command can start several runners, so every reader sees every line. */
const READERS = [
  ...[nodeReader, vitestReader, jestReader, pytestReader, unittestReader, goReader, cargoReader, rspecReader],
  ...FORMATS.map((format) => (results: TestResults) => formatReader(format, results)),
];
/** The limit on a raw line is generous, because colour codes can take up most of it. */
const RAW_LINE_LENGTH = 2000;
const XML_OPENING = /^\s*(?:<\?xml[^>]*>\s*)?<(testsuites?)[\s>]/;
const XML_MEGABYTES = 8;
const XML_LENGTH = XML_MEGABYTES * 1024 * 1024;

/** Reads a check's output, line by line and in constant memory, and then the JUnit reports that it wrote. */
export class OutputParser {
  readonly #cwd: string;
  readonly #excerpt = new Excerpt();
  readonly #printed: TestResults;
  readonly #reported: TestResults;
  readonly #readers: Reader[];
  /** These JUnit reports came in the output. The last is still being printed while `#closingTag` is set. */
  readonly #documents: string[][] = [];
  #closingTag: string | null = null;
  #xmlLength = 0;

  constructor(cwd: string) {
    const folders = [cwd, realpathSync(cwd)];
    this.#cwd = cwd;
    this.#printed = new TestResults(folders);
    this.#reported = new TestResults(folders);
    this.#readers = READERS.map((reader) => reader(this.#printed));
  }

  add(raw: string): void {
    if (!this.#takeXml(raw)) this.#read(raw);
  }

  async result(reports: string[] = []): Promise<Pick<CheckResult, "excerpt" | "tests" | "counts" | "goTest">> {
    for (const lines of this.#documents) {
      const isRead = await this.#readReport("The report in the output", () => lines.join("\n"));
      if (!isRead) for (const line of lines) this.#read(line);
    }
    for (const path of reports) {
      await this.#readReport(relative(this.#cwd, path), () => {
        if (statSync(path).size > XML_LENGTH) throw new Error(`it is over the limit of ${XML_MEGABYTES} MB`);
        return readFileSync(path, "utf8");
      });
    }
    for (const flush of this.#printed.atEnd) flush();

    // A runner that writes a report mostly prints the same results, so the two are not added up.
    const [counts] = [this.#reported, this.#printed]
      .flatMap((results) => results.counts ?? [])
      .sort((a, b) => total(b) - total(a));
    return {
      excerpt: this.#excerpt.text(),
      tests: mergeNames(this.#printed, this.#reported),
      ...(counts && { counts }),
      ...(this.#printed.hasQuietGo && { goTest: "quiet" }),
    };
  }

  #read(raw: string): void {
    const { text, source } = unwrapGoEvent(raw) ?? { text: raw, source: "" };
    const line = inert(text.slice(0, RAW_LINE_LENGTH)).trimEnd();
    let outcome: TestOutcome | undefined;
    for (const reader of this.#readers) outcome = reader(line, source) ?? outcome;
    this.#excerpt.add(line, outcome);
  }

  #takeXml(line: string): boolean {
    if (this.#xmlLength > XML_LENGTH) return false;
    if (!this.#closingTag) {
      const root = XML_OPENING.exec(line)?.[1];
      if (!root) return false;
      this.#closingTag = `</${root}>`;
      this.#documents.push([]);
    }
    const end = line.lastIndexOf(this.#closingTag);
    const part = end < 0 ? line : line.slice(0, end + this.#closingTag.length);
    this.#documents.at(-1)?.push(detached(part));
    this.#xmlLength += part.length + 32;
    if (end >= 0) this.#closingTag = null;
    // A report need not end in a line break.
    if (part !== line) this.add(line.slice(part.length));
    return true;
  }

  async #readReport(name: string, read: () => string): Promise<boolean> {
    const { readJunit } = await import("./junit.ts");
    try {
      readJunit(read(), this.#reported, this.#excerpt);
      return true;
    } catch (error) {
      this.#excerpt.add(oneLine(`${name} was not read as JUnit XML: ${(error as Error).message}`, 200));
      return false;
    }
  }
}

/** The output and the report spell a test's name differently, so a test that is in both takes the report's name. */
function mergeNames(printed: TestResults, reported: TestResults): TestNames {
  const [output, report] = [printed.names(), reported.names()];
  const merge = (list: "passed" | "failed"): string[] => {
    const titles = new Set(report[list].map(titleOf));
    return [...report[list], ...output[list].filter((name) => !titles.has(titleOf(name)))];
  };
  const unloaded = [...new Set([...output.unloaded, ...report.unloaded])];
  return {
    passed: merge("passed"),
    failed: merge("failed"),
    ...(unloaded.length > 0 && { unloaded }),
    ...(output.ran.length > 0 && { ran: output.ran }),
  };
}

/** The next run overwrites a JUnit report, so the names from it are kept in this file, beside the check's log. */
export function namesFile(log: string): string {
  return log.replace(/\.log$/, ".tests.json");
}

/**
 * Reads the title of each test that ran from the check's log, since the journal keeps no names for a pass. Returns null
 * unless the log names them all: a runner may only count, and the log may be cut or on another machine.
 */
export async function titlesRun(
  { log, counts }: CheckResult,
  runFolder: string,
  cwd: string,
): Promise<string[] | null> {
  const path = join(runFolder, log);
  if (!counts || !existsSync(path)) return null;
  const kept: TestNames | undefined = ignoringErrors(() => JSON.parse(readFileSync(namesFile(path), "utf8")));
  const { passed, failed } = kept ?? (await namesInLog(path, cwd));
  return passed.length >= counts.passed ? [...passed, ...failed].map(titleOf) : null;
}

async function namesInLog(path: string, cwd: string): Promise<TestNames> {
  const parser = new OutputParser(cwd);
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) parser.add(line);
  return (await parser.result()).tests;
}
