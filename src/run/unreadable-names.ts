import { required } from "../core/state.ts";
import { some } from "../core/text.ts";
import type { Run } from "./context.ts";

/**
 * The checks see a file whose name is not UTF-8, and no snapshot or commit does, so their pass says nothing of what is
 * committed. Call it after the snapshot of an agent's turn, and before the checks write anything.
 */
export async function noteUnreadableNames(run: Run): Promise<void> {
  const paths = await run.snapshots.unreadableSince(required(run.state.current, "iteration").startedAt);
  if (paths.length === 0) return;
  const text = `The run cannot be verified: the agent changed files whose names are not UTF-8, which Ralph cannot commit or undo: ${some(paths)}. Rename them, or commit them yourself.`;
  run.record({ type: "notice", text, lasting: true, unverifies: true });
}
