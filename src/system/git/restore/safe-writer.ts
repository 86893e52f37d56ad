// Ralph overwrites and deletes a project's files only through this module, which first copies what would be lost.

import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../../core/text.ts";
import { entriesOf, firstFree, isFileOrLink, modeOf, pathOf, statFile } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";
import { type Git, PATHSPECS_ON_STDIN, pathspecs } from "../git.ts";
import { Copies } from "./copies.ts";
import { isReachableFile, type Move, moveObstacleAside, obstacleTo } from "./obstacles.ts";

/** This folder is among the records of a run or a plan. Each of its subfolders holds what one step replaced. */
const KEPT = "kept";
/** Version 0.1.0 kept such copies in these folders, for a lane and for a plan. */
const STORED_ELSEWHERE = ["left-out", "undone"];
/** This label marks copies of files that only Ralph and the checks have written. `clean` does not wait for those. */
export const ROUTINE = "routine";
/** A file over this size is copied without checking whether git has it. */
export const MOST_HASHED_BYTES = 64 * 1024 * 1024;
const OWNER_EXECUTES = 0o100;

export interface Replaced {
  copies: Copies | null;
  moved: Move[];
}

export interface ReplaceOptions {
  /** The label becomes part of the name of the folder with the copies. */
  label: string;
  /** Git updates this index with the files, in place of the user's. */
  index?: string;
  /** This tree stays in git, so a file that git could write again from it, byte for byte, needs no copy. */
  heldBy?: string | null;
  /** These paths are copied too, because the caller is about to write them. */
  more?: string[];
}

export class SafeWriter {
  readonly #git: Git;
  readonly #store: string;

  /** `records` is the folder of the run or the plan. */
  constructor(git: Git, records: string) {
    this.#git = git;
    this.#store = join(records, KEPT);
  }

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

  /** Copies what a checkout of these paths from `tree` would replace, and moves aside what would be in its way. */
  async makeRoom(tree: string, paths: string[], { label, heldBy, more = [] }: ReplaceOptions): Promise<Replaced> {
    const { root } = this.#git;
    const blocked = paths.filter((path) => obstacleTo(root, path) !== null);
    const wanted = blocked.length > 0 ? await this.#git.files(tree) : new Map();
    const recoverable = new Set(heldBy ? await this.#recoverableFromGit(heldBy, tree, paths) : []);
    const copies = this.keep(label, [...paths.filter((path) => !recoverable.has(path)), ...more]);
    const saved = new Set(paths);
    const moved = blocked.filter((path) => wanted.has(path)).flatMap((path) => moveObstacleAside(root, path, saved));
    return { copies, moved };
  }

  /** Checks paths out from a tree, into the work tree and an index. Each path must be in the tree or in the index. */
  async checkOut(tree: string, paths: string[], options: ReplaceOptions): Promise<Replaced> {
    const { root } = this.#git;
    const replaced = await this.makeRoom(tree, paths, options);
    if (paths.length === 0) return replaced;
    const before = paths.map((path) => this.#modeOf(path));

    // Where a file and a folder change places, the one name stands for both, and git would not find the other.
    const all = new Set(paths);
    const outermost = paths.filter((path) => !foldersAbove(path).some((folder) => all.has(folder)));
    const args = ["restore", `--source=${tree}`, "--staged", "--worktree", ...PATHSPECS_ON_STDIN];
    await this.#git.run(args, { input: pathspecs(outermost), index: options.index });

    // Git makes each file anew, which would let everybody read a file that had the mode 0600.
    for (const [at, path] of paths.entries()) {
      const [was = null, is] = [before[at], this.#modeOf(path)];
      if (was !== null && is !== null && was !== is && (was & OWNER_EXECUTES) === (is & OWNER_EXECUTES))
        chmodSync(join(root, path), was);
    }
    return replaced;
  }

  /** Writes copies back to their paths. Without a `label`, the caller must have saved what is there. */
  putBack(source: Copies, paths: string[], label?: string): Replaced {
    const { root } = this.#git;
    const copies = label === undefined ? null : this.keep(label, paths);
    const moved = paths.flatMap((path) => moveObstacleAside(root, path, new Set()));
    for (const path of paths) source.write(path, root);
    return { copies, moved };
  }

  #modeOf(path: string): number | null {
    const stats = statFile(join(this.#git.root, path));
    return stats?.isFile() && isReachableFile(this.#git.root, path) ? modeOf(stats) : null;
  }

  /** Lists the paths whose file matches what git has, or would check out, in either tree. */
  async #recoverableFromGit(from: string, to: string, paths: string[]): Promise<string[]> {
    const wanted = new Set(paths);
    const recoverable: string[] = [];
    for (const change of await this.#git.diff(from, to)) {
      const { path } = change;
      if (!wanted.has(path)) continue;
      const file = join(this.#git.root, path);
      const ids = [change.from, change.to].flatMap((entry) => entry?.id ?? []);
      if (ids.some((id) => isBlob(file, id)) || (change.from && (await this.#isCheckoutOf(change.from.id, path))))
        recoverable.push(path);
    }
    return recoverable;
  }

  async #isCheckoutOf(id: string, path: string): Promise<boolean> {
    const file = join(this.#git.root, path);
    const stats = statFile(file);
    if (!stats?.isFile() || stats.size > MOST_HASHED_BYTES) return false;
    const bytes = await this.#git.bytes(["cat-file", "--filters", `--path=${path}`, id]).catch(() => null);
    return bytes?.equals(readFileSync(file)) === true;
  }
}

/** Lists the folders of copies among the records of a run or a plan that may hold the only copy of somebody's files. */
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

/** Says whether a file, with no filter, has the bytes of a git object. The length of an id shows its hash function. */
export function isBlob(file: string, id: string): boolean {
  const stats = statFile(file);
  if (!isFileOrLink(stats) || stats.size > MOST_HASHED_BYTES) return false;
  const bytes = stats.isFile() ? readFileSync(file) : readlinkSync(file, "buffer");
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}
