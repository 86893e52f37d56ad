// A task list is usually one file. It may also be a folder with a file for each task, or a plan that has moved to a
// folder of finished ones. Such a list is packed into one text with its files' names, so that a backup, a comparison
// and a format all work on a string.

import { existsSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Input, PinnedPlan } from "../core/settings.ts";
import { entriesOf, readIfAble } from "../system/files/inspect.ts";
import { realPath } from "../system/files/paths.ts";
import { overwriteTextFile, readTextFile } from "../system/files/text-file.ts";
import type { Git } from "../system/git/git.ts";
import { ignoringErrors } from "../system/ignore-errors.ts";
import { countBelow, lineFinder } from "./structured/offsets.ts";

/** No text file holds this character, so it can open each file's name in a packed list. */
const SEPARATOR = "\0";
const TASK_FILE = /^[^./][^/\n]*\.md$/i;
const FINISHED_FOLDERS = ["completed", "done", "archive"];

/** The name starts at the list's own path, so it is empty for a list that is one file in its first place. */
export interface ListFile {
  name: string;
  text: string;
}

function isPacked(list: string): boolean {
  return list.startsWith(SEPARATOR);
}

export function pack(files: ListFile[]): string {
  if (files.length === 1 && files[0]?.name === "") return files[0].text;
  return files.map(({ name, text }) => `${SEPARATOR}${name}\n${text}\n`).join("") || SEPARATOR;
}

/** Each file's entry runs from `from` to `end` in the list, and its text begins at `start`. */
export function unpack(list: string): (ListFile & { from: number; start: number; end: number })[] {
  if (!isPacked(list)) return [{ name: "", text: list, from: 0, start: 0, end: list.length }];
  return Array.from(list.matchAll(/\0([^\0\n]+)\n([^\0]*)\n/g), ({ 0: whole, 1: name = "", 2: text = "", index }) => {
    return { name, text, from: index, start: index + name.length + 2, end: index + whole.length };
  });
}

/** Returns the only file of a list that is not a folder, wherever that file is now. */
export function soleFile(list: string): ListFile | null {
  const [file] = unpack(list);
  return file && (file.name === "" || file.name.startsWith("../")) ? file : null;
}

/** Returns a function from a line of the text that a format reads, to a file and a line in that. Lines count from 1. */
export function placeFinder(list: string): (line: number) => { file: string; line: number } {
  const sole = soleFile(list);
  if (sole) return (line) => ({ file: sole.name, line });
  const lineOf = lineFinder(list);
  const files = unpack(list);
  const nameLines = files.map(({ from }) => lineOf(from));
  return (line) => {
    const at = countBelow(nameLines, line + 1) - 1;
    return { file: files[at]?.name ?? "", line: Math.max(1, line - (nameLines[at] ?? 0)) };
  };
}

/** Lists the places to which a finished plan is usually moved, as paths from the same folder as `file`. */
export function finishedPlaces(file: string): string[] {
  const folders = [dirname(file), ...(basename(dirname(file)) === "active" ? [dirname(dirname(file))] : [])];
  return folders.flatMap((folder) => FINISHED_FOLDERS.map((name) => join(folder, name, basename(file))));
}

/** Reads and writes the files of a task list, which messages call `name`. */
export class ListFiles {
  readonly path: string;
  readonly name: string;
  readonly #places: string[];
  readonly #seen = new Set<string>();

  constructor(cwd: string, name: string, plan?: PinnedPlan) {
    this.path = resolve(cwd, name);
    this.name = name;
    this.#places = ["", ...(plan?.mayMove ? finishedPlaces(this.path).map((path) => relative(this.path, path)) : [])];
  }

  /** Lists the names that the list's files have, have had or may get. */
  names(): string[] {
    const present = this.#inFolder();
    for (const name of present ?? []) this.#seen.add(name);
    return present || this.#seen.size > 0 ? [...this.#seen] : this.#places;
  }

  /** Reads the list from a commit or a tree. Resolves to null if that has none. */
  async readFrom(git: Git, tree: string): Promise<string | null> {
    const path = relative(realPath(git.root), realPath(this.path));
    const entries = await git.files(tree);
    const inFolder = [...entries.keys()].flatMap((file) => (dirname(file) === path ? basename(file) : []));
    const place = this.#places.find((name) => entries.has(join(path, name)));
    const names = place === undefined ? inNaturalOrder(inFolder.filter((name) => TASK_FILE.test(name))) : [place];
    if (names.length === 0) return null;
    const blobs = await git.blobs(names.flatMap((name) => entries.get(join(path, name))?.id ?? []));
    return pack(names.map((name, at) => ({ name, text: String(blobs[at]) })));
  }

  read(): string {
    const names = inNaturalOrder(this.#inFolder() ?? [this.#place() ?? ""]);
    return pack(names.map((name) => ({ name, text: readTextFile(join(this.path, name), this.nameOf(name)) })));
  }

  /** Makes the files hold this list and no more. A file that is already right is not touched. */
  write(list: string): void {
    const files = new Map(unpack(list).map(({ name, text }) => [name, text]));
    const before = soleFile(list) ? [this.#place() ?? []].flat() : this.#inFolder();
    for (const [name, text] of files) {
      const path = join(this.path, name);
      if (text === "" || !readIfAble(path).equals(Buffer.from(text))) overwriteTextFile(path, text);
    }
    for (const name of before ?? []) if (!files.has(name)) rmSync(join(this.path, name));
  }

  nameOf(file: string): string {
    return file === "" ? this.name : join(this.name, file);
  }

  #place(): string | undefined {
    return this.#places.find((name) => existsSync(join(this.path, name)));
  }

  /** Returns null unless the list is a folder. */
  #inFolder(): string[] | null {
    if (!ignoringErrors(() => statSync(this.path))?.isDirectory()) return null;
    return entriesOf(this.path).flatMap((entry) =>
      TASK_FILE.test(entry.name) && !entry.isDirectory() ? entry.name : [],
    );
  }
}

/** Returns the files of a run's list, in the user's working folder or in a worktree's. */
export function listFilesOf(input: Input, cwd = input.cwd): ListFiles | null {
  return input.tasksFile === null ? null : new ListFiles(cwd, input.tasksFile, input.plan);
}

/** Sorts `task-2` before `task-10`. */
function inNaturalOrder(names: string[]): string[] {
  return names.length < 2 ? names : names.sort(new Intl.Collator("en", { numeric: true }).compare);
}
