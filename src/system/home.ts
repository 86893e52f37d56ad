import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { hasWorktree } from "../core/run-branch.ts";
import type { State } from "../core/state.ts";
import { digest } from "./digest.ts";

/** This file, in the folder of a run or of a lane, holds the task list as that last left it. */
export const LIST_BACKUP = "last-tasks.md";

export function ralphHome(env: NodeJS.ProcessEnv): string {
  return resolve(env.RALPH_HOME || join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), "ralph"));
}

/** This folder holds the runs and the lock of one git work tree. */
export function projectFolder(home: string, root: string): string {
  const name = basename(root).replace(/[^\w.-]+/g, "_");
  return join(home, "projects", `${name.slice(0, 60)}-${digest(root, 12)}`);
}

export function listProjects(home: string): string[] {
  return listFolder(join(home, "projects")).map((name) => join(home, "projects", name));
}

/** Ids sort by time: `20261225-231502-048` is a date, a time in UTC and milliseconds. */
export function newRunId(now: Date): string {
  return now.toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
}

export function runFolder(project: string, runId: string): string {
  return join(project, "runs", runId);
}

export function projectOfRun(runFolder: string): string {
  return dirname(dirname(runFolder));
}

export function laneFolder(runFolder: string, lane: number): string {
  return join(runFolder, "lanes", String(lane));
}

/** This folder holds a run's worktrees, away from its journal. Git and the agents know them by their real paths. */
export function worktreesFolder(runFolder: string): string {
  const project = projectOfRun(runFolder);
  return join(realpathSync(dirname(dirname(project))), "worktrees", basename(project), basename(runFolder));
}

/** Returns the worktree of a lane, or the run's own. */
export function worktreeOf(runFolder: string, lane?: number): string {
  return join(worktreesFolder(runFolder), lane === undefined ? "run" : `lane-${lane}`);
}

/** Returns the project folder for a work tree. A run's worktree belongs to the project that it was made from. */
export function projectOf(home: string, root: string): string {
  const isRuns = existsSync(home) && dirname(dirname(dirname(root))) === join(realpathSync(home), "worktrees");
  return isRuns ? join(home, "projects", basename(dirname(dirname(root)))) : projectFolder(home, root);
}

/** Returns where a run's agent and checks work: the folder that it was started in, or the same one in its worktree. */
export function workingFolder(runFolder: string, state: Pick<State, "input" | "settings">): string {
  const { root, cwd } = state.input;
  return hasWorktree(state) ? join(worktreeOf(runFolder), relative(root, cwd)) : cwd;
}

export function journalFile(folder: string): string {
  return join(folder, "journal.jsonl");
}

/** Lists the ids of a project's runs, by when each was last written to. A run that is resumed becomes the latest. */
export function listRuns(project: string): string[] {
  const runs = listFolder(join(project, "runs")).flatMap((id) => {
    const journal = statSync(journalFile(runFolder(project, id)), { throwIfNoEntry: false });
    return journal ? [{ id, writtenAt: journal.mtimeMs }] : [];
  });
  return runs.sort((a, b) => a.writtenAt - b.writtenAt).map(({ id }) => id);
}

export function listFolder(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

/** Prompts and logs hold the project's code, so only their owner may enter. */
export function makePrivateFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(
      `Ralph cannot keep its records: ${(error as Error).message}`,
      "Set RALPH_HOME to a folder that you can write to.",
    );
  }
}
