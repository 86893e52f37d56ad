import type { Snapshot } from "../../core/events.ts";
import { commitsBetween, type MadeCommit } from "./commit-makers.ts";
import type { Change } from "./git.ts";
import type { Snapshots } from "./snapshots.ts";

export interface Sparing {
  /** What to restore. Its `head` may be a tree and no commit. */
  target: Snapshot;
  /** The commits that a person made since the snapshot. */
  commits: MadeCommit[];
  /** The paths that they changed. */
  paths: string[];
}

/**
 * Adds to an earlier snapshot the commits that a person has made since, so that going back to it leaves them in force.
 * To commit a file is to make it one's own, also if it holds some of the agent's work. See `commitsBetween` for `isMarked`.
 */
export async function sparePersonsCommits(
  snapshots: Snapshots,
  { now, target, isMarked }: { now: Snapshot; target: Snapshot; isMarked: boolean },
): Promise<Sparing> {
  const { git } = snapshots;
  const all = await commitsBetween(git, target.head, now.head, isMarked);
  const commits = all.filter(({ maker }) => maker === "person");
  if (commits.length === 0) return { target, commits, paths: [] };

  const theirs = new Map<string, Change>();
  for (const { id, parent, maker } of all.filter(({ maker }) => maker !== "agent")) {
    for (const change of await git.diff(parent, id)) {
      // What the guard has undone must not come back with the commit that it was in.
      if (maker === "ralph") theirs.delete(change.path);
      else theirs.set(change.path, change);
    }
  }
  const changes = [...theirs.values()];
  // A file that has not changed on the disk may hold more of the person's work than they committed.
  const edited = new Map((await git.diff(target.tree, now.tree)).map(({ path, to }) => [path, to]));
  const inFiles = changes.filter(({ path }) => edited.has(path));
  const overwritten = inFiles.filter(({ path, to }) => edited.get(path)?.id !== to?.id).map(({ path }) => path);
  const paths = [...theirs.keys()];
  const [tree, head, index] = await Promise.all([
    snapshots.patchTree(target.tree, inFiles),
    snapshots.patchTree(target.head, changes),
    snapshots.patchTree(target.index ?? target.head, changes),
  ]);
  const intact = paths.filter((path) => !overwritten.includes(path));
  const exact = snapshots.exact.patch(target, intact, overwritten);
  return { target: { ...target, tree, head, index, exact }, commits, paths };
}
