import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Git } from "../../system/git/git.ts";
import { makePrivateFolder, ralphHome } from "../../system/home.ts";

/**
 * Returns the bare repository that takes the logs and the unaccepted work of a project's runs, in place of the remote at `url`.
 * All workers and commands of one machine share it.
 */
export function localStore(url: string, env: NodeJS.ProcessEnv): string {
  return join(ralphHome(env), "workers", "local", `${createHash("sha256").update(url).digest("hex").slice(0, 12)}.git`);
}

/** Several workers may call this at once, so the repository appears whole or not at all. */
export async function createLocalStore(git: Git, path: string): Promise<void> {
  if (existsSync(path)) return;
  makePrivateFolder(dirname(path));
  const temporary = mkdtempSync(`${path}-`);
  await git.run(["init", "--quiet", "--bare", "--template=", temporary]);
  try {
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { recursive: true, force: true });
    if (!existsSync(path)) throw error;
  }
}
