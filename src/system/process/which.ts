import { spawnSync } from "node:child_process";
import { constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { canAccess } from "../files/inspect.ts";
import { ignoringErrors } from "../ignore-errors.ts";

export function which(name: string, env: NodeJS.ProcessEnv): string | null {
  const candidates = (env.PATH ?? "").split(delimiter).flatMap((folder) => (folder ? resolve(folder, name) : []));
  return candidates.find(isProgram) ?? null;
}

export function isProgram(path: string): boolean {
  return canAccess(path, constants.X_OK) && ignoringErrors(() => statSync(path).isFile()) === true;
}

/** Returns a shell command's program if it does not exist. Only a plain first word can be looked up without running. */
export function missingProgram(command: string, cwd: string, env: NodeJS.ProcessEnv): string | null {
  const program = /^\s*([\w./-]+)(?:\s|$)/.exec(command)?.[1];
  if (!program) return null;
  // The shell knows its own words and builtins.
  return spawnSync("/bin/sh", ["-c", 'command -v -- "$1"', "sh", program], { cwd, env }).status === 0 ? null : program;
}
