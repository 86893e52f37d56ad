import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { NestedSnapshot, Snapshot } from "../../../core/events.ts";
import { digest } from "../../digest.ts";
import { looksLikeOutput } from "../../files/generated.ts";
import { statFile } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";
import { fromRaw, isUtf8Path, toRaw } from "../../files/raw-paths.ts";
import { readRecord, replaceFile } from "../../files/record.ts";
import { Git, nulSplit } from "../git.ts";
import type { Snapshots } from "./snapshots.ts";

type Nested = Pick<Snapshot, "nested">;

interface FirstSeen {
  gitFolder: string;
  /** Where `.git` is a file, this holds its content. */
  gitFile: string | null;
  programs: string[];
}

/** These settings make git start a program while it reads or writes files. */
const PROGRAM_SETTINGS = String.raw`^(filter\.|lfs\.(extension|customtransfer)|extensions\.partialclone|remote\..*\.promisor)`;

/** Takes the snapshots of the submodules and other repositories below a work tree. */
export class NestedRepositories {
  readonly #parent: Snapshots;
  readonly #folder: string;
  readonly #make: (git: Git, folder: string) => Snapshots;
  readonly #gits = new Map<string, Git>();
  readonly #opened = new Map<string, Promise<Snapshots>>();
  /** The last snapshot included these repositories. */
  taken: Snapshots[] = [];

  constructor(parent: Snapshots, folder: string, make: (git: Git, folder: string) => Snapshots) {
    this.#parent = parent;
    this.#folder = join(folder, "nested");
    this.#make = make;
  }

  /** Takes a snapshot of each repository. One that the agent has made is only named. */
  async take(): Promise<Nested> {
    const nested: Record<string, NestedSnapshot | null> = {};
    const taken: Snapshots[] = [];
    const { git, authors } = this.#parent;
    for (const raw of authors.repositories) {
      const path = fromRaw(raw);
      const isSubmodule = this.isSubmodule(path);
      const madeBy = authors.files.get(raw)?.madeBy;
      if (!isUtf8Path(raw) || !statFile(join(git.root, path, ".git"))) continue;
      if (!isSubmodule && (madeBy === "checks" || looksLikeOutput(`${path}/`))) continue;
      if (!isSubmodule && madeBy === "agent") nested[path] = null;
      const snapshots = path in nested ? null : await this.open(path);
      if (!snapshots) continue;
      const branch = await snapshots.git.ask(["symbolic-ref", "--quiet", "HEAD"]);
      nested[path] = await withFingerprint(snapshots, { files: await snapshots.take(), branch, isSubmodule });
      taken.push(snapshots);
    }
    this.taken = taken;
    return Object.keys(nested).length > 0 ? { nested } : {};
  }

  /** Says whether a path is a submodule, at any depth. */
  isSubmodule(path: string): boolean {
    const { git, authors } = this.#parent;
    const isInOne = foldersAbove(toRaw(path)).some((folder) => authors.isSubmodule(folder));
    return authors.isSubmodule(toRaw(path)) || (isInOne && statFile(join(git.root, path, ".git"))?.isFile() === true);
  }

