import { type Dirent, readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import type { Folder, ScriptRunner } from "../../core/stacks/stack.ts";
import { readIfAble } from "../../system/files/inspect.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { isProgram } from "../../system/process/which.ts";
import { isAmong } from "../guard/names.ts";
import { parseData, readScripts } from "./scripts.ts";

const NOT_SOURCE = ".* node_modules venv env site-packages vendor target build dist __pycache__";
const MOST_BYTES = 2 * 1024 * 1024;
const WORKSPACE_DEPTH = 4;

/** This view of a folder lists it at most once, so a new one is needed after files change. */
export class DiskFolder implements Folder {
  readonly parent: DiskFolder | null;
  /** The path is from the top of the project, where it is empty. */
  readonly path: string;
  readonly #place: string;
  #entries?: Dirent[];
  #names?: Set<string>;
  #children?: DiskFolder[];

  constructor(place: string, parent: DiskFolder | null = null) {
    this.#place = place;
    this.parent = parent;
    this.path = parent ? posix.join(parent.path, posix.basename(place)) : "";
  }

  get name(): string {
    return posix.basename(this.#place);
  }

  /** Returns the view of any folder below this one, as the top of a project. */
  at(path: string): DiskFolder {
    return new DiskFolder(join(this.#place, path));
  }

  /** Lists the folders in this one that may hold source. Links are left out. */
  children(): DiskFolder[] {
    this.#children ??= this.#list()
      .filter((entry) => entry.isDirectory() && !isAmong(entry.name, NOT_SOURCE))
      .map(({ name }) => new DiskFolder(join(this.#place, name), this));
    return this.#children;
  }

  files(...names: string[]): string[] {
    const wanted = names.join(" ");
    // Detection asks this of hundreds of folders for every stack, and most of the names have no wildcard.
    const candidates = wanted.includes("*")
      ? this.#list().map(({ name }) => name)
      : [...new Set(wanted.split(/\s+/))].sort();
    return candidates.filter((name) => isAmong(name, wanted) && this.#lists(name) && this.has(name));
  }

  has(...paths: string[]): boolean {
    return paths.some((path) => this.#stat(path)?.isFile());
  }

  hasFolder(path: string): boolean {
    return this.#stat(path)?.isDirectory() === true;
  }

  isProgram(path: string): boolean {
    return isProgram(join(this.#place, path));
  }

  read(...paths: string[]): string {
    const texts = paths.filter((path) => this.has(path)).map((path) => readIfAble(join(this.#place, path), MOST_BYTES));
    return texts.map((bytes) => withoutBom(bytes.toString()).replaceAll("\r\n", "\n")).join("\n");
  }

  data(path: string): unknown {
    return this.has(path) ? parseData(path, this.read(path)) : undefined;
  }

  find(name: RegExp, depth: number, under?: string): string[] {
    const inside = (child: DiskFolder, left: number): string[] =>
      child.find(name, left).map((path) => `${child.name}/${path}`);
    if (under) return this.children().flatMap((child) => (child.name === under ? inside(child, depth) : []));
    const own = this.#list().flatMap((entry) => (!entry.isDirectory() && name.test(entry.name) ? entry.name : []));
    return depth > 0 ? [...own, ...this.children().flatMap((child) => inside(child, depth - 1))] : own;
  }

  members(globs: string[]): DiskFolder[] {
    const clean = globs.map((glob) => glob.replace(/^(!?)\.\//, "$1").replace(/\/$/, "")).filter(Boolean);
    const ignore = clean.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
    const below = (folder: DiskFolder, [first, ...rest]: string[], depth: number): DiskFolder[] => {
      if (first === undefined) return [folder];
      if (depth === 0 || first === "") return [];
      if (first === "**")
        return [
          ...below(folder, rest, depth),
          ...folder.children().flatMap((each) => below(each, [first, ...rest], depth - 1)),
        ];
      const matches = picomatch(first);
      return folder.children().flatMap((child) => (matches(child.name) ? below(child, rest, depth - 1) : []));
    };
    const picked = clean.flatMap((glob) => (glob.startsWith("!") ? [] : below(this, glob.split("/"), WORKSPACE_DEPTH)));
    const isLeftOut = picomatch(ignore);
    return [...new Set(picked)].filter(
      (each) => each !== this && !isLeftOut(posix.relative(`/${this.path}`, `/${each.path}`)),
    );
  }

  scripts(runner: ScriptRunner): Map<string, string> {
    return readScripts(this, runner);
  }

  #list(): Dirent[] {
    this.#entries ??= (ignoringErrors(() => readdirSync(this.#place, { withFileTypes: true })) ?? []).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    );
    return this.#entries;
  }

  /** The listing answers for most of the files that the stacks ask about, which do not exist. */
  #stat(path: string): ReturnType<typeof statSync> {
    const [first = ""] = path.split("/");
    return this.#lists(first) ? ignoringErrors(() => statSync(join(this.#place, path))) : undefined;
  }

  #lists(wanted: string): boolean {
    this.#names ??= new Set(this.#list().map(({ name }) => name));
    return this.#names.has(wanted);
  }
}
