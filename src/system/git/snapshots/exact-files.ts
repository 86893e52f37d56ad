// A git tree holds a file after its clean filter and line-ending conversion, and of its mode only the executable bit.
// This module records the rest for each snapshot, so that a restore can give back the file as it was on the disk.

import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Snapshot } from "../../../core/events.ts";
import { digest } from "../../digest.ts";
import { modeOf, statFile } from "../../files/inspect.ts";
import { readRecord, replaceFile } from "../../files/record.ts";
import type { Entry, Git } from "../git.ts";
import { copy } from "../restore/copies.ts";
import { isBlob, MOST_HASHED_BYTES } from "../restore/safe-writer.ts";
import type { Exclusions } from "./exclusions.ts";

/** This value stands for whatever git checks out. Git LFS has its own store, so its files are not copied. */
const FROM_GIT = "git";

/** A deviation says how a file differs from its entry in the tree. */
interface Deviation {
  mode?: number;
  /** This names a copy, or is `FROM_GIT`. Without it, the file has the bytes of its blob. */
  bytes?: string;
  /** The file was written while the checks ran, and the tree has it as it was before. */
  isOutput?: true;
}

interface Manifest {
  /** The umask gives the mode of a file that has no deviation. */
  umask: number;
  deviations: Map<string, Deviation>;
}

interface TrackedFile extends Entry {
  /** The file had this signature when it was last compared with its blob. */
  signature?: string;
}

type Exact = Pick<Snapshot, "exact">;

/** Records the exact bytes and modes for one work tree's snapshots. Copies are plain files, since some are secrets. */
export class ExactFiles {
  readonly #git: Git;
  readonly #store: string;
  readonly #exclusions: Exclusions;
  readonly #files = new Map<string, TrackedFile>();
  readonly #now: Manifest = { umask: process.umask(), deviations: new Map() };
  #tree: string | undefined;

  constructor(git: Git, records: string, exclusions: Exclusions) {
    this.#git = git;
    this.#store = join(records, "exact");
    this.#exclusions = exclusions;
  }

  /** Lists the tracked files that may have changed since they were last compared with their blobs. */
  touchedFiles(): string[] {
    const touched: string[] = [];
    for (const [path, { signature }] of this.#files) {
      const stats = statFile(`${this.#git.root}/${path}`);
      if (!stats || signature !== signatureOf(stats)) touched.push(path);
    }
    return touched;
  }

