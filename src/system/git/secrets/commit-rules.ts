// Decides what must stay out of git, for a file on the disk and for a change in a commit alike.

import { join } from "node:path";
import { pathMatcher } from "../../files/globs.ts";
import { readWithoutLinks, statFile, statSignature } from "../../files/inspect.ts";
import type { Secret } from "../../process/secret-shapes.ts";
import { excludedAmong, GENERATED_GLOBS, secretsAmong } from "../default-excludes.ts";
import { type Change, type Git, nulSplit } from "../git.ts";
import { IgnoredFiles } from "./ignored-files.ts";
import { type KnownSecret, SecretScanner } from "./scanner.ts";

/** GitHub warns of a larger file, and refuses one of twice the size. */
const MOST_MEGABYTES = 50;
const MOST_BYTES = MOST_MEGABYTES * 1024 * 1024;

/** The answers come from a run's settings and state, so each can change while the run goes on. */
export interface SecretPolicy {
  known(): KnownSecret[];
  /** Returns the values of the variables that `--allow-secret` names. They never count as secrets. */
  dummies(): string[];
  /** Reads the user's secret files again, for `known`. */
  readFiles(isAgents: (path: string) => boolean): Promise<void>;
  /** Says whether `--allow-secret` names the path. */
  allows(path: string): boolean;
  /** Says whether changes to the files are an agent's. */
  inIteration(): boolean;
  /** Returns the tree of the files at the start, or null until there is one. */
  origin(): string | null;
}

/** This policy is for snapshots that are never committed or pushed. They still leave large files out. */
export const ALLOW_ALL: SecretPolicy = {
  known: () => [],
  dummies: () => [],
  readFiles: async () => {},
  allows: () => true,
  inIteration: () => false,
  origin: () => null,
};

export interface Violation {
  path: string;
  cause: "content" | "name" | "ignored" | "untracked" | "size" | "generated";
  secrets: Secret[];
}

const CAUSES: Record<Exclude<Violation["cause"], "content">, string> = {
  name: "a secret by its name",
  ignored: "a file that the user keeps out of git",
  untracked: "the user's untracked file",
  size: `over ${MOST_MEGABYTES} MB, and not in Git LFS`,
  generated: "a dependency or a cache",
};

/** Names the file and the kind of secret, and never the value. */
export function describeViolation({ path, cause, secrets }: Violation): string {
  const kinds = [...new Set(secrets.map(({ kind }) => kind))];
  return `${path} (${cause === "content" ? kinds.slice(0, 3).join(", ") : CAUSES[cause]})`;
}

export class CommitRules {
  readonly policy: SecretPolicy;
  readonly scanner: SecretScanner;
  readonly ignored: IgnoredFiles;
  readonly #git: Git;
  readonly #folder: string;
  /** A file is scanned again only when its `statSignature` has changed. */
  readonly #scans = new Map<string, { stamp: string | null; secrets: Secret[] }>();

  constructor(git: Git, folder: string, policy: SecretPolicy) {
    this.#git = git;
    this.#folder = folder;
    this.policy = policy;
    this.scanner = new SecretScanner(git, policy);
    this.ignored = new IgnoredFiles(git.root, join(folder, "ignored-files.json"));
  }

