import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { statSignature } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";
import { readRecord, replaceFile } from "../../files/record.ts";
import { writtenBeside } from "./written-beside.ts";

/** An untracked file like this shows that its folder holds dependencies or a cache, whatever the folder is called. */
const FOLDER_SIGN = /\/(?:pyvenv\.cfg|CACHEDIR\.TAG)$|(?:^|\/)vendor\/(?:autoload\.php|modules\.txt)$/;

/** The work tree differs from the last snapshot at this path. The path is new if no snapshot has it. */
export interface Difference {
  path: string;
  isNew: boolean;
}

interface Stored {
  /** No new file at or below these paths is added to a snapshot. A folder ends with `/`. */
  closed: string[];
  /** The checks wrote these files. Each stamp is a `statSignature`. */
  written: [path: string, output: { stamp: string; created: boolean }][];
}

/** Remembers what one run keeps out of its snapshots: the output of its checks, and what git ignored when it began. */
export class Exclusions {
  readonly #root: string;
  readonly #file: string;
  readonly #excluded: Set<string>;
  readonly #written: Map<string, Stored["written"][number][1]>;
  #saved: string | undefined;

  constructor(root: string, file: string) {
    const stored = readRecord<Partial<Stored>>(file) ?? {};
    this.#root = root;
    this.#file = file;
    this.#excluded = new Set(stored.closed);
    this.#written = new Map(stored.written);
  }

  /** The answer comes from a file, so it stays true after a crash in the middle of the checks. */
  get checksRunning(): boolean {
    return existsSync(`${this.#file}.checking`);
  }

  /** Returns the differences that are somebody's work, which includes output that anyone has touched since. */
  filter(differences: Difference[]): Difference[] {
    for (const { path, isNew } of differences)
      if (isNew && FOLDER_SIGN.test(path)) this.exclude(`${posix.dirname(path)}/`);
    const users = this.writtenBeside();
    return differences.filter(
      ({ path, isNew }) => !(isNew && this.isExcluded(path)) && !this.isUntouchedOutput(path) && !users.includes(path),
    );
  }

  writtenBeside(): string[] {
    return writtenBeside(dirname(this.#file));
  }

  exclude(path: string): void {
    this.#excluded.add(path);
  }

  addOutput({ path, isNew }: Difference): void {
    this.#written.set(path, { stamp: this.signatureOf(path), created: isNew || this.createdByChecks(path) });
  }

  createdByChecks(path: string): boolean {
    return this.#written.get(path)?.created ?? false;
  }

  holdsCreated(folder: string): boolean {
    return [...this.#written].some(([path, { created }]) => created && path.startsWith(folder));
  }

  signatureOf(path: string): string {
    return statSignature(join(this.#root, path)) ?? "gone";
  }

  save(checksRunning: boolean): void {
    const text = JSON.stringify({ closed: [...this.#excluded], written: [...this.#written] } satisfies Stored);
    // Replacing a file makes the file system flush it, and most checks leave nothing new to save.
    if (text !== this.#saved) replaceFile(this.#file, text);
    this.#saved = text;
    if (checksRunning) writeFileSync(`${this.#file}.checking`, "");
    else rmSync(`${this.#file}.checking`, { force: true });
  }

  isUntouchedOutput(path: string): boolean {
    const output = this.#written.get(path);
    return output !== undefined && output.stamp === this.signatureOf(path);
  }

  isExcluded(path: string): boolean {
    return this.#excluded.has(path) || foldersAbove(path).some((folder) => this.#excluded.has(`${folder}/`));
  }
}
