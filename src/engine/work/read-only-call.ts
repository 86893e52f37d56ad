import type { Snapshot } from "../../core/events.ts";
import { sparePersonsCommits } from "../../system/git/restore/restore.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { differingPaths } from "./undo.ts";

/** Restoring a `.gitignore` can uncover more files, so one pass may not be enough. */
const MAX_PASSES = 3;

interface ReadOnlyCall {
  /** The snapshot from before the call. */
  before: Snapshot;
  /** Whether the agent's commits can be told from a person's, which are left in force. */
  isAttributable: boolean;
  /** Picks out the changed paths that are not to be undone. */
  isExempt?(path: string): boolean;
  /** Must keep `now` on a ref, restore the paths to `target`, and tell the user. */
  takeBack(edits: { now: Snapshot; target: Snapshot; paths: string[] }): Promise<void>;
}

/** Undoes the edits of an agent that should only have read the project: a reviewer, a judge or the planner. */
export async function undoReadOnlyCall(snapshots: Snapshots, call: ReadOnlyCall): Promise<void> {
  const undone = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const now = await snapshots.take();
    const { target } = await sparePersonsCommits(snapshots, {
      now,
      target: call.before,
      isAttributable: call.isAttributable,
    });
    const changed = await differingPaths({ snapshots }, target, now);
    const paths = changed.filter((path) => !undone.has(path) && !call.isExempt?.(path));
    if (paths.length === 0) return;
    await call.takeBack({ now, target, paths });
    for (const path of paths) undone.add(path);
  }
}
