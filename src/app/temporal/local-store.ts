import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Git } from "../../system/git/git.ts";
import { makePrivateFolder, ralphHome } from "../../system/home.ts";

/**
 * The bare repository that takes the logs and the unaccepted work of a project's runs, in place of the remote at `url`.
 * All workers and commands of one machine share it.
 */
export function localStore(url: string, env: NodeJS.ProcessEnv): string {
  return join(ralphHome(env), "workers", "local", `${createHash("sha256").update(url).digest("hex").slice(0, 12)}.git`);
}

/** Several workers may do this at once, so the repository appears whole or not at all. */
export async function createLocalStore(git: Git, path: string): Promise<void> {
  if (existsSync(path)) return;
  makePrivateFolder(dirname(path));
  const draft = mkdtempSync(`${path}-`);
  await git.run(["init", "--quiet", "--bare", "--template=", draft]);
  try {
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(path)) throw error;
  }
}
