import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";

/** Lists the folders that hold a relative path, outermost first: `a/b/c` gives `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** Says whether a path is one of the folders, or lies below one. */
export function isWithin(path: string, folders: string[]): boolean {
  return folders.some((folder) => join(path, "/").startsWith(join(folder, "/")));
}

/** Resolves the links in a path. A path that does not exist is returned as it is. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
