import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The program that PATH gives for a name. */
export function which(name: string, env: NodeJS.ProcessEnv): string | null {
  const candidates = (env.PATH ?? "").split(delimiter).flatMap((folder) => (folder ? resolve(folder, name) : []));
  return candidates.find(isProgram) ?? null;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
