// The note of where the branches were before an agent's call.

import { join } from "node:path";
import type { Branches } from "../../system/git/branches.ts";
import { readBranches } from "../../system/git/branches.ts";
import { readRecord } from "../../system/git/record.ts";
import type { Run } from "../context.ts";

export function noteFile({ own }: Run): string {
  return join(own, "before-call.json");
}

/** The branch that the call began on, and the branches and tags that have moved since, but for the one checked out. */
export async function movedBranches(run: Run): Promise<{ branch: string | null; moved: Map<string, string> }> {
  const { tips, branch: current } = await readBranches(run.snapshots.git);
  const before = readRecord<Branches>(noteFile(run)) ?? { branch: current, tips };
  const isOther = (ref: string): boolean => ref !== `refs/heads/${current}` && !ref.startsWith("refs/remotes/");
  const moved = Object.entries(tips).filter(([ref, id]) => isOther(ref) && before.tips[ref] !== id);
  return { branch: before.branch, moved: new Map(moved) };
}
