// Finds the user's untracked files that no tool can make again, and so are worth a copy.

import { join } from "node:path";
import { mixedFolder, outputFolder, toolKindOf } from "../../files/generated.ts";
import { canAccess, isFileOrLink, statFile } from "../../files/inspect.ts";
import { foldersAbove } from "../../files/paths.ts";
import { toRaw } from "../../files/raw-paths.ts";
import { secretsAmong, untrackedPaths } from "../default-excludes.ts";
import type { Git } from "../git.ts";
import { MOST_COPIED_BYTES } from "./copies.ts";

const MOST_FILES = 5000;
const MOST_BYTES_IN_ALL = 256 * 1024 * 1024;
/** Compilers, editors and servers make these files again, and remove some of them as they exit. */
const TRANSIENT = /(?:\.(?:o|obj|class|sw[op]|pid|sock)|-(?:wal|shm|journal)|~)$|(?:^|\/)\.#/;
const WRITTEN_IN_BACKGROUND = /\.log$|(?:^|\/)(?:nohup\.out$|\.idea\/|\.vs\/|\.aider|\.claude\/settings\.local\.json$)/;

/** Lists the files and links that an index lacks, ignored or not, except dependencies, caches and build folders. */
export async function listUserFiles(git: Git, index?: string): Promise<string[]> {
  const paths = await untrackedPaths(git, index);
  const folders = [...new Set(paths.flatMap(foldersAbove))];
  const dependencies = new Set(folders.filter((folder) => toolKindOf(git.root, toRaw(folder), true) !== null));
  return paths.filter(
    (path) =>
      !TRANSIENT.test(path) &&
      !foldersAbove(path).some((folder) => dependencies.has(folder)) &&
      (outputFolder(git.root, path) ?? mixedFolder(git.root, path)) === null &&
      isFileOrLink(statFile(join(git.root, path))),
  );
}

/** Says whether other programs write to a file, such as a log, so that a change to it says nothing about the agent. */
export function isWrittenInBackground(path: string): boolean {
  return WRITTEN_IN_BACKGROUND.test(path);
}

/** Chooses as many readable files as the limits allow: secrets first, and then those nearest to the top. */
export function chooseFilesToCopy(root: string, paths: string[]): string[] {
  const byDepth = paths.toSorted((a, b) => a.split("/").length - b.split("/").length);
  const chosen: string[] = [];
  let room = MOST_BYTES_IN_ALL;
  for (const path of new Set([...secretsAmong(byDepth, root), ...byDepth])) {
    if (chosen.length === MOST_FILES) break;
    const file = join(root, path);
    const stats = statFile(file);
    if (!stats || stats.size > Math.min(room, MOST_COPIED_BYTES) || (stats.isFile() && !canAccess(file))) continue;
    room -= stats.size;
    chosen.push(path);
  }
  return chosen;
}
