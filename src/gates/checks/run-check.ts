import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import type { Measure } from "../../core/measures.ts";
import type { Program } from "../../system/process/program.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { MeasureReader } from "./measure-reader.ts";
import { OutputParser } from "./output-parser.ts";
import { watchReports } from "./reports.ts";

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
  const writtenReports = await watchReports(measure?.command ?? command, testReports, cwd);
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

  const ran: CheckResult = {
    command,
    passed: code === 0 && !stopped,
    exitCode: stopped ? null : code,
    timedOut: stopped === "timeout",
    flaky: false,
    reused: false,
    ms: Math.round(performance.now() - started),
    log,
    ...(await parser.result(await writtenReports())),
  };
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
