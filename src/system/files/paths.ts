import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ignoringErrors } from "../ignore-errors.ts";

/** Lists the folders that hold a relative path, outermost first: `a/b/c` gives `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** Says whether a path is one of the folders, or lies below one. */
export function isWithin(path: string, folders: string[]): boolean {
  const inner = asFolder(path);
  return folders.some((folder) => inner.startsWith(asFolder(folder)));
}

/** The rules of a sandbox compare thousands of pairs, so `join` gets only a path with an empty, `.` or `..` part. */
function asFolder(path: string): string {
  return /(?:^\.|\/)\.{0,2}(?:\/|$)/.test(path) ? join(path, "/") : `${path}/`;
}

/** Resolves the links in a path. A path that does not exist is returned as it is. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

/** Returns the names that exist in any letter case, as they are spelt on disk. A broken link counts. */
export function findFiles(cwd: string, names: string[]): string[] {
  return names.flatMap((name) => {
    const folder = resolve(cwd, dirname(name));
    const entries = ignoringErrors(() => statSync(folder))?.isDirectory() ? readdirSync(folder).sort() : [];
    return entries
      .filter((entry) => entry.toLowerCase() === basename(name).toLowerCase())
      .map((entry) => join(dirname(name), entry));
  });
}
