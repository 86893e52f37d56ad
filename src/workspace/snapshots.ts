import { isUtf8 } from "node:buffer";
import { createHash, randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import type { Snapshot } from "../core/events.ts";
import { type Change, type Git, nulSplit, reversed } from "./git.ts";
import { BY_PRODUCTS, type Difference, LeftOut, NEVER_KEPT, statFile } from "./left-out.ts";
import { RALPH_IDENTITY } from "./repository.ts";
import { Surroundings } from "./surroundings.ts";

/** Paths, from the top of the work tree, that get special care. */
export interface SpecialPaths {
  tasks: string | null;
  /** The files that a person may tune while the loop runs: prompts, signs and tasks. */
  tunable: string[];
  /** Ralph's own records, if they are in the project. */
  home: string | null;
}

/** The work tree as git trees, made through a private index so that the user's own is never touched. */
export class Snapshots {
  readonly git: Git;
  readonly index: string;
  readonly special: SpecialPaths;
  /** From when, until the next survey, changes are a person's. */
  heldSince: number | null = null;
  readonly #folder: string;
  readonly #leftOut: LeftOut;
  /** A person's edits to a stopped run, which wait for the survey. */
  #held = new Set<string>();
  /** The tree that prints are taken against. The first snapshot of a run sets it. */
  #origin: string | null;
  /** Git's last listing had a name that may not be UTF-8. */
  #metOddName = false;
  #checked: { checkPrint: string; surroundings: Surroundings } | undefined;

  constructor(git: Git, folder: string, special: SpecialPaths, origin: Snapshot | null) {
    mkdirSync(folder, { recursive: true });
    this.git = git;
    this.index = join(folder, "index");
    this.special = special;
    this.#folder = folder;
    this.#leftOut = new LeftOut(git.root, join(folder, "left-out.json"));
    this.#origin = origin?.tree ?? null;
  }

  /** Call it first. `stoppedAt` is when a stopped run's last process ended: what changed later is a person's. */
  async open(stoppedAt: number | null): Promise<void> {
    writeFileSync(join(this.#folder, "exclude"), NEVER_KEPT);
    rmSync(`${this.index}.lock`, { force: true });
    if (!existsSync(this.index)) await this.#seed();
    if (stoppedAt !== null) await this.hold(stoppedAt);
    if (this.#leftOut.checksRunning) await this.#noteOutput([], []);
  }

  /** Keeps what has changed since a moment out of the snapshots, as a person's edits. */
  async hold(since: number): Promise<void> {
    const later = (await this.#differences()).filter(({ path }) => this.#changedAt(path) > since);
    this.#held = new Set(later.map(({ path }) => path));
    this.heldSince = since;
  }

  isHeld(path: string): boolean {
    return this.#held.has(path);
  }

  /** From now on, snapshots show what a person did while the run was stopped. */
  admitHeld(): void {
    this.#held.clear();
    this.heldSince = null;
  }

  async take(): Promise<Snapshot> {
    const [tree, head, index] = await Promise.all([this.#writeTree(), this.git.head(), this.git.ask(["write-tree"])]);
    this.#origin ??= tree;
    return { tree, head, index, ...(await this.#prints(tree)) };
  }

  /** What git would take in and the last snapshot did not: secrets, dependencies and the checks' output. */
  async leftOut(): Promise<string[]> {
    const args = [
      "ls-files",
      "-z",
      "--others",
      "--modified",
      "--exclude-standard",
      "--directory",
      "--no-empty-directory",
    ];
    return nulSplit(await this.git.run(args, { index: this.index }));
  }

  /** Of those, the new files that somebody made and that nothing makes again. */
  async unkept(): Promise<string[]> {
    const excluded = BY_PRODUCTS.map((glob) => `--exclude=${glob}`);
    const listed = await this.git.run(["ls-files", "-z", "--others", "--exclude-standard", ...excluded], {
      index: this.index,
    });
    return this.#leftOut.filter(nulSplit(listed).map((path) => ({ path, isNew: true }))).map(({ path }) => path);
  }

  /** The files that changed after a moment, and that the last snapshot missed because their names are not UTF-8. */
  async unreadableSince(since: number): Promise<string[]> {
    if (!this.#metOddName) return [];
    const paths = await this.git.rawPaths(this.#listing(), { index: this.index });
    const changedAt = (path: Buffer): number =>
      statFile(Buffer.concat([Buffer.from(`${this.git.root}/`), path]))?.ctimeMs ?? this.#changedAt(String(path));
    return paths.filter((path) => !isUtf8(path) && changedAt(path) > since).map(String);
  }

  /** Call it when the checks have just run on these files. */
  async noteChecked({ checkPrint }: Snapshot): Promise<void> {
    this.#checked = { checkPrint, surroundings: new Surroundings(this.git.root, await this.unseen()) };
  }

  /** Whether the checks last ran on these files, with all that lies around them as it is now. */
  async isAsChecked({ checkPrint }: Snapshot): Promise<boolean> {
    // A submodule's files are in no listing.
    if (this.#checked?.checkPrint !== checkPrint || existsSync(join(this.git.root, ".gitmodules"))) return false;
    return this.#checked.surroundings.areUntouched(await this.unseen(), this.special.tasks);
  }

  /** What no snapshot has. A folder that holds nothing else is one path. */
  async unseen(): Promise<string[]> {
    return nulSplit(await this.git.run(["ls-files", "-z", "--others", "--directory"], { index: this.index }));
  }

  /** `base`, with some paths changed. */
  async patch(base: Snapshot, changes: readonly Change[]): Promise<Snapshot> {
    const tree = await this.patchTree(base.tree, changes);
    return { ...base, tree, ...(await this.#prints(tree)) };
  }

  patchTree(base: string | null, changes: readonly Change[]): Promise<string> {
    return this.#editTree(base, (index) => this.git.setEntries(changes, index));
  }

  /** `base`, with one path as the work tree has it. */
  withFile(base: string, path: string): Promise<string> {
    return this.#editTree(base, (index) => this.git.add([path], index));
  }

  /** Whether the task list is in the snapshots. One that git ignores is not. */
  async holdsList(): Promise<boolean> {
    const list = this.special.tasks;
    return list !== null && (await this.git.constant(["check-ignore", "--quiet", "--", `./${list}`])) === null;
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
    await this.git.run(["update-ref", ref, commit]);
    return commit;
  }

  /**
   * Runs checks, right after a snapshot, and keeps what they write out of later snapshots. `work` is what the agent
   * changed. Resolves to whether the next snapshot will differ: a check may reformat that work, or show it to be output.
   */
  async whileChecking(work: readonly Change[], runChecks: () => Promise<void>): Promise<boolean> {
    const leftOut = this.#leftOut;
    const suspects = work
      .filter(
        ({ path, to }) =>
          to && (leftOut.createdByChecks(path) || leftOut.outputFolder(path) || leftOut.mixedFolder(path)),
      )
      .map((change) => ({ change, stamp: leftOut.stamp(change.path) }));
    const rewritten = (): Change[] =>
      suspects.flatMap(({ change, stamp }) => (leftOut.stamp(change.path) === stamp ? [] : change));
    leftOut.save(true);
    await runChecks().catch(async (error: unknown) => {
      await this.#noteOutput(work, rewritten());
      throw error;
    });
    return this.#noteOutput(work, rewritten());
  }

  /** Where it is in doubt, a file is the agent's work: output in a commit does less harm than source left out of it. */
  async #noteOutput(work: readonly Change[], rewritten: Change[]): Promise<boolean> {
    const leftOut = this.#leftOut;
    const worked = new Set(work.map(({ path }) => path));
    const written = (await this.#differences()).filter(({ path }) => !this.special.tunable.includes(path));
    const outputFolders = new Set<string | null>();
    for (const folder of new Set([...written, ...rewritten].flatMap(({ path }) => leftOut.outputFolder(path) ?? []))) {
      if (await this.#isTracked(folder)) continue;
      outputFolders.add(folder);
      leftOut.close(folder);
    }
    for (const difference of written) {
      const inClosedFolder = difference.isNew && outputFolders.has(leftOut.outputFolder(difference.path));
      if (!worked.has(difference.path) && !inClosedFolder) leftOut.addOutput(difference);
    }
    for (const folder of new Set(rewritten.flatMap(({ path }) => leftOut.mixedFolder(path) ?? []))) {
      if (leftOut.holdsCreated(folder) && !(await this.#isTracked(folder))) outputFolders.add(folder);
    }

    // The agent ran the build itself, so its snapshot took in files that the checks have now shown to be theirs.
    const output = rewritten.filter(
      ({ path }) =>
        leftOut.createdByChecks(path) || outputFolders.has(leftOut.outputFolder(path) ?? leftOut.mixedFolder(path)),
    );
    await this.git.setEntries(output.map(reversed), this.index);
    for (const { path, from } of output) leftOut.addOutput({ path, isNew: from === null });
    leftOut.save(false);
    return output.length > 0 || written.some(({ path }) => worked.has(path));
  }

  /** Takes new files out of the last snapshot, and keeps them out of later ones as it does the checks' output. */
  async leaveOut(created: readonly Change[]): Promise<void> {
    await this.git.setEntries(created.map(reversed), this.index);
    for (const { path } of created) this.#leftOut.addOutput({ path, isNew: true });
    this.#leftOut.save(false);
  }

  async #isTracked(folder: string): Promise<boolean> {
    return Boolean(await this.git.ask(["ls-tree", "HEAD", "--", `:(literal)${folder}`]));
  }

  /** Starts from the user's index, for its tracked files and its cache of file times. */
  async #seed(): Promise<void> {
    // If the agent rewrites .gitignore, the files that it hid must not become work to commit, or to shelve.
    const status = [
      "--no-optional-locks",
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "-unormal",
      "--ignored=matching",
      "--ignore-submodules=all",
    ];
    for (const line of nulSplit(await this.git.run(status)))
      if (line.startsWith("!! ")) this.#leftOut.close(line.slice(3));
    if (this.special.home) this.#leftOut.close(`${this.special.home}/`);
    this.#leftOut.save(false);

    const theirs = resolve(this.git.root, await this.git.run(["rev-parse", "--git-path", "index"]));
    // Git trusts an entry only if it is older than the index file, so the copy must not look newer.
    if (existsSync(theirs)) cpSync(theirs, this.index, { preserveTimestamps: true });
  }

  async #writeTree(): Promise<string> {
    const paths = (await this.#differences()).map(({ path }) => path);
    if (paths.length > 0) await this.git.add(paths, this.index);
    return this.git.run(["write-tree"], { index: this.index });
  }

  #listing(): string[] {
    const excludes = [`--exclude-from=${join(this.#folder, "exclude")}`, "--exclude-standard"];
    return ["ls-files", "-z", "--others", "--modified", ...excludes];
  }

  async #differences(): Promise<Difference[]> {
    const listed = await this.git.run([...this.#listing(), "-t"], { index: this.index });
    this.#metOddName = listed.includes("\ufffd");
    const all = nulSplit(listed).map((line) => ({ path: line.slice(2), isNew: line.startsWith("?") }));
    const differences = this.#leftOut.filter(all).filter(({ path }) => !this.#held.has(path));
    const files = differences.filter(({ path }) => !path.endsWith("/"));
    // Removals come first, so that a file can give way to a folder of the same name.
    return files.toSorted((a, b) => Number(a.isNew) - Number(b.isNew));
  }

  async #prints(tree: string): Promise<Pick<Snapshot, "checkPrint" | "workPrint">> {
    const checked = (await this.git.diff(this.#origin, tree)).filter(({ path }) => path !== this.special.tasks);
    const work = checked.filter(
      ({ path }) => posix.basename(path) !== "progress.txt" && !this.special.tunable.includes(path),
    );
    return { checkPrint: fingerprint(JSON.stringify(checked)), workPrint: fingerprint(JSON.stringify(work)) };
  }

  /** A deleted file leaves its time on the nearest folder. */
  #changedAt(path: string): number {
    return statFile(join(this.git.root, path))?.ctimeMs ?? this.#changedAt(dirname(path));
  }
}

function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

/** Equal for two states when an iteration from one to the other would have brought nothing new. */
export function idlePrint(files: Snapshot, planContent: string): string {
  return fingerprint(files.workPrint + planContent);
}
