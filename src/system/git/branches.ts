import type { Git } from "./git.ts";

export interface Position {
  /** The branch is null when HEAD is detached. */
  branch: string | null;
  /** The commit is null on a branch that has none yet. */
  head: string | null;
}

/** Maps the full names of refs to the ids that they point to. */
export type Tips = Record<string, string>;

/** The `tips` cover the branches, the remote branches and the tags. */
export interface Branches extends Position {
  tips: Tips;
}

export async function readBranches(git: Git): Promise<Branches> {
  const format = "--format=%(HEAD)%(objectname) %(refname)";
  const listing = await git.run(["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
  const tips = Array.from(listing.matchAll(/^.(\w+) (.+)$/gm), ([, id = "", ref = ""]) => [ref, id] as const);
  const head = await git.head();
  // A branch with no commit yet is in no listing.
  const unborn = head === null ? await git.ask(["symbolic-ref", "--quiet", "HEAD"]) : null;
  const current = /^\*\w+ (.+)$/m.exec(listing)?.[1] ?? unborn;
  return { branch: current?.slice("refs/heads/".length) ?? null, head, tips: Object.fromEntries(tips) };
}

/** Puts HEAD, and the branch that it is to be on, at a commit. No file changes, and neither does the index. */
export async function moveHead(git: Git, { branch, head }: Position): Promise<void> {
  const ref = branch === null ? "HEAD" : `refs/heads/${branch}`;
  const reason = ["-m", "ralph: return to the run's branch"];
  if (head !== null) await git.run(["update-ref", ...reason, "--no-deref", ref, head]);
  if (branch !== null) await git.run(["symbolic-ref", ...reason, "HEAD", ref]);
}

/** Finds the newest of the commit's first parents that a `known` commit has. Resolves to null if they share none. */
export async function lastKnownCommit(git: Git, commit: string | null, known: string[]): Promise<string | null> {
  if (commit === null) return null;
  const input = [commit, ...known.map((id) => `^${id}`), ""].join("\n");
  const listing = await git.run(["rev-list", "--ignore-missing", "--first-parent", "--parents", "--stdin"], { input });
  return listing === "" ? commit : (listing.split("\n").at(-1)?.split(" ")[1] ?? null);
}