  /**
   * Compares the files with the tree that `index` has just taken of them, and resolves to the name of the record.
   * After the first time, it looks only at the `touched` paths and those that differ from the last tree.
   */
  async record(tree: string, index: string, touched: string[]): Promise<string> {
    const last = this.#tree;
    if (last === undefined) await this.#start(tree, index);
    const changes = await this.#git.diff(last ?? tree, tree);
    for (const { path, to } of changes) {
      this.#now.deviations.delete(path);
      if (to && isRegular(to)) this.#files.set(path, { ...to });
      else this.#files.delete(path);
    }
    this.#tree = tree;
    for (const path of last ? [...changes.map(({ path }) => path), ...touched] : this.#files.keys())
      this.#inspect(path);
    return this.#save(this.#now);
  }

  /** Lists the paths whose bytes or mode differ in a way that the trees may not show, except for the checks' output. */
  differing(from: Exact, to: Exact): string[] {
    const [before, after] = from.exact === to.exact ? [] : [this.#read(from), this.#read(to)];
    if (!before || !after) return [];
    const users = this.#exclusions.writtenBeside();
    return [...new Set([...before.deviations.keys(), ...after.deviations.keys()])].filter((path) => {
      const [one, other] = [before.deviations.get(path), after.deviations.get(path)];
      return !other?.isOutput && !users.includes(path) && (one?.mode !== other?.mode || one?.bytes !== other?.bytes);
    });
  }

  /** Lists the files that were written while the checks ran, whether by the checks or by a person. */
  outputs(snapshot: Exact): string[] {
    return [...(this.#read(snapshot)?.deviations ?? [])].flatMap(([path, { isOutput }]) => (isOutput ? path : []));
  }

  /** Saves the record of `base` with `paths` as they are now, and `unknown` paths as git would check them out. */
  patch(base: Exact, paths: string[], unknown: string[] = []): string | undefined {
    const manifest = this.#read(base);
    if (!manifest) return undefined;
    for (const path of paths) manifest.deviations.set(path, this.#now.deviations.get(path) ?? {});
    for (const path of unknown) manifest.deviations.set(path, { ...manifest.deviations.get(path), bytes: FROM_GIT });
    return this.#save(manifest);
  }

  /** Gives files their bytes and modes from a snapshot. The caller must have saved them and checked them out. */
  async apply(target: Snapshot, paths: string[]): Promise<void> {
    const manifest = paths.length > 0 ? this.#read(target) : null;
    if (!manifest) return;
    const entries = await this.#git.files(target.tree);
    for (const path of paths) {
      const entry = entries.get(path);
      if (!entry || !isRegular(entry)) continue;
      const file = join(this.#git.root, path);
      const { bytes, isOutput, mode = usualMode(entry, manifest) } = manifest.deviations.get(path) ?? {};
      if (bytes === undefined && !isBlob(file, entry.id)) await this.#writeBlob(entry.id, file);
      else if (bytes !== undefined && bytes !== FROM_GIT) copy(join(this.#store, bytes), file, mode);
      if (statFile(file)?.isFile()) chmodSync(file, mode);
      if (isOutput) this.#exclusions.addOutput({ path, isNew: false });
    }
    this.#exclusions.save(false);
  }

  async #writeBlob(id: string, file: string): Promise<void> {
    const [bytes = ""] = await this.#git.blobs([id]);
    mkdirSync(dirname(file), { recursive: true });
    rmSync(file, { force: true });
    writeFileSync(file, bytes, { mode: 0o600 });
  }

  /**
   * Lists the tracked files, and avoids reading them all. Line endings and `ident` change a file's size, so a file with
   * the size of its blob is read only if it has a filter or an encoding, or if git has been told to skip it.
   */
  async #start(tree: string, index: string): Promise<void> {
    const [entries, unconverted] = await Promise.all([
      this.#git.files(tree),
      this.#git.lsFiles(["-v", "--", ":(attr:!filter !working-tree-encoding)"], index),
    ]);
    const plain = new Set(unconverted.flatMap((line) => (line.startsWith("H ") ? line.slice(2) : [])));
    const inLfs = new Set(
      plain.size < entries.size ? await this.#git.lsFiles(["--", ":(attr:filter=lfs)"], index) : [],
    );
    for (const [path, entry] of entries) {
      if (!isRegular(entry)) continue;
      const file = { ...entry };
      this.#files.set(path, file);
      const stats = statFile(join(this.#git.root, path));
      if (!stats || this.#exclusions.isUntouchedOutput(path)) continue;
      const hasBlobsSize = stats.size === entry.size;
      if (hasBlobsSize ? plain.has(path) : inLfs.has(path))
        this.#note(path, file, stats, hasBlobsSize ? undefined : FROM_GIT);
    }
  }

  #inspect(path: string): void {
    const tracked = this.#files.get(path);
    const file = `${this.#git.root}/${path}`;
    const stats = statFile(file);
    if (!tracked || !stats?.isFile() || tracked.signature === signatureOf(stats)) return;
    this.#note(path, tracked, stats, this.#bytesOf(file, tracked.id, stats));
  }

  #note(path: string, tracked: TrackedFile, stats: Stats, bytes: string | undefined): void {
    tracked.signature = signatureOf(stats);
    const mode = modeOf(stats) === usualMode(tracked, this.#now) ? undefined : modeOf(stats);
    if (mode === undefined && bytes === undefined) this.#now.deviations.delete(path);
    else
      this.#now.deviations.set(path, { mode, bytes, isOutput: this.#exclusions.isUntouchedOutput(path) || undefined });
  }

  #bytesOf(file: string, id: string, stats: Stats): string | undefined {
    try {
      if (isBlob(file, id)) return undefined;
      const name = digest(stats.size > MOST_HASHED_BYTES ? `${file} ${signatureOf(stats)}` : readFileSync(file), 32);
      const kept = join(this.#store, name);
      if (existsSync(kept)) return name;
      copy(file, `${kept}.new`, 0o600);
      renameSync(`${kept}.new`, kept);
      return name;
    } catch (error) {
      // The file may be another user's, or have gone since it was listed.
      if (["EACCES", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) return FROM_GIT;
      throw error;
    }
  }

  #save({ umask, deviations }: Manifest): string {
    const text = JSON.stringify({ umask, deviations: [...deviations].sort(([a], [b]) => (a < b ? -1 : 1)) });
    const name = digest(text, 32);
    const file = join(this.#store, `${name}.json`);
    mkdirSync(this.#store, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) replaceFile(file, text);
    return name;
  }

  /** Returns null for a snapshot that was made on another machine, or not from files. */
  #read({ exact }: Exact): Manifest | null {
    type Stored = { umask: number; deviations: [string, Deviation][] };
    const stored = exact === undefined ? null : readRecord<Stored>(join(this.#store, `${exact}.json`));
    return stored && { umask: stored.umask, deviations: new Map(stored.deviations) };
  }
}

function isRegular({ mode }: Entry): boolean {
  return mode.startsWith("100");
}

function usualMode({ mode }: Entry, { umask }: Manifest): number {
  return (mode === "100755" ? 0o777 : 0o666) & ~umask;
}

function signatureOf({ ctimeMs, size, mode }: Stats): string {
  return `${ctimeMs} ${size} ${mode}`;
}
