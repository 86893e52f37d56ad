// Whether a run can work in a worktree, or in lanes.
import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Input, Settings } from "../../core/settings.ts";
import type { Git } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/remotes.ts";

/** Adds the starting branch to the input. For a worktree, it also makes the task file's path relative. */
export async function placeInput(input: Input, settings: Settings, git: Git): Promise<Input> {
  const parallel = settings.lanes > 1;
  const branch = await currentBranch(git);
  const start = { branch, ...(branch === null && { detached: true as const }) };
  if (!parallel && !settings.worktree) return { ...input, ...start };
  const list = input.tasksFile && realpathSync(resolve(input.cwd, input.tasksFile));
  if (list && relative(input.root, list).startsWith("../")) {
    throw new UsageError(
      `${input.tasksFile} is outside the repository, so a worktree would have no copy of its own.`,
      "Move it into the repository. Git may ignore it there.",
    );
  }
  return { ...input, ...start, parallel, tasksFile: list && relative(input.cwd, list) };
}

export function refuseInvalidLaneSettings(input: Input, settings: Settings): void {
  if (!input.parallel) return;
  if (input.endsOnPromise) {
    throw new UsageError(
      "--parallel needs tasks to share out, and there are none.",
      "Turn the prompt into a task list with `ralph plan`, or leave --parallel out.",
    );
  }
  if (settings.pick === "agent")
    throw new UsageError(
      "--pick agent cannot go with --parallel: two agents would pick one task.",
      "Leave one of them out.",
    );
  if (settings.every !== 0 && !input.tracker)
    throw new UsageError(
      "--every cannot go with --parallel, but for a tracker: a tick is one iteration.",
      "Leave one of them out.",
    );
}
