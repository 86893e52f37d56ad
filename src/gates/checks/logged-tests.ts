import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type CheckResult, titleOf } from "../../core/checks.ts";
import { Digest } from "./digest.ts";

/**
 * The title of each test that ran, read from the check's log, since the journal keeps no names for a pass. Null unless
 * the log names them all: a runner may only count, a long log is cut, and another machine may have the log.
 */
export async function titlesRun(
  { log, counts }: CheckResult,
  runFolder: string,
  cwd: string,
): Promise<string[] | null> {
  const path = join(runFolder, log);
  if (!counts || !existsSync(path)) return null;
  const digest = new Digest(cwd);
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) digest.add(line);
  const { passed, failed } = (await digest.result()).tests;
  return passed.length >= counts.passed ? [...passed, ...failed].map(titleOf) : null;
}
