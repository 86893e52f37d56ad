import { type Merged, mergeCommits } from "../../system/git/merge.ts";
import type { Run } from "../context.ts";

/** Applies the change between two trees to a third, by a merge that touches no file. */
export async function mergeChange(
  { snapshots, own }: Run,
  { from, to }: { from: string; to: string },
  onto: string,
): Promise<Merged> {
  const base = await snapshots.store({ tree: from, head: null }, "The files before a change");
  const side = (tree: string): Promise<string> => snapshots.store({ tree, head: base }, "One side of a merge");
  const sides = await Promise.all([side(onto), side(to)]);
  return mergeCommits(snapshots.git, sides, { list: snapshots.special.tasks, scratch: own });
}
