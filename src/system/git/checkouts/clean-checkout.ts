import { cpSync, existsSync, mkdirSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { statFile } from "../../files/inspect.ts";
import { isWithin } from "../../files/paths.ts";
import { fromRaw, onDisk, toRaw } from "../../files/raw-paths.ts";
import { inTemporaryFolder } from "../../process/scratch.ts";
import { Git, nulSplit } from "../git.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import { Relocation } from "./relocate.ts";

export interface CheckoutRequest {
  commit: string | null;
  /** The run began with this tree, so the submodule commits that it pins are the user's choice. */
  origin: string | null;
  /** These paths go in as the project has them now: the user's uncommitted work, and the files that steer the run. */
  usersPaths: string[];
  /** Finds the copy of one of the user's files from before the agent changed it. */
  earlierCopy(path: string): string | null;
  /** These nested repositories of the user's are cloned too. Their commits outlast the run, unlike a worktree's. */
  repositories: string[];
  env: NodeJS.ProcessEnv;
  temporary: string;
}

export interface CleanCheckout {
  relocation: Relocation;
  /** A command that runs in the checkout needs these variables added. */
  env: NodeJS.ProcessEnv;
  /** These submodules are empty, because a fresh clone could not fetch their commits. */
  unfetchable: string[];
}

/** Runs `work` in a temporary checkout of a commit, which also has the dependency folders and the user's own files. */
export function inCleanCheckout<T>(
  snapshots: Snapshots,
  request: CheckoutRequest,
  work: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  const { git } = snapshots;
  return inTemporaryFolder(join(request.temporary, "checkout-"), async (folder) => {
    const relocation = new Relocation(git.root, join(folder, "in", basename(git.root) || "project"));
    const { commit, origin } = request;
    const unfetchable = await cloneWithSubmodules(snapshots, { git, commit, origin }, relocation.to);
    for (const path of request.repositories.toSorted()) {
      const nested = isWithin(path, unfetchable) ? null : await snapshots.nested.open(path);
      if (!nested || existsSync(join(relocation.to, path))) continue;
      const head = await nested.git.head();
      const source = { git: new Git(nested.git.root, git.env), commit: head, origin: head };
      unfetchable.push(...(await cloneWithSubmodules(snapshots, source, relocation.to)));
    }
    await addOutsideFiles(snapshots, request, relocation, unfetchable.map(toRaw));
    await addUsersPaths(request.usersPaths.map(toRaw), relocation);
    await relocation.siblings();
    const env = await relocation.environment(request.env, join(folder, "python"));
    return work({ relocation, env, unfetchable });
  });
}

/** Clones the project, or a repository in it, into the checkout at `top`. Resolves to the submodules that stay empty. */
async function cloneWithSubmodules(
  project: Snapshots,
  { git, commit, origin }: Pick<CheckoutRequest, "commit" | "origin"> & { git: Git },
  top: string,
): Promise<string[]> {
  const place = relative(project.git.root, git.root);
  await cloneAt(git, commit, join(top, place));
  const pins = (await pinsOf(git, commit)).filter(({ path }) => existsSync(join(git.root, path, ".git")));
  if (commit === null || pins.length === 0) return [];
  const earlier = new Map((await pinsOf(git, origin)).map((pin) => [pin.path, pin.commit]));
  const unfetchable: string[] = [];
  for (const pin of pins) {
    const path = join(place, pin.path);
    const submodule = (await project.nested.open(path)) && new Git(join(git.root, pin.path), git.env);
    const before = earlier.get(pin.path);
    const known = before === undefined ? null : await submodule?.resolve(`${before}^{commit}`);
    if (submodule && (before === pin.commit ? known : await canBeFetched(git, commit, pin))) {
      const source = { git: submodule, commit: pin.commit, origin: known ?? null };
      unfetchable.push(...(await cloneWithSubmodules(project, source, top)));
    } else if (before !== pin.commit) unfetchable.push(path);
  }
  return unfetchable;
}

/** Adds dependencies and the user's files, but not what the run wrote. The `empty` submodules get nothing. */
async function addOutsideFiles(
  { authors }: Snapshots,
  { earlierCopy }: CheckoutRequest,
  relocation: Relocation,
  empty: string[],
): Promise<void> {
  const copied: string[] = [];
  for (const [path, { kind, madeBy, by }] of authors.files) {
    if (isWithin(path, empty)) continue;
    const isThere = statFile(onDisk(relocation.to, path)) !== undefined;
    if (kind === "dependency") {
      if (await relocation.makeRoom(path)) await relocation.dependency(path);
    } else if (kind === "bulk") {
      if (!isThere && (await relocation.makeRoom(path)))
        await symlink(onDisk(relocation.from, path), onDisk(relocation.to, path));
    } else if (kind === "folder" || kind === "repository") {
      if (madeBy === "user" && !isThere && (await relocation.makeRoom(path))) await mkdir(onDisk(relocation.to, path));
    } else if (by === "user") {
      copied.push(path);
    } else if (madeBy === "user" && by === "agent" && !isThere) {
      const copy = earlierCopy(fromRaw(path));
      if (copy !== null) await relocation.earlierFile(path, copy);
    }
  }
  await Promise.all(copied.map((path) => relocation.file(path)));
}

async function addUsersPaths(paths: string[], relocation: Relocation): Promise<void> {
  const isGone = (path: string): boolean => statFile(onDisk(relocation.from, path)) === undefined;
  for (const path of paths.filter(isGone))
    if (await relocation.makeRoom(path)) await rm(onDisk(relocation.to, path), { recursive: true, force: true });
  for (const path of paths) if (!statFile(onDisk(relocation.from, path))?.isDirectory()) await relocation.file(path);
}

/** A tree pins the submodule at `path` to `commit`. */
interface Pin {
  path: string;
  commit: string;
}

/**
 * Makes `root` a clone of `git`'s repository at a commit, so that a check can call git there and change nothing here.
 * The real repository writes the files, since it has the filters, their keys and the LFS objects.
 */
async function cloneAt(git: Git, commit: string | null, root: string): Promise<void> {
  const folder = join(root, ".git");
  const common = await git.locate("--git-common-dir");
  mkdirSync(root, { recursive: true });
  await git.run(["-c", "protocol.file.allow=always", "clone", "--quiet", "--mirror", "--shared", git.root, folder]);
  const configure = (...args: string[]): Promise<string | null> =>
    git.ask(["config", "--file", join(folder, "config"), ...args]);
  await configure("--remove-section", "remote.origin");
  await configure("core.bare", "false");
  await configure("include.path", join(common, "config"));
  const excludes = join(common, "info", "exclude");
  if (existsSync(excludes)) cpSync(excludes, join(folder, "info", "exclude"), { dereference: true });
  if (commit === null) return;

  const inClone = { index: join(folder, "index"), env: { GIT_WORK_TREE: root } };
  await git.run(["-c", "core.sparseCheckout=false", "read-tree", commit], inClone);
  await git.run(["-c", "core.sparseCheckout=false", "checkout-index", "--all", "--index"], inClone);
  await new Git(root, git.env).run(["update-ref", "HEAD", commit]);
}

export async function pinsOf(git: Git, tree: string | null): Promise<Pin[]> {
  const listing = tree === null ? "" : await git.run(["ls-tree", "-rz", "--full-tree", tree]);
  const records = listing.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g);
  return Array.from(records, ([, commit = "", path = ""]) => ({ path, commit }));
}

/** Says whether a fresh clone could fetch a submodule: `.gitmodules` names it, and its remote has the commit. */
async function canBeFetched(git: Git, tree: string, { path, commit }: Pin): Promise<boolean> {
  const named = await git.ask(["config", "-z", "--blob", `${tree}:.gitmodules`, "--get-regexp", String.raw`\.path$`]);
  if (!nulSplit(named ?? "").some((entry) => entry.endsWith(`\n${path}`))) return false;
  const submodule = new Git(join(git.root, path), git.env);
  return (await submodule.ask(["rev-list", "-1", commit, "--not", "--remotes", "--"])) === "";
}
