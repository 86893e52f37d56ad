// Unfinished work, on its way to the remote.
import type { Run } from "../../../engine/context.ts";
import { screenTurn } from "../../../engine/work/secrets.ts";
import { refs } from "../../../system/git/refs.ts";

/** Puts what is not yet accepted on the ref where the workflow, or the next worker, will look if this one is lost. */
export async function keepAttempt(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const { runId, current, files, lane, lanes } = state;
  const base = lane === null ? null : lanes[lane]?.base;
  if (current?.reply) {
    if (!current.assessment) await screenTurn(run);
    const { tree, head } = await snapshots.take();
    const message = `Iteration ${current.number}, before it landed`;
    await snapshots.keep(refs.attempt(runId, current.number), { tree, head: base?.head ?? head }, message);
  } else if (base && files && files.checkPrint !== base.checkPrint) {
    await snapshots.keep(refs.attempt(runId, files.tree), { ...files, head: base.head }, "Unfinished work of a lane");
  }
}
