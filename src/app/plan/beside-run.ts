// Beside a live run, the planner's edits could not be told from the agent's. So the planner works in a copy of the
// project, and only its finished plan comes back.
import { copyFileSync, readFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import type { Owner } from "../../engine/session/lock.ts";
import { liveHolder, liveRun, liveRunId } from "../../store/lock.ts";
import { loadRunSummary } from "../../store/runs.ts";
import { isOwnAgent } from "../../store/steer.ts";
import { toolKindOf } from "../../system/files/generated.ts";
import { isWithin } from "../../system/files/paths.ts";
import { toRaw } from "../../system/files/raw-paths.ts";
import { overwriteTextFile } from "../../system/files/text-file.ts";
import { inTrialRepository, pathsOutsideHead } from "../../system/git/checkouts/trial-repository.ts";
import type { Git } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { chooseFilesToCopy, listUserFiles } from "../../system/git/restore/user-files.ts";
import { noteWrittenBeside } from "../../system/git/snapshots/written-beside.ts";
import { projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { ignoringMissing } from "../../system/ignore-errors.ts";
import { openScratch } from "../../system/process/scratch.ts";
import { resolveLinks } from "./checkpoint.ts";

/** The planner works in this place, which is the project or a copy of it. */
export interface Workplace {
  root: string;
  cwd: string;
  tasksFile: string;
  owner: Owner;
  /** Only a copy has this function, which writes the finished plan to the project. */
  deliver?(): void;
}

export async function inCopyOfProject<T>(
  git: Git,
  { root, cwd, tasksFile, owner }: Workplace,
  work: (copy: Workplace) => Promise<T>,
): Promise<T> {
  const target = resolveLinks(resolve(cwd, tasksFile));
  const refuseTarget = (): State | null => liveRunBeside(git, target, tasksFile);
  refuseTarget();
  const before = readIfThere(target);
  const others = [...(before === undefined ? [] : [relative(root, target)]), ...(await pathsForPlanner(git))];
  const place = { branch: await currentBranch(git), others, temporary: openScratch(owner.mark), env: git.env };
  return inTrialRepository(git, place, (trial) => {
    const draft = join(trial.git.root, relative(root, target));
    // The copy's records have a folder of their own, so that nothing tries to restore the project from them.
    const folder = join(owner.folder, "copy");
    const deliver = (): void => {
      const kept = join(folder, `plan-${basename(target)}`);
      copyFileSync(draft, kept);
      try {
        const live = refuseTarget();
        if (readIfThere(target) !== before) throw new UsageError(`${tasksFile} changed during the planning.`, "");
        if (live && !hasWorktree(live))
          noteWrittenBeside(join(runFolder(projectOf(git), live.runId), "git"), relative(root, target));
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        throw new UsageError(error.message, `That file is left as it is. The new plan is in ${kept}.`);
      }
      overwriteTextFile(target, readFileSync(draft, "utf8"));
    };
    return work({
      root: trial.git.root,
      cwd: join(trial.git.root, relative(root, cwd)),
      tasksFile: relative(cwd, target),
      owner: { ...owner, folder },
      deliver,
    });
  });
}

/** The planner could write through a link, so only dependencies are linked, and the user's ignored files are copied. */
async function pathsForPlanner(git: Git): Promise<string[]> {
  const isDependency = (folder: string): boolean => toolKindOf(git.root, toRaw(folder), true) === "dependency";
  const outside = (await pathsOutsideHead(git)).filter(
    (path) => !path.endsWith("/") || isDependency(path.slice(0, -1)),
  );
  return [...outside, ...chooseFilesToCopy(git.root, await listUserFiles(git))];
}

/** Returns the live run's state, if there is one. Throws if `target` cannot be written beside it. */
function liveRunBeside(git: Git, target: string, name: string): State | null {
  const project = projectOf(git);
  const [holder, runId] = [liveHolder(project), liveRunId(project)];
  if (!holder) return null;
  // A run that is only starting has no journal yet.
  const state = runId && ignoringMissing(() => loadRunSummary(project, runId).state);
  if (!state || isOwnAgent(git.env, state) || !isWithin(target, [git.root])) throw liveRun(holder);
  const { cwd, tasksFile, promptFile, processFile, signsFile, rulesFiles } = state.input;
  const read = [tasksFile, promptFile, processFile, signsFile, ...rulesFiles].filter((file) => file !== null);
  if (
    isWithin(
      target,
      read.map((file) => resolveLinks(resolve(cwd, file))),
    )
  ) {
    throw new UsageError(
      `Run ${runId} is live in this folder, and works from ${name}.`,
      "Name another file with --tasks, or stop the run with `ralph cancel`.",
    );
  }
  return state;
}

const projectOf = (git: Git): string => projectFolder(ralphHome(git.env), git.root);
const readIfThere = (path: string): string | undefined => ignoringMissing(() => readFileSync(path, "latin1"));
