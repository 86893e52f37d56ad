import type { Snapshot } from "../../core/events.ts";
import { refs } from "../../system/git/refs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { type SparedTarget, sparePersonsCommits } from "../../system/git/restore/restore.ts";
import type { Replaced } from "../../system/git/restore/safe-writer.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { canAttributeCommits } from "./before-call.ts";
import { commitMessage } from "./commit-message.ts";
import { restoreWithNested } from "./nested.ts";

interface UndoRequest {
  /** This snapshot must have just been taken. */
  now: Snapshot;
  target: Snapshot;
  paths: string[];
  /** The spared paths are reverted in git only, and keep their files. */
  spared?: string[];
  /** If commits must be reverted, the commit that does so has this subject. */
  subject: string;
}

/** Reverts some paths, and resolves to the ref that keeps the files as they were. */
export async function undo(run: Run, { now, target, paths, spared = [], subject }: UndoRequest): Promise<string> {
  const ref = refs.undone(run.state.runId, now.tree);
  await run.snapshots.keep(ref, now, "The files before some changes were undone");
  const chosen = new Set(paths);
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  noteMoves(run, await restoreWithNested(run, { now, target, chosen: (path) => chosen.has(path), spared, message }));
  return ref;
}

export function noteMoves(run: Run, { moved }: Replaced): void {
  for (const text of describeMoves(moved)) run.record({ type: "notice", text, lasting: true });
}

/** Adds to `target` the commits that a person has made since, so that restoring it leaves them in force. */
export function withPersonsCommits({ state, snapshots }: Run, now: Snapshot, target: Snapshot): Promise<SparedTarget> {
  return sparePersonsCommits(snapshots, { now, target, isAttributable: canAttributeCommits(state) });
}

/** Lists the paths that differ in the files, in HEAD or in the index. */
export async function differingPaths(
  { snapshots: { git, exact, nested } }: Pick<Run, "snapshots">,
  from: Snapshot,
  to: Snapshot,
): Promise<string[]> {
  const diffs = await Promise.all((["tree", "head", "index"] as const).map((side) => git.diff(from[side], to[side])));
  const unseen = [...exact.differing(from, to), ...(await nested.changedPaths(from, to))];
  return [...new Set([...diffs.flat().map(({ path }) => path), ...unseen])];
}

/** Restoring a `.gitignore` can uncover more files, so one pass may not be enough. */
const MAX_PASSES = 3;

interface ReadOnlyCall {
  before: Snapshot;
  /** The agent's commits can be told from a person's, which are then left in force. */
  isAttributable: boolean;
  /** Picks out the changed paths that are not to be undone. */
  isExempt?(path: string): boolean;
  /** The caller must keep `now` on a ref, restore the paths to `target`, and tell the user. */
  takeBack(edits: { now: Snapshot; target: Snapshot; paths: string[] }): Promise<void>;
}

/** Undoes the edits of an agent that should only have read the project: a reviewer, a judge or the planner. */
export async function undoReadOnlyCall(snapshots: Snapshots, call: ReadOnlyCall): Promise<void> {
  const { before, isAttributable } = call;
  const undone = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const now = await snapshots.take();
    const { target } = await sparePersonsCommits(snapshots, { now, target: before, isAttributable });
    const changed = await differingPaths({ snapshots }, target, now);
    const paths = changed.filter((path) => !undone.has(path) && !call.isExempt?.(path));
    if (paths.length === 0) return;
    await call.takeBack({ now, target, paths });
    for (const path of paths) undone.add(path);
  }
}
