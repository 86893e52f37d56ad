import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { mixedFolder, outputFolder } from "../../files/generated.ts";
import { statFile } from "../../files/inspect.ts";
import { fromRaw, isUtf8Path } from "../../files/raw-paths.ts";
import { programsStarted } from "../../process/supervisor.ts";
import { defaultExcludesFile } from "../default-excludes.ts";
import { type Change, type Git, nulSplit, reversed } from "../git.ts";
import type { HeldBack } from "../secrets/held-back.ts";
import type { Difference, Exclusions } from "./exclusions.ts";
import type { FileAuthors } from "./file-authors.ts";
import { FRESH_MS } from "./work-tree-listing.ts";

/** Git matches every file against every pathspec, so with more than this it is quicker to give none. */
const MOST_PATHSPECS = 50;
/** With these variables, a pathspec means only itself, whatever the user's environment says. */
const LITERAL_PATHS = { GIT_LITERAL_PATHSPECS: "1", GIT_GLOB_PATHSPECS: "0", GIT_ICASE_PATHSPECS: "0" };

/** Snapshots are made through this index, so that the user's own is never touched. It holds the last snapshot. */
export class PrivateIndex {
  readonly git: Git;
  readonly file: string;
  readonly exclusions: Exclusions;
  readonly #heldBack: HeldBack;
  readonly #authors: FileAuthors;
  /** A person edited these paths while the run was stopped. Snapshots leave them out until the next baseline. */
  readonly userEdits = new Set<string>();
  /** The last scan of the whole work tree is kept, with the differences from it that are not in the index yet. */
  #lastScan: { at: number; programs: number; found: Difference[] } | undefined;

  constructor(git: Git, file: string, exclusions: Exclusions, heldBack: HeldBack, authors: FileAuthors) {
    this.git = git;
    this.file = file;
    this.exclusions = exclusions;
    this.#heldBack = heldBack;
    this.#authors = authors;
  }

