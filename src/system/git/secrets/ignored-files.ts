import type { Stats } from "node:fs";
import { join, posix } from "node:path";
import { digest } from "../../digest.ts";
import { readIfAble, statFile } from "../../files/inspect.ts";
import { readRecord, replaceFile } from "../../files/record.ts";

/** Only this much is read at the start. Beyond it, a file is still recognized when it is moved, but not when copied. */
const MOST_READ = { files: 2000, bytesEach: 256 * 1024 };

/** Remembers the files that the user keeps out of git, and recognizes them after a move or a copy. */
export class IgnoredFiles {
  readonly #root: string;
  readonly #file: string;
  readonly #keys: Set<string>;

  constructor(root: string, file: string) {
    this.#root = root;
    this.#file = file;
    this.#keys = new Set(readRecord<string[]>(file));
  }

  /** A build copies `tracked` files into ignored folders, so a file with the name of one is not matched by content. */
  add(paths: string[], tracked: string[]): void {
    const usual = new Set(tracked.map((path) => posix.basename(path)));
    let read = 0;
    for (const path of paths.toSorted((one, other) => one.length - other.length)) {
      const stats = statFile(join(this.#root, path));
      if (!stats || stats.isDirectory()) continue;
      const isKnown = this.#keys.has(inodeKey(stats));
      this.#keys.add(`path ${path}`).add(inodeKey(stats));
      const isSmall = stats.isFile() && stats.size > 0 && stats.size <= MOST_READ.bytesEach;
      if (isKnown || !isSmall || usual.has(posix.basename(path))) continue;
      if (read++ < MOST_READ.files) this.#keys.add(sizeKey(path, stats)).add(this.#contentKey(path, stats));
    }
    replaceFile(this.#file, JSON.stringify([...this.#keys]));
  }

  /** Forgets files that are an agent's, or that the user has committed. Call `add` afterwards to save the record. */
  forget(paths: string[]): void {
    for (const path of paths) {
      const stats = statFile(join(this.#root, path));
      if (stats) this.#keys.delete(inodeKey(stats));
      if (this.#keys.delete(`path ${path}`) && stats) this.#keys.delete(sizeKey(path, stats));
    }
  }

  wasMovedTo(path: string): boolean {
    const stats = statFile(join(this.#root, path));
    return stats !== undefined && this.#keys.has(inodeKey(stats)) && !this.#keys.has(`path ${path}`);
  }

  has(path: string): boolean {
    if (this.#keys.has(`path ${path}`)) return true;
    const stats = statFile(join(this.#root, path));
    if (!stats || stats.isDirectory()) return false;
    if (this.#keys.has(inodeKey(stats))) return true;
    return stats.isFile() && this.#keys.has(sizeKey(path, stats)) && this.#keys.has(this.#contentKey(path, stats));
  }

  #contentKey(path: string, stats: Stats): string {
    return `${sizeKey(path, stats)} ${digest(readIfAble(join(this.#root, path)), 64)}`;
  }
}

/** A new file can get the inode of a deleted one, but not its time of birth. */
function inodeKey({ ino, birthtimeMs, mtimeMs }: Stats): string {
  return `inode ${ino} ${birthtimeMs || mtimeMs}`;
}

function sizeKey(path: string, { size }: Stats): string {
  return `size ${size} ${posix.basename(path)}`;
}
