// Ralph copies the user's untracked and ignored files before an agent can reach them, and warns if it changes one.

import { fstatSync } from "node:fs";
import { join } from "node:path";
import { hasWorktree } from "../../core/run-branch.ts";
import { some } from "../../core/text.ts";
import { changedAt, firstFree, statFile } from "../../system/files/inspect.ts";
import { fromRaw } from "../../system/files/raw-paths.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { Copies, MOST_COPIED_BYTES } from "../../system/git/restore/copies.ts";
import { recoverCommand } from "../../system/git/restore/safe-writer.ts";
import { chooseFilesToCopy, isWrittenInBackground, listUserFiles } from "../../system/git/restore/user-files.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";

/** The kernel takes file times from a clock that lags by up to one tick. */
const CLOCK_SLACK_MS = 10;

interface Copied {
  /** This folder holds the file's latest copy. */
  folder: string;
  /** A file that the checks write to changes all the time, so only its removal is worth a warning. */
  warnOf: "change" | "removal" | "nothing";
}

interface Watch {
  /** A file that was written after this moment was written by a person. */
  lookedAt: number;
  files: Map<string, Copied>;
  /** These files are too large to copy, so Ralph can only report their loss. */
  large: string[];
}

/** Copies the files that are new or changed since the agent's last turn. Call it whenever a person may have edited. */
export async function copyUsersFiles(run: Run): Promise<void> {
  const { state, snapshots, folder } = run;
  if (state.input.parallel || state.input.temporal) return;
  const { git, special } = snapshots;
  // A new worktree holds nothing but copies.
  const watch = readWatch(run) ?? { lookedAt: hasWorktree(state) ? Infinity : 0, files: new Map(), large: [] };
  const isOurs = (path: string): boolean =>
    special.tunable.includes(path) || /(?:^|\/)progress\.txt$/.test(path) || path.startsWith(`${special.home}/`);

  // No ref has the secret in a person's edit to a tracked file, so that file needs a copy too.
  const untracked = [...(await untrackedFiles(snapshots)), ...snapshots.heldBack.paths("users-edit")].filter(
    (path) => !isOurs(path),
  );
  const present = new Set(untracked);
  for (const [path, copied] of watch.files) if (!present.has(path)) copied.warnOf = "nothing";
  const fresh = untracked.filter((path) => changedAt(join(git.root, path)) >= watch.lookedAt);
  const large = fresh.filter((path) => (statFile(join(git.root, path))?.size ?? 0) > MOST_COPIED_BYTES);
  watch.large = [...new Set([...watch.large.filter((path) => present.has(path)), ...large])];
  const paths = chooseFilesToCopy(git.root, fresh);
  if (paths.length > 0) {
    const store = firstFree((number) => join(folder, "users-files", String(number)));
    Copies.make(git.root, store, paths);
    for (const path of paths) {
      const isNoisy =
        isWrittenInBackground(path) ||
        takesOurOutput(join(git.root, path)) ||
        watch.files.get(path)?.warnOf === "removal";
      watch.files.set(path, { folder: store, warnOf: isNoisy ? "removal" : "change" });
    }
  }
  saveWatch(run, watch);
}

/**
 * Stops warning of changes to the files that the checks write to. Call it after the checks have run on a person's
 * files. The `leftovers` of an earlier run's agent are not the user's at all.
 */
export function ignoreChecksWrites(run: Run, leftovers: string[]): void {
  const watch = readWatch(run);
  if (!watch) return;
  for (const path of leftovers) watch.files.delete(path);
  takeMissingLarge(run, watch);
  for (const [copies, paths] of changedFiles(watch))
    for (const path of paths) {
      const warnOf = statFile(join(copies.root, path)) ? "removal" : "nothing";
      watch.files.set(path, { folder: copies.folder, warnOf });
    }
  saveWatch(run, watch);
}

/** Warns of the user's files that have changed. Call it after an agent's turn, once Ralph has done any reverting. */
export function warnOfUsersFiles(run: Run): void {
  const watch = readWatch(run);
  if (!watch) return;
  for (const [copies, paths] of changedFiles(watch)) {
    const { folder } = copies.subset(paths, run.snapshots.safeWriter.nextFolder("yours"));
    const text = `Your files that git does not track were changed or deleted during the run: ${some(paths, 20)}. To get them back: ${recoverCommand(folder)}`;
    run.record({ type: "notice", text, lasting: true });
    for (const path of paths) watch.files.set(path, { folder: copies.folder, warnOf: "nothing" });
  }
  const missing = takeMissingLarge(run, watch);
  const text = `Your files that git does not track were moved or deleted during the run, and were too large to copy: ${some(missing, 20)}`;
  if (missing.length > 0) run.record({ type: "notice", text, lasting: true });
  saveWatch(run, watch);
}

/** Stops watching the large files that are no longer there, and returns them. */
function takeMissingLarge({ snapshots: { git } }: Run, watch: Watch): string[] {
  const missing = watch.large.filter((path) => !statFile(join(git.root, path)));
  watch.large = watch.large.filter((path) => !missing.includes(path));
  return missing;
}

/** Returns the path of the copy of one of the user's untracked files, or null if none was made. */
export function usersCopyOf(run: Run, path: string): string | null {
  const copied = readWatch(run)?.files.get(path);
  return copied ? join(copied.folder, path) : null;
}

/** Lists the user's untracked files in the project, and in its submodules and nested repositories. */
async function untrackedFiles({ git, authors, nested }: Snapshots): Promise<string[]> {
  const lists = [await listUserFiles(git)];
  for (const repository of authors.repositories.map(fromRaw)) {
    const inner = await nested.open(repository);
    if (inner) lists.push((await listUserFiles(inner.git)).map((path) => `${repository}/${path}`));
  }
  return lists.flat();
}

function changedFiles({ files }: Watch): [Copies, string[]][] {
  const folders = new Set([...files.values()].flatMap(({ folder, warnOf }) => (warnOf === "nothing" ? [] : folder)));
  return [...folders].flatMap((folder) => {
    const copies = Copies.open(folder);
    const isWorthAWarning = (path: string): boolean => {
      const copied = files.get(path);
      if (!copies || copied?.folder !== folder || copied.warnOf === "nothing") return false;
      return copied.warnOf === "change" ? copies.differs(path) : !statFile(join(copies.root, path));
    };
    const paths = copies?.paths.filter(isWorthAWarning) ?? [];
    return copies && paths.length > 0 ? [[copies, paths] as [Copies, string[]]] : [];
  });
}

/** Says whether Ralph's own output goes to the file, as after `ralph run > out.txt`. */
function takesOurOutput(file: string): boolean {
  const stats = statFile(file);
  return [1, 2]
    .map((descriptor) => fstatSync(descriptor))
    .some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino);
}

function readWatch(run: Run): Watch | null {
  const stored = readRecord<Omit<Watch, "files"> & { files: [string, Copied][] }>(watchFile(run));
  return stored && { ...stored, files: new Map(stored.files) };
}

function saveWatch(run: Run, { files, large }: Watch): void {
  replaceFile(watchFile(run), JSON.stringify({ lookedAt: Date.now() - CLOCK_SLACK_MS, files: [...files], large }));
}

function watchFile({ own }: Run): string {
  return join(own, "users-files.json");
}
