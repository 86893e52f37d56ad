// Ralph overwrites and deletes a project's files only through this module, which first keeps what would be lost.

import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { entriesOf, firstFree, isFileOrLink, modeOf, pathOf, statFile } from "../files/inspect.ts";
import { foldersAbove } from "../files/paths.ts";
import { Copies } from "./copies.ts";
import { type Git, PATHSPECS_ON_STDIN, pathspecs } from "./git.ts";
import { clearTheWay, isReachableFile, type Move, obstacleTo } from "./obstacles.ts";

/** The folder, in that of a run or a planning, whose subfolders each hold what one step replaced. */
const KEPT = "kept";
/** Where the records of version 0.1.0 have such files: of a lane, and of a planning. */
const STORED_ELSEWHERE = ["left-out", "undone"];
/** The label for copies from a work tree that only Ralph and the checks have written to. `clean` does not wait for those. */
export const ROUTINE = "routine";
/** A larger file is copied without a look at whether git has it. */
export const MOST_HASHED_BYTES = 64 * 1024 * 1024;
const OWNER_EXECUTES = 0o100;

export interface Replaced {
  /** Null when nothing had to be kept. */
  copies: Copies | null;
  moved: Move[];
}

export interface Replacing {
  /** Becomes part of the name of the folder with the copies. */
  label: string;
  /** An index other than the user's, to follow the files. */
  index?: string;
  /** A tree that stays in git. A file that git could write again from it, byte for byte, needs no copy. */
  heldBy?: string | null;
  /** More paths to keep, which the caller is about to write. */
  more?: string[];
}

/** Keeps and replaces the files of one work tree. */
export class Keeper {
  readonly #git: Git;
  readonly #store: string;

  /** `records` is the folder of the run or the planning. */
  constructor(git: Git, records: string) {
    this.#git = git;
    this.#store = join(records, KEPT);
  }

  /** A place for copies that is not taken yet. */
  nextFolder(label: string): string {
    mkdirSync(this.#store, { recursive: true, mode: 0o700 });
    return firstFree((number) => join(this.#store, `${label}-${number}`));
  }

  /** Copies those of the paths that are files or links. Returns null if none is. */
  keep(label: string, paths: string[]): Copies | null {
    const present = paths.filter((path) => isReachableFile(this.#git.root, path));
    return present.length > 0 ? Copies.make(this.#git.root, this.nextFolder(label), present) : null;
  }

  /** Takes a whole folder out of the work tree, and returns where it is now. */
  moveAway(label: string, path: string): string {
    const [from, to] = [join(this.#git.root, path), join(this.nextFolder(label), path)];
    // The records may be on another disk, which a rename cannot reach.
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(from, { recursive: true });
    return to;
  }

  /** Keeps what a checkout of these paths from `tree` would replace, and moves aside what would be in its way. */
  async makeRoom(tree: string, paths: string[], { label, heldBy, more = [] }: Replacing): Promise<Replaced> {
    const { root } = this.#git;
    const blocked = paths.filter((path) => obstacleTo(root, path) !== null);
    const wanted = blocked.length > 0 ? await this.#git.files(tree) : new Map();
    const held = new Set(heldBy ? await this.#held(heldBy, tree, paths) : []);
    const copies = this.keep(label, [...paths.filter((path) => !held.has(path)), ...more]);
    const doomed = new Set(paths);
    const moved = blocked.filter((path) => wanted.has(path)).flatMap((path) => clearTheWay(root, path, doomed));
    return { copies, moved };
  }

  /** Gives some paths of the files, and of an index, what a tree has for them. Each must be in the one or the other. */
  async checkOut(tree: string, paths: string[], replacing: Replacing): Promise<Replaced> {
    const { root } = this.#git;
    const replaced = await this.makeRoom(tree, paths, replacing);
    if (paths.length === 0) return replaced;
    const before = paths.map((path) => this.#modeOf(path));

    // Where a file and a folder change places, the one name stands for both, and git would not find the other.
    const all = new Set(paths);
    const outermost = paths.filter((path) => !foldersAbove(path).some((folder) => all.has(folder)));
    const args = ["restore", `--source=${tree}`, "--staged", "--worktree", ...PATHSPECS_ON_STDIN];
    await this.#git.run(args, { input: pathspecs(outermost), index: replacing.index });

    // Git makes each file anew, which would open one of mode 0600 to everybody.
    for (const [at, path] of paths.entries()) {
      const [was = null, is] = [before[at], this.#modeOf(path)];
      if (was !== null && is !== null && was !== is && (was & OWNER_EXECUTES) === (is & OWNER_EXECUTES))
        chmodSync(join(root, path), was);
    }
    return replaced;
  }

  /** Writes copies back to their paths. With no `label`, the caller has kept what is there. */
  putBack(source: Copies, paths: string[], label?: string): Replaced {
    const { root } = this.#git;
    const copies = label === undefined ? null : this.keep(label, paths);
    const moved = paths.flatMap((path) => clearTheWay(root, path, new Set()));
    for (const path of paths) source.write(path, root);
    return { copies, moved };
  }

  #modeOf(path: string): number | null {
    const stats = statFile(join(this.#git.root, path));
    return stats?.isFile() && isReachableFile(this.#git.root, path) ? modeOf(stats) : null;
  }

  /** Those of the paths whose file is what git has, or would check out, in either tree. */
  async #held(from: string, to: string, paths: string[]): Promise<string[]> {
    const wanted = new Set(paths);
    const held: string[] = [];
    for (const change of await this.#git.diff(from, to)) {
      const { path } = change;
      if (!wanted.has(path)) continue;
      const file = join(this.#git.root, path);
      const ids = [change.from, change.to].flatMap((entry) => entry?.id ?? []);
      if (ids.some((id) => isBlob(file, id)) || (change.from && (await this.#isCheckoutOf(change.from.id, path))))
        held.push(path);
    }
    return held;
  }

  async #isCheckoutOf(id: string, path: string): Promise<boolean> {
    const file = join(this.#git.root, path);
    const stats = statFile(file);
    if (!stats?.isFile() || stats.size > MOST_HASHED_BYTES) return false;
    const bytes = await this.#git.bytes(["cat-file", "--filters", `--path=${path}`, id]).catch(() => null);
    return bytes?.equals(readFileSync(file)) === true;
  }
}

/** The folders of copies, in that of a run or a planning, that may hold the only copy of somebody's files. */
export function keptFolders(records: string): string[] {
  const folders = entriesOf(join(records, KEPT)).filter(
    (entry) => entry.isDirectory() && !entry.name.startsWith(ROUTINE),
  );
  const stored = STORED_ELSEWHERE.map((name) => join(records, name)).filter((folder) => existsSync(folder));
  return [...folders.map(pathOf), ...stored];
}

export function recoverCommand(folder: string): string {
  return `ralph recover ${shellQuote(folder)}`;
}

/** Whether a file, with no filter, has the bytes of a git object. The length of an id shows its hash function. */
export function isBlob(file: string, id: string): boolean {
  const stats = statFile(file);
  if (!isFileOrLink(stats) || stats.size > MOST_HASHED_BYTES) return false;
  const bytes = stats.isFile() ? readFileSync(file) : readlinkSync(file, "buffer");
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}
