import { existsSync, lstatSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { readRecord } from "./record.ts";
import { replaceFile } from "./replace-file.ts";

/** An untracked file like this shows that its folder holds dependencies or a cache, whatever the folder is called. */
const FOLDER_SIGN = /\/(?:pyvenv\.cfg|CACHEDIR\.TAG)$|(?:^|\/)vendor\/(?:autoload\.php|modules\.txt)$/;
/** Beside a manifest, these hold nothing but output. */
const OUTPUT_ONLY = /^(.*?\/)??(?:dist|coverage|htmlcov|test-results|\.cache|\.next|\.nuxt|\.turbo)\//;
/** These may hold scripts and source too. */
const OUTPUT_MIXED = /^(.*?\/)??(?:build|out|target)\//;
const MANIFESTS = ["package.json", "pyproject.toml", "Cargo.toml", "Makefile", "pom.xml", "build.gradle"];

/** A path where the work tree differs from the last snapshot. */
export interface Difference {
  path: string;
  /** No snapshot has it. */
  isNew: boolean;
}

interface Stored {
  /** Files, and folders with a `/` at the end, where nothing new is taken in. */
  closed: string[];
  /** What the checks wrote: its stamp, and whether they created the file. */
  written: [path: string, output: { stamp: string; created: boolean }][];
}

/** What one run keeps out of its snapshots: the output of its checks, and what git ignored when it began. */
export class LeftOut {
  readonly #root: string;
  readonly #file: string;
  readonly #closed: Set<string>;
  readonly #written: Map<string, Stored["written"][number][1]>;
  #saved: string | undefined;

  constructor(root: string, file: string) {
    const stored = readRecord<Partial<Stored>>(file) ?? {};
    this.#root = root;
    this.#file = file;
    this.#closed = new Set(stored.closed);
    this.#written = new Map(stored.written);
  }

  /** Still true after a crash in the middle of the checks. */
  get checksRunning(): boolean {
    return existsSync(`${this.#file}.checking`);
  }

  /** The differences that are somebody's work. Output that anyone has touched since is among them. */
  filter(differences: Difference[]): Difference[] {
    for (const { path, isNew } of differences)
      if (isNew && FOLDER_SIGN.test(path)) this.close(`${posix.dirname(path)}/`);
    return differences.filter(({ path, isNew }) => !(isNew && this.#isClosed(path)) && !this.isUntouchedOutput(path));
  }

  close(path: string): void {
    this.#closed.add(path);
  }

  addOutput({ path, isNew }: Difference): void {
    this.#written.set(path, { stamp: this.stamp(path), created: isNew || this.createdByChecks(path) });
  }

  createdByChecks(path: string): boolean {
    return this.#written.get(path)?.created ?? false;
  }

  /** The folder above `path` that can only be a build's, such as `dist/`. */
  outputFolder(path: string): string | null {
    return topFolder(this.#root, OUTPUT_ONLY, path);
  }

  /** The folder above `path` that may be a build's, such as `build/`. */
  mixedFolder(path: string): string | null {
    return topFolder(this.#root, OUTPUT_MIXED, path);
  }

  holdsCreated(folder: string): boolean {
    return [...this.#written].some(([path, { created }]) => created && path.startsWith(folder));
  }

  stamp(path: string): string {
    return stampOf(join(this.#root, path)) ?? "gone";
  }

  save(checksRunning: boolean): void {
    const text = JSON.stringify({ closed: [...this.#closed], written: [...this.#written] } satisfies Stored);
    // To replace a file makes the file system flush it, and most checks leave nothing new to note.
    if (text !== this.#saved) replaceFile(this.#file, text);
    this.#saved = text;
    if (checksRunning) writeFileSync(`${this.#file}.checking`, "");
    else rmSync(`${this.#file}.checking`, { force: true });
  }

  isUntouchedOutput(path: string): boolean {
    const output = this.#written.get(path);
    return output !== undefined && output.stamp === this.stamp(path);
  }

  #isClosed(path: string): boolean {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [...folders, path].some((place) => this.#closed.has(place));
  }
}

/** The folder above `path` that is, or may be, a build's. */
export function buildFolder(root: string, path: string): string | null {
  return topFolder(root, OUTPUT_ONLY, path) ?? topFolder(root, OUTPUT_MIXED, path);
}

/** Deeper in a project, as in `src/coverage/`, such a name is just a name. */
function topFolder(root: string, pattern: RegExp, path: string): string | null {
  const [folder = null, above] = pattern.exec(path) ?? [];
  return !above || MANIFESTS.some((name) => existsSync(join(root, above, name))) ? folder : null;
}

/** Changes whenever the file is written, even with the same bytes. Null when there is none. */
export function stampOf(file: string): string | null {
  const stats = statFile(file);
  return stats ? `${stats.ctimeMs} ${stats.size}` : null;
}

/** Undefined when there is no such file, also because a folder above it has become a file. */
export function statFile(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
