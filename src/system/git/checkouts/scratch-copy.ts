import { constants, cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { statFile } from "../../files/inspect.ts";
import { inTemporaryFolder } from "../../process/scratch.ts";
import { obstacleTo } from "../restore/obstacles.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

/** A test run makes these again, and they may hold the project's own paths. */
const MADE_AGAIN = /^(?:__pycache__|\.\w+_cache|\.nyc_output|\.coverage|coverage|htmlcov|test-results|target)$/;
/** A test run may need these folders, and may also write to them. */
const BUILT = /^(?:dist|build|out|lib)$/;

export interface ScratchCopy {
  tree: string;
  /** Each alias becomes a link from one path of the copy to another. */
  aliases: [path: string, target: string][];
  temporary: string;
}

/** Runs `work` in a temporary copy of a tree, which also has the project's ignored files. */
export function inScratchCopy<T>(
  snapshots: Snapshots,
  { tree, aliases, temporary }: ScratchCopy,
  work: (root: string) => Promise<T>,
): Promise<T> {
  const { git } = snapshots;
  return inTemporaryFolder(join(temporary, "copy-"), async (folder) => {
    const root = join(folder, basename(git.root) || "project");
    const index = join(folder, ".index");
    mkdirSync(root);
    await git.run(["read-tree", tree], { index });
    await git.run(["checkout-index", "--all", `--prefix=${root}/`], { index });
    rmSync(index, { force: true });

    for (const path of (await snapshots.pathsOutside()).map((entry) => entry.replace(/\/$/, ""))) {
      const [from, to] = [join(git.root, path), freePlace(root, path)];
      if (!to || MADE_AGAIN.test(basename(path)) || folder.startsWith(`${from}/`)) continue;
      if (BUILT.test(basename(path))) cpSync(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE });
      else symlinkSync(from, to);
    }
    for (const [path, target] of aliases) {
      const to = freePlace(root, path);
      if (to) symlinkSync(join(root, target), to);
    }
    return work(root);
  });
}

/** Makes the folders above a path, and returns it in full. Returns null if it is taken, or beyond a file or a link. */
function freePlace(root: string, path: string): string | null {
  const place = join(root, path);
  if (statFile(place) || obstacleTo(root, path) !== null) return null;
  mkdirSync(dirname(place), { recursive: true });
  return place;
}
