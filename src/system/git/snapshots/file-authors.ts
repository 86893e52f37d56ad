import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LeftOutFile } from "../../../core/left-out.ts";
import { looksLikeOutput, toolKindOf } from "../../files/generated.ts";
import { changedAt, isFileOrLink, rawNamesIn, statFile } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";
import { fromRaw, isUtf8Path, onDisk, toRaw } from "../../files/raw-paths.ts";
import { readRecord, replaceFile } from "../../files/record.ts";
import { type Git, nulSplit } from "../git.ts";
import type { Snapshots } from "./snapshots.ts";
import { WorkTreeListing } from "./work-tree-listing.ts";
import { writtenBeside } from "./written-beside.ts";

/** The user's hooks and the set-up of a worktree write as the user. */
type Writer = "user" | "agent" | "checks";

interface Found {
  /** A file that the agent has removed is `gone`. A `bulk` folder has too many files to look at each. */
  kind: "file" | "folder" | "repository" | "dependency" | "bulk" | "gone";
  /** This changes when a file is written, and not when it is linked or backed up. */
  stamp: string;
}

interface OutsideFile extends Found {
  madeBy: Writer;
  /** `madeBy` created the file, and `by` wrote its present content. */
  by: Writer;
  /** The checks wrote the file, and did not write it again when they last ran. */
  isStale?: true;
}

interface Stored {
  files: [path: string, file: OutsideFile][];
  uncommitted: string[];
  submodules: string[];
  since: number;
}

const RECORD = "writers.json";
const MOST_ENTRIES = 10_000;
const GONE: Found = { kind: "gone", stamp: "" };

/**
 * Knows who last wrote each file that no snapshot has as it is: ignored files, secrets, the files of submodules and
 * nested repositories, names that are not UTF-8, and files that git is told not to look at. Its paths are raw.
 */
export class FileAuthors {
  files: Map<string, OutsideFile>;
  /** At these paths, which are not raw, a snapshot has the run's work and the commit does not. */
  uncommitted: string[];
  /** The record began at this time, perhaps in an earlier run. No agent wrote a file that is older. */
  since: number;
  readonly listing: WorkTreeListing;
  readonly #git: Git;
  readonly #index: string;
  readonly #record: string;
  readonly #home: string | null;
  /** Until the first scan, every file is the user's. */
  #hasScanned: boolean;
  #repositories: string[] | undefined;
  #saved: string | undefined;
  #submodules: string[];
  #unwatched: string[] | undefined;