  /**
   * Resolves to null if the path holds no repository, or another worktree of the project. Ralph's git is not confined,
   * so it also stays out of a repository whose git folder or filters have changed during the run.
   */
  async open(path: string): Promise<Snapshots | null> {
    const git = this.#gitIn(path);
    const [gitFolder, common] =
      (await git.constant(["rev-parse", "--absolute-git-dir", "--git-common-dir"]))?.split("\n") ?? [];
    const ours = await this.#parent.git.locate("--git-common-dir");
    if (!gitFolder || !common || resolve(git.root, common) === ours) return null;
    const programs = await programsOf(git);
    const first = this.#firstSeen(path) ?? (await this.#noteFirstSeen(path, gitFolder, programs));
    if (first.gitFolder !== gitFolder || programs.some((setting) => !first.programs.includes(setting))) return null;

    const create = async (): Promise<Snapshots> => {
      const snapshots = this.#make(git, this.#folderOf(path));
      await snapshots.open(this.#parent.userEditsSince);
      return snapshots;
    };
    const opened = this.#opened.get(path) ?? create();
    this.#opened.set(path, opened);
    return opened;
  }

  /** Joins a submodule whose folder was deleted to its git folder again. */
  reconnect(path: string): void {
    const { gitFile = null, gitFolder = "" } = this.#firstSeen(path) ?? {};
    const place = join(this.#parent.git.root, path);
    const isFree = [...foldersAbove(path), path].every(
      (folder) => statFile(join(this.#parent.git.root, folder))?.isDirectory() ?? true,
    );
    if (gitFile === null || !isFree || !statFile(gitFolder) || statFile(join(place, ".git"))) return;
    mkdirSync(place, { recursive: true });
    writeFileSync(join(place, ".git"), gitFile);
  }

  /** Lists the files that differ, from the top of the work tree, and the repositories whose commit does. */
  async changedPaths({ nested: from = {} }: Nested, { nested: to = {} }: Nested): Promise<string[]> {
    const paths: string[] = [];
    for (const path of new Set([...Object.keys(from), ...Object.keys(to)])) {
      const [before, after] = [from[path], to[path]];
      if (path in from !== path in to || before?.files.head !== after?.files.head) paths.push(path);
      if (!before || !after) continue;
      for (const side of ["tree", "head", "index"] as const) {
        // The repository may have gone since, or have pruned the snapshot.
        const changed = await this.#gitIn(path)
          .changedPaths(before.files[side], after.files[side])
          .catch(() => []);
        paths.push(...changed.map((each) => `${path}/${each}`));
      }
    }
    return [...new Set(paths)];
  }

  /** Returns `base`, with what a person has changed between the snapshots `left` and `now`. */
  async withEdits(base: Nested, left: Nested, now: Nested): Promise<Nested> {
    const nested = { ...base.nested };
    for (const path of Object.keys(left.nested ?? {})) if (now.nested?.[path] === undefined) delete nested[path];
    for (const [path, is] of Object.entries(now.nested ?? {})) {
      const [accepted, was] = [nested[path], left.nested?.[path]];
      const snapshots = accepted && was && is && (await this.open(path));
      if (was === undefined) nested[path] = is;
      if (!snapshots) continue;
      const files = await snapshots.patch(accepted.files, await snapshots.git.diff(was.files.tree, is.files.tree));
      const hasMoved = was.files.head !== is.files.head;
      const moved = hasMoved && { ...is, files: { ...files, head: is.files.head, index: is.files.index } };
      nested[path] = await withFingerprint(snapshots, moved || { ...accepted, files });
    }
    return Object.keys(nested).length > 0 ? { nested } : {};
  }

  /** Keeps what the checks write in these repositories out of their snapshots. */
  whileChecking(runChecks: () => Promise<unknown>): Promise<unknown> {
    const watched = this.taken.reduce((inner, snapshots) => () => snapshots.whileChecking([], inner), runChecks);
    return watched();
  }

  /** The variables keep git from taking a broken `.git` for the project's own, and from following `core.worktree`. */
  #gitIn(path: string): Git {
    const root = join(this.#parent.git.root, path);
    const env = { ...this.#parent.git.env, GIT_DIR: join(root, ".git"), GIT_WORK_TREE: root };
    const git = this.#gits.get(path) ?? new Git(root, env);
    this.#gits.set(path, git);
    return git;
  }

  #folderOf(path: string): string {
    return join(this.#folder, digest(path));
  }

  #firstSeen(path: string): FirstSeen | null {
    return readRecord<FirstSeen>(join(this.#folderOf(path), "first-seen.json"));
  }

  /** Records a repository. A submodule that the agent adds may have the project's filters, and none of its own. */
  async #noteFirstSeen(path: string, gitFolder: string, own: string[]): Promise<FirstSeen> {
    const { git, authors } = this.#parent;
    const link = join(git.root, path, ".git");
    const programs = authors.files.get(toRaw(path))?.madeBy === "user" ? own : await programsOf(git);
    const first = { gitFolder, gitFile: statFile(link)?.isFile() ? readFileSync(link, "utf8") : null, programs };
    mkdirSync(this.#folderOf(path), { recursive: true });
    replaceFile(join(this.#folderOf(path), "first-seen.json"), JSON.stringify(first));
    return first;
  }
}

/**
 * Returns what nested repositories add to a snapshot's fingerprints. An edit in a submodule is no work by itself, since
 * no commit of the project can hold it.
 */
export function nestedFingerprints({ nested = {} }: Nested): { checked: string[]; work: string[] } {
  const entries = Object.entries(nested).filter(([, each]) => each?.print !== "");
  const fingerprintsOf = (list: typeof entries): string[] =>
    list.map(([path, each]) => `${path} ${each?.print}`).sort();
  return {
    checked: fingerprintsOf(entries),
    work: fingerprintsOf(entries.filter(([, each]) => each && !each.isSubmodule)),
  };
}

/** A submodule's commit is in its parent's tree, so a clean one adds nothing, whether or not it is checked out. */
async function withFingerprint({ git }: Snapshots, taken: Omit<NestedSnapshot, "print">): Promise<NestedSnapshot> {
  const { tree, head } = taken.files;
  return { ...taken, print: taken.isSubmodule && (await git.treeOf(head)) === tree ? "" : tree };
}

/** Lists the settings that start programs. Each is hashed, since a setting may hold a token. */
async function programsOf(git: Git): Promise<string[]> {
  return nulSplit((await git.ask(["config", "-z", "--get-regexp", PROGRAM_SETTINGS])) ?? "").map((setting) =>
    digest(setting),
  );
}
