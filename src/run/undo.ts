import type { Snapshot } from "../core/events.ts";
import { refs } from "../workspace/refs.ts";
import { restore } from "../workspace/restore.ts";
import { commitMessage } from "./committing.ts";
import type { Run } from "./context.ts";

interface Undoing {
  /** The snapshot that was just taken. */
  now: Snapshot;
  target: Snapshot;
  paths: string[];
  /** Those of the paths that go back in git only. */
  spared?: string[];
  /** For the commit that undoes others, if one is needed. */
  subject: string;
}

/** Takes some paths back, and returns the ref that keeps the files as they were. */
export async function undo(run: Run, { now, target, paths, spared = [], subject }: Undoing): Promise<string> {
  const ref = refs.undone(run.state.runId, now.tree);
  await run.snapshots.keep(ref, now, "The files before some changes were undone");
  const chosen = new Set(paths);
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  await restore(run.snapshots, { now, target, chosen: (path) => chosen.has(path), spared, message });
  return ref;
}

/** The paths that differ in the files, in HEAD or in the index. */
export async function differingPaths({ snapshots: { git } }: Run, from: Snapshot, to: Snapshot): Promise<string[]> {
  const diffs = await Promise.all((["tree", "head", "index"] as const).map((side) => git.diff(from[side], to[side])));
  return [...new Set(diffs.flat().map(({ path }) => path))];
}
