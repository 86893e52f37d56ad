// Reads files and folders that other processes may change or remove at any moment.

import {
  accessSync,
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  type Stats,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { ignoringErrors, ignoringMissing } from "../ignore-errors.ts";
import { foldersAbove } from "./paths.ts";

/** Does not follow a link. Returns undefined if there is no such file, as when a folder above it has become a file. */
export function statFile(path: string | Buffer): Stats | undefined {
  return ignoringErrors(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Returns a text that changes whenever the file is written, even with the same bytes, or null for a missing file. */
export function statSignature(file: string): string | null {
  const stats = statFile(file);
  return stats ? `${stats.ctimeMs} ${stats.size}` : null;
}

/** Returns the time of the last change to a file's content or metadata, or 0 for a missing file. */
export function changedAt(file: string | Buffer): number {
  return statFile(file)?.ctimeMs ?? 0;
}

export function isFileOrLink(stats: Stats | undefined): stats is Stats {
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

export function modeOf(stats: Stats): number {
  return stats.mode & 0o7777;
}

/** Says whether this user may read a file, or use it in another `mode`. A container may leave files to root alone. */
export function canAccess(file: string, mode = constants.R_OK): boolean {
  try {
    accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}

/** Follows a link. Returns no bytes for anything but a readable regular file of at most `mostBytes`. */
export function readIfAble(file: string, mostBytes = Infinity): Buffer {
  const stats = ignoringErrors(() => statSync(file));
  return (stats?.isFile() && stats.size <= mostBytes && ignoringErrors(() => readFileSync(file))) || Buffer.alloc(0);
}

/** Works like `readIfAble`, but a link, or a path through a link, gives no bytes: git stores only the link itself. */
export function readWithoutLinks(root: string, path: string, mostBytes: number): Buffer {
  const isLinked = [...foldersAbove(path), path].some((each) => statFile(join(root, each))?.isSymbolicLink());
  return isLinked ? Buffer.alloc(0) : readIfAble(join(root, path), mostBytes);
}

/** Reads up to `length` bytes of a file, from a position. A file that cannot be read counts as empty. */
export function readPart(path: string, position: number, length = 64 * 1024): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    return buffer.subarray(0, readSync(file, buffer, { position }));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Lists a folder's entries. A missing folder counts as empty. */
export function entriesOf(folder: string): Dirent[] {
  return ignoringMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Lists everything below a folder except folders. It follows no link, and enters none of the `skipped` folders. */
export function filesBelow(folder: string, skipped: string[] = []): Dirent[] {
  return entriesOf(folder).flatMap((entry) => {
    if (!entry.isDirectory()) return entry;
    return skipped.includes(pathOf(entry)) ? [] : filesBelow(pathOf(entry), skipped);
  });
}

export function pathOf({ parentPath, name }: Dirent): string {
  return join(parentPath, name);
}

/** Lists a folder's names as raw paths. A folder that cannot be read, such as a database's volume, counts as empty. */
export function rawNamesIn(folder: Buffer | string): string[] {
  return ignoringErrors(() => readdirSync(folder, { encoding: "latin1" })) ?? [];
}

/** Returns the first of the numbered paths, from 1 up, that does not exist. */
export function firstFree(pathFor: (number: number) => string): string {
  let number = 1;
  while (statFile(pathFor(number))) number++;
  return pathFor(number);
}
