import { join } from "node:path";
import { isCustom } from "../../agents/custom.ts";
import type { State } from "../../core/state.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { Branches } from "../../system/git/branches.ts";
import { readBranches } from "../../system/git/branches.ts";
import type { Run } from "../context.ts";

const FILE = "before-call.json";

/** Saves where the branches are before an agent starts, to tell later what it did to them. It survives a crash. */
export async function noteBranches(run: Run): Promise<void> {
  replaceFile(join(run.own, FILE), JSON.stringify(await readBranches(run.snapshots.git)));
}

export function branchesBeforeCall({ own }: Run): Branches | null {
  return readRecord(join(own, FILE));
}

/** Returns the branch that the call began on, and the other branches and tags that have moved since. */
export async function movedBranches(run: Run): Promise<{ branch: string | null; moved: Map<string, string> }> {
  const { tips, branch: current } = await readBranches(run.snapshots.git);
  const before = branchesBeforeCall(run) ?? { branch: current, tips };
  const isOther = (ref: string): boolean => ref !== `refs/heads/${current}` && !ref.startsWith("refs/remotes/");
  const moved = Object.entries(tips).filter(([ref, id]) => isOther(ref) && before.tips[ref] !== id);
  return { branch: before.branch, moved: new Map(moved) };
}

/**
 * Says whether the agent's commits can be told from a person's. That needs an agent that Ralph starts itself, which
 * rules out the plugin's Claude Code session and a function given to the library. With lanes and on Temporal, no person
 * commits where the agent works, and the reflog does not travel with the commits.
 */
export function canAttributeCommits({ agent, settings, input }: State): boolean {
  return !agent.conversation && !isCustom(settings.agent) && !input.parallel && !input.temporal;
}
