import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { isFileOrLink, modeOf, statFile, statSignature } from "../../files/inspect.ts";
import { readRecord, replaceFile } from "../../files/record.ts";

/** Ralph makes a precautionary copy of a file only up to this size. */
export const MOST_COPIED_BYTES = 16 * 1024 * 1024;
const OWNER_ONLY = 0o600;

interface Original {
  /** The stamp is the file's `statSignature`, or null if there was no such file. */
  stamp: string | null;
  /** The mode is null if no copy was made. */
  mode: number | null;
  /** The file's folder is kept by its real path, so that a link made since cannot lead a write elsewhere. */
  folder: string | null;
}

interface Listing {
  root: string;
  files: [path: string, original: Original][];
}

/**
 * Keeps plain copies of some files of a work tree, each at its own path below one folder. Any may be a secret, so only
 * the owner can read them, and the modes of the originals are in a listing beside the folder.
 */
export class Copies {
  readonly folder: string;
  readonly root: string;
  readonly #originals: Map<string, Original>;

  private constructor(folder: string, { root, files }: Listing) {
    this.folder = folder;
    this.root = root;
    this.#originals = new Map(files);
  }

  /** Returns null if there are no copies, or a crash left them half made. */
  static open(folder: string): Copies | null {
    const listing = readRecord<Listing>(listingOf(folder));
    return listing && new Copies(folder, listing);
  }

  /** Opens copies that release 0.1.0 made, which are numbered and listed in `list.json`. Returns null if there are none. */
  static openNumbered(root: string, folder: string): Copies | null {
    const listed = readRecord<(Omit<Original, "mode"> & { path: string })[]>(join(folder, "list.json"));
    if (!listed) return null;
    // The copies get a folder of their own, since a path could be one of the numbers.
    const byPath = join(folder, "by-path");
    const files = listed.map(({ path, ...original }, number): [string, Original] => {
      const numbered = join(folder, String(number));
      const stats = statFile(numbered);
      if (stats) copy(numbered, join(byPath, path), OWNER_ONLY);
      return [path, { ...original, mode: stats ? modeOf(stats) : null }];
    });
    return new Copies(byPath, { root, files });
  }

  /** Copies files, in place of what `folder` holds. For a folder or a file over `mostBytes`, it only sees changes. */
  static make(root: string, folder: string, paths: string[], mostBytes = Infinity): Copies {
    Copies.discard(folder);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const files = [...new Set(paths)].map((path): [string, Original] => {
      const file = join(root, path);
      const [stamp, stats] = [statSignature(file), statFile(file)];
      const isCopied = isFileOrLink(stats) && stats.size <= mostBytes;
      if (isCopied) copy(file, join(folder, path), OWNER_ONLY);
      return [path, { stamp, mode: isCopied ? modeOf(stats) : null, folder: realFolder(file) }];
    });
    return Copies.#save(folder, { root, files });
  }

  static #save(folder: string, listing: Listing): Copies {
    replaceFile(listingOf(folder), JSON.stringify(listing), { mode: OWNER_ONLY });
    return new Copies(folder, listing);
  }

  static discard(folder: string): void {
    rmSync(listingOf(folder), { force: true });
    rmSync(folder, { recursive: true, force: true });
  }

  get paths(): string[] {
    return [...this.#originals].flatMap(([path, { mode }]) => (mode === null ? [] : path));
  }

  subset(paths: string[], folder: string): Copies {
    const wanted = new Set(paths);
    const listing = { root: this.root, files: [...this.#originals].filter(([path]) => wanted.has(path)) };
    for (const path of paths) copy(join(this.folder, path), join(folder, path), OWNER_ONLY);
    return Copies.#save(folder, listing);
  }

  /** Lists the paths that have changed since. Paths in `more` count as new files, unless they were copied. */
  changed(more: string[] = []): string[] {
    return [...new Set([...this.#originals.keys(), ...more])].filter((path) => this.differs(path));
  }

  /** Says whether a file has other bytes or another mode than it had. */
  differs(path: string): boolean {
    const original = this.#originals.get(path);
    const file = join(this.root, path);
    if (statSignature(file) === (original?.stamp ?? null)) return false;
    const stats = statFile(file);
    return !stats || modeOf(stats) !== original?.mode || !haveSameContent(file, join(this.folder, path));
  }

  /** Restores a file's bytes and mode. The caller must have saved what is there, and moved any obstacle aside. */
  write(path: string, root = this.root): void {
    copy(join(this.folder, path), join(root, path), this.#originals.get(path)?.mode ?? OWNER_ONLY);
  }

  /** Restores files, or removes those that did not exist, after copying them to `aside`. Returns the paths restored. */
  bringBack(paths: string[], aside: string): string[] {
    const possible = paths.filter((path) => this.#canBringBack(path));
    const present = possible.filter((path) => statFile(join(this.root, path)));
    if (present.length > 0) Copies.make(this.root, aside, present);
    for (const path of possible) {
      if (this.#originals.get(path)?.stamp) this.write(path);
      else rmSync(join(this.root, path), { force: true });
    }
    return possible;
  }

  #canBringBack(path: string): boolean {
    const original = this.#originals.get(path);
    const file = join(this.root, path);
    const folder = realFolder(file);
    if ((original?.stamp && original.mode === null) || statFile(file)?.isDirectory()) return false;
    return !original?.folder || !folder || folder === original.folder;
  }
}

/** Says whether two files have the same bytes, or two links the same target. */
export function haveSameContent(one: string, other: string): boolean {
  const [first, second] = [statFile(one), statFile(other)];
  if (!first || first.size !== second?.size) return false;
  if (first.isSymbolicLink() && second.isSymbolicLink()) return readlinkSync(one) === readlinkSync(other);
  return first.isFile() && second.isFile() && readFileSync(one).equals(readFileSync(other));
}

/** Copies a file or a link. A link at `to` is replaced, not followed. */
export function copy(from: string, to: string, mode: number): void {
  mkdirSync(dirname(to), { recursive: true });
  rmSync(to, { force: true });
  if (statFile(from)?.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
  else {
    copyFileSync(from, to, constants.COPYFILE_FICLONE);
    chmodSync(to, mode);
  }
}

function listingOf(folder: string): string {
  return `${folder}.json`;
}

function realFolder(file: string): string | null {
  return existsSync(dirname(file)) ? realpathSync(dirname(file)) : null;
}
