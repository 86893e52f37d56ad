// Helps `Git` to reuse answers, and to see when one is out of date.

import { statSync } from "node:fs";
import { join } from "node:path";
import { readIfAble, readPart, statFile } from "../files/inspect.ts";
import { ignoringErrors } from "../ignore-errors.ts";

const CHECKSUM_BYTES = 20;

/** Returns a text that changes when a work tree is removed and made again at the same path. */
export function workTreeIdentity(root: string): string {
  const link = statFile(join(root, ".git"));
  return `${statFile(root)?.ino} ${link?.isFile() ? link.ctimeMs : link?.ino}`;
}

/** Keeps the most recently used answers, for questions whose answer never changes. */
export class LruCache<Answer> {
  readonly #capacity: number;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Returns the cached answer, or else calls `find`. A failure is not cached. */
  get(key: string, find: () => Promise<Answer>): Promise<Answer> {
    const known = this.#answers.get(key);
    const answer = known ?? find();
    if (!known) answer.catch(() => this.#answers.delete(key));
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    const [oldest = key] = this.#answers.keys();
    if (this.#answers.size > this.#capacity) this.#answers.delete(oldest);
    return answer;
  }
}

/**
 * Returns a text that changes whenever git writes an index, or null if the index cannot be read. It has both the time
 * and the checksum, because some file systems keep coarse times, and `index.skipHash` blanks the checksum.
 */
export function indexSignature(path: string): string | null {
  const stats = ignoringErrors(() => statSync(path));
  const checksum = stats && readPart(path, Math.max(0, stats.size - CHECKSUM_BYTES), CHECKSUM_BYTES).toString("hex");
  return checksum ? `${stats.ino} ${stats.size} ${stats.ctimeMs} ${checksum}` : null;
}

/**
 * Says whether an index has the note, which a commit leaves, that all of its entries make up this tree. That is the first
 * record of its `TREE` extension, in gitformat-index(5). Git voids it when an entry changes, and `write-tree` trusts it.
 */
export function indexRecordsTree(path: string, tree: string): boolean {
  const index = readIfAble(path);
  const at = index.lastIndexOf(tree, undefined, "hex");
  const [, entries] =
    /TREE.{4}\0(\d+) \d+\n$/s.exec(index.toString("latin1", Math.max(0, at - 32), Math.max(0, at))) ?? [];
  return entries !== undefined && Number(entries) === index.readUInt32BE(8);
}
