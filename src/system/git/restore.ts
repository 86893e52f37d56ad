import { join } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { resetIndex } from "./commit.ts";
import type { Copies } from "./copies.ts";
import type { Replaced } from "./keeper.ts";
import { statFile } from "./left-out.ts";
import { isReachableFile } from "./obstacles.ts";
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
  /** What an earlier restore replaced. It is written last, since no snapshot may have it. */
  overlay?: Copies | null;
}

/**
 * Takes the files, the branch and the index back to a snapshot, after keeping a copy of each file that it replaces.
 * History only grows. Safe to repeat.
 */
export async function restore(snapshots: Snapshots, request: RestoreRequest): Promise<Replaced> {
  const { git } = snapshots;
  const { now, target, chosen, message } = request;
  const replaced = await restoreFiles(snapshots, request);

  const committed = (await git.diff(now.head, target.head)).filter(({ path }) => chosen(path));
  if (committed.length > 0) {
    // Plumbing, because the files may hold the user's uncommitted edits, and because no hook may veto an undo.
    const tree = await snapshots.patchTree(now.head, committed);
    const commit = await git.run(["commit-tree", ...(now.head ? ["-p", now.head] : []), tree], { input: message });
    await git.run(["update-ref", "-m", message.split("\n")[0] ?? "", "HEAD", commit, now.head ?? ""]);
  }
  await resetIndex(git, target.index ?? target.head, chosen);
  return replaced;
}

async function restoreFiles(
  { git, keeper, exact, index, heldSince }: Snapshots,
  { now, target, chosen, spared, overlay }: RestoreRequest,
): Promise<Replaced> {
  const goesBack = (path: string): boolean => chosen(path) && !spared.includes(path);
  const isPersons = (path: string): boolean =>
    heldSince !== null && (statFile(join(git.root, path))?.ctimeMs ?? 0) > heldSince;
  const paths = (await git.changedPaths(now.tree, target.tree)).filter(goesBack);
  // Git sees no change to a mode such as 0600, nor to what a clean filter takes out.
  const unseen = exact
    .differing(target, now)
    .filter((path) => goesBack(path) && isReachableFile(git.root, path) && !isPersons(path));
  const overlaid = overlay?.paths.filter((path) => !spared.includes(path)) ?? [];

  const more = [...unseen, ...overlaid];
  const { copies, moved } = await keeper.checkOut(target.tree, paths, { label: "replaced", index, more });
  await exact.apply(target, [...new Set([...paths, ...unseen])]);
  if (overlay)
    moved.push(
      ...keeper.putBack(
        overlay,
        overlay.changed().filter((path) => !spared.includes(path)),
      ).moved,
    );
  return { copies, moved };
}
