// Reads and fast-forwards the user's own work tree, while a run works in another.

import { type Dirent, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { filesBelow, pathOf, statFile } from "../files/inspect.ts";
import { foldersAbove } from "../files/paths.ts";
import type { Position } from "./branches.ts";
import { type Change, type Git, reversed } from "./git.ts";
import type { Copies } from "./restore/copies.ts";
import type { SafeWriter } from "./restore/safe-writer.ts";

export interface Checkout extends Position {
  /** A tracked path is dirty if it is edited or staged. */
  dirty: Set<string>;
}

export async function readCheckout(git: Git): Promise<Checkout> {
  const lines = await git.status("--porcelain=v2", "--branch", "-uno", "--no-ahead-behind");
  const header = (name: string, none: string): string | null => {
    const value = lines.find((line) => line.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === undefined || value === none ? null : value;
  };
  const paths = lines.flatMap((line) => /^(?:1(?: \S+){7}|u(?: \S+){9}) (.*)$/s.exec(line)?.[1] ?? []);
  return { head: header("oid", "(initial)"), branch: header("head", "(detached)"), dirty: new Set(paths) };
}

interface FastForwardRequest {
  from: Checkout;
  to: string;
  /** The caller writes these paths' files itself. */
  spared: string[];
  scratch: string;
  /** A file that git calls unchanged may hold more than git has, such as the outputs of a notebook. */
  safeWriter: SafeWriter;
  onKept(copies: Copies): void;
}

/**
 * Moves the branch and its files on to a later commit. If uncommitted work is in the way, it changes nothing and
 * resolves to those paths. A file that already matches the commit is not in the way, so this is safe to repeat.
 */
export async function fastForward(
  git: Git,
  { from, to, spared, scratch, safeWriter, onKept }: FastForwardRequest,
): Promise<string[]> {
  const all = await git.diff(from.head, to);
  const changes = all.filter(({ path }) => !spared.includes(path));
  const removed = new Set(changes.flatMap(({ path, to }) => (to ? [] : path)));
  const obstacles = changes.flatMap((change) => (change.from ? [] : obstaclesTo(git.root, change.path, removed)));
  const isFile = (path: string): boolean =>
    statFile(join(git.root, path))?.isDirectory() === false &&
    !foldersAbove(path).some((folder) => removed.has(folder));
  // `git status` does not see edits to the files that are marked skip-worktree or assume-unchanged.
  const unwatched = new Set(
    (await git.lsFiles(["-v"])).flatMap((line) => (/^[a-zS] /.test(line) ? line.slice(2) : [])),
  );
  const hidden = changes.filter(({ path, from }) => from && unwatched.has(path) && isFile(path));
  const edited = await differingFiles(git, hidden.map(reversed), null, scratch);
  const touched = changes.filter(
    ({ path, from: before }) => from.dirty.has(path) || edited.includes(path) || (!before && isFile(path)),
  );
  const inTheWay = [...new Set([...obstacles, ...(await differingFiles(git, touched, from, scratch))])];
  if (inTheWay.length > 0) return inTheWay;

  const untouched = changes.filter((change) => !touched.includes(change)).map(({ path }) => path);
  const { copies } = await safeWriter.checkOut(to, untouched, { label: "yours", heldBy: await git.treeish(from.head) });
  if (copies) onKept(copies);
  await git.setEntries([...touched, ...all.filter(({ path }) => spared.includes(path))]);
  await git.run(["update-ref", "-m", "ralph: fast-forward", "HEAD", to, from.head ?? ""]);
  return [];
}

/** Finds a file where a new path needs a folder, or a folder of other files in its place. Git would delete either. */
function obstaclesTo(root: string, path: string, removed: Set<string>): string[] {
  const isKept = (entry: Dirent): boolean => !removed.has(posix.relative(root, pathOf(entry)));
  if (statFile(join(root, path))?.isDirectory() && filesBelow(join(root, path)).some(isKept)) return [path];
  return foldersAbove(path).filter(
    (folder) => !removed.has(folder) && statFile(join(root, folder))?.isDirectory() === false,
  );
}

/** Lists the changed paths whose file differs from the change's result, or that have something else staged. */
async function differingFiles(
  git: Git,
  changes: Change[],
  checkout: Checkout | null,
  scratch: string,
): Promise<string[]> {
  if (changes.length === 0) return [];
  const index = join(scratch, "checkout-index");
  for (const file of [index, `${index}.lock`]) rmSync(file, { force: true });
  const files = changes.map(({ path }) => path).filter((path) => !statFile(join(git.root, path))?.isDirectory());
  await git.add(files, index);
  const onDisk = await git.files(await git.run(["write-tree"], { index }));
  const staged = new Map((checkout ? await git.staged(checkout.head) : []).map(({ path, to }) => [path, to?.id]));
  const differs = ({ path, to }: Change): boolean =>
    onDisk.get(path)?.id !== to?.id || (staged.has(path) && staged.get(path) !== to?.id);
  return changes.filter(differs).map(({ path }) => path);
}
