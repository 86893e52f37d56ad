import type { Snapshot } from "../../core/events.ts";
import { refs } from "../../system/git/refs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { type SparedTarget, sparePersonsCommits } from "../../system/git/restore/restore.ts";
import type { Replaced } from "../../system/git/restore/safe-writer.ts";
import type { Run } from "../context.ts";
import { canAttributeCommits } from "./before-call.ts";
import { commitMessage } from "./committing.ts";
import { restoreWithNested } from "./nested.ts";

interface UndoRequest {
  /** The snapshot that was just taken. */
  now: Snapshot;
  target: Snapshot;
  paths: string[];
  /** Those of the paths that are reverted in git only, and keep their files. */
  spared?: string[];
  /** The subject of the commit that reverts others, if one is needed. */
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
