import { constants, cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namePattern } from "../../../core/stacks/stacks.ts";
import { digest } from "../../digest.ts";
import { statFile } from "../../files/inspect.ts";
import { toRaw } from "../../files/raw-paths.ts";
import { discard, inTemporaryFolder } from "../../process/scratch.ts";
import { obstacleTo } from "../restore/obstacles.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import { Relocation } from "./relocate.ts";

/** A test run makes these again, and they may hold the project's own paths. */
const MADE_AGAIN = [namePattern("caches"), /(?:^|\/)(?:\.\w+_cache|coverage|htmlcov|test-results|target)$/];
/** A test run may need these folders, and may also write to them. */
const BUILT = namePattern("output");
/** Tools keep their caches in these folders of `node_modules`. */
const PACKAGE_CACHE = /^\.(?:cache|vite|vite-temp|vitest|tmp)$/;
const CARGO_BUILDS = "cargo";

export interface ScratchCopy {
  tree: string;
  /** Each alias becomes a link from one path of the copy to another. */
  aliases: [path: string, target: string][];
  temporary: string;
  env: NodeJS.ProcessEnv;
}

/** A command that runs in a copy needs these variables added, and the project's path replaced in its text. */
export interface Relocated {
  relocation: Relocation;
  env: NodeJS.ProcessEnv;
}

/**
 * Runs `work` in a temporary copy of a tree, which also has the project's ignored files. Imports there lead to the copy's
 * source, even through a workspace's links or an editable install.
 */
export function inScratchCopy<T>(
  snapshots: Pick<Snapshots, "git" | "pathsOutside">,
  { tree, aliases, temporary, env }: ScratchCopy,
  work: (root: string, copy: Relocated) => Promise<T>,
): Promise<T> {
  const { git } = snapshots;
  return inTemporaryFolder(join(temporary, "copy-"), async (folder) => {
    const root = join(folder, "in", basename(git.root) || "project");
    const relocation = new Relocation(git.root, root);
    const index = join(folder, ".index");
    mkdirSync(root, { recursive: true });
    await git.run(["read-tree", tree], { index });
    await git.run(["checkout-index", "--all", `--prefix=${root}/`], { index });
    rmSync(index, { force: true });

    for (const path of (await snapshots.pathsOutside()).map((entry) => entry.replace(/\/$/, ""))) {
      const isWanted = !MADE_AGAIN.some((each) => each.test(path)) && !folder.startsWith(`${join(git.root, path)}/`);
      if (isWanted && freePlace(root, path)) await addIgnored(relocation, path);
    }
    for (const [path, target] of aliases) {
      const to = freePlace(root, path);
      if (to) symlinkSync(join(root, target), to);
    }
    await relocation.siblings();
    const moved = await relocation.environment(env, join(folder, "python"));
    // Without `UV_NO_SYNC`, `uv run` would install the copy into the project's own environment.
    return work(root, { relocation, env: { ...moved, UV_NO_SYNC: "1", ...cargoTarget(relocation, temporary) } });
  });
}

/** What is copied keeps its times, which are then older than the source's, so that a build makes it again. */
async function addIgnored(relocation: Relocation, path: string): Promise<void> {
  const [from, to] = [join(relocation.from, path), join(relocation.to, path)];
  if (!statFile(from)?.isDirectory()) {
    if (statFile(from)?.isFile()) await relocation.earlierFile(toRaw(path), from);
    else if (statFile(from)?.isSymbolicLink()) await relocation.file(toRaw(path));
  } else if (basename(path) === "node_modules") await linkPackages(relocation, path);
  // PHP follows links, so through one Composer's autoloader would load the project's source and not the copy's.
  else if (existsSync(join(from, "composer/autoload_real.php"))) await relocation.dependency(toRaw(path));
  else if (!BUILT.test(basename(path))) symlinkSync(from, to);
  else cpSync(from, to, { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE });
}

/** Links each installed package by itself, so that a link to one of the project's own can lead into the copy. */
async function linkPackages(relocation: Relocation, path: string): Promise<void> {
  mkdirSync(join(relocation.to, path));
  for (const entry of readdirSync(join(relocation.from, path), { withFileTypes: true })) {
    const inner = join(path, entry.name);
    if (entry.isSymbolicLink()) await relocation.file(toRaw(inner));
    else if (entry.isDirectory() && /^@|^\.bin$/.test(entry.name)) await linkPackages(relocation, inner);
    else if (!PACKAGE_CACHE.test(entry.name)) symlinkSync(join(relocation.from, inner), join(relocation.to, inner));
  }
}

/**
 * The copies of one work tree share a folder for Cargo's output, so that dependencies are built once. It is never the
 * project's own, where Cargo would later take a copy's build for a fresh one.
 */
function cargoTarget({ from, to }: Relocation, temporary: string): NodeJS.ProcessEnv {
  const shared = join(temporary, CARGO_BUILDS, digest(from));
  if (existsSync(join(to, "Cargo.toml")) && !statFile(join(to, "target"))) {
    mkdirSync(shared, { recursive: true });
    symlinkSync(shared, join(to, "target"));
  }
  return { CARGO_TARGET_DIR: shared };
}

/** Removes the builds that the copies have shared, which can be very large. */
export function discardSharedBuilds(temporary: string): void {
  discard(join(temporary, CARGO_BUILDS));
}

/** Makes the folders above a path, and returns it in full. Returns null if it is taken, or beyond a file or a link. */
function freePlace(root: string, path: string): string | null {
  const place = join(root, path);
  if (statFile(place) || obstacleTo(root, path) !== null) return null;
  mkdirSync(dirname(place), { recursive: true });
  return place;
}
