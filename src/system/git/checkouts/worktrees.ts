import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../git.ts";
import { laneGitFolder } from "./lane-repository.ts";

/** Git reads every worktree's records as it adds or removes one, and fails on any that are half written. */
let lastChange: Promise<unknown> = Promise.resolve();

function inTurn<T>(change: () => Promise<T>): Promise<T> {
  const result = lastChange.then(change);
  lastChange = result.catch(() => {});
  return result;
}

export function isWorktree(path: string): boolean {
  return existsSync(join(path, ".git"));
}

/** Makes a worktree with no files in it yet, in place of whatever a crash left there. `at` is a branch or a commit. */
export async function addWorktree(repository: Git, path: string, at: string): Promise<void> {
  if (existsSync(path)) await removeWorktree(repository, path);
  // The command is forced, since git may remember a worktree at this path that somebody has deleted.
  await inTurn(() => repository.run(["worktree", "add", "--quiet", "--force", "--force", "--no-checkout", path, at]));
}

/** This avoids `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted. */
export async function removeWorktree(repository: Git, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true });
  await rm(await laneGitFolder(repository, path), { recursive: true, force: true });
  await inTurn(() => repository.ask(["worktree", "remove", "--force", "--force", path]));
}

/** Lists what is edited, staged or untracked. A folder that is all untracked is one path. */
export async function uncommittedPaths(git: Git): Promise<string[]> {
  return (await git.status()).map((line) => line.slice("XY ".length));
}
