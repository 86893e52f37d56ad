import { describeViolation } from "../../system/git/secrets/commit-rules.ts";
import { listCommits, ownChanges } from "../../system/git/secrets/commits.ts";
import type { PublishedRun } from "./published-run.ts";

/**
 * Describes the secrets and dependencies in the commits that a remote lacks, even if a later commit removed
 * them. Ralph has cleaned the agent's own, so these are in commits that it may not rewrite.
 */
export async function findUnpublishable(
  { git, rules }: PublishedRun["snapshots"],
  commit: string,
  known: string[],
): Promise<string[]> {
  const found = new Set<string>();
  for (const { id, parents, message } of await listCommits(git, [commit, "--not", ...known])) {
    const [base = null] = parents;
    for (const violation of await rules.checkChanges(await ownChanges(git, id, parents), base)) {
      // To commit an ignored or a large file is a person's own choice, and the remote says if it is too large.
      if (violation.cause !== "ignored" && violation.cause !== "size") found.add(describeViolation(violation));
    }
    if ((await rules.scanner.redact(message, base)) !== message)
      found.add(`a secret in the message of ${id.slice(0, 7)}`);
  }
  return [...found];
}
