import { constants, copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { stampOf, statFile } from "./left-out.ts";
import { readRecord } from "./record.ts";
import { replaceFile } from "./replace-file.ts";

const MOST_BYTES = 16 * 1024 * 1024;

interface Copy {
  path: string;
  /** Null when there was no such file. */
  stamp: string | null;
  /** Where its folder really was, so that a link made since cannot lead a write elsewhere. */
  folder: string | null;
}

/** Files as they were before an iteration, for those that a snapshot cannot bring back. Paths are from `root`. */
export class Copies {
  readonly #root: string;
  readonly #store: string;
  readonly #copies: Map<string, Copy & { file: string }>;

  constructor(root: string, store: string) {
    const list = join(store, "list.json");
    const copies = readRecord<Copy[]>(list) ?? [];
    this.#root = root;
    this.#store = store;
    this.#copies = new Map(copies.map((copy, at) => [copy.path, { ...copy, file: join(store, String(at)) }]));
  }

  /** A file that is too large, or is a link, is watched but cannot be brought back. */
  static make(root: string, store: string, paths: string[]): void {
    rmSync(store, { recursive: true, force: true });
    mkdirSync(store, { recursive: true });
    const copies = paths.map((path, at): Copy => {
      const file = join(root, path);
      const stats = statFile(file);
      if (stats?.isFile() && stats.size <= MOST_BYTES)
        copyFileSync(file, join(store, String(at)), constants.COPYFILE_FICLONE);
      return { path, stamp: stampOf(file), folder: realFolder(file) };
    });
    replaceFile(join(store, "list.json"), JSON.stringify(copies));
  }

  get exist(): boolean {
    return this.#copies.size > 0;
  }

  /** Those that differ now, among the copied paths and `more`, which did not exist unless they were copied. */
  changed(more: string[]): string[] {
    return [...new Set([...this.#copies.keys(), ...more])].filter((path) => {
      const copy = this.#copies.get(path);
      const file = join(this.#root, path);
      if (stampOf(file) === (copy?.stamp ?? null)) return false;
      const stats = statFile(file);
      const isComparable = copy && stats?.isFile() && stats.size === statFile(copy.file)?.size;
      return !isComparable || !readFileSync(file).equals(readFileSync(copy.file));
    });
  }

  /** Brings a file back, and keeps what it replaces in `aside`. False if it cannot. */
  bringBack(path: string, aside: string): boolean {
    const copy = this.#copies.get(path);
    const file = join(this.#root, path);
    const stats = statFile(file);
    const folder = realFolder(file);
    if ((copy?.stamp && !existsSync(copy.file)) || stats?.isDirectory()) return false;
    if (copy?.folder && folder && folder !== copy.folder) return false;
    if (stats?.isFile()) {
      mkdirSync(aside, { recursive: true });
      copyFileSync(file, join(aside, encodeURIComponent(path).slice(-200)));
    }
    rmSync(file, { force: true });
    if (!copy?.stamp) return true;
    mkdirSync(dirname(file), { recursive: true });
    copyFileSync(copy.file, file);
    return true;
  }

  /** Some may be secrets. */
  discard(): void {
    rmSync(this.#store, { recursive: true, force: true });
  }
}

function realFolder(file: string): string | null {
  return existsSync(dirname(file)) ? realpathSync(dirname(file)) : null;
}
