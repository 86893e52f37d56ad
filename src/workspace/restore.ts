import type { Snapshot } from "../core/events.ts";
import { resetIndex } from "./commit.ts";
import type { Snapshots } from "./snapshots.ts";

export interface RestoreRequest {
  /** The snapshot that was just taken. */
  now: Snapshot;
  target: Snapshot;
  /** Which paths go back. */
  chosen(path: string): boolean;
  /** Chosen paths that go back in git only: their files stay as they are. */
  spared: string[];
  /** For the commit that undoes others, if one is needed. */
  message: string;
}

/** Takes the files, the branch and the index back to a snapshot. History only grows. Safe to repeat. */
export async function restore(snapshots: Snapshots, request: RestoreRequest): Promise<void> {
  const { git } = snapshots;
  const { now, target, chosen, spared, message } = request;
  const paths = (await git.changedPaths(now.tree, target.tree)).filter(
    (path) => chosen(path) && !spared.includes(path),
  );
  await snapshots.keeper.checkOut(target.tree, paths, { label: "replaced", index: snapshots.index });

  const committed = (await git.diff(now.head, target.head)).filter(({ path }) => chosen(path));
  if (committed.length > 0) {
    // Plumbing, because the files may hold the user's uncommitted edits, and because no hook may veto an undo.
    const tree = await snapshots.patchTree(now.head, committed);
    const commit = await git.run(["commit-tree", ...(now.head ? ["-p", now.head] : []), tree], { input: message });
    await git.run(["update-ref", "-m", message.split("\n")[0] ?? "", "HEAD", commit, now.head ?? ""]);
  }
  await resetIndex(git, target.index ?? target.head, chosen);
}
