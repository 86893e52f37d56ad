import { setImmediate as nextTurn } from "node:timers/promises";
import { LruCache } from "../../system/git/cache.ts";
import type { Git, SizedEntry } from "../../system/git/git.ts";
import { languageOf } from "./paths.ts";
import { type Node, parse } from "./syntax.ts";

export const MAX_BYTES = 1024 * 1024;

export interface Trees {
  before: Tree;
  after: Tree;
  changed: string[];
}

export async function openTrees(git: Git, before: string, after: string): Promise<Trees> {
  const { blobs } = comparisonOf(git, before, after);
  const changed = (await git.diff(before, after)).map(({ path }) => path);
  return { before: new Tree(await git.files(before), blobs), after: new Tree(await git.files(after), blobs), changed };
}

interface Comparison {
  key: string;
  blobs: Blobs;
  changes?: Promise<Trees>;
}

const lastComparisons = new WeakMap<Git, Comparison>();

/** The guard and the proof compare the same two trees in turn, so what is read and parsed is kept until the next pair. */
function comparisonOf(git: Git, before: string, after: string): Comparison {
  const [key, last] = [`${before} ${after}`, lastComparisons.get(git)];
  const comparison = last?.key === key ? last : { key, blobs: new Blobs(git) };
  lastComparisons.set(git, comparison);
  return comparison;
}

/** Opens trees that hold only the changed files, at a cost that does not grow with the repository. */
export function openChanges(git: Git, before: string, after: string): Promise<Trees> {
  const comparison = comparisonOf(git, before, after);
  comparison.changes ??= readChanges(git, before, after, comparison.blobs);
  return comparison.changes;
}

async function readChanges(git: Git, before: string, after: string, blobs: Blobs): Promise<Trees> {
  const changes = await git.diff(before, after);
  const ids = changes.flatMap(({ from, to }) => [from?.id ?? [], to?.id ?? []].flat());
  // A submodule is not a blob, so it has no size and is left out.
  const sizes = await git.sizes(ids);
  const side = (which: "from" | "to"): Tree => {
    const files = new Map<string, SizedEntry>();
    for (const { path, [which]: entry } of changes) {
      const size = sizes.get(entry?.id ?? "");
      if (entry && size !== undefined) files.set(path, { ...entry, size });
    }
    return new Tree(files, blobs);
  };
  return { before: side("from"), after: side("to"), changed: changes.map(({ path }) => path) };
}

/** Reads the files of one git tree. Reads that start together share one git process. */
export class Tree {
  readonly paths: string[];
  readonly #files: ReadonlyMap<string, SizedEntry>;
  readonly #blobs: Blobs;

  constructor(files: ReadonlyMap<string, SizedEntry>, blobs: Blobs) {
    this.paths = [...files.keys()];
    this.#files = files;
    this.#blobs = blobs;
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  holds(path: string): boolean {
    return path === "" || this.has(path) || this.paths.some((each) => each.startsWith(`${path}/`));
  }

  id(path: string): string | undefined {
    return this.#files.get(path)?.id;
  }

  isTooLarge(path: string): boolean {
    return (this.#files.get(path)?.size ?? 0) > MAX_BYTES;
  }

  /** Returns an empty string for a file that is missing or too large. */
  async text(path: string): Promise<string> {
    const id = this.id(path);
    return id === undefined || this.isTooLarge(path) ? "" : this.#blobs.text(id);
  }

  async syntax(path: string): Promise<Node | null> {
    if (!languageOf(path)) return null;
    const text = await this.text(path);
    return this.#blobs.parsed.get(`${this.id(path)} ${path}`, () => parse(path, text));
  }

  /** Returns a copy of this tree in which one path is as another tree has it. */
  with(path: string, other: Tree): Tree {
    const files = new Map(this.#files);
    const entry = other.#files.get(path);
    if (entry) files.set(path, entry);
    else files.delete(path);
    return new Tree(files, this.#blobs);
  }
}

class Blobs {
  readonly #git: Git;
  readonly #texts = new LruCache<string>(Infinity);
  readonly parsed = new LruCache<Node | null>(Infinity);
  #batch: { ids: string[]; contents: Promise<Buffer[]> } | undefined;

  constructor(git: Git) {
    this.#git = git;
  }

  text(id: string): Promise<string> {
    return this.#texts.get(id, () => this.#fetch(id));
  }

  async #fetch(id: string): Promise<string> {
    if (!this.#batch) {
      const ids: string[] = [];
      const contents = nextTurn().then(() => {
        this.#batch = undefined;
        return this.#git.blobs(ids);
      });
      this.#batch = { ids, contents };
    }
    const at = this.#batch.ids.push(id) - 1;
    return new TextDecoder().decode((await this.#batch.contents)[at]).replaceAll("\r\n", "\n");
  }
}
