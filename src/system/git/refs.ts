import type { Git } from "./git.ts";

/** These functions name the refs that hold a run's snapshots. */
export const refs = {
  all: (runId: string): string => `refs/ralph/${runId}/`,
  /** This ref holds the files as an iteration left them. Iteration 0 is the start. */
  iteration: (runId: string, iteration: number): string => `${refs.all(runId)}${iteration}`,
  /** This ref holds the user's uncommitted work, as it was before an iteration discarded it. */
  rescued: (runId: string, iteration: number): string => `${refs.all(runId)}rescued/${iteration}`,
  /** This ref holds the tip of the user's branch from before an agent took commits off it. */
  dropped: (runId: string, commit: string): string => `${refs.all(runId)}rescued/commit-${commit.slice(0, 12)}`,
  shelf: (runId: string, iteration: number): string => `${refs.all(runId)}shelved/${iteration}`,
  /** This ref holds what a lane had done when it gave its task back. */
  setAside: (runId: string, tree: string): string => `${refs.all(runId)}shelved/lane-${tree.slice(0, 12)}`,
  /** This ref takes the place of the run's branch, once the user's branch has all of it. */
  tip: (runId: string): string => `${refs.all(runId)}tip`,
  /** This ref holds the files from before a gate had some of them put back. */
  undone: (runId: string, tree: string): string => `${refs.all(runId)}undone/${tree.slice(0, 12)}`,
  /** This ref holds any other tree that the journal names, such as the user's edits or what a failed call left. */
  tree: (runId: string, tree: string): string => `${refs.all(runId)}trees/${tree}`,
  /** On Temporal, this holds work that has no verdict yet, by its iteration, or that is not queued yet, by its tree. */
  attempt: (runId: string, key: number | string): string => `${refs.all(runId)}attempts/${String(key).slice(0, 12)}`,
  /** On Temporal, this holds every object that a worker has named in the journal during one lease. */
  objects: (runId: string, lease: string): string => `${refs.all(runId)}objects/${lease}`,
  /** This ref holds what the remote had for a pull request's base or head at the last fetch. */
  fetched: (runId: string, role: "base" | "head"): string => `${refs.all(runId)}fetched/${role}`,
  logs: (runId: string, lease: string): string => `${refs.all(runId)}logs/${lease}`,
  beforeRollback: (runId: string, tree: string): string => `${refs.all(runId)}before-rollback/${tree.slice(0, 12)}`,
};

/** Says whether a ref may be the only copy of some work. */
export function holdsOnlyCopy(ref: string): boolean {
  return /\/(?:shelved|rescued|undone|before-rollback)\/[^/]+$/.test(ref);
}

export async function listRefs(git: Git, runId: string): Promise<string[]> {
  return (await git.run(["for-each-ref", "--format=%(refname)", refs.all(runId)])).split("\n").filter(Boolean);
}

export async function removeRefs(git: Git, names: string[]): Promise<void> {
  await git.run(["update-ref", "--stdin"], { input: names.map((ref) => `delete ${ref}\n`).join("") });
}
