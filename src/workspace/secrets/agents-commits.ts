// Decides which commits Ralph may rewrite. `commitsBetween` answers only for the line of first parents.
import { AGENT_REFLOG_ACTION, commitsBetween } from "../commit-makers.ts";
import { type Git, nulSplit } from "../git.ts";
import type { Commit } from "./commits.ts";

interface Turn {
  base: string | null;
  head: string;
  startedAt: number;
  /** As for `commitsBetween`. */
  isMarked: boolean;
}

/** The ids of those commits that the agent wrote in its turn, on the run's branch or on one that it merged. */
export async function agentsCommits(git: Git, commits: Commit[], turn: Turn): Promise<Set<string>> {
  const { base, head, startedAt, isMarked } = turn;
  const makers = new Map((await commitsBetween(git, base, head, isMarked)).map(({ id, maker }) => [id, maker]));
  const isPlain = commits.every(({ id }) => makers.get(id) === "agent" || makers.get(id) === "person");
  const firstActions = isMarked && !isPlain ? await firstReflogActions(git) : new Map<string, string>();
  const candidates = commits.filter(
    ({ id }) => !isMarked || makers.get(id) === "agent" || firstActions.get(id)?.startsWith(AGENT_REFLOG_ACTION),
  );

  // An agent that pulls, or switches branch, brings HEAD to older commits without having written them.
  const isOlder = ({ identity }: Commit): boolean =>
    Number.parseInt(identity.GIT_COMMITTER_DATE ?? "", 10) < Math.floor(startedAt / 1000);
  const onlyHere = new Set(candidates.some(isOlder) ? await reachedByAgentOnly(git, turn) : []);
  return new Set(candidates.filter((commit) => !isOlder(commit) || onlyHere.has(commit.id)).map(({ id }) => id));
}

async function firstReflogActions(git: Git): Promise<Map<string, string>> {
  const reflog = await git.ask(["log", "-z", "--no-show-signature", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"]);
  // The newest entry comes first, so the oldest is the one that stays in the map.
  return new Map(nulSplit(reflog ?? "").map((entry) => entry.split(" ", 2) as [string, string]));
}

/** The commits that no other branch has. If the agent has left the run's branch, the one that it is on is another too. */
async function reachedByAgentOnly(git: Git, { base, head }: Turn): Promise<string[]> {
  const branch = await git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  const tips =
    (await git.ask(["log", "--no-show-signature", "--walk-reflogs", "--format=%H", `${branch}`, "--"])) ?? "";
  const own = branch !== null && (base === null || tips.includes(base)) ? [`--exclude=${branch}`] : [];
  return (await git.run(["rev-list", head, "--not", ...own, "--branches", "--remotes", "--tags", "--"])).split("\n");
}
