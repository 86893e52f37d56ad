import { nulJoin, nulSplit } from "./git.ts";
import { neverKept } from "./never-kept.ts";
import type { Snapshots } from "./snapshots.ts";

/**
 * Snapshots follow a file after git has stopped tracking it. If a person then writes to one that is a secret or ignored,
 * such as a real `.env` in place of a sample, they must let go of it. Call this before a snapshot of a person's edits.
 */
export async function dropUntrackedSecrets({ git, index }: Snapshots, scratch: string): Promise<void> {
  const edited = nulSplit(await git.run(["ls-files", "-z", "--modified"], { index }));
  const candidates = await neverKept(git, edited, scratch);
  if (candidates.length === 0) return;
  const tracked = new Set(nulSplit(await git.run(["ls-files", "-z"])));
  const input = nulJoin(candidates.filter((path) => !tracked.has(path)));
  await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input, index });
}
