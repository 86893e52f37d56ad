/** Names of the refs that hold a run's snapshots. */
export const refs = {
  all: (runId: string): string => `refs/ralph/${runId}/`,
  /** The files as an iteration left them; 0 is the start. */
  iteration: (runId: string, iteration: number): string => `${refs.all(runId)}${iteration}`,
  /** The user's uncommitted work, as it was before an iteration discarded it. */
  rescued: (runId: string, iteration: number): string => `${refs.all(runId)}rescued/${iteration}`,
  shelf: (runId: string, iteration: number): string => `${refs.all(runId)}shelved/${iteration}`,
  /** Any other tree that the journal names: what the user had staged or edited, or what a failed call left. */
  tree: (runId: string, tree: string): string => `${refs.all(runId)}trees/${tree}`,
  beforeRollback: (runId: string, tree: string): string => `${refs.all(runId)}before-rollback/${tree.slice(0, 12)}`,
};

/** Whether a ref may be the only copy of some work. */
export function holdsOnlyCopy(ref: string): boolean {
  return /\/(?:shelved|rescued|before-rollback)\/[^/]+$/.test(ref);
}
