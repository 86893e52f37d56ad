import { join } from "node:path";
import type { Snapshot } from "../../../core/events.ts";
import { changedAt } from "../../files/inspect.ts";
import { resetIndex } from "../commit.ts";
import type { AttributedCommit } from "../commit-attribution.ts";
import { commitsBetween } from "../commit-attribution.ts";
import type { Change } from "../git.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import type { Copies } from "./copies.ts";
import { isReachableFile } from "./obstacles.ts";
import type { Replaced } from "./safe-writer.ts";

export interface RestoreRequest {
  /** The caller must have just taken this snapshot. */
  now: Snapshot;
  target: Snapshot;
  chosen(path: string): boolean;
  /** These chosen paths are restored in git only. Their files stay as they are. */
  spared: string[];
  /** A commit with this message reverts other commits, if that is needed. */
  message: string;
  /** An earlier restore replaced these files. They are written last, since no snapshot may have them. */
  overlay?: Copies | null;
}

/**
 * Takes the files, the branch and the index back to a snapshot, after copying each file that it replaces. It only adds
 * to the history, and is safe to repeat.
 */
export async function restore(snapshots: Snapshots, request: RestoreRequest): Promise<Replaced> {
  const { git } = snapshots;
  const { now, target, chosen, message } = request;
  const replaced = await restoreFiles(snapshots, request);

  const committed = (await git.diff(now.head, target.head)).filter(({ path }) => chosen(path));
  if (committed.length > 0) {
    // This uses plumbing, because the files may hold the user's uncommitted edits, and no hook may veto an undo.
    const tree = await snapshots.patchTree(now.head, committed);
    const commit = await git.run(["commit-tree", ...(now.head ? ["-p", now.head] : []), tree], { input: message });
    await git.run(["update-ref", "-m", message.split("\n")[0] ?? "", "HEAD", commit, now.head ?? ""]);
  }
  await resetIndex(git, target.index ?? target.head, chosen);
  return replaced;
}

async function restoreFiles(
  { git, safeWriter, exact, index, userEditsSince }: Snapshots,
  { now, target, chosen, spared, overlay }: RestoreRequest,
): Promise<Replaced> {
  const goesBack = (path: string): boolean => chosen(path) && !spared.includes(path);
  const isPersons = (path: string): boolean =>
    userEditsSince !== null && changedAt(join(git.root, path)) > userEditsSince;
  const paths = (await git.changedPaths(now.tree, target.tree)).filter(goesBack);
  // Git sees no change to a mode such as 0600, nor to what a clean filter takes out.
  const unseen = exact
    .differing(target, now)
    .filter((path) => goesBack(path) && isReachableFile(git.root, path) && !isPersons(path));
  const overlaid = overlay?.paths.filter((path) => !spared.includes(path)) ?? [];

  const more = [...unseen, ...overlaid];
  const { copies, moved } = await safeWriter.checkOut(target.tree, paths, { label: "replaced", index, more });
  await exact.apply(target, [...new Set([...paths, ...unseen])]);
  const stillDiffering = overlay?.changed().filter((path) => !spared.includes(path)) ?? [];
  if (overlay) moved.push(...safeWriter.putBack(overlay, stillDiffering).moved);
  return { copies, moved };
}

export interface SparedTarget {
  /** The target's `head` may be a tree and not a commit. */
  target: Snapshot;
  /** A person made these commits since the snapshot, and they changed the `paths`. */
  commits: AttributedCommit[];
  paths: string[];
}

/**
 * Adds to an earlier snapshot the commits that a person has made since, so that going back to it leaves them in force.
 * A file that a person commits becomes theirs, even if it has some of the agent's work.
 */
export async function sparePersonsCommits(
  snapshots: Snapshots,
  { now, target, isAttributable }: { now: Snapshot; target: Snapshot; isAttributable: boolean },
): Promise<SparedTarget> {
  const { git } = snapshots;
  const all = await commitsBetween(git, target.head, now.head, isAttributable);
  const commits = all.filter(({ maker }) => maker === "person");
  if (commits.length === 0) return { target, commits, paths: [] };

  const theirs = new Map<string, Change>();
  for (const { id, parent, maker } of all.filter(({ maker }) => maker !== "agent")) {
    for (const change of await git.diff(parent, id)) {
      // What the guard has undone must not come back with the commit that it was in.
      if (maker === "person") theirs.set(change.path, change);
      else if (change.to?.id !== theirs.get(change.path)?.to?.id) theirs.delete(change.path);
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
