import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { CheckResult } from "../../../core/checks.ts";
import type { Snapshot } from "../../../core/events.ts";
import { digest } from "../../digest.ts";
import { statFile } from "../../files/inspect.ts";
import { isNotesFile } from "../../files/notes-files.ts";
import { ignoringErrors } from "../../ignore-errors.ts";
import { GENERATED_GLOBS } from "../default-excludes.ts";
import type { Change, Git } from "../git.ts";
import { RALPH_IDENTITY } from "../repository.ts";
import { SafeWriter } from "../restore/safe-writer.ts";
import { ALLOW_ALL, CommitRules } from "../secrets/commit-rules.ts";
import { HeldBack } from "../secrets/held-back.ts";
import { ExactFiles } from "./exact-files.ts";
import { Exclusions } from "./exclusions.ts";
import { FileAuthors } from "./file-authors.ts";
import { NestedRepositories, nestedFingerprints } from "./nested.ts";
import { excludeOutput, PrivateIndex, watchChecks } from "./private-index.ts";

/** All of these paths are from the top of the work tree. */
export interface SpecialPaths {
  /** The task list is, has been or may come to be in these files. A list that is a folder can gain more at any time. */
  readonly tasks: string[];
  /** A person may edit these files while the loop runs: prompts, signs and tasks. */
  readonly tunable: string[];
  /** Ralph's own records are in this folder. It is null if they are outside the project. */
  home: string | null;
}

/** Records the state of a work tree as git trees. */
export class Snapshots {
  readonly git: Git;
  readonly index: string;
  readonly special: SpecialPaths;
  /** All of a run's work trees share this folder, while each has a `folder` of its own. */
  readonly records: string;
  readonly safeWriter: SafeWriter;
  readonly authors: FileAuthors;
  readonly nested: NestedRepositories;
  readonly rules: CommitRules;
  readonly heldBack: HeldBack;
  readonly exact: ExactFiles;
  readonly exclusions: Exclusions;
  /** Changes made after this moment are a person's. The next baseline resets it. */
  userEditsSince: number | null = null;
  readonly #folder: string;
  readonly #private: PrivateIndex;
  #lastTree: string | undefined;
  /** Fingerprints are taken against this tree, which the first snapshot of a run sets. */
  #origin: string | null;
  /** The checks last ran on this state. They may also depend on the files that are `outside` the snapshot. */
  #checked: { checkPrint: string; results: CheckResult[]; outside: string[]; at: number } | undefined;

  constructor(
    git: Git,
    folder: string,
    special: SpecialPaths,
    origin: Snapshot | null,
    records = folder,
    policy = ALLOW_ALL,
  ) {
    mkdirSync(folder, { recursive: true });
    this.git = git;
    this.special = special;
    this.records = records;
    this.safeWriter = new SafeWriter(git, records);
    this.#folder = folder;
    this.exclusions = new Exclusions(git.root, join(folder, "left-out.json"));
    this.rules = new CommitRules(git, folder, policy);
    this.heldBack = new HeldBack(git, folder, this.rules, special.tunable);
    this.exact = new ExactFiles(git, records, this.exclusions);
    this.index = join(folder, "index");
    this.authors = new FileAuthors(git, { index: this.index, folder, home: special.home });
    this.#private = new PrivateIndex(git, this.index, this.exclusions, this.heldBack, this.authors);
    const plain = { tasks: [], tunable: [], home: null };
    this.nested = new NestedRepositories(
      this,
      folder,
      (inner, own) => new Snapshots(inner, own, plain, null, records, policy),
    );
    this.#origin = origin?.tree ?? null;
  }

