// Some files would be lost with one of the run's worktrees, though git calls it clean. Ralph finds and keeps them.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { canAccess } from "../../system/files/inspect.ts";
import { toRaw } from "../../system/files/raw-paths.ts";
import { isWorktree } from "../../system/git/checkouts/worktrees.ts";
import type { Git } from "../../system/git/git.ts";
import { haveSameContent } from "../../system/git/restore/copies.ts";
import { ROUTINE, SafeWriter } from "../../system/git/restore/safe-writer.ts";
import { isWrittenInBackground, listUserFiles } from "../../system/git/restore/user-files.ts";
import { FileAuthors } from "../../system/git/snapshots/file-authors.ts";

interface Worktree {
  git: Git;
  /** This folder holds the worktree's records. */
  own: string;
}

/** Lists a worktree's untracked and ignored files, except what can be made again or the user still has. */
export async function onlyCopiesIn(
  { git, own }: Worktree,
  usersRoot: string | null,
): Promise<{ all: string[]; agents: string[] }> {
  const { root } = git;
  const folder = join(own, "git");
  const index = join(folder, "index");
  if (!isWorktree(root) || !canAccess(index)) return { all: [], agents: [] };
  const { files } = new FileAuthors(git, { index, folder, home: null });
  const writerOf = (path: string): string | undefined => files.get(toRaw(path))?.by;
  const all = (await listUserFiles(git, index)).filter(
    (path) =>
      writerOf(path) !== "checks" &&
      !isWrittenInBackground(path) &&
      canAccess(join(root, path)) &&
      !(usersRoot !== null && haveSameContent(join(root, path), join(usersRoot, path))),
  );
  return { all, agents: all.filter((path) => writerOf(path) === "agent") };
}

/** Keeps the files that only the worktree has, before it is removed. `records` is the run's folder. */
export async function keepWorktreeFiles(worktree: Worktree, records: string, usersRoot: string | null): Promise<void> {
  const safeWriter = new SafeWriter(worktree.git, records);
  if (hasLostGit(worktree)) return renameSync(worktree.git.root, safeWriter.nextFolder("worktree"));
  const { all, agents } = await onlyCopiesIn(worktree, usersRoot);
  safeWriter.keep(agents.length > 0 ? "worktree" : ROUTINE, all);
}

/** Says whether a worktree was in use and its `.git` is gone, so that git cannot tell which of its files are saved. */
export function hasLostGit({ git: { root }, own }: Worktree): boolean {
  return existsSync(root) && !isWorktree(root) && existsSync(join(own, "git", "index"));
}
