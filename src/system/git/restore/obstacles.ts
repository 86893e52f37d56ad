// Moves aside the untracked files that stand where a restored file has to go. Git would delete them silently.

import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { filesBelow, firstFree, isFileOrLink, statFile } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";

/** Both paths are from the top of the work tree. */
export interface Move {
  from: string;
  to: string;
}

/** Finds a file or a link where `path` needs a folder, or a folder in its place. */
export function obstacleTo(root: string, path: string): string | null {
  const isFolder = (place: string): boolean | undefined => statFile(join(root, place))?.isDirectory();
  return foldersAbove(path).find((folder) => isFolder(folder) === false) ?? (isFolder(path) ? path : null);
}

/** Says whether a path is a file or link of this work tree. Behind a link to a folder, it names a file elsewhere. */
export function isReachableFile(root: string, path: string): boolean {
  return isFileOrLink(statFile(join(root, path))) && obstacleTo(root, path) === null;
}

/** Moves any obstacle to `path` into a folder beside it, which git ignores. The `saved` paths have copies already. */
export function moveObstacleAside(root: string, path: string, saved: Set<string>): Move[] {
  const from = obstacleTo(root, path);
  if (from === null || (from !== path && saved.has(from))) return [];
  const place = join(root, from);
  if (from === path) {
    for (const each of saved) if (each.startsWith(`${path}/`) && isReachableFile(root, each)) rmSync(join(root, each));
    if (filesBelow(place).length === 0) {
      rmSync(place, { recursive: true });
      return [];
    }
  }
  const aside = firstFree((number) => `${place}.moved${number === 1 ? "" : `-${number}`}`);
  mkdirSync(aside);
  writeFileSync(join(aside, ".gitignore"), "*\n");
  renameSync(place, join(aside, basename(from)));
  return [{ from, to: join(dirname(from), basename(aside), basename(from)) }];
}

/** Undoes a move, as far as that replaces nothing. */
export function moveBack(root: string, { from, to }: Move): void {
  const merge = (source: string, target: string): void => {
    const there = statFile(target);
    if (!there) renameSync(source, target);
    else if (there.isDirectory() && statFile(source)?.isDirectory())
      for (const name of readdirSync(source)) merge(join(source, name), join(target, name));
  };
  const moved = join(root, to);
  if (!statFile(moved) || !statFile(dirname(join(root, from)))?.isDirectory()) return;
  merge(moved, join(root, from));
  if (statFile(moved)?.isDirectory() && filesBelow(moved).length === 0) rmSync(moved, { recursive: true });
  if (readdirSync(dirname(moved)).join() === ".gitignore") rmSync(dirname(moved), { recursive: true });
}

export function describeMoves(moves: Move[]): string[] {
  return moves.map(({ from, to }) => `${from} was in the way and holds what git does not, so it is now ${to}`);
}
