// Decides which commits Ralph may rewrite. `commitsBetween` answers only for the line of first parents, and gives the
// agent any commit that it has brought HEAD to, as by a pull.
import { AGENT_REFLOG_ACTION, commitsBetween, readReflog } from "../commit-attribution.ts";
import type { Git } from "../git.ts";
import type { Commit } from "./commits.ts";

interface Turn {
  base: string | null;
  head: string | null;
  /** The branch that the turn began on. */
  branch: string | null;
  startedAt: number;
  /** See `commitsBetween`. */
  isAttributable: boolean;
}

/** Returns the ids of those commits that the agent wrote in its turn, on any branch. */
export async function agentsCommits(git: Git, commits: Commit[], turn: Turn): Promise<Set<string>> {
  // The newest entry comes first, so the oldest entry for each commit is the one that stays in the map.
  const entries =
    turn.isAttributable && new Map((await readReflog(git, "HEAD")).map(({ id, message }) => [id, message]));
  const isWritten = ({ id, message, identity }: Commit): boolean =>
    entries
      ? showsWriting(entries.get(id) ?? "", message)
      : Number.parseInt(identity.GIT_COMMITTER_DATE ?? "", 10) >= Math.floor(turn.startedAt / 1000);
  const written = commits.filter(isWritten).map(({ id }) => id);
  return new Set(written.length === commits.length ? written : [...written, ...(await onNoOtherBranch(git, turn))]);
}

/** Git's reflog has the subject of a commit that it has just made, and other words when it only moves HEAD. */
function showsWriting(entry: string, message: string): boolean {
  const subject = (message.split("\n")[0] ?? "").trim().replace(/\s+/g, " ");
  return entry.startsWith(AGENT_REFLOG_ACTION) && (entry.endsWith(`: ${subject}`) || entry.includes(": Merge made by"));
}

/** Finds the agent's commits that left no such reflog entry, as `git commit-tree` does. */
async function onNoOtherBranch(git: Git, { base, head, branch, isAttributable }: Turn): Promise<string[]> {
  if (head === null) return [];
  const others = [...(branch ? [`--exclude=${branch}`] : []), "--branches", "--remotes", "--tags"];
  const onlyHere = new Set((await git.run(["rev-list", head, "--not", ...others, "--"])).split("\n"));
  const made = await commitsBetween(git, base, head, isAttributable);
  return made.flatMap(({ id, maker }) => (maker === "agent" && onlyHere.has(id) ? id : []));
}
