import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Rule } from "./rules.ts";

/**
 * A job is one command. It runs under two small programs: `outer` holds the library and its proxy, and `inner`
 * is the first thing inside. The job reaches both in the environment, so no shell ever reads the command's text.
 */
export interface Job {
  argv: string[];
  cwd: string;
  /** These variables are set for the command alone, over those that the library sets. */
  env: Record<string, string>;
  hosts: string[];
  /** The rules are resolved already. */
  rules: Rule[];
  /** The library keeps its own files in this folder, which the command cannot write to. */
  folder: string;
  /** The command gets this folder as TMPDIR. */
  temporary: string;
}

export const JOB_VARIABLE = "RALPH_SANDBOX_JOB";
/** A byte on this descriptor asks `inner` to interrupt the command, whose pid is unknown outside. */
export const INTERRUPT_FD = 3;
/** A shell exits with this code for a program that it cannot run. */
export const CANNOT_RUN = 126;

export function receiveJob(): Job {
  return JSON.parse(process.env[JOB_VARIABLE] ?? "");
}

/** Waits for a child, and returns its exit code as a shell would give it. */
export async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code, signal] = await once(child, "exit");
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}
