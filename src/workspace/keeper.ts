// Ralph overwrites and deletes a project's files only through this module, which first keeps what would be lost.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { Copies, isFileOrLink } from "./copies.ts";
import { foldersAbove, type Git, PATHSPECS_ON_STDIN, pathspecs } from "./git.ts";
import { statFile } from "./left-out.ts";

/** The folder, in that of a run or a planning, whose subfolders each hold what one restore replaced. */
const KEPT = "kept";
/** A larger file is copied without a look at whether git has it. */
const MOST_HASHED_BYTES = 64 * 1024 * 1024;

/** Files that git does not hold, and that stood where another file had to go. Both paths are from the top. */
export interface Move {
  from: string;
  to: string;
}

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
  /** A tree that stays in git. A file that has exactly the bytes which it has there needs no copy. */
  heldBy?: string | null;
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

  /** Copies those of the paths that are files or links. Returns null if none is. */
  keep(label: string, paths: string[]): Copies | null {
    const present = paths.filter((path) => this.#isFile(path));
    if (present.length === 0) return null;
    mkdirSync(this.#store, { recursive: true, mode: 0o700 });
    const folder = firstFree((number) => join(this.#store, `${label}-${number}`));
    return Copies.make(this.#git.root, folder, present);
  }

  /** Gives some paths of the files, and of an index, what a tree has for them. Each must be in the one or the other. */
  async checkOut(tree: string, paths: string[], { label, index, heldBy }: Replacing): Promise<Replaced> {
    if (paths.length === 0) return { copies: null, moved: [] };
    const all = new Set(paths);
    const blocked = paths.filter((path) => this.#obstacleTo(path) !== null);
    const wanted = blocked.length > 0 ? await this.#git.files(tree) : new Map();
    const differences = heldBy ? await this.#git.diff(heldBy, tree) : [];
    const held = new Map(differences.map(({ path, from }) => [path, from?.id]));
    const copies = this.keep(
      label,
      paths.filter((path) => !isBlob(join(this.#git.root, path), held.get(path) ?? null)),
    );
    const moved = blocked.filter((path) => wanted.has(path)).flatMap((path) => this.#clearTheWay(path, all));

    // Where a file and a folder change places, the one name stands for both, and git would not find the other.
    const outermost = paths.filter((path) => !foldersAbove(path).some((folder) => all.has(folder)));
    const options = ["--staged", "--worktree", ...PATHSPECS_ON_STDIN];
    await this.#git.run(["restore", `--source=${tree}`, ...options], { input: pathspecs(outermost), index });
    return { copies, moved };
  }

  /** Writes copies back to their paths, where the files differ from them. */
  putBack(source: Copies, paths: string[], label: string): Replaced {
    const copies = this.keep(label, paths);
    const moved = paths.flatMap((path) => this.#clearTheWay(path, new Set()));
    for (const path of paths) source.write(path, this.#git.root);
    return { copies, moved };
  }

  /** Behind a link to a folder, a path names a file of some other place. */
  #isFile(path: string): boolean {
    return this.#obstacleTo(path) === null && isFileOrLink(statFile(join(this.#git.root, path)));
  }

  /** A file or a link where `path` needs a folder, or a folder in its place. Git would delete either. */
  #obstacleTo(path: string): string | null {
    const isFolder = (place: string): boolean | undefined => statFile(join(this.#git.root, place))?.isDirectory();
    return foldersAbove(path).find((folder) => isFolder(folder) === false) ?? (isFolder(path) ? path : null);
  }

  /** Moves an obstacle into a folder beside it, which git ignores. The `doomed` paths are kept already, and only go. */
  #clearTheWay(path: string, doomed: Set<string>): Move[] {
    const { root } = this.#git;
    const from = this.#obstacleTo(path);
    if (from === null || (from !== path && doomed.has(from))) return [];
    const place = join(root, from);
    if (from === path) {
      for (const each of doomed) if (each.startsWith(`${path}/`) && this.#isFile(each)) rmSync(join(root, each));
      if (readdirSync(place, { recursive: true, withFileTypes: true }).every((entry) => entry.isDirectory())) {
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
}

/** The folders of copies in that of a run or a planning. Each may hold the only copy of some files. */
export function keptFolders(records: string): string[] {
  const store = join(records, KEPT);
  const entries = existsSync(store) ? readdirSync(store, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(store, name));
}

/** Whether a file, with no filter, has the bytes of a git object. The length of an id shows its hash function. */
export function isBlob(file: string, id: string | null): boolean {
  const stats = statFile(file);
  if (id === null || !isFileOrLink(stats) || stats.size > MOST_HASHED_BYTES) return false;
  const bytes = stats.isFile() ? readFileSync(file) : readlinkSync(file, "buffer");
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

function firstFree(pathFor: (number: number) => string): string {
  let number = 1;
  while (statFile(pathFor(number))) number++;
  return pathFor(number);
}
