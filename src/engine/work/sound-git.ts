// Ralph commits only on the run's branch, with no operation unfinished and no path unmerged. `stay-on-branch.ts`
// repairs what an agent does to that state. This file refuses to go on when anyone else has changed it.
import { UsageError } from "../../core/errors.ts";
import { hasWorktree, RUN_BRANCH, runBranch } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { shellQuote } from "../../core/text.ts";
import { readBranches } from "../../system/git/branches.ts";
import { Git } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { findUnfinishedQuickly, isUntouchedSince, unfinishedError } from "../../system/git/unfinished.ts";

/** Checks the git state before a stopped run goes on. It accepts what the last agent left, which the run repairs. */
export async function refuseUnsoundCheckout(state: State, env: NodeJS.ProcessEnv): Promise<void> {
  if (hasWorktree(state)) return;
  const git = new Git(state.input.root, env);
  const isAgents = state.current && !state.current.assessment && (await isUntouchedSince(git, state.stoppedAt));
  if (!isAgents) await refuseUnsoundGit(git, state);
}

/** Throws unless the run can commit now. `git` is that of the work tree in which the run commits. */
export async function refuseUnsoundGit(git: Git, state: State): Promise<void> {
  const [unfinished, { branch }] = await Promise.all([findUnfinishedQuickly(git), readBranches(git)]);
  // On a file system that ignores case, `git switch Main` leaves HEAD on a branch that no listing has by that name.
  const current = branch ?? (await currentBranch(git));
  const place = hasWorktree(state) ? ` That is in ${git.root}.` : "";
  if (unfinished) {
    const { message, fix } = unfinishedError(unfinished);
    throw new UsageError(message + place, fix);
  }
  const wanted = await branchToReturnTo(git, state, current);
  if (wanted === null) return;
  throw new UsageError(
    `This run commits to the branch ${wanted}, and HEAD is ${current === null ? "detached" : `on ${current}`}.${place}`,
    `Go back with \`git switch ${shellQuote(wanted)}\`, or start a new run.`,
  );
}

/** Returns null if the run may go on where it is, as when it began on no branch, or that branch no longer exists. */
async function branchToReturnTo(git: Git, state: State, current: string | null): Promise<string | null> {
  const { input, settings, runId, lane } = state;
  const own = runBranch(runId);
  if (state.branchMove) return null;
  if (state.pullBranch) return lane !== null || current === state.pullBranch ? null : state.pullBranch;
  if (lane !== null || current === own) return null;
  if (hasWorktree(state)) return own;
  if (current === input.branch) return null;
  // With `--pr` the run leaves the user's branch for its own, unless it began on an earlier run's.
  const wanted = settings.pullRequest && !settings.fromPr && !input.branch?.startsWith(RUN_BRANCH) ? own : input.branch;
  return wanted !== null && (await git.resolve(`refs/heads/${wanted}`)) !== null ? wanted : null;
}
