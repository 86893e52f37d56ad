import { existsSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import type { Measure } from "../../core/measures.ts";
import { STACKS } from "../../core/stacks/stacks.ts";
import type { Program } from "../../system/process/program.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { MeasureReader, stamp } from "./measure-reader.ts";
import { namesFile, OutputParser } from "./output-parser.ts";

export interface Check {
  /** The result is recorded under this name, which is a shell command or a measure's key. */
  command: string;
  program: Omit<Program, "onLine">;
  measure?: Measure;
}

export interface CheckPlace {
  supervisor: Supervisor;
  cwd: string;
  timeoutMs: number;
  testReports: string[];
  /** The log goes into `subfolder` of the run's `folder`. */
  folder: string;
  subfolder: string;
}

/** Matches a word that ends in `.xml`, with or without quotes, as in `--junitxml=out/tests.xml`. */
const NAMED_XML = /"([^"=]+\.xml)"|'([^'=]+\.xml)'|([^\s"'=<>;|&()]+\.xml)\b/g;

/** Only `go test` knows this flag, so other go commands ignore it. `go env` gives the flags that the user has set. */
const VERBOSE_GO = 'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -test.v"; ';

/** With `CI` set and nothing on stdin, test runners neither watch nor ask. */
export function shellCheck(command: string): Pick<Program, "argv" | "env"> {
  return { argv: ["/bin/sh", "-c", `exec 2>&1; ${command}`], env: { CI: "true" } };
}

/** Returns null if the run is stopped while the check runs. */
export async function runCheck(
  { command, program, measure }: Check,
  { supervisor, cwd, timeoutMs, testReports, folder, subfolder }: CheckPlace,
): Promise<CheckResult | null> {
  const text = measure?.command ?? command;
  const writtenReports = await watchReports(text, [...testReports, ...usualReports(text)], cwd);
  let serial = 1;
  while (existsSync(join(folder, subfolder, `check-${serial}.log`))) serial++;
  const log = `${subfolder}/check-${serial}.log`;
  const parser = new OutputParser(cwd);
  const measureReader = measure && new MeasureReader(measure, cwd);
  const onLine = (line: string): void => {
    parser.add(line);
    measureReader?.add(line);
  };
  const started = performance.now();
  const running = supervisor.start({ ...program, onLine }, { cwd, timeoutMs, log: join(folder, log) });
  const { code, stopped } = await running.exit;
  if (stopped === "cancel") return null;

  const reports = await writtenReports();
  const ran: CheckResult = {
    command,
    passed: code === 0 && !stopped,
    exitCode: stopped ? null : code,
    timedOut: stopped === "timeout",
    flaky: false,
    reused: false,
    ms: Math.round(performance.now() - started),
    log,
    ...(await parser.result(reports)),
  };
  if (reports.length > 0) writeFileSync(namesFile(join(folder, log)), JSON.stringify(ran.tests));
  const result = measureReader ? measureReader.judge(ran) : ran;
  // Every result goes into the journal, and a pass needs no names: whatever fails after it is new.
  return result.passed ? { ...result, excerpt: result.measure?.text ?? "", tests: { passed: [], failed: [] } } : result;
}

/**
 * Without `-v`, `go test` says "ok" however few tests ran. A check that prints so is run again with that flag, and keeps
 * it from then on, unless the flag gives no counts or changes the outcome. `run` puts its argument before the command.
 */
export async function runWithGoCounts(
  earlier: CheckResult | undefined,
  run: (prefix: string) => Promise<CheckResult>,
): Promise<CheckResult> {
  const runVerbose = async (): Promise<CheckResult> => ({ goTest: "made-verbose", ...(await run(VERBOSE_GO)) });
  if (earlier?.goTest === "made-verbose") return runVerbose();
  const plain = await run("");
  if (plain.goTest !== "quiet" || plain.timedOut || plain.measure || earlier?.goTest === "quiet") return plain;
  const verbose = await runVerbose();
  return verbose.goTest === "made-verbose" && verbose.passed === plain.passed ? verbose : plain;
}

/** Lists where the tools that a command names put their reports. A task runner may start any tool. */
function usualReports(command: string): string[] {
  const words = command.split(/[\s;&|()]+/).map((word) => basename(word));
  const named = STACKS.filter(({ tools }) => tools.some((tool) => words.includes(basename(tool))));
  const stacks = named.some(({ language }) => !language) ? STACKS : named;
  return stacks.flatMap(({ reports = [] }) => reports.map((glob) => glob.replace(/^(?:\*\*\/)?/, "**/")));
}

/** Call this before a check runs. The function that it returns lists the test reports written since. */
async function watchReports(command: string, globs: string[], cwd: string): Promise<() => Promise<string[]>> {
  const named = [...command.matchAll(NAMED_XML)].map(([, ...forms]) => resolve(cwd, forms.join("")));
  const list = async (): Promise<string[]> => {
    if (globs.length === 0) return named;
    const { glob } = await import("tinyglobby");
    const ignore = ["**/node_modules/**", "**/.git/**"];
    return [...named, ...(await glob(globs, { cwd, ignore, absolute: true, dot: true, followSymbolicLinks: false }))];
  };
  const before = new Map((await list()).map((path) => [path, stamp(path)]));
  return async () =>
    [...new Set(await list())].filter((path) => ![null, before.get(path)].includes(stamp(path))).sort();
}
