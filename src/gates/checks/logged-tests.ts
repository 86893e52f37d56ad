import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type CheckResult, titleOf } from "../../core/checks.ts";
import { OutputParser } from "./output-parser.ts";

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
  const parser = new OutputParser(cwd);
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) parser.add(line);
  const { passed, failed } = (await parser.result()).tests;
  return passed.length >= counts.passed ? [...passed, ...failed].map(titleOf) : null;
}