  /**
   * Starts a new index from the user's, for its tracked files and its cache of file times. `home` is the folder of
   * Ralph's own records, if it is in the project.
   */
  async open(home: string | null): Promise<void> {
    rmSync(`${this.file}.lock`, { force: true });
    if (existsSync(this.file)) return;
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

  async excludeUserEdits(since: number): Promise<void> {
    const later = (await this.differences()).filter(({ path }) => this.#changedAt(path) > since);
    this.userEdits.clear();
    for (const { path } of later) this.userEdits.add(path);
  }

  /** Scans the work tree for somebody's work that the index lacks. */
  async differences(): Promise<Difference[]> {
    const programs = programsStarted();
    const found = this.#workAmong(await this.#listAll());
    this.#lastScan = { at: performance.now(), programs, found };
    return found;
  }

  /** Scans only `paths`, if nothing else can have changed since the last scan. Otherwise it resolves to null. */
  async differencesSinceScan(paths: string[]): Promise<Difference[] | null> {
    const scan = this.#lastScan;
    if (scan?.programs !== programsStarted() || performance.now() - scan.at > FRESH_MS) return null;
    if (this.exclusions.filter(scan.found).some(({ path }) => !paths.includes(path))) return null;
    const inside = paths.filter((path) => !path.startsWith("../"));
    return inside.length === 0 ? [] : this.#workAmong(await this.#list(["--others", "--modified"], inside));
  }

  /** Adds the differences, and resolves to the tree that the index then holds. */
  async addToIndex(differences: Difference[]): Promise<string> {
    const { listing } = this.#authors;
    const tree = await listing.whileAdding(differences, async () => {
      await this.#heldBack.addToIndex(differences, this.file);
      return this.git.run(["write-tree"], { index: this.file });
    });
    if (differences.some(({ path }) => this.#heldBack.has(path))) listing.forget();
    if (this.#lastScan) this.#lastScan.found = [];
    return tree;
  }

  /** Reverts these changes in the index, and keeps their files out of later snapshots as output of the checks. */
  async excludeAsOutput(changes: readonly Change[]): Promise<void> {
    if (changes.length > 0) this.#lastScan = undefined;
    await this.git.setEntries(changes.map(reversed), this.file);
    for (const { path, from } of changes) this.exclusions.addOutput({ path, isNew: from === null });
    this.exclusions.save(false);
  }

  /** Lists the differences that no rule ignores. Git applies the rules only where the shared listing has new files. */
  async #listAll(): Promise<Difference[]> {
    const { listing, watchesAll } = this.#authors;
    // The listing hides a folder that has replaced a tracked file, and a file that git skips gives no sign of that.
    if (!watchesAll) {
      listing.forget();
      return this.#list(["--others", "--modified"], []);
    }
    const listed = await listing.list();
    const all = listed.map(({ path, isNew }) => ({ path: fromRaw(path), isNew }));
    const mayHoldNew = ({ path, isNew }: Difference): boolean =>
      isNew ? !this.exclusions.isExcluded(path) : statFile(join(this.git.root, path))?.isDirectory() === true;
    const places = all.filter(mayHoldNew).map(({ path }) => path.replace(/\/$/, ""));
    const canName = places.length <= MOST_PATHSPECS && listed.every(({ path }) => isUtf8Path(path));
    const added = places.length > 0 ? await this.#list(["--others"], canName ? places : []) : [];
    return [...all.filter(({ isNew }) => !isNew), ...added];
  }

  /** Lists the whole work tree if there are no `paths`. */
  async #list(kinds: string[], paths: string[]): Promise<Difference[]> {
    const excludes = [`--exclude-from=${defaultExcludesFile(dirname(this.file))}`, "--exclude-standard"];
    const args = ["ls-files", "-zt", ...kinds, ...excludes, "--", ...paths];
    const listed = nulSplit(await this.git.run(args, { index: this.file, env: LITERAL_PATHS }));
    return listed.map((line) => ({ path: line.slice(2), isNew: line.startsWith("?") }));
  }

  #workAmong(all: Difference[]): Difference[] {
    const changed = all.filter(({ path }) => !this.#heldBack.isUnchanged(path));
    const files = this.exclusions
      .filter(changed)
      .filter(({ path }) => !this.userEdits.has(path) && !path.endsWith("/"));
    // Removals come first, so that a file can give way to a folder of the same name.
    return files.toSorted((a, b) => Number(a.isNew) - Number(b.isNew));
  }

  /** A deleted file has the time of its nearest folder. */
  #changedAt(path: string): number {
    return statFile(join(this.git.root, path))?.ctimeMs ?? this.#changedAt(dirname(path));
  }
}

interface CheckRun {
  /** The agent made these changes before the checks ran. */
  work: readonly Change[];
  /** A person may edit these files while the checks run, so they never count as output. */
  tunable: string[];
}

/**
 * Runs the checks, right after a snapshot, and keeps what they write out of later snapshots. Resolves to whether the
 * next snapshot will differ, because a check may reformat the agent's work, or show it to be output.
 */
export async function watchChecks(
  index: PrivateIndex,
  run: CheckRun,
  runChecks: () => Promise<unknown>,
): Promise<boolean> {
  const { exclusions, git } = index;
  const mayBeOutput = ({ path, to }: Change): boolean =>
    to !== null &&
    Boolean(exclusions.createdByChecks(path) || outputFolder(git.root, path) || mixedFolder(git.root, path));
  const suspects = run.work
    .filter(mayBeOutput)
    .map((change) => ({ change, before: exclusions.signatureOf(change.path) }));
  const rewritten = (): Change[] =>
    suspects.flatMap(({ change, before }) => (exclusions.signatureOf(change.path) === before ? [] : change));
  exclusions.save(true);
  await runChecks().catch(async (error: unknown) => {
    await excludeOutput(index, run, rewritten());
    throw error;
  });
  return excludeOutput(index, run, rewritten());
}

/**
 * Excludes what has changed since the last snapshot. `rewritten` is the agent's work that the checks wrote again. A file
 * in doubt counts as work, because output in a commit does less harm than source that is missing from it.
 */
export async function excludeOutput(index: PrivateIndex, run: CheckRun, rewritten: Change[]): Promise<boolean> {
  const { exclusions, git } = index;
  const isTracked = async (folder: string): Promise<boolean> =>
    Boolean(await git.ask(["ls-tree", "HEAD", "--", `:(literal)${folder}`]));
  const worked = new Set(run.work.map(({ path }) => path));
  const written = (await index.differences()).filter(({ path }) => !run.tunable.includes(path));
  const outputFolders = new Set<string | null>();
  for (const folder of new Set([...written, ...rewritten].flatMap(({ path }) => outputFolder(git.root, path) ?? []))) {
    if (await isTracked(folder)) continue;
    outputFolders.add(folder);
    exclusions.exclude(folder);
  }
  for (const difference of written) {
    const inExcludedFolder = difference.isNew && outputFolders.has(outputFolder(git.root, difference.path));
    if (!worked.has(difference.path) && !inExcludedFolder) exclusions.addOutput(difference);
  }
  for (const folder of new Set(rewritten.flatMap(({ path }) => mixedFolder(git.root, path) ?? []))) {
    if (exclusions.holdsCreated(folder) && !(await isTracked(folder))) outputFolders.add(folder);
  }

  // The agent ran the build itself, so its snapshot has files that the checks have now shown to be their output.
  const output = rewritten.filter(
    ({ path }) =>
      exclusions.createdByChecks(path) ||
      outputFolders.has(outputFolder(git.root, path) ?? mixedFolder(git.root, path)),
  );
  await index.excludeAsOutput(output);
  return output.length > 0 || written.some(({ path }) => worked.has(path));
}
