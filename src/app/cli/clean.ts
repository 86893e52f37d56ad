import { rmSync } from "node:fs";
import { join } from "node:path";
import { closePreviousRun } from "../../engine/session/launch.ts";
import { forgetLeftovers } from "../../engine/session/leftovers.ts";
import { hasLostGit, onlyCopiesIn } from "../../engine/worktree/unsaved-files.ts";
import { removeWorktrees } from "../../engine/worktree/worktree.ts";
import { liveHolder, PLANNING } from "../../store/lock.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { isWorktree, uncommittedPaths } from "../../system/git/checkouts/worktrees.ts";
import { Git } from "../../system/git/git.ts";
import { holdsOnlyCopy, listRefs, removeRefs } from "../../system/git/refs.ts";
import { haveSameContent } from "../../system/git/restore/copies.ts";
import { keptFolders } from "../../system/git/restore/safe-writer.ts";
import { journalFile, listFolder, listRuns, runFolder, worktreeOf } from "../../system/home.ts";
import { print } from "../../ui/text/terminal.ts";
import { readUnfinished, refsName } from "../plan/checkpoint.ts";
import { plansFolder } from "../plan/crash.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { currentProject, type Project } from "./project.ts";

export default async function clean({ flags }: Invocation): Promise<void> {
  const { root, project } = await currentProject();
  const git = new Git(root, process.env);
  // Once a crashed run is gone, nothing could tell its unverified ticks from finished work.
  if (flags.all && !flags["dry-run"] && !liveHolder(project)) await closePreviousRun(terminalHost(), root);
  if (flags.all && flags.force && !flags["dry-run"]) forgetLeftovers(project);
  const runs = listRuns(project);
  const old = (flags.all ? runs : runs.slice(0, -1)).filter((runId) => runId !== liveHolder(project)?.runId);
  if (old.length === 0)
    print([`There is no old run to remove.${runs.length > 0 && !flags.all ? " --all takes the latest too." : ""}`]);

  for (const runId of old) {
    const refusal = flags.force ? null : await whyToKeep(git, { root, project }, runId);
    if (refusal) {
      print(refusal);
      continue;
    }
    if (!flags["dry-run"]) {
      await removeWorktrees(git, runFolder(project, runId));
      await removeRefs(git, await listRefs(git, runId));
      // The journal goes first, so that a run which is half removed is no longer listed.
      rmSync(journalFile(runFolder(project, runId)));
      rmSync(runFolder(project, runId), { recursive: true });
    }
    print([`${flags["dry-run"] ? "Would remove" : "Removed"} run ${runId}.`]);
  }
  await cleanPlannings(git, project, flags);
}

/** Resolves to null if nothing would be lost with the run. */
async function whyToKeep(git: Git, { root, project }: Project, runId: string): Promise<string[] | null> {
  const run = tryLoadRun(project, runId);
  if (run?.holder) return [`Kept run ${runId}, which was live on Temporal when last seen (--force forgets it here).`];
  const folder = runFolder(project, runId);
  const onlyCopies = [...(await listRefs(git, runId)).filter(holdsOnlyCopy), ...keptFolders(folder)];
  if (onlyCopies.length > 0) return describeKept(`run ${runId}`, onlyCopies);
  const worktree = worktreeOf(folder);
  if (await hasUnsavedWork(worktree, folder, root))
    return [`Kept run ${runId}, whose worktree has uncommitted work (--force removes it): ${worktree}`];
  return run ? null : [`Kept run ${runId}, whose journal this version cannot read (--force removes it).`];
}

function describeKept(subject: string, onlyCopies: string[]): string[] {
  const heading = `Kept ${subject}, which may hold the only copy of some work (--force removes it):`;
  return [heading, ...onlyCopies.map((place) => `  ${place}`)];
}

/** An uncommitted file does not count if the user has the same file in their own checkout. */
async function hasUnsavedWork(worktree: string, own: string, root: string): Promise<boolean> {
  const git = new Git(worktree, process.env);
  if (!isWorktree(worktree)) return hasLostGit({ git, own });
  const isCopy = (path: string): boolean => haveSameContent(join(worktree, path), join(root, path));
  return !(await uncommittedPaths(git)).every(isCopy) || (await onlyCopiesIn({ git, own }, root)).all.length > 0;
}

/** Removes the records of `ralph plan`, as `ralph clean` does those of runs. */
async function cleanPlannings(git: Git, project: string, flags: Invocation["flags"]): Promise<void> {
  const { all, force, "dry-run": dryRun } = flags;
  const ids = listFolder(plansFolder(project));
  const old = all && liveHolder(project)?.runId !== PLANNING ? ids : ids.slice(0, -1);
  for (const id of old) {
    const folder = join(plansFolder(project), id);
    const names = await listRefs(git, refsName(folder));
    const onlyCopies = readUnfinished(folder)
      ? [...names, folder]
      : [...names.filter(holdsOnlyCopy), ...keptFolders(folder)];
    if (onlyCopies.length > 0 && !force) {
      print(describeKept(`planning ${id}`, onlyCopies));
      continue;
    }
    if (!dryRun) {
      await removeRefs(git, names);
      rmSync(folder, { recursive: true });
    }
    print([`${dryRun ? "Would remove" : "Removed"} planning ${id}.`]);
  }
}
