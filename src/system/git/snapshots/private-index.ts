import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { statFile } from "../../files/inspect.ts";
import { programsStarted } from "../../process/supervisor.ts";
import { defaultExcludesFile } from "../default-excludes.ts";
import { type Change, type Git, reversed } from "../git.ts";
import type { HeldBack } from "../secrets/held-back.ts";
import type { Difference, Exclusions } from "./exclusions.ts";

/** A scan is reused for this long. An edit in that time counts as one that came just after the next snapshot. */
const FRESH_MS = 500;

/** Snapshots are made through this index, so that the user's own is never touched. It holds the last snapshot. */
export class PrivateIndex {
  readonly git: Git;
  readonly file: string;
  readonly exclusions: Exclusions;
  readonly #heldBack: HeldBack;
  /** The paths that a person edited while the run was stopped. Snapshots leave them out until the next baseline. */
  readonly userEdits = new Set<string>();
  /** The last scan of the whole work tree, with the differences that it found and that are not in the index yet. */
  #lastScan: { at: number; programs: number; found: Difference[] } | undefined;

  constructor(git: Git, folder: string, exclusions: Exclusions, heldBack: HeldBack) {
    this.git = git;
    this.file = join(folder, "index");
    this.exclusions = exclusions;
    this.#heldBack = heldBack;
  }

  /** `home` is the folder of Ralph's own records, if it is in the project. */
  async open(home: string | null): Promise<void> {
    rmSync(`${this.file}.lock`, { force: true });
    if (!existsSync(this.file)) await this.#seed(home);
  }

  async excludeUserEdits(since: number): Promise<void> {
    const later = (await this.differences()).filter(({ path }) => this.#changedAt(path) > since);
    this.userEdits.clear();
    for (const { path } of later) this.userEdits.add(path);
  }

  /** Scans the work tree for somebody's work that the index lacks. */
  async differences(): Promise<Difference[]> {
    const programs = programsStarted();
    const found = await this.#differencesIn([]);
    this.#lastScan = { at: performance.now(), programs, found };
    return found;
  }

  /** Scans only `path`, if nothing else can have changed since the last scan. Otherwise it resolves to null. */
  async differencesSinceScan(path: string | null): Promise<Difference[] | null> {
    const scan = this.#lastScan;
    if (scan?.programs !== programsStarted() || performance.now() - scan.at > FRESH_MS) return null;
    if (this.exclusions.filter(scan.found).some((each) => each.path !== path)) return null;
    return path === null || path.startsWith("../") ? [] : this.#differencesIn([`:(literal)${path}`]);
  }

  /** Adds the differences, and resolves to the tree that the index then holds. */
  async addToIndex(differences: Difference[]): Promise<string> {
    await this.#heldBack.addToIndex(differences, this.file);
    if (this.#lastScan) this.#lastScan.found = [];
    return this.git.run(["write-tree"], { index: this.file });
  }

  /** Reverts these changes in the index, and keeps their files out of later snapshots as output of the checks. */
  async excludeAsOutput(changes: readonly Change[]): Promise<void> {
    if (changes.length > 0) this.#lastScan = undefined;
    await this.git.setEntries(changes.map(reversed), this.file);
    for (const { path, from } of changes) this.exclusions.addOutput({ path, isNew: from === null });
    this.exclusions.save(false);
  }

  async #differencesIn(pathspecs: string[]): Promise<Difference[]> {
    const excludes = [`--exclude-from=${defaultExcludesFile(dirname(this.file))}`, "--exclude-standard"];
    const listed = await this.git.lsFiles(["-t", "--others", "--modified", ...excludes, "--", ...pathspecs], this.file);
    const all = listed.map((line) => ({ path: line.slice(2), isNew: line.startsWith("?") }));
    const changed = all.filter(({ path }) => !this.#heldBack.isUnchanged(path));
    const files = this.exclusions
      .filter(changed)
      .filter(({ path }) => !this.userEdits.has(path) && !path.endsWith("/"));
    // Removals come first, so that a file can give way to a folder of the same name.
    return files.toSorted((a, b) => Number(a.isNew) - Number(b.isNew));
  }

  /** Starts from the user's index, for its tracked files and its cache of file times. */
  async #seed(home: string | null): Promise<void> {
    // If the agent rewrites .gitignore, the files that it hid must not become work to commit, or to shelve.
    for (const line of await this.git.status("--ignored=matching", "--ignore-submodules=all"))
      if (line.startsWith("!! ")) this.exclusions.exclude(line.slice(3));
    if (home) this.exclusions.exclude(`${home}/`);
    this.exclusions.save(false);
    await this.#heldBack.noteIgnoredFiles();

    const theirs = await this.git.locate("--git-path", "index");
    // Git trusts an entry only if it is older than the index file, so the copy must not look newer.
    if (existsSync(theirs)) cpSync(theirs, this.file, { preserveTimestamps: true });
  }

  /** A deleted file has the time of its nearest folder. */
  #changedAt(path: string): number {
    return statFile(join(this.git.root, path))?.ctimeMs ?? this.#changedAt(dirname(path));
  }
}
