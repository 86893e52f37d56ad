import { copyFileSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Runtime } from "../../engine/session/runtime.ts";
import { statFile } from "../../system/files/inspect.ts";
import { readRecord } from "../../system/files/record.ts";
import { replaceFile } from "../../system/files/replace-file.ts";
import { overwriteTextFile } from "../../system/files/text-file.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { ralphHome } from "../../system/home.ts";
import type { PlanSetup } from "./setup.ts";
import { type ProjectState, readProjectState, undoEdits } from "./undo-edits.ts";
import { UntrackedFiles } from "./untracked-files.ts";

/** This record stays on disk until the planning is over, so that the watchdog can clean up after a crash. */
export interface UnfinishedPlanning {
  root: string;
  /** The mark that the planner's processes carry. */
  mark: string;
  /** The PATH on which git is found, which is narrower under `--sandbox`. */
  PATH: string | undefined;
  /** The real path of the task file. */
  list: string;
  /** A copy of the task file, if there was one at the start. Git may ignore that file, so a snapshot would not do. */
  earlier: string | null;
  /** The ref that holds the files as they were before the planner's last call. */
  ref: string;
  /** Whether the planner's commits can be told from a person's. The first release could not, and wrote no such field. */
  isMarked?: true;
  /** The project before the call under way. It is null between calls, when edits are the user's. */
  before: (ProjectState & { repositories: string[] }) | null;
}

export function readUnfinished(folder: string): UnfinishedPlanning | null {
  return readRecord(recordFile(folder));
}

export function forgetUnfinished(folder: string): void {
  rmSync(recordFile(folder), { force: true });
}

function recordFile(folder: string): string {
  return join(folder, "unfinished.json");
}

/** Keeps what the user had before the planner started, and restores it. */
export class Checkpoint {
  readonly record: UnfinishedPlanning;
  readonly folder: string;
  readonly snapshots: Snapshots;
  readonly #untracked: UntrackedFiles;

  static create({ folder, mark, users }: Runtime, { input, tasksFile }: PlanSetup): Checkpoint {
    const path = resolve(input.cwd, tasksFile);
    const earlier = existsSync(path) ? join(folder, `earlier-${basename(path)}`) : null;
    if (earlier) copyFileSync(path, earlier);
    const list = realPath(path);
    const ref = refs.iteration(refsName(folder), 0);
    const record: UnfinishedPlanning = {
      root: input.root,
      mark,
      PATH: users.env.PATH,
      list,
      earlier,
      ref,
      isMarked: true,
      before: null,
    };
    replaceFile(recordFile(folder), JSON.stringify(record));
    return new Checkpoint(folder, record, users);
  }

  constructor(folder: string, record: UnfinishedPlanning, git: Git) {
    const { root, list } = record;
    const special = { tasks: relative(root, list), tunable: [], home: relative(root, ralphHome(git.env)) };
    this.record = record;
    this.folder = folder;
    this.snapshots = new Snapshots(git, join(folder, "git"), special, null, folder);
    this.#untracked = new UntrackedFiles(this.snapshots, folder);
  }

  async beforeCall(): Promise<void> {
    await this.snapshots.open(null);
    const before = await readProjectState(this.snapshots);
    await this.snapshots.keep(this.record.ref, before.files, "The files before the planner was called");
    this.#saveBefore({ ...before, repositories: await this.#untracked.copy() });
  }

  /** Undoes the call's edits to all but the task file, and resolves to warnings about them. It is safe to repeat. */
  async afterCall(): Promise<string[]> {
    const { before, isMarked = false } = this.record;
    if (!before) return [];
    await this.snapshots.open(null);
    const warnings = await undoEdits(this.snapshots, before, { name: refsName(this.folder), isAttributable: isMarked });
    warnings.push(...(await this.#untracked.undoEdits(before.repositories)));
    this.#saveBefore(null);
    return warnings;
  }

  /** Restores the task file. Returns where the planner's draft is kept, if there was one. */
  restoreList(): string | null {
    const { list, earlier } = this.record;
    const old = earlier === null ? null : readFileSync(earlier);
    const isFile = statFile(list)?.isFile() === true;
    if (isFile && old?.equals(readFileSync(list))) return null;
    const draft = isFile ? join(this.folder, `draft-${basename(list)}`) : null;
    if (draft) copyFileSync(list, draft);
    if (statFile(list)?.isDirectory()) this.snapshots.safeWriter.moveAway("replaced", relative(this.record.root, list));
    if (!isFile || !old) rmSync(list, { force: true });
    if (old) overwriteTextFile(list, old.toString());
    return draft;
  }

  /** Removes the checkpoint. A crash after this undoes nothing. */
  async close(): Promise<void> {
    forgetUnfinished(this.folder);
    this.#untracked.discard();
    await this.snapshots.git.run(["update-ref", "-d", this.record.ref]);
    for (const name of ["git", "exact"]) rmSync(join(this.folder, name), { recursive: true, force: true });
  }

  #saveBefore(before: UnfinishedPlanning["before"]): void {
    this.record.before = before;
    replaceFile(recordFile(this.folder), JSON.stringify(this.record));
  }
}

/** Resolves links, also in the path of a file that does not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** The name that stands in for a run's id in the refs of the planning that has this folder. */
export function refsName(folder: string): string {
  return `plan-${basename(folder)}`;
}
