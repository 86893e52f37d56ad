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
