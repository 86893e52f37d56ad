// Unaccepted work, in a run that keeps it off the remote.
import { keepsWorkLocal } from "../../../core/local-work.ts";
import { isAccepted, required, type State } from "../../../core/state.ts";
import type { Run } from "../../../engine/context.ts";
import type { Git } from "../../../system/git/git.ts";
import { refs } from "../../../system/git/refs.ts";

/** Whether the run's unaccepted work was done on another machine, and so is not in this clone after a fetch. */
export async function lacksUnacceptedWork(git: Git, state: State): Promise<boolean> {
  const { runId, files, current } = state;
  if (!files || !keepsWorkLocal(state)) return false;
  const needed = [files.tree, files.head, files.index, current?.reply && refs.attempt(runId, current.number)];
  const found = await git.run(["cat-file", "--batch-check"], { input: `${needed.filter(Boolean).join("\n")}\n` });
  return / missing$/m.test(found);
}

/**
 * Call it before an iteration lands or is abandoned. Commits and staged files that are not accepted would reach the
 * remote as the history of a later commit, so they are undone. Their changes stay in the files.
 */
export async function uncommitUnaccepted({ state, snapshots: { git } }: Run): Promise<void> {
  if (!keepsWorkLocal(state)) return;
  const { head, index } = required(state.accepted, "accepted state").files;
  const { verdict } = required(state.current, "iteration").assessment ?? {};
  const accepts = verdict !== undefined && isAccepted(verdict);
  if (accepts && state.files?.head === head && state.files.index === index) return;
  await resetTo(git, head);
}

/** The same for held work that a person has rejected. */
export async function uncommitRejected({ state, snapshots: { git } }: Run): Promise<void> {
  if (keepsWorkLocal(state)) await resetTo(git, required(state.held, "held work").before.files.head);
}

async function resetTo(git: Git, commit: string | null): Promise<void> {
  await git.run(["reset", "--quiet", "--mixed", required(commit, "commit"), "--"]);
}
