import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../core/checks.ts";
import type { Program, Supervisor } from "../process/supervisor.ts";
import { Digest } from "./digest.ts";

export interface CheckPlace {
  supervisor: Supervisor;
  cwd: string;
  timeoutMs: number;
  /** The run's folder, and the one in it that takes the log. */
  folder: string;
  subfolder: string;
}

/** With `CI` set and nothing on stdin, test runners neither watch nor ask. */
export function shellCheck(command: string): Pick<Program, "argv" | "env"> {
  return { argv: ["/bin/sh", "-c", `exec 2>&1; ${command}`], env: { CI: "true" } };
}

/** Null when the run is stopped meanwhile. */
export async function runCheck(
  command: string,
  program: Omit<Program, "onLine">,
  { supervisor, cwd, timeoutMs, folder, subfolder }: CheckPlace,
): Promise<CheckResult | null> {
  let serial = 1;
  while (existsSync(join(folder, subfolder, `check-${serial}.log`))) serial++;
  const log = `${subfolder}/check-${serial}.log`;
  const digest = new Digest();
  const started = performance.now();
  const { code, stopped } = await supervisor.start(
    { ...program, onLine: (line) => digest.add(line) },
    { cwd, timeoutMs, log: join(folder, log) },
  ).exit;
  if (stopped === "cancel") return null;

  const passed = code === 0 && !stopped;
  return {
    command,
    passed,
    exitCode: stopped ? null : code,
    timedOut: stopped === "timeout",
    flaky: false,
    reused: false,
    ms: Math.round(performance.now() - started),
    log,
    ...(passed ? { excerpt: "", tests: { passed: [], failed: [] } } : digest.result()),
  };
}
