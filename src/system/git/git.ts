import type { Stats } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MachineError } from "../../core/errors.ts";
import { statFile } from "../files/inspect.ts";
import { foldersAbove } from "../files/paths.ts";
import { runInShell } from "../process/shells.ts";
import { indexRecordsTree, indexSignature, LruCache, workTreeIdentity } from "./cache.ts";
import { ObjectReader } from "./objects.ts";

export interface GitOptions {
  input?: string;
  /** Git uses this index in place of the user's. */
  index?: string;
  env?: NodeJS.ProcessEnv;
  /** This exit code counts as an answer, and not as a failure. */
  alsoOk?: number;
}

export interface Entry {
  mode: string;
  id: string;
}

export interface SizedEntry extends Entry {
  size: number;
}

/** A side of a change is null if the path does not exist there. */
export interface Change {
  path: string;
  from: Entry | null;
  to: Entry | null;
}

/** These settings turn off hooks and background daemons. Only the commit of accepted work runs hooks. */
const QUIET = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.safecrlf=false", "core.splitIndex=false"];
/** Git must not take its settings from a repository that an agent has made in the work tree. */
const IGNORE_NESTED = ["safe.bareRepository=explicit", "submodule.recurse=false"];
const SETTINGS = [...QUIET, ...IGNORE_NESTED].flatMap((setting) => ["-c", setting]);
const LOCK_RETRIES = 10;
const LOCK_RETRY_MS = 200;

/** Runs git's plumbing commands in one work tree. Paths are relative to its top. */
export class Git extends ObjectReader {
  readonly #diffs = new LruCache<readonly Change[]>(8);
  readonly #listings = new LruCache<ReadonlyMap<string, SizedEntry>>(2);
  #indexTree: { signature: string; tree: string } | undefined;
  readonly #constants = new Map<string, Promise<string | null>>();
  #emptyTree: Promise<string> | undefined;

  constructor(root: string, env: NodeJS.ProcessEnv) {
    super(["git", ...SETTINGS], root, env);
  }

  /** Resolves to the output without its last newline, and throws if git fails. */
  async run(args: string[], options: GitOptions = {}): Promise<string> {
    return chomp(await this.bytes(args, options));
  }

  /** Runs `git ls-files`, on another index than the user's if one is given. */
  async lsFiles(args: string[], index?: string): Promise<string[]> {
    return nulSplit(await this.run(["ls-files", "-z", ...args], { index }));
  }

  /** Returns the lines of `git status --porcelain`. It takes no lock, since the user may be running git too. */
  async status(...options: string[]): Promise<string[]> {
    const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-unormal", ...options];
    return nulSplit(await this.run(args));
  }

