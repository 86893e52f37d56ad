// In an empty folder there is nothing of the user's to put at risk, so a run starts its own repository there.
import { existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { Git } from "../../system/git/git.ts";
import { findRoot, findRootIfAny } from "../../system/git/repository.ts";
import { inTemporaryFolder } from "../../system/process/scratch.ts";

/** A file manager leaves this in any folder that it has shown. */
const FINDER_FILE = ".DS_Store";

export interface Repository {
  root: string;
  /** Git finds the repository only with this environment. */
  env: NodeJS.ProcessEnv;
  isNew: boolean;
}

/** A repository in the home folder would take in every folder below it, and a run would snapshot them all. */
export function isHomeFolder(cwd: string, env: NodeJS.ProcessEnv): boolean {
  const home = env.HOME || homedir();
  return existsSync(home) && realpathSync(home) === realpathSync(cwd);
}

export async function wouldStartRepository(cwd: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const isEmpty = existsSync(cwd) && readdirSync(cwd).every((name) => name === FINDER_FILE);
  return isEmpty && !isHomeFolder(cwd, env) && (await findRootIfAny(cwd, env)) === null;
}

/**
 * Calls `work` with the repository that holds `cwd`, or with a new one if the folder is empty. A new one stays only if a
 * run has begun in it. For a dry run it lies in a temporary folder, so that nothing at all is written to `cwd`.
 */
export async function inRepository<T>(
  { cwd, env, isDry = false }: { cwd: string; env: NodeJS.ProcessEnv; isDry?: boolean },
  work: (repository: Repository) => Promise<T>,
): Promise<T> {
  if (!(await wouldStartRepository(cwd, env))) return work({ root: await findRoot(cwd, env), env, isNew: false });
  const inNew = async (withEnv: NodeJS.ProcessEnv): Promise<T> => {
    await new Git(cwd, withEnv).run(["init", "--quiet"]);
    return work({ root: await findRoot(cwd, withEnv), env: withEnv, isNew: true });
  };
  if (isDry)
    return inTemporaryFolder(join(tmpdir(), "ralph-dry-"), (GIT_DIR) => inNew({ ...env, GIT_DIR, GIT_WORK_TREE: cwd }));
  return inNew(env).finally(() => removeIfUnused(cwd));
}

/** A run makes `.git/ralph` when it takes its lock. Any file beside `.git` may be somebody's work. */
function removeIfUnused(cwd: string): void {
  const isBare = existsSync(cwd) && readdirSync(cwd).every((name) => name === ".git" || name === FINDER_FILE);
  if (isBare && !existsSync(join(cwd, ".git", "ralph"))) rmSync(join(cwd, ".git"), { recursive: true, force: true });
}
