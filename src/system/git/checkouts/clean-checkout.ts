import { existsSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { statFile } from "../../files/inspect.ts";
import { isWithin } from "../../files/paths.ts";
import { fromRaw, onDisk, toRaw } from "../../files/raw-paths.ts";
import { inTemporaryFolder } from "../../process/scratch.ts";
import { Git } from "../git.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import { canBeFetched, cloneAt, pinsOf } from "./clone.ts";
import { Relocation } from "./relocate.ts";

export interface CheckoutRequest {
  commit: string | null;
  /** The tree at the start of the run. The submodule commits that it pins are the user's choice. */
  origin: string | null;
  /** Paths that go in as the project has them now: the user's uncommitted work, and the files that steer the run. */
  usersPaths: string[];
  /** Finds the copy of one of the user's files from before the agent changed it. */
  earlierCopy(path: string): string | null;
  /** The user's nested repositories whose commits outlast the run, which those in a worktree's copy do not. */
  repositories: string[];
  /** The usual environment of the checks. */
  env: NodeJS.ProcessEnv;
  /** The folder to make the checkout in. */
  temporary: string;
}

export interface CleanCheckout {
  relocation: Relocation;
  /** The variables to add for a command that runs in the checkout. */
  env: NodeJS.ProcessEnv;
  /** The submodules that are empty, because a fresh clone could not fetch their commits. */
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