  async bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    for (let tries = 0; ; tries++) {
      const { ok, stdout, stderr } = await this.#spawn(args, options);
      if (ok) return stdout;
      // An editor's `git status` holds the index for a moment, and a `git gc` the refs.
      if (tries === LOCK_RETRIES || !stderr.includes(".lock")) {
        throw new MachineError(`git ${args[0]} failed: ${stderr.trim()}`);
      }
      await sleep(LOCK_RETRY_MS);
    }
  }

  /** Works like `run`, but resolves to null if git fails. Use it for a question to which failure means "no". */
  async ask(args: string[], options: GitOptions = {}): Promise<string | null> {
    const { ok, stdout } = await this.#spawn(args, options);
    return ok ? chomp(stdout) : null;
  }

  /** Works like `ask`, and caches the answer for as long as the work tree exists. */
  constant(args: string[]): Promise<string | null> {
    const key = [workTreeIdentity(this.root), ...args].join("\0");
    const answer = this.#constants.get(key) ?? this.ask(args);
    this.#constants.set(key, answer);
    return answer;
  }

  /** Returns those of the paths that git ignores. They are untracked, unless the `options` have `--no-index`. */
  async ignored(paths: string[], options: string[] = [], settings: string[] = []): Promise<string[]> {
    const rules = await this.ignoreRules(paths, options, settings);
    return [...rules].flatMap(([path, { pattern }]) => (pattern.startsWith("!") ? [] : path));
  }

  /** Finds the ignore rule that decides each path, if it has one. A rule that starts with `!` lets its path in. */
  async ignoreRules(
    paths: string[],
    options: string[] = [],
    settings: string[] = [],
  ): Promise<Map<string, { source: string; pattern: string }>> {
    if (paths.length === 0) return new Map();
    const input = nulJoin(paths.map((path) => `./${path}`));
    const listed = await this.ask([...settings, "check-ignore", ...options, "-vz", "--stdin"], { input });
    const records = listed?.matchAll(/([^\0]*)\0\d+\0([^\0]*)\0\.\/([^\0]*)\0/g) ?? [];
    return new Map(Array.from(records, ([, source = "", pattern = "", path = ""]) => [path, { source, pattern }]));
  }

  resolve(ref: string): Promise<string | null> {
    return this.ask(["rev-parse", "--quiet", "--verify", ref]);
  }

  async setRef(ref: string, id: string): Promise<void> {
    await this.run(["update-ref", ref, id]);
  }

  /** Null stands for the empty tree, here and in the methods below. */
  async treeish(id: string | null): Promise<string> {
    if (id !== null) return id;
    this.#emptyTree ??= this.run(["mktree"]);
    return this.#emptyTree;
  }

  /** Compares two trees or commits. It takes object ids and not names, so the answer can be cached. */
  async diff(from: string | null, to: string | null): Promise<readonly Change[]> {
    if (from === to) return [];
    const [before, after] = [await this.treeOf(from), await this.treeOf(to)];
    if (before === after) return [];
    return this.#diffs.get(`${before} ${after}`, async () => parseChanges(await this.rawDiff(before, after)));
  }

  async changedPaths(from: string | null, to: string | null): Promise<string[]> {
    return (await this.diff(from, to)).map(({ path }) => path);
  }

  /** Resolves to a commit's tree, or to the tree itself. */
  override async treeOf(id: string | null): Promise<string> {
    return id === null ? this.treeish(null) : super.treeOf(id);
  }

  /** Lists every file of a tree, by path. It takes an object id, as `diff` does. */
  files(tree: string): Promise<ReadonlyMap<string, SizedEntry>> {
    return this.#listings.get(tree, async () => parseListing(await this.run(["ls-tree", "-rlz", "--full-tree", tree])));
  }

  /** Asks `git rev-parse` for a path, such as that of a git folder, and makes it absolute. */
  async locate(...options: string[]): Promise<string> {
    const args = ["rev-parse", ...options];
    return resolve(this.root, (await this.constant(args)) ?? (await this.run(args)));
  }

  /** Writes the user's index as a tree. Resolves to null while the index has conflicts, or is locked. */
  async indexTree(): Promise<string | null> {
    const file = await this.locate("--git-path", "index");
    const signature = indexSignature(file);
    if (signature === this.#indexTree?.signature) return this.#indexTree.tree;
    const committed = await this.treeOf("HEAD").catch(() => null);
    const tree = committed && indexRecordsTree(file, committed) ? committed : await this.ask(["write-tree"]);
    if (signature && tree) this.#indexTree = { signature, tree };
    return tree;
  }

  /** Lists how the user's index differs from a tree. */
  async staged(base: string | null): Promise<Change[]> {
    const args = ["diff-index", "--cached", "--ita-invisible-in-index", "-z", await this.treeish(base)];
    return parseChanges(await this.run(args));
  }

  /** Gives each path of an index the `to` side of its change. */
  async setEntries(changes: readonly Change[], index?: string): Promise<void> {
    if (changes.length === 0) return;
    const records = changes
      .toSorted((a, b) => Number(a.to !== null) - Number(b.to !== null))
      .map(({ path, from, to }) => `${to?.mode ?? 0} ${to?.id ?? from?.id}\t${path}`);
    await this.run(["update-index", "-z", "--index-info"], { input: nulJoin(records), index });
  }

  /** Gives each path of an index what the work tree has there, or removes it if the work tree has nothing. */
  async add(paths: string[], index?: string): Promise<void> {
    const displaced = new Set(paths.filter((path) => this.#isDisplaced(path)));
    await this.remove([...displaced], index);
    const input = nulJoin(paths.filter((path) => !displaced.has(path)));
    await this.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input, index });
  }

  /** Removes paths from an index, and leaves their files alone. */
  async remove(paths: string[], index?: string): Promise<void> {
    if (paths.length > 0)
      await this.run(["update-index", "--force-remove", "-z", "--stdin"], { input: nulJoin(paths), index });
  }

  /** Says whether a plain folder has replaced the file, or a link has replaced its folder. Git would fail on either. */
  #isDisplaced(path: string): boolean {
    const stat = (name: string): Stats | undefined => statFile(join(this.root, name));
    if (foldersAbove(path).some((folder) => stat(folder)?.isSymbolicLink())) return true;
    return stat(path)?.isDirectory() === true && !stat(`${path}/.git`);
  }

  async #spawn(args: string[], options: GitOptions): Promise<{ ok: boolean; stdout: Buffer; stderr: string }> {
    const { code, stdout, stderr } = await runInShell(this.env, {
      argv: ["git", "-C", this.root, ...SETTINGS, ...args],
      env: { ...options.env, ...(options.index && { GIT_INDEX_FILE: options.index }) },
      input: options.input,
    });
    return { ok: code === 0 || code === options.alsoOk, stdout, stderr };
  }
}

export function reversed({ path, from, to }: Change): Change {
  return { path, from: to, to: from };
}

function nulJoin(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

export function nulSplit(list: string): string[] {
  return list.split("\0").slice(0, -1);
}

/** These options make git read `pathspecs` from its input. */
export const PATHSPECS_ON_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Quotes paths for `PATHSPECS_ON_STDIN`, because a file named `*` or `:(top)` must mean only itself. */
export function pathspecs(paths: string[]): string {
  return nulJoin(paths.map((path) => `:(top,literal)${path}`));
}

function chomp(output: Buffer): string {
  return output.toString().replace(/\n$/, "");
}

function parseListing(raw: string): Map<string, SizedEntry> {
  const records = raw.matchAll(/(\d+) blob (\w+) +(\d+)\t([^\0]+)\0/g);
  return new Map(
    Array.from(records, ([, mode = "", id = "", size, path = ""]) => [path, { mode, id, size: Number(size) }]),
  );
}

function parseChanges(raw: string): Change[] {
  const entry = (mode = "", id = ""): Entry | null => (Number(mode) === 0 ? null : { mode, id });
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map((match) => ({
    path: match[5] ?? "",
    from: entry(match[1], match[3]),
    to: entry(match[2], match[4]),
  }));
}
