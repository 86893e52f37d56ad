import type { State } from "./state.ts";

type Chosen = Pick<State, "input" | "settings">;

export const RUN_BRANCH = "ralph/run-";

export function runBranch(runId: string): string {
  return RUN_BRANCH + runId;
}

/** Returns whether the run has a worktree and a branch of its own. With lanes, it always does. */
export function hasWorktree({ input, settings }: Chosen): boolean {
  return settings.worktree || input.parallel;
}

/** Returns whether each accepted tip goes on from the run's branch to the user's. */
export function deliversWork({ input, settings }: Chosen): boolean {
  return input.parallel && !settings.worktree && !settings.pullRequest;
}
