import { rmSync } from "node:fs";
import { join } from "node:path";
import { liveHolder, PLANNING } from "../../store/lock.ts";
import type { Git } from "../../system/git/git.ts";
import { holdsOnlyCopy, listRefs, removeRefs } from "../../system/git/refs.ts";
import { keptFolders } from "../../system/git/restore/safe-writer.ts";
import { listFolder } from "../../system/home.ts";
import { readUnfinished, refsName } from "./checkpoint.ts";
import { plansFolder } from "./crash.ts";

interface CleanOptions {
  all: boolean;
  force: boolean;
  dryRun: boolean;
}

/** Removes the records of `ralph plan`, as `ralph clean` does those of runs. Resolves to the lines to print. */
export async function cleanPlannings(
  git: Git,
  project: string,
  { all, force, dryRun }: CleanOptions,
): Promise<string[]> {
  const ids = listFolder(plansFolder(project));
  const old = all && liveHolder(project)?.runId !== PLANNING ? ids : ids.slice(0, -1);
  const lines: string[] = [];
  for (const id of old) {
    const folder = join(plansFolder(project), id);
    const names = await listRefs(git, refsName(folder));
    const onlyCopies = readUnfinished(folder)
      ? [...names, folder]
      : [...names.filter(holdsOnlyCopy), ...keptFolders(folder)];
    if (onlyCopies.length > 0 && !force) {
      lines.push(`Kept planning ${id}, which may hold the only copy of some work (--force removes it):`);
      lines.push(...onlyCopies.map((place) => `  ${place}`));
      continue;
    }
    if (!dryRun) {
      await removeRefs(git, names);
      rmSync(folder, { recursive: true });
    }
    lines.push(`${dryRun ? "Would remove" : "Removed"} planning ${id}.`);
  }
  return lines;
}
