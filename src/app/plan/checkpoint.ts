import { copyFileSync, existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { some } from "../../core/text.ts";
import type { Runtime } from "../../engine/session/runtime.ts";
import { undoReadOnlyCall } from "../../engine/work/undo.ts";
import { statFile } from "../../system/files/inspect.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { overwriteTextFile } from "../../system/files/text-file.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { restore, sparePersonsCommits } from "../../system/git/restore/restore.ts";
import { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { ralphHome } from "../../system/home.ts";
import type { PlanSetup } from "./setup.ts";
import { UntrackedFiles } from "./untracked-files.ts";

/** This record stays on disk until the planning is over, so that the watchdog can clean up after a crash. */
export interface UnfinishedPlanning {
  root: string;
  /** The planner's processes carry this mark. */
  mark: string;
  /** The watchdog must find git on this PATH, which is narrower under `--sandbox`. */
  PATH: string | undefined;
  /** `list` is the task file's path, with links resolved. */
  list: string;
  /** `earlier` names a copy of the task file, if it existed. Git may ignore that file, so a snapshot would not do. */
  earlier: string | null;
  /** This ref holds the files as they were before the planner's last call. */
  ref: string;
  /** This is set if the planner's commits can be told from a person's. Records of the first release lack it. */
  isMarked?: true;
  /** The project had this state before the current call. It is null between calls, when edits are the user's. */
  before: (ProjectState & { repositories: string[] }) | null;
}

interface ProjectState {
  files: Snapshot;
  /** The branch is a full ref name, or null for a detached HEAD. */
  branch: string | null;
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
    const list = resolveLinks(path);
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
    const special = { tasks: [relative(root, list)], tunable: [], home: relative(root, ralphHome(git.env)) };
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

/** Unlike `realPath`, this also resolves the folders above a file that does not exist yet. */
export function resolveLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(resolveLinks(dirname(path)), basename(path));
}

/** Returns the name that takes the place of a run's id in a planning's refs. */
export function refsName(folder: string): string {
  return `plan-${basename(folder)}`;
}

async function readProjectState(snapshots: Snapshots): Promise<ProjectState> {
  return { files: await snapshots.take(), branch: await snapshots.git.ask(["symbolic-ref", "--quiet", "HEAD"]) };
}

/** Undoes all that the planner did, except to the text of the task file, and keeps it on refs. Resolves to warnings. */
async function undoEdits(
  snapshots: Snapshots,
  before: ProjectState,
  { name, isAttributable }: { name: string; isAttributable: boolean },
): Promise<string[]> {
  const { git, special } = snapshots;
  const warnings: string[] = [];
  const keep = async (files: Snapshot, deed: string): Promise<void> => {
    const commit = await snapshots.store(files, "The files as the planner left them");
    const ref = refs.undone(name, commit);
    await git.run(["update-ref", ref, commit]);
    warnings.push(`The planner ${deed}. That is undone, and kept on ${ref}.`);
  };

  // The planner's commits are taken off the branch: they are unchecked, and may hold the user's unfinished edits.
  const { files, branch } = await readProjectState(snapshots);
  const isSameBranch = branch === before.branch;
  const onBranch = { now: isSameBranch ? files : before.files, target: before.files, isAttributable };
  const head = (await sparePersonsCommits(snapshots, onBranch)).commits.at(-1)?.id ?? before.files.head;
  if (!isSameBranch || files.head !== head) {
    await keep(files, isSameBranch ? "committed or reset" : "switched branch");
    await resetHead(git, before.branch, head);
  }

  const spared = special.tasks;
  const listChanges = (await git.diff(before.files.tree, files.tree)).filter(({ path }) => spared.includes(path));
  await undoReadOnlyCall(snapshots, {
    before: await snapshots.patch(before.files, listChanges, spared),
    isAttributable,
    async takeBack({ now, target, paths }) {
      const edited = paths.filter((path) => !spared.includes(path));
      await keep(now, edited.length > 0 ? `changed ${some(edited)}` : "changed what is staged");
      const message = "Undo the planner's commits";
      const { moved } = await restore(snapshots, { now, target, chosen: () => true, spared, message });
      warnings.push(...describeMoves(moved));
    },
  });
  return warnings;
}

async function resetHead(git: Git, branch: string | null, head: string | null): Promise<void> {
  const ref = branch ?? "HEAD";
  const options = ["-m", "ralph plan: undo the planner's commits", "--no-deref"];
  await git.run(["update-ref", ...options, ...(head ? [ref, head] : ["-d", ref])]);
  if (branch) await git.run(["symbolic-ref", "HEAD", branch]);
}
