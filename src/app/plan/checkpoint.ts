import { copyFileSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Runtime } from "../../engine/session/runtime.ts";
import type { Git } from "../../system/git/git.ts";
import { statFile } from "../../system/git/left-out.ts";
import { readRecord } from "../../system/git/record.ts";
import { refs } from "../../system/git/refs.ts";
import { replaceFile } from "../../system/git/replace-file.ts";
import { Snapshots } from "../../system/git/snapshots.ts";
import { overwriteTextFile } from "../../system/git/text-file.ts";
import { ralphHome } from "../../system/home.ts";
import type { PlanSetup } from "./setup.ts";
import { type Standing, standing, undoEdits } from "./undo-edits.ts";
import { Unseen } from "./unseen-edits.ts";

/** It is on disk until the planning is over, so that another process can clear up after a crash. */
export interface Unfinished {
  root: string;
  /** The owner's mark of the planner's processes. */
  mark: string;
  /** Where git is looked for. A sandbox narrows it. */
  PATH: string | undefined;
  /** The real path of the task file. */
  list: string;
  /** A copy of it, if it was there at the start. Git may ignore the file, so no snapshot can serve. */
  earlier: string | null;
  /** Holds the files as they were before the planner's last call. */
  ref: string;
  /** Null between calls, when edits are the user's. */
  before: (Standing & { repositories: string[] }) | null;
}

export function readUnfinished(folder: string): Unfinished | null {
  return readRecord(recordFile(folder));
}

export function forgetUnfinished(folder: string): void {
  rmSync(recordFile(folder), { force: true });
}

function recordFile(folder: string): string {
  return join(folder, "unfinished.json");
}

/** What the user had before the planner started, and the way back to it. */
export class Checkpoint {
  readonly record: Unfinished;
  readonly folder: string;
  readonly snapshots: Snapshots;
  readonly #unseen: Unseen;

  static create({ folder, mark, users }: Runtime, { input, tasksFile }: PlanSetup): Checkpoint {
    const path = resolve(input.cwd, tasksFile);
    const earlier = existsSync(path) ? join(folder, `earlier-${basename(path)}`) : null;
    if (earlier) copyFileSync(path, earlier);
    const list = realPath(path);
    const ref = refs.iteration(refsName(folder), 0);
    const record = { root: input.root, mark, PATH: users.env.PATH, list, earlier, ref, before: null };
    replaceFile(recordFile(folder), JSON.stringify(record));
    return new Checkpoint(folder, record, users);
  }

  constructor(folder: string, record: Unfinished, git: Git) {
    const { root, list } = record;
    const special = { tasks: relative(root, list), tunable: [], home: relative(root, ralphHome(git.env)) };
    this.record = record;
    this.folder = folder;
    this.snapshots = new Snapshots(git, join(folder, "git"), special, null, folder);
    this.#unseen = new Unseen(this.snapshots, folder);
  }

  async beforeCall(): Promise<void> {
    await this.snapshots.open(null);
    const before = await standing(this.snapshots);
    await this.snapshots.keep(this.record.ref, before.files, "The files before the planner was called");
    this.#note({ ...before, repositories: await this.#unseen.copy() });
  }

  /** Undoes the call's edits to all but the task file, and resolves to warnings of them. Safe to repeat. */
  async afterCall(): Promise<string[]> {
    const { before } = this.record;
    if (!before) return [];
    await this.snapshots.open(null);
    const warnings = await undoEdits(this.snapshots, before, refsName(this.folder));
    warnings.push(...(await this.#unseen.undoEdits(before.repositories)));
    this.#note(null);
    return warnings;
  }

  /** Returns where the planner's draft is kept, if there was one. */
  restoreList(): string | null {
    const { list, earlier } = this.record;
    const old = earlier === null ? null : readFileSync(earlier);
    const isFile = statFile(list)?.isFile() === true;
    if (isFile && old?.equals(readFileSync(list))) return null;
    const draft = isFile ? join(this.folder, `draft-${basename(list)}`) : null;
    if (draft) copyFileSync(list, draft);
    if (statFile(list)?.isDirectory()) this.snapshots.keeper.moveAway("replaced", relative(this.record.root, list));
    if (!isFile || !old) rmSync(list, { force: true });
    if (old) overwriteTextFile(list, old.toString());
    return draft;
  }

  /** From now on, a crash takes nothing back. */
  async close(): Promise<void> {
    forgetUnfinished(this.folder);
    this.#unseen.discard();
    await this.snapshots.git.run(["update-ref", "-d", this.record.ref]);
    for (const name of ["git", "exact"]) rmSync(join(this.folder, name), { recursive: true, force: true });
  }

  #note(before: Unfinished["before"]): void {
    this.record.before = before;
    replaceFile(recordFile(this.folder), JSON.stringify(this.record));
  }
}

/** Also of a file that is yet to be written. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

export function refsName(folder: string): string {
  return `plan-${basename(folder)}`;
}
