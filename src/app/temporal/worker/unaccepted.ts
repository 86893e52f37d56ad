// Unaccepted work must outlast its worker where it can, and by default must stay off the project's remote.
import { keepsWorkLocal } from "../../../core/local-work.ts";
import { acceptedOf, isAccepted, required, type State } from "../../../core/state.ts";
import type { Run } from "../../../engine/context.ts";
import { sanitizeTurn } from "../../../engine/work/secrets.ts";
import type { Git } from "../../../system/git/git.ts";
import { refs } from "../../../system/git/refs.ts";

/** Stores unaccepted work on the ref where the workflow, or the next worker, will look if this worker is lost. */
export async function keepAttempt(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const { runId, current, files, lane, lanes } = state;
  const base = lane === null ? null : lanes[lane]?.base;
  if (current?.reply) {
    if (!current.assessment) await sanitizeTurn(run);
    const { tree, head } = await snapshots.take();
    const message = `Iteration ${current.number}, before it landed`;
    await snapshots.keep(refs.attempt(runId, current.number), { tree, head: base?.head ?? head }, message);
  } else if (base && files && files.checkPrint !== base.checkPrint) {
    await snapshots.keep(refs.attempt(runId, files.tree), { ...files, head: base.head }, "Unfinished work of a lane");
  }
}

/** Resolves to true if the run's unaccepted work was done on another machine, so a fetch did not bring it. */
export async function lacksUnacceptedWork(git: Git, state: State): Promise<boolean> {
  const { runId, files, current } = state;
  if (!files || !keepsWorkLocal(state)) return false;
  const needed = [files.tree, files.head, files.index, current?.reply && refs.attempt(runId, current.number)];
  const found = await git.run(["cat-file", "--batch-check"], { input: `${needed.filter(Boolean).join("\n")}\n` });
  return / missing$/m.test(found);
}

/**
 * Call this before an iteration lands or is abandoned. Commits and staged files that are not accepted would reach the
 * remote as the history of a later commit, so they are undone. Their changes stay in the files.
 */
export async function uncommitUnaccepted({ state, snapshots: { git } }: Run): Promise<void> {
  if (!keepsWorkLocal(state)) return;
  const { head, index } = acceptedOf(state).files;
  const { verdict } = required(state.current, "iteration").assessment ?? {};
  const accepts = verdict !== undefined && isAccepted(verdict);
  if (accepts && state.files?.head === head && state.files.index === index) return;
  await resetTo(git, head);
}

/** Undoes the commits of work that a person has rejected, so that they do not reach the remote either. */
export async function uncommitRejected({ state, snapshots: { git } }: Run): Promise<void> {
  if (keepsWorkLocal(state)) await resetTo(git, required(state.held, "held work").before.files.head);
}

async function resetTo(git: Git, commit: string | null): Promise<void> {
  await git.run(["reset", "--quiet", "--mixed", required(commit, "commit"), "--"]);
}
