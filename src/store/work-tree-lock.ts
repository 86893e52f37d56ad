// A project's lock is among Ralph's records, so it cannot stop a run that keeps its records somewhere else. The git
// folder therefore names the RALPH_HOME that last worked in the work tree, and the lock there decides who may start.
// As with that lock, the highest-numbered entry counts, and only one process can create the next number.

import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { shellQuote } from "../core/text.ts";
import type { Git } from "../system/git/git.ts";
import { gitFolders } from "../system/git/repository.ts";
import { projectFolder, ralphHome } from "../system/home.ts";
import { ignoringMissing } from "../system/ignore-errors.ts";
import { eventually } from "./inbox.ts";
import { acquireLock, highestEntry, type Lock, liveHolder, liveRun, refuseLiveRun, removeOldEntries } from "./lock.ts";

/** Throws while a run or `ralph plan` is live in the work tree, wherever it keeps its records. */
export async function refuseBusyWorkTree(git: Git): Promise<void> {
  refuseLiveRun(await afterCleanUp(git));
  refuseLiveHolder(git.root, await lastHomeOf(git));
}

/** Returns the RALPH_HOME of the last command that took the lock. */
export async function lastHomeOf(git: Git): Promise<string | null> {
  return readLatest(await entriesFolder(git)).home;
}

/** Takes the project's lock, unless a run with another RALPH_HOME is live in the work tree. */
export async function lockWorkTree(git: Git, runId: string, mark: string): Promise<Lock> {
  const folder = await entriesFolder(git);
  const home = ralphHome(git.env);
  const lock = acquireLock(await afterCleanUp(git), runId, mark);
  try {
    for (;;) {
      const latest = readLatest(folder);
      refuseLiveHolder(git.root, latest.home, mark);
      if (addEntry(folder, latest.number + 1, home)) return lock;
    }
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** Returns the project's folder, once no watchdog is cleaning up there. */
async function afterCleanUp(git: Git): Promise<string> {
  const project = projectFolder(ralphHome(git.env), git.root);
  await eventually(() => !liveHolder(project)?.cleansUp);
  return project;
}

function refuseLiveHolder(root: string, home: string | null, ownMark?: string): void {
  const holder = home === null ? null : liveHolder(projectFolder(home, root));
  if (home === null || !holder || holder.mark === ownMark) return;
  const { message, fix } = liveRun(holder);
  throw new UsageError(message, `${fix} For that, set RALPH_HOME=${shellQuote(home)}, where it keeps its records.`);
}

async function entriesFolder(git: Git): Promise<string> {
  return join((await gitFolders(git)).own, "ralph", "lock");
}

function readLatest(folder: string): { number: number; home: string | null } {
  const number = highestEntry(folder);
  return { number, home: ignoringMissing(() => readFileSync(join(folder, String(number), "home"), "utf8")) ?? null };
}

/** An entry is a folder, because renaming one fails if the name is taken, even on a file system without links. */
function addEntry(folder: string, number: number, home: string): boolean {
  mkdirSync(folder, { recursive: true });
  const [draft, entry] = [mkdtempSync(join(folder, "new-")), join(folder, String(number))];
  try {
    writeFileSync(join(draft, "home"), home);
    renameSync(draft, entry);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (existsSync(entry) || highestEntry(folder) > number) return false;
    throw error;
  }
  return removeOldEntries(folder) === number;
}
