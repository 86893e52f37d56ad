// Finds git operations that have begun and not ended. A commit would conclude one, or land in the middle of it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import { changedAt, readWithoutLinks } from "../files/inspect.ts";
import type { Git } from "./git.ts";
import { gitFolders } from "./repository.ts";
import { MOST_COPIED_BYTES } from "./restore/copies.ts";

/** Maps the files in the git folder to the operations that they show. The first that exists names the state. */
const OPERATIONS = {
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  REVERT_HEAD: "revert",
  CHERRY_PICK_HEAD: "cherry-pick",
  // This shows a series of picks or reverts that has stopped between two commits. Either command ends it.
  sequencer: "cherry-pick",
  BISECT_START: "bisect",
};

const CONFLICT_MARKERS = /^<{7} .*^>{7} /ms;

export interface Unfinished {
  /** The operation is a git command, or undefined for conflicts that belong to none, as after `git stash pop`. */
  operation: string | undefined;
  unmerged: string[];
}

export async function unfinishedOperation(git: Git): Promise<string | undefined> {
  return (await unfinishedOperations(git))[0];
}

async function unfinishedOperations(git: Git): Promise<string[]> {
  const { own } = await gitFolders(git);
  return Object.entries(OPERATIONS).flatMap(([file, operation]) => (existsSync(join(own, file)) ? operation : []));
}

async function findUnfinished(git: Git): Promise<Unfinished | null> {
  const [operation, entries] = await Promise.all([unfinishedOperation(git), git.lsFiles(["--unmerged"])]);
  const unmerged = pathsOf(entries);
  return operation || unmerged.length > 0 ? { operation, unmerged } : null;
}

/** Use this just before a snapshot. The index's tree, which the snapshot needs anyway, rules out unmerged paths. */
export async function findUnfinishedQuickly(git: Git): Promise<Unfinished | null> {
  return (await unfinishedOperation(git)) || (await git.indexTree()) === null ? findUnfinished(git) : null;
}

/** Returns those of the paths that git left in conflict, and that were added with the markers still in them. */
export async function addedWithMarkers(git: Git, paths: string[]): Promise<string[]> {
  const marked = withMarkers(git, paths);
  if (marked.length === 0) return [];
  return pathsOf(await git.lsFiles(["--resolve-undo"])).filter((path) => marked.includes(path));
}

export function withMarkers({ root }: Git, paths: string[]): string[] {
  return paths.filter((path) => CONFLICT_MARKERS.test(readWithoutLinks(root, path, MOST_COPIED_BYTES).toString()));
}

function pathsOf(entries: string[]): string[] {
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

export function unfinishedError({ operation, unmerged }: Unfinished): UsageError {
  if (!operation)
    return new UsageError(
      `Git has unresolved conflicts in ${some(unmerged)}.`,
      "Resolve them and `git add` the files, or run `git reset --merge`.",
    );
  const command = operation === "bisect" ? "git bisect reset" : `git ${operation} --abort`;
  return new UsageError(`A git ${operation} is under way.`, `Finish it, or run \`${command}\`.`);
}

export async function refuseUnfinishedOperation(git: Git): Promise<void> {
  const unfinished = await findUnfinished(git);
  if (unfinished) throw unfinishedError(unfinished);
}

/** Makes git forget every operation that is under way. No file, index entry or branch changes. */
export async function quitOperations(git: Git): Promise<void> {
  for (const operation of await unfinishedOperations(git)) {
    // Quitting one operation can end another that it began.
    if (!(await unfinishedOperations(git)).includes(operation)) continue;
    await git.run(operation === "bisect" ? ["bisect", "reset", "HEAD"] : [operation, "--quit"]);
  }
}

/**
 * Says whether HEAD and any unfinished operation are as a stopped run's agent left them. With no record of when the run
 * stopped, an operation may be a person's.
 */
export async function isUntouchedSince(git: Git, stoppedAt: number | null): Promise<boolean> {
  const [{ own }, unfinished] = await Promise.all([gitFolders(git), findUnfinished(git)]);
  if (stoppedAt === null) return unfinished === null;
  const files = [
    ...["HEAD", "logs/HEAD", "reftable", ...Object.keys(OPERATIONS)].map((name) => join(own, name)),
    ...(unfinished?.unmerged ?? []).map((path) => join(git.root, path)),
  ];
  return files.every((file) => changedAt(file) <= stoppedAt);
}