  /** `index` is the snapshots' own, and `folder` holds it. `home` is Ralph's folder, if that is in the project. */
  constructor(git: Git, { index, folder, home }: { index: string; folder: string; home: string | null }) {
    this.#git = git;
    this.#index = index;
    this.listing = new WorkTreeListing(git, index);
    this.#record = join(folder, RECORD);
    this.#home = home && toRaw(home);
    const stored = readRecord<Stored>(this.#record);
    this.#hasScanned = stored !== null;
    this.files = new Map(stored?.files);
    this.uncommitted = stored?.uncommitted ?? [];
    this.#submodules = stored?.submodules ?? [];
    this.since = stored?.since ?? Date.now();
  }

  noteUncommitted(paths: string[]): void {
    this.uncommitted = paths;
    this.#save();
  }

  /** Call this before the checks run. The next scan shows what they have written again. */
  markOutputStale(): void {
    for (const file of this.files.values()) if (file.kind === "file" && file.by === "checks") file.isStale = true;
  }

  /** Goes on from the record in an earlier run's `folder`, so that what its agent left is not taken for the user's. */
  inherit(folder: string): void {
    const stored = this.#hasScanned ? null : readRecord<Stored>(join(folder, RECORD));
    if (!stored) return;
    // That run's snapshots had its uncommitted work, and this run's may not.
    const found = new Map<string, Found>();
    for (const path of stored.uncommitted) this.#walk(toRaw(path), found);
    this.#hasScanned = true;
    this.files = new Map(stored.files);
    for (const [path, file] of found) this.files.set(path, { ...file, madeBy: "agent", by: "agent" });
    this.uncommitted = stored.uncommitted;
    this.since = stored.since;
  }

  /** Lists the submodules that are checked out and the other repositories, except those in dependency folders. */
  get repositories(): readonly string[] {
    this.#repositories ??= [...this.files].flatMap(([path, { kind }]) => (kind === "repository" ? path : []));
    return this.#repositories;
  }

  /** Finds the nearest submodule or nested repository that holds a path. */
  repositoryAbove(path: string): string | undefined {
    return foldersAbove(path).findLast((folder) => this.files.get(folder)?.kind === "repository");
  }

  /** Lists the files that another command has written for the user, with the folders above them. They are not raw. */
  writtenBeside(): string[] {
    return writtenBeside(dirname(this.#record)).flatMap((path) => [path, ...foldersAbove(path)]);
  }

  isSubmodule(path: string): boolean {
    return this.#submodules.includes(path);
  }

  /** Says whether git is told to skip this tracked file, by assume-unchanged or skip-worktree. */
  isUnwatched(path: string): boolean {
    return this.#unwatched?.includes(path) ?? false;
  }

  /** This is true once a scan has shown that git is told to skip no file. */
  get watchesAll(): boolean {
    return this.#unwatched?.length === 0;
  }

  /**
   * Attributes every change since the last scan to `writer`, but those after `usersSince` to the user. Resolves to the
   * untracked paths, not raw, with a folder that holds nothing else as one path. Set `mayReuse` if the run has written no
   * file since its last snapshot.
   */
  async scan(writer: Writer, usersSince: number | null = null, { mayReuse = false } = {}): Promise<string[]> {
    const { root } = this.#git;
    const [listed] = await Promise.all([this.listing.list(mayReuse), this.#listTracked()]);
    const found = new Map<string, Found>();
    const differing = listed.map(({ path }) => path.replace(/\/$/, ""));
    for (const path of [...differing, ...this.#submodules, ...(this.#unwatched ?? [])]) this.#walk(path, found);
    for (const { path, isNew } of listed) if (!isNew && !statFile(onDisk(root, path))) found.set(path, GONE);

    const users = new Set(this.writtenBeside().map(toRaw));
    const writerOf = (path: string): Writer =>
      !this.#hasScanned || users.has(path) || (usersSince !== null && changedAt(onDisk(root, path)) > usersSince)
        ? "user"
        : writer;
    for (const [path, { kind, madeBy, by }] of this.files) {
      const isAgentsRemoval = kind === "gone" ? by === "agent" : kind === "file" && writer === "agent";
      if (isAgentsRemoval && madeBy === "user" && !found.has(path) && !statFile(onDisk(root, path)))
        found.set(path, GONE);
    }
    this.files = new Map([...found].map(([path, now]) => [path, this.#updated(path, now, writerOf)]));
    this.#hasScanned = true;
    this.#repositories = undefined;
    this.#save();
    return listed.flatMap(({ path, isNew }) => (isNew ? fromRaw(path) : []));
  }

  #updated(path: string, now: Found, writerOf: (path: string) => Writer): OutsideFile {
    const last = this.files.get(path);
    if (last?.kind === now.kind && last.stamp === now.stamp) return last;
    const by = writerOf(path);
    if (!last || now.kind === "repository") return { ...now, madeBy: by, by };
    const known = { ...now, madeBy: last.madeBy, by: last.by };
    if (by !== "checks") return { ...known, by };
    // The checks may have added to a file of the user's, such as a database.
    if (known.by === "user") return looksLikeOutput(path) ? { ...known, by } : known;
    // The agent may have run the build that the checks run too. Elsewhere, a check has only formatted the agent's file.
    const isInOutput = [path, ...foldersAbove(path)].some((each) => this.files.get(each)?.madeBy === "checks");
    return isInOutput || looksLikeOutput(path) ? { ...known, by } : known;
  }

  /** Adds a path and all below it to `found`. Returns how many entries that made, those in repositories aside. */
  #walk(path: string, found: Map<string, Found>, isInRepository = false): number {
    const { root } = this.#git;
    const stats = path === this.#home || found.has(path) ? undefined : statFile(onDisk(root, path));
    const tool = stats && toolKindOf(root, path, stats.isDirectory());
    if (!stats || tool === "cache") return 0;
    if (tool) found.set(path, { kind: tool, stamp: "" });
    else if (stats.isDirectory()) return this.#walkFolder(path, found, isInRepository);
    else if (isFileOrLink(stats))
      found.set(path, { kind: "file", stamp: `${stats.mtimeMs} ${stats.size} ${stats.mode} ${stats.ino}` });
    return 1;
  }

  #walkFolder(path: string, found: Map<string, Found>, isInRepository: boolean): number {
    const bulk = (): number => {
      for (const each of found.keys()) if (each.startsWith(`${path}/`)) found.delete(each);
      found.set(path, { kind: "bulk", stamp: "" });
      return 1;
    };
    if (this.files.get(path)?.kind === "bulk") return bulk();
    const names = rawNamesIn(onDisk(this.#git.root, path));
    const isRepository = names.includes(".git");
    const isCounted = !isRepository && !isInRepository;
    found.set(path, { kind: isRepository ? "repository" : "folder", stamp: "" });
    let entries = 1;
    for (const name of names) {
      if (name !== ".git") entries += this.#walk(`${path}/${name}`, found, !isCounted);
      if (isCounted && Math.max(entries, names.length) > MOST_ENTRIES) return bulk();
    }
    return isCounted ? entries : 1;
  }

  /** Lists the submodules and the skipped files. Only a project with submodules gains or loses them during a run. */
  async #listTracked(): Promise<void> {
    if (this.#unwatched && this.#submodules.length === 0 && !existsSync(join(this.#git.root, ".gitmodules"))) return;
    const lines = nulSplit(
      (await this.#git.bytes(["ls-files", "-zv", "--stage"], { index: this.#index })).toString("latin1"),
    );
    const pathsOf = (pattern: RegExp): string[] =>
      lines.flatMap((line) => (pattern.test(line) ? line.slice(line.indexOf("\t") + 1) : []));
    this.#submodules = pathsOf(/^. 160000 /);
    this.#unwatched = pathsOf(/^[a-zS] /);
  }

  #save(): void {
    const { files, uncommitted, since } = this;
    const text = JSON.stringify({
      files: [...files],
      uncommitted,
      submodules: this.#submodules,
      since,
    } satisfies Stored);
    if (text !== this.#saved) replaceFile(this.#record, text);
    this.#saved = text;
  }
}

/** Says why a commit lacks each of these files that the run wrote. The `paths` are raw. */
export async function explainLeftOut({ git, authors }: Snapshots, paths: string[]): Promise<LeftOutFile[]> {
  const known = paths.map((path) => ({ path, why: knownReason(authors, path) }));
  const rules = await git.ignoreRules(known.flatMap(({ path, why }) => (why === null ? fromRaw(path) : [])));
  return known.map(({ path, why }) => {
    const { kind, madeBy } = authors.files.get(path) ?? {};
    const otherwise = kind
      ? "kept out of git as a secret, as too large, or because git ignored it at the start"
      : "not committed as it is, as after `git rm --cached`, a refusing hook, assume-unchanged, skip-worktree or core.fileMode=false";
    const rule = rules.get(fromRaw(path));
    const isIgnored = rule && !rule.pattern.startsWith("!");
    const reason = why ?? (isIgnored ? `ignored by \`${rule.pattern}\` in ${rule.source}` : otherwise);
    return {
      path: fromRaw(path) + (kind === "folder" || kind === "repository" ? "/" : ""),
      why: why === null && madeBy === "user" ? `a change to the user's own file, ${reason}` : reason,
    };
  });
}

/** Returns null where git's ignore rules may have the reason. */
function knownReason(authors: FileAuthors, path: string): string | null {
  const { kind, by } = authors.files.get(path) ?? {};
  const above = authors.repositoryAbove(path);
  if (by === "checks") return "earlier output of the checks, which they no longer write";
  if (above && authors.isSubmodule(above))
    return `in the submodule ${fromRaw(above)}, of which a commit holds only a commit id`;
  if (above) return `not committed in the repository ${fromRaw(above)}`;
  if (kind === "repository") return "a git repository of its own, whose files git does not commit while it has a .git";
  if (!isUtf8Path(path)) return "its name is not UTF-8";
  if (authors.isUnwatched(path)) return "marked assume-unchanged or skip-worktree";
  if (kind === "gone") return "removed, though it is the user's and is not in git";
  return kind === "folder" ? "an empty folder, which git cannot hold" : null;
}