  /** Judges a file on the disk by its size, its origin and its content. What HEAD has already is no violation. */
  async checkFile(path: string): Promise<Violation | null> {
    const git = this.#git;
    const file = join(git.root, path);
    const stats = statFile(file);
    if (!stats?.isFile()) return null;
    if (stats.size > MOST_BYTES) {
      const isTaken = (await this.#isLargeIn(await git.head(), path)) || (await this.#filterOf(path)) === "lfs";
      return isTaken ? null : { path, cause: "size", secrets: [] };
    }
    if (this.policy.allows(path)) return null;
    if (this.#isReplaced(path)) return { path, cause: "ignored", secrets: [] };
    const stamp = statSignature(file);
    const last = this.#scans.get(path);
    const secrets = last?.stamp === stamp ? last.secrets : await this.#scanFile(path);
    this.#scans.set(path, { stamp, secrets });
    return secrets.length === 0 ? null : this.#violationOf(path, secrets, await git.head());
  }

  /** Judges the changes of a commit, or of the index. What the commit `base` has already is no violation. */
  async checkChanges(changes: readonly Change[], base: string | null): Promise<Violation[]> {
    const git = this.#git;
    const written = changes.flatMap(({ path, from, to }) => (to ? { path, id: to.id, isNew: !from } : []));
    if (written.length === 0) return [];
    const sizes = await git.sizes(written.map(({ id }) => id));
    const causes = await this.#causesByPath(written.flatMap(({ path, isNew }) => (isNew ? path : [])));
    let inBase: Set<string> | undefined;
    const violations: Violation[] = [];
    for (const { path, id } of written) {
      const size = sizes.get(id);
      // A submodule has no blob.
      if (size === undefined) continue;
      const isLarge = size > MOST_BYTES;
      const cause =
        causes.get(path) ??
        (this.#isReplaced(path) ? "ignored" : null) ??
        (isLarge && !(await this.#isLargeIn(base, path)) ? "size" : null);
      if (cause) {
        inBase ??= new Set(Array.from(base ? (await git.files(base)).values() : [], (entry) => entry.id));
        const isMoved = size > 0 && cause !== "ignored" && inBase.has(id);
        if (!isMoved) violations.push({ path, cause, secrets: [] });
      } else if (!isLarge) {
        const violation = await this.#checkBlob(path, id, base);
        if (violation) violations.push(violation);
      }
    }
    return violations;
  }

  /** Says whether a path is one of the user's ignored files, wherever it is now, and is not allowed in. */
  isUsersIgnored(path: string): boolean {
    return this.ignored.has(path) && !this.policy.allows(path);
  }

  /** Says whether an agent has moved one of the user's ignored files onto the path, even that of a tracked file. */
  #isReplaced(path: string): boolean {
    return this.policy.inIteration() && this.ignored.wasMovedTo(path) && !this.policy.allows(path);
  }

  async #checkBlob(path: string, id: string, base: string | null): Promise<Violation | null> {
    const bytes = Buffer.concat(await this.#git.blobs([id]));
    // Git LFS pushes a pointer's content with it, and that content is only in the file on the disk.
    const isPointer = bytes.toString("latin1", 0, 64).startsWith("version https://git-lfs.github.com/");
    const content = isPointer ? readWithoutLinks(this.#git.root, path, MOST_BYTES) : bytes;
    return this.#violationOf(path, await this.scanner.find(content, path), base);
  }

  /** Scans what git would store, since a clean filter may encrypt the file or strip it. */
  async #scanFile(path: string): Promise<Secret[]> {
    const secrets = await this.scanner.find(readWithoutLinks(this.#git.root, path, MOST_BYTES), path);
    const filter = secrets.length > 0 ? await this.#filterOf(path) : null;
    if (filter === null || filter === "lfs") return secrets;
    const id = await this.#git.run(["hash-object", "-w", "--", path]);
    return this.scanner.find(Buffer.concat(await this.#git.blobs([id])), path);
  }

  async #violationOf(path: string, found: Secret[], base: string | null): Promise<Violation | null> {
    if (found.length === 0 || this.policy.allows(path) || (await this.#isLetIn(path))) return null;
    const secrets = await this.scanner.newSince(base, found, path);
    return secrets.length > 0 ? { path, cause: "content", secrets } : null;
  }

  /** Applies the rules that go by the path of a file that is new to git. */
  async #causesByPath(paths: string[]): Promise<Map<string, Violation["cause"]>> {
    const { root } = this.#git;
    const added = paths.filter((path) => !this.policy.allows(path));
    const named = new Set(secretsAmong(added, root));
    const generated = added.filter(pathMatcher(GENERATED_GLOBS, { root, cwd: root }));
    // A line of the project's `.gitignore` can let these in.
    const excluded = await excludedAmong(this.#git, [...named, ...generated], this.#folder);
    const causes = new Map<string, Violation["cause"]>();
    for (const path of added) if (this.ignored.has(path)) causes.set(path, "ignored");
    for (const path of excluded) causes.set(path, named.has(path) ? "name" : "generated");
    return causes;
  }

  /** Says whether the user let a secret's name in before the run, by a line such as `!test/fixture.pem`. */
  async #isLetIn(path: string): Promise<boolean> {
    const git = this.#git;
    if (secretsAmong([path], git.root).length === 0) return false;
    const { source, pattern: rule = "" } = (await git.ignoreRules([path], ["--no-index"])).get(path) ?? {};
    if (!rule.startsWith("!")) return false;
    const origin = this.policy.origin();
    const lines = origin && (await git.ask(["cat-file", "blob", `${origin}:${source}`]))?.split("\n");
    return origin === null || (lines || []).some((line) => line.trim() === rule);
  }

  /** Says whether the file is over the limit in a commit, which shows that the user has chosen to keep it in git. */
  async #isLargeIn(commit: string | null, path: string): Promise<boolean> {
    return commit !== null && ((await this.#git.files(commit)).get(path)?.size ?? 0) > MOST_BYTES;
  }

  /** Finds the path's clean filter. A filter that is named but not installed does nothing, and so does not count. */
  async #filterOf(path: string): Promise<string | null> {
    const [, , name = ""] = nulSplit(await this.#git.run(["check-attr", "-z", "filter", "--", path]));
    const installed = await this.#git.ask(["config", "--name-only", "--get-regexp", "^filter\\..*\\.(clean|process)$"]);
    return installed?.split("\n").some((key) => key.startsWith(`filter.${name}.`)) ? name : null;
  }
}