  /** Call this first. `stoppedAt` is when a stopped run's last process ended, so later changes are a person's. */
  async open(stoppedAt: number | null): Promise<void> {
    await this.#private.open(this.special.home);
    if (stoppedAt !== null) await this.excludeUserEdits(stoppedAt);
    // After a crash in the middle of the checks, whatever has changed since the last snapshot is their output.
    if (this.#private.exclusions.checksRunning)
      await excludeOutput(this.#private, { work: [], tunable: this.special.tunable }, []);
  }

  /** Keeps what has changed since a moment out of the snapshots, as a person's edits. */
  async excludeUserEdits(since: number): Promise<void> {
    await this.#private.excludeUserEdits(since);
    this.userEditsSince = since;
    for (const inner of this.nested.taken) await inner.excludeUserEdits(since);
  }

  isUserEdit(path: string): boolean {
    return this.#private.userEdits.has(path);
  }

  /** Lets the snapshots show what a person did while the run was stopped. */
  includeUserEdits(): void {
    this.#private.userEdits.clear();
    this.userEditsSince = null;
    for (const inner of this.nested.taken) inner.includeUserEdits();
  }

  take(): Promise<Snapshot> {
    const tree = this.#private.differences().then((found) => this.#private.addToIndex(found));
    // Git is walking the work tree by now, so the two walks overlap.
    return this.#snapshotOf(tree, this.exact.touchedFiles());
  }

  /** Works like `take`, when Ralph has edited only the task list since `last`. It usually reads only that file. */
  async takeAfterTaskEdits(last: Snapshot): Promise<Snapshot> {
    const found = last.tree === this.#lastTree ? await this.#private.differencesSinceScan(this.special.tasks) : null;
    if (!found) return this.take();
    return this.#snapshotOf(found.length > 0 ? this.#private.addToIndex(found) : last.tree);
  }

  /** Works like `take`, when no file has changed since `last`, though HEAD and the user's index may have. */
  takeAfterCommit(last: Snapshot): Promise<Snapshot> {
    return this.#snapshotOf(last.tree);
  }

  async #snapshotOf(files: string | Promise<string>, touched: string[] = []): Promise<Snapshot> {
    const [tree, head, index] = await Promise.all([files, this.git.head(), this.git.indexTree()]);
    this.#origin ??= tree;
    this.#lastTree = tree;
    const exact = await this.exact.record(tree, this.index, touched);
    const nested = await this.nested.take();
    return { tree, head, index, exact, ...nested, ...(await this.#fingerprints(tree, nested)) };
  }

  /** Lists the new files that git would add and the last snapshot left out, except those that tools make again. */
  async excludedNewFiles(): Promise<string[]> {
    const excluded = GENERATED_GLOBS.map((glob) => `--exclude=${glob}`);
    const listed = await this.git.lsFiles(["--others", "--exclude-standard", ...excluded], this.index);
    return this.#private.exclusions.filter(listed.map((path) => ({ path, isNew: true }))).map(({ path }) => path);
  }

  /** Remembers the files that the checks have just run on, and their results there. */
  async noteChecked({ checkPrint }: Snapshot, results: CheckResult[], outside?: string[]): Promise<void> {
    this.#checked = {
      checkPrint,
      results,
      outside: outside ?? (await this.authors.scan("checks")),
      at: Date.now() + 1,
    };
  }

  forgetChecked(): void {
    this.#checked = undefined;
  }

  /** Resolves to the latest result of each check that has run on these files, with the same ignored files around them. */
  async resultsOn(files: Snapshot): Promise<CheckResult[]> {
    return ((await this.isAsChecked(files)) && this.#checked?.results) || [];
  }

  /** Says whether the checks last ran on these files, and the ignored files and dependencies are still the same. */
  async isAsChecked({ checkPrint }: Snapshot): Promise<boolean> {
    // A submodule's files are in no listing.
    if (this.#checked?.checkPrint !== checkPrint || existsSync(join(this.git.root, ".gitmodules"))) return false;
    const { outside, at } = this.#checked;
    const isTouched = (path: string): boolean => {
      if (this.special.tasks.includes(path)) return false;
      const file = join(this.git.root, path);
      const stats = statFile(file);
      if (!stats || stats.ctimeMs > at) return true;
      return stats.isDirectory() && readdirSync(file).some((name) => isTouched(join(path, name)));
    };
    // A folder that cannot be read may hold anything, so it counts as touched.
    return (
      isDeepStrictEqual(await this.pathsOutside(), outside) && ignoringErrors(() => outside.some(isTouched)) === false
    );
  }

  /** Lists the paths that no snapshot has. A folder that holds nothing else is one path. */
  pathsOutside(): Promise<string[]> {
    return this.git.lsFiles(["--others", "--directory"], this.index);
  }

  /** Lists each file that no snapshot has, except Ralph's own records and what the `excluded` globs match. */
  filesOutside(excluded: string[]): Promise<string[]> {
    const { home } = this.special;
    const globs = home ? [...excluded, `/${home}/`] : excluded;
    return this.git.lsFiles(["--others", ...globs.map((glob) => `--exclude=${glob}`)], this.index);
  }

  /** Applies changes to `base`. Those paths, and the paths in `more`, get the bytes and modes of the last snapshot. */
  async patch(base: Snapshot, changes: readonly Change[], more: string[] = []): Promise<Snapshot> {
    const tree = await this.patchTree(base.tree, changes);
    const exact = this.exact.patch(base, [...changes.map(({ path }) => path), ...more]);
    return { ...base, tree, exact, ...(await this.#fingerprints(tree, base)) };
  }

  patchTree(base: string | null, changes: readonly Change[]): Promise<string> {
    return this.#editTree(base, (index) => this.git.setEntries(changes, index));
  }

  /** Returns the tree `base` with the task list as the work tree has it, and any secret in the list blanked. */
  withList(base: string): Promise<string> {
    return this.#editTree(base, (index) => this.heldBack.addBlanked(this.special.tasks, index));
  }

  /** Says whether the task list is in the snapshots. One that git ignores is not. */
  async holdsList(): Promise<boolean> {
    const [list] = this.special.tasks;
    return list !== undefined && (await this.git.constant(["check-ignore", "--quiet", "--", `./${list}`])) === null;
  }

  async #editTree(base: string | null, edit: (index: string) => Promise<void>): Promise<string> {
    const index = join(this.#folder, `scratch-index-${randomUUID()}`);
    try {
      await this.git.run(["read-tree", await this.git.treeish(base)], { index });
      await edit(index);
      return await this.git.run(["write-tree"], { index });
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** Makes a snapshot a commit on top of its head. */
  store({ tree, head }: Pick<Snapshot, "tree" | "head">, message: string): Promise<string> {
    const args = ["commit-tree", "--no-gpg-sign", ...(head ? ["-p", head] : []), tree];
    return this.git.run(args, { input: message, env: RALPH_IDENTITY });
  }

  /** Stores a snapshot under a ref, which keeps it from garbage collection. Returns the commit. */
  async keep(ref: string, snapshot: Pick<Snapshot, "tree" | "head">, message: string): Promise<string> {
    const commit = await this.store(snapshot, message);
    await this.git.setRef(ref, commit);
    return commit;
  }

  /** Says whether a change to this path is work, unlike one to the task list, the agent's log or a prompt. */
  isWork(path: string): boolean {
    const { tasks, tunable } = this.special;
    return !tasks.includes(path) && !isNotesFile(path) && !tunable.includes(path);
  }

  /** Runs the checks as `watchChecks` does, and watches the nested repositories too. */
  whileChecking(work: readonly Change[], runChecks: () => Promise<unknown>): Promise<boolean> {
    const run = { work, tunable: this.special.tunable };
    return watchChecks(this.#private, run, () => this.nested.whileChecking(runChecks));
  }

  /** Takes new files out of the last snapshot, and keeps them out of later ones as it does the checks' output. */
  leaveOut(created: readonly Change[]): Promise<void> {
    return this.#private.excludeAsOutput(created);
  }

  async #fingerprints(
    tree: string,
    nested: Pick<Snapshot, "nested">,
  ): Promise<Pick<Snapshot, "checkPrint" | "workPrint">> {
    const checked = (await this.git.diff(this.#origin, tree)).filter(({ path }) => !this.special.tasks.includes(path));
    const work = checked.filter(({ path }) => this.isWork(path));
    const more = nestedFingerprints(nested);
    return {
      checkPrint: digest(JSON.stringify([...checked, ...more.checked])),
      workPrint: digest(JSON.stringify([...work, ...more.work])),
    };
  }
}

/** Two states have the same fingerprint if an iteration from one to the other would have brought nothing new. */
export function idleFingerprint(files: Snapshot, planContent: string): string {
  return digest(files.workPrint + planContent);
}
